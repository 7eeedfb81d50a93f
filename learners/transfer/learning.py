"""From labelled proteins to a transfer model, or to one of the baselines."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from protlog.bias.checks import check_bias
from protlog.bias.language import Bias
from protlog.engine.database import Database
from protlog.engine.pairs import Search
from protlog.engine.rules import threshold_for
from protlog.kb import contract, provenance
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Predicate, Term, compound
from protlog.learners.context import Context, context_of
from protlog.learners.model import Model, Pairs, RuleList
from protlog.learners.prototypes import Prototypes
from protlog.learners.task import Task, require_two_classes
from protlog.learners.transfer.cases import make_cases
from protlog.learners.transfer.clauses import clause_text, record_text
from protlog.learners.transfer.confidence import calibrate
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.own_tests import (
    CLASS_PRIOR,
    EVIDENCE,
    read_by,
    refuse_taken_names,
    share_facts,
)
from protlog.learners.transfer.proteins import DESCRIPTORS
from protlog.learners.transfer.self_comparison import compared
from protlog.learners.transfer.tables import CANDIDATES, PREDICATES
from protlog.learners.transfer.tree import Grower, tests_orthologs

log = logging.getLogger(__name__)

_RUNTIME = Path(__file__).with_name("runtime.pl")
_READ_AT_RUN_TIME = ("weak_hit_alone", "homolog", "domain_points", "term_points", "neighbour_vote")
_LEAST_CLOSE_SHARE = 0.2

# Right and seen among the candidates of the example's three training genomes.
ORTHOLOG_RECORDS = {
    "ortholog_class(P, Class, _, _)": (5949, 5962),
    "ortholog(P, _, _)": (11, 15385),
}
_BORROWED = """\
% The training proteins had no orthologs among themselves, as is the case in one genome. So the
% records of the next two rules are those of the genomes that come with protlog.
"""

_COMMON = """\
% With no evidence, a class that most labelled proteins have is scored, but too low for a call.
rule(candidate(Class), common, P, Class, 0.3) :-
    \\+ candidates(P, _),
    class_prior(Class, Share), Share > 0.5.
"""

BASELINES = {
    "best-hit": ("1.0", "top_hit(P, Hit, _),\n    homolog(P, Class, Hit, _, _, _)"),
    "diamond-score": ("Vote", "homolog_vote(P, Class, Vote)"),
}


def baseline(name: str, task: Task) -> Model:
    prototypes = Prototypes.of(task.database.kb, task.labels)
    if not any(prototypes.sequences):
        raise InputError(
            f"{name} compares sequences, and the facts hold none. Use another learner."
        )
    nothing: list[set[Term]] = [set()] * len(prototypes)
    library = Library(prototypes, task.hierarchy, np.zeros(len(prototypes)), nothing, nothing, [])
    support, body = BASELINES[name]
    rule = f"rule(candidate(Class), r1, P, Class, {support}) :-\n    {body}.\n"
    tested = [each for each in PREDICATES.values() if f"{each.name}(" in body]
    return _model({"learner": name}, context_of(task, (), ()), library, [rule], tested, 0.5)


def checked(task: Task, bias: Bias) -> tuple[Bias, Database, frozenset[Predicate]]:
    """The bias, facts that are yet to get the evidence, and the predicates that the bias reads."""
    source, session = task.database.kb, task.database.session
    refuse_taken_names(task)
    relations = {each: rows for each, rows in source.relations.items() if each not in EVIDENCE}
    database = Database(KnowledgeBase(source.symbols, relations), session)
    session.declare([*EVIDENCE, bias.target.predicate])
    return check_bias(bias, database), database, read_by(bias, database, task)


def learn(
    task: Task, bias: Bias, most_rules: int, precision: float | None, search: Search, seed: int
) -> Model:
    """`task` has the labels, and its session the bias's clauses."""
    require_two_classes(task.labels.values())
    random, source = np.random.default_rng(seed), task.database.kb
    bias, database, read = checked(task, bias)
    kb = database.kb

    used = [name for name in (*DESCRIPTORS, "gene") if _has_facts(name, task)]
    comparison, rows = compared(task, used, search, random)
    library, cases = comparison.library, make_cases(comparison, rows, kb, random)
    if not len(cases.true):
        raise InputError(
            "no labelled protein shares a homolog, a domain or a term with another, so there is "
            "nothing to transfer. Give more proteins, or use --learner tilde."
        )
    kb.add(CLASS_PRIOR.name, library.classes, _priors(library))
    share_facts(kb, read - EVIDENCE, cases)

    has_sequences = any(library.prototypes.sequences)
    borrows = cases.close_share < _LEAST_CLOSE_SHARE and has_sequences and tests_orthologs(bias)
    borrowed = ORTHOLOG_RECORDS if borrows else {}
    log.info(f"Growing a tree on {len(cases.true)} cases of a protein and a candidate class")
    rules = [_COMMON] if max(_priors(library)) > 0.5 else []
    grower = Grower(bias, database, cases, max(most_rules - len(borrowed) - len(rules), 1))
    leaves = grower.leaves(np.ones(len(cases.true), dtype=bool))
    confidences, threshold, precise = calibrate(leaves, grower, cases, library, random)

    rules += [_BORROWED] if borrows else []
    for number, (goal, (right, seen)) in enumerate(borrowed.items(), 1):
        support = record_text(right, seen, round(right / seen, 3))
        rules.append(f"rule(candidate(Class), o{number}, P, Class, {support}) :-\n    {goal}.\n")
    for number, (leaf, confidence) in enumerate(zip(leaves, confidences, strict=True), 1):
        support = record_text(leaf.right, leaf.seen, confidence)
        rules.append(clause_text(f"r{number}", leaf.body, support))
    rules.append(
        "% The threshold that gave each precision on held-out training proteins.\n"
        + _facts("precision_threshold", precise.items())
    )

    literals = {literal for leaf in leaves for literal in leaf.body}
    context = context_of(replace(task, database=database), literals, (), [CLASS_PRIOR])
    tested = [
        each for each in PREDICATES.values() if each in context.data or each.name in str(borrowed)
    ]
    context.data -= EVIDENCE
    context.record += _optional_evidence(source, used)
    settings: dict[str, Term] = {"learner": "transfer", "seed": seed}
    if precision is not None:
        threshold = threshold_for(precision, precise.items())
    return _model(settings, context, library, rules, tested, threshold)


def _model(
    settings: dict[str, Term],
    context: Context,
    library: Library,
    rules: list[str],
    tested: list[Predicate],
    threshold: float,
) -> Model:
    priors = _facts(CLASS_PRIOR.name, zip(library.classes, _priors(library), strict=True))
    program = "\n".join([*rules, priors, _RUNTIME.read_text(encoding="utf-8")])
    predicates = dict.fromkeys(
        [CANDIDATES, *tested, *map(PREDICATES.__getitem__, _READ_AT_RUN_TIME)]
    )
    pairs = Pairs("transfer", list(predicates), library.text())
    parts = {str(settings["learner"]): RuleList([])}
    return Model(dict(parts), context, settings, threshold, program=program, pairs=pairs)


def _facts(name: str, rows: Iterable[tuple[Term, ...]]) -> str:
    return "".join(f"{Compound(name, row)}.\n" for row in rows)


def _priors(library: Library) -> list[float]:
    return [float(f"{each:.2g}") for each in library.membership.mean(axis=0)]


def _has_facts(name: str, task: Task) -> bool:
    """The target is never evidence, even if it is one of the descriptors."""
    held = (each for each in task.database.kb.relations if each in contract.ARGUMENTS)
    return any(each.name == name and each != task.bias.target.predicate for each in held)


def _optional_evidence(kb: KnowledgeBase, used: Sequence[str]) -> list[tuple[Term, Term]]:
    """What the model can use and do without, and how it was made for training."""
    kinds = provenance.kinds_behind(used)
    made = (each for each in dict.fromkeys(kb.facts(contract.EVIDENCE)) if each[0] in kinds)
    record: list[tuple[Term, Term]] = [("optional_evidence", name) for name in used]
    return record + [(compound("evidence", kind), source) for kind, source in made]
