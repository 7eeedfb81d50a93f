"""What a rules file needs beside its rules: names, background and a record of its making."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from protlog.bias.implied import NEGATIVE
from protlog.bias.models import MODEL
from protlog.bias.target import SEVERAL_KEYS
from protlog.engine.evidence import interpro_terms
from protlog.kb import contract, provenance
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, plain_text
from protlog.learners.task import Task

_PROTEINS = "known_example(P) :-\n    protein(P).\n"

_ANY_KEY = """\
% Any key that is asked about is judged. Keys are listed from the facts.
known_example(P) :-
    ground(P)."""

_WORDING = compound("wording", Var("_"), Var("_"))

_OWN_PREDICATES = frozenset(
    Predicate(name, int(arity))
    for name, arity in (
        each.split("/")
        for each in """call_threshold/1 class_or_ancestor/2 class_parent/2 class_prior/2
        deciding_opinion/2 known_example/1 leaf_share/3 learned_with/2 learner/2 level_claims/2
        level_score/3 makes_call/1 opinions/2 opinions_of/3 predict/3 rule/5 rules_format/1 score/3
        smoothing/1 term_name/2 to_judge/1 tree_verdict/3 verdict_scores/2 verdicts_from/3
        vote_scores/2 grounds/3 own_opinion/4 pair_evidence/3 prototype/4
        require_compared/1""".split()
    )
)


@dataclass
class Context:
    hierarchy: Hierarchy
    record: list[tuple[Term, Term]]
    names: dict[Term, str] = field(default_factory=dict)
    data: set[Predicate] = field(default_factory=set)
    """The predicates that fact files are to give, beyond those of the contract."""
    background: str = ""
    known_example: str = _PROTEINS


def context_of(
    task: Task,
    literals: Iterable[Compound],
    sources: Sequence[FilePath],
    offered: Iterable[Predicate] = (),
) -> Context:
    """`literals` are those that the rules use, and `sources` the files that were learned from.

    Of the predicates that rules files define, a bias may read those `offered`.
    """
    database, used = task.database, set(literals)
    goals = {each for each in used if not database.is_stored(each)}
    if _WORDING.predicate in database.background:
        goals.add(_WORDING)
    reached = database.session.dependencies(goals).local | {each.predicate for each in used - goals}
    for predicate in sorted(
        _OWN_PREDICATES.difference(offered) & {*reached, *database.kb.relations}
    ):
        raise InputError(f"rules files define {predicate} themselves. Give yours another name.")
    known_example, example_sources = _known_example(task)
    needed = reached | example_sources
    background = [each for each in database.session.definitions() if each in needed]
    data = {each for each in needed if each not in background or each in database.kb.relations}
    mentioned = {arg for literal in used for arg in literal.args}
    mentioned |= {*task.hierarchy.classes, *frozenset().union(*set(task.labels.values()))}
    return Context(
        task.hierarchy,
        list(_record(task, reached, sources)),
        {
            term: plain_text(name)
            for term, name in database.kb.facts(contract.LABEL)
            if term in mentioned
        },
        data,
        database.session.source_text(background),
        known_example,
    )


def _record(
    task: Task, reached: frozenset[Predicate], sources: Sequence[FilePath]
) -> Iterator[tuple[Term, Term]]:
    made: dict[str, Term] = {
        "target": task.bias.target.predicate.as_term(),
        "examples": len(task.labels),
        "facts": tuple(Path(each).name for each in sources),
        "bias": Path(task.bias.file).name,
        **task.restrictions,
    }
    yield from ((name, value) for name, value in made.items() if value)
    tested = {each.name for each in reached}
    evidence = list(task.database.kb.facts(contract.EVIDENCE))
    provenance.refuse_uneven(evidence, tested)
    kinds = provenance.kinds_behind(tested - {"genome"})
    for kind, source in dict.fromkeys(evidence):
        if kind in kinds:
            yield compound("evidence", kind), source
    if contract.INTERPRO in reached:
        entries = [entry for _, entry in task.database.kb.facts(contract.INTERPRO)]
        yield "interpro_terms", interpro_terms(entries)


def _known_example(task: Task) -> tuple[str, set[Predicate]]:
    """Clauses that find the examples in a fact file, and the predicates that they read."""
    kb, target = task.database.kb, task.bias.target
    if set(task.labels) <= {protein for (protein,) in kb.facts(contract.PROTEIN)}:
        return _PROTEINS, set()
    if task.bias.has_models:
        return f"known_example(P) :-\n    {MODEL.name}(P).\n", {MODEL}
    if len(target.key_positions) > 1 or NEGATIVE in target.answers:
        by_target, sources = _known_from_target(task)
        if len(target.key_positions) > 1:
            return f"{_ANY_KEY}\n{by_target}", sources
    else:
        by_target, sources = "", set()
    # A relation that the bias or the target reads lists examples in its first column with a key.
    goals = [
        target.goal,
        *(goal for each in task.bias.conjunctions for goal, _ in each.goals),
    ]
    keys = kb.symbols.encode(task.labels)
    places: dict[Predicate, int] = {}
    for predicate in sorted(task.database.session.dependencies(goals).local & kb.relations.keys()):
        types = task.bias.types.get(predicate, [()])[0] if task.bias.typed else ()
        for position, column in enumerate(kb.rows(predicate).T):
            fits = not types or target.key_type in (None, types[position])
            if fits and predicate not in task.database.background and np.isin(column, keys).any():
                places.setdefault(predicate, position)
    if target.predicate in places:
        places[target.predicate] = target.key_position
    lines = [_ANY_KEY]
    for predicate, position in places.items():
        arguments = tuple(
            Var("P" if index == position else "_") for index in range(predicate.arity)
        )
        lines.append(f"known_example(P) :-\n    {Compound(predicate.name, arguments)}.")
    return "\n".join([*lines, by_target]), {*places, *sources}


def _known_from_target(task: Task) -> tuple[str, set[Predicate]]:
    """A clause that lists the examples through the target, whose classes are not read."""
    target, database = task.bias.target, task.database
    keys = target.key_variables
    at = dict(zip(target.key_positions, keys, strict=True))
    arguments = tuple(at.get(each, Var("_")) for each in range(target.predicate.arity))
    example = Compound(SEVERAL_KEYS, keys) if len(keys) > 1 else keys[0]
    goal = Compound(target.predicate.name, arguments)
    sources = set(database.session.dependencies([goal]).local)
    if sources.isdisjoint(database.kb.relations):
        return "", set()  # it would list the training examples, whatever the facts
    return f"{compound('known_example', example)} :-\n    {goal}.\n", sources
