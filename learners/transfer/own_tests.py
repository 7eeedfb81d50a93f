"""The facts and clauses that a user adds to the evidence."""

from collections.abc import Iterable

import numpy as np
lazy from pandas import DataFrame

from protlog.bias.language import Bias
from protlog.engine.database import Database
from protlog.engine.pairs import COMPARED, name_taken
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Var, compound, plain_text
from protlog.learners.task import Task
from protlog.learners.transfer.cases import Cases
from protlog.learners.transfer.tables import CANDIDATES, PREDICATES

CLASS_PRIOR = Predicate("class_prior", 2)
EVIDENCE = {*PREDICATES.values(), CANDIDATES, CLASS_PRIOR}

_IN_RULES_FILE = {
    Predicate("candidate_scores", 4),
    Predicate("precision_threshold", 2),
    Predicate("prototype_has", 3),
    Predicate("prototype_paralog", 2),
    Predicate("prototype_term_parent", 2),
    Predicate("score_ceiling", 2),
    Predicate("within_parents", 4),
}


def refuse_taken_names(task: Task) -> None:
    """Evidence that `--save-facts` wrote is made afresh. Anything else of its name is a user's."""
    kb, defined = task.database.kb, task.database.session.definitions()
    for each in sorted({*EVIDENCE, *_IN_RULES_FILE, COMPARED}):
        if each in defined:
            raise name_taken(each, *defined[each].place)
        if not np.isin(kb.rows(each)[:, 0], kb.rows(COMPARED)[:, 0]).all():
            raise name_taken(each)


def read_by(bias: Bias, database: Database, task: Task) -> frozenset[Predicate]:
    read: frozenset[Predicate] = frozenset()
    for goal, place in (pair for each in bias.conjunctions for pair in each.goals):
        read |= database.session.dependencies([goal]).local
        if (target := task.bias.target.predicate) in read:
            message = f"this goal reads the target, {target}, which gives the answer. Remove it."
            raise InputError(message, *place)
    _refuse_named_proteins(read, task)
    return read


def _refuse_named_proteins(read: frozenset[Predicate], task: Task) -> None:
    """Such a clause would hold when the rules run, but for none of the protein's views."""
    session = task.database.session
    for each, definition in session.definitions().items():
        if each in read and each.arity:
            arguments = tuple(Var(f"A{n}") for n in range(each.arity))
            clause = compound("clause", compound(each.name, *arguments), Var("Body"))
            for argument in arguments:
                for name in session.solutions(argument, clause):
                    if isinstance(name, str) and name in task.labels:
                        raise InputError(
                            f"{each} names the protein {plain_text(name)}. For transfer, move "
                            "what is known of single proteins to a fact file.",
                            *definition.place,
                        )


def share_facts(kb: KnowledgeBase, predicates: Iterable[Predicate], cases: Cases) -> None:
    """Give a protein's own facts to each of its views, in whichever argument it stands."""
    aliases = DataFrame(cases.aliases, columns=["own", "alias"])
    for predicate in predicates:
        stated = DataFrame(kb.rows(predicate))
        for position in range(1 if predicate in contract.ARGUMENTS else predicate.arity):
            rows = stated.merge(aliases, left_on=position, right_on="own")
            rows[position] = rows["alias"]
            kb.add_rows(predicate, rows[stated.columns].to_numpy(np.int32))
