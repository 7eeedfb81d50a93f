"""Refusing facts that were made differently from those that the rules were learned on.

To Prolog, an analysis that was never run looks like one that found nothing.
"""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from protlog.engine.pairs import PairEvidence
from protlog.engine.session import Session
from protlog.kb import contract, provenance
from protlog.kb.errors import InputError
from protlog.kb.provenance import GO_FROM_SIGNATURES, HYDROPATHY, REMEDIES, Evidence
from protlog.kb.terms import Compound, Predicate, Term, Var, compound

log = logging.getLogger(__name__)

_OVERRIDE = ", or pass --any-evidence to annotate all the same"
_KIND, _VALUE, _ANYTHING = Var("Kind"), Var("Value"), Var("_")
_RULE = compound("rule", *[_ANYTHING] * 5)
OPTIONAL_PARTS = frozenset(
    Predicate(name, arity)
    for arity, names in {
        1: "smoothing",
        2: "class_parent class_prior term_name wording",
        3: "grounds pair_evidence",
        4: "objection own_opinion",
    }.items()
    for name in names.split()
)
"""What a rules file may leave undefined."""

# About two in three InterPro entries map to GO, so this many never all miss by chance.
_DOMAINS_TO_JUDGE_BY = 50


class Training(NamedTuple):
    """The descriptors that rules test, and the record of how those were made for learning."""

    tested: set[str]
    evidence: Evidence
    optional: set[str]
    """What the model uses where the facts have it."""


def training_of(session: Session) -> Training:
    reached = session.dependencies([compound("predict", _ANYTHING, _ANYTHING, _ANYTHING)]).local
    names = {predicate.name for predicate in reached}
    evidence = provenance.gathered(
        _pairs(session, compound("learned_with", compound("evidence", _KIND), _VALUE))
    )
    optional = set(
        map(str, session.solutions(_VALUE, compound("learned_with", "optional_evidence", _VALUE)))
    )
    names |= ({each.name for each in read_by_pair_method(session)} & REMEDIES.keys()) - optional
    # Background clauses may reach evidence that the training facts lacked too. A rule cannot.
    unrecorded = (names & REMEDIES.keys()) - evidence.keys()
    body = Var("Body")
    rules = compound("clause", _RULE, body)
    bodies = session.solutions(body, rules) if unrecorded else []
    direct = unrecorded & {name for each in bodies for name in _functors(each)}
    tested = {*direct, *(names & evidence.keys()), *_users_own_data(session, reached)}
    return Training(tested, evidence, optional & evidence.keys())


def read_by_pair_method(session: Session) -> set[Predicate]:
    """Prolog cannot see what such a method reads, but the rules record it as their evidence."""
    if not PairEvidence.of(session):
        return set()
    record = compound("learned_with", compound("evidence", _KIND), _ANYTHING)
    kinds = session.solutions(_KIND, record)
    return {contract.EVIDENCE, *(each for each in contract.ARGUMENTS if each.name in kinds)}


def _users_own_data(session: Session, reached: frozenset[Predicate]) -> set[str]:
    """The predicates that rules leave to fact files, and that `protlog facts` never writes."""
    standard = contract.ARGUMENTS.keys() - {contract.VALUE}
    empty = reached - standard - session.definitions().keys()
    if pairs := PairEvidence.of(session):
        empty -= set(pairs.predicates)
    # Going through the rules again is slow for an ensemble, and seldom needed.
    if empty <= OPTIONAL_PARTS:
        return set()
    return {each.name for each in empty & session.dependencies([_RULE]).local - {_RULE.predicate}}


def _functors(term: Term) -> Iterator[str]:
    waiting = [term]
    while waiting:
        if isinstance(part := waiting.pop(), Compound):
            yield part.name
            waiting += part.args


def _pairs(session: Session, goal: Term) -> list[tuple[Term, ...]]:
    found = session.solutions((_KIND, _VALUE), goal)
    return [each for each in found if isinstance(each, tuple)]


def missing_evidence(name: str) -> InputError:
    remedy = (
        f"Make the facts with {REMEDIES[name]}" if name in REMEDIES else "Add a file of its facts"
    )
    return InputError(
        f"the rules test {name}, but these facts were made without it, and would read as if "
        f"nothing had been found. {remedy}{_OVERRIDE}."
    )


def check_evidence(session: Session) -> None:
    tested, learned, _ = training_of(session)
    pairs = _pairs(session, compound("evidence", _KIND, _VALUE))
    recorded = provenance.gathered(pairs)
    present = {*recorded, *(predicate.name for predicate in session.relations())}
    if GO_FROM_SIGNATURES in recorded and "interpro" not in recorded:
        # Such facts hold no InterPro entries, so they serve only rules that were learned on none.
        present.discard("interpro")
        present.update(["interpro"] if GO_FROM_SIGNATURES in learned else [])
    for name in sorted(tested - present):
        if recorded:
            raise missing_evidence(name)
        if name in learned or name not in REMEDIES:
            log.warning("note: there are no %s facts, so every test of them fails.", name)
    provenance.refuse_uneven(pairs, tested, _OVERRIDE)
    _check_mapping(session)
    _compare_steps(tested & learned.keys() & recorded.keys(), learned, recorded)
    _refuse_excerpts(tested, learned, recorded)
    _note_other_sources(learned, recorded)


def _check_mapping(session: Session) -> None:
    for learned in session.solutions(_VALUE, compound("learned_with", "interpro_terms", _VALUE)):
        entries = session.solutions(
            _VALUE, compound("limit", 1000, compound("interpro", _ANYTHING, _VALUE))
        )
        mapped = interpro_terms(entries) == "go"
        if mapped != (learned == "go") and (mapped or len(entries) >= _DOMAINS_TO_JUDGE_BY):
            how = "without" if mapped else "with"
            raise InputError(
                f"the rules were learned {how} InterPro entries mapped to GO, unlike these facts. "
                f"Make the facts {how} `--mapping interpro2go`{_OVERRIDE}."
            )


def _compare_steps(predicates: set[str], learned: Evidence, recorded: Evidence) -> None:
    # `_check_mapping` judges interpro/2 by its facts, which may have come with GO terms in them.
    for name in sorted(predicates - {"interpro"}):
        for kind, step in provenance.STEPS.get(name, {}).items():
            # Mapping takes keywords away from blastmatchSw/3. Every other step adds facts.
            how, having, lacking = (
                ("without", recorded, learned)
                if name == "blastmatchSw"
                else ("with", learned, recorded)
            )
            if kind in having and kind not in lacking:
                raise InputError(
                    f"the rules were learned {how} {step}, unlike these facts. "
                    f"Make the facts {how} that option{_OVERRIDE}."
                )


def _refuse_excerpts(tested: set[str], learned: Evidence, recorded: Evidence) -> None:
    """Another release gives much the same facts. A small embedded file does not."""
    excerpts = {"reference": (provenance.EMBEDDED_REFERENCE, "homologs")}
    if "is_a" in tested:
        excerpts["go"] = provenance.EMBEDDED_GO, "ancestors"
    for kind, (excerpt, what) in excerpts.items():
        others = _other_files(kind, learned, recorded)
        if others and provenance.file_stamp(excerpt) in others:
            raise InputError(
                f"the rules were learned with {learned[kind][0]}, but these facts were made with "
                f"the small embedded one, and would lack most {what}. Make the facts with that "
                f"--{kind}{_OVERRIDE}."
            )


def _other_files(kind: str, learned: Evidence, recorded: Evidence) -> list[str]:
    """The files that the facts were made with in place of those of the rules."""
    digests = set(map(provenance.stamped_digest, learned.get(kind, ())))
    ours = recorded.get(kind, ()) if digests else ()
    return [each for each in ours if provenance.stamped_digest(each) not in digests]


def _note_other_sources(learned: Evidence, recorded: Evidence) -> None:
    for kind in ("reference", "hmm"):
        for ours in _other_files(kind, learned, recorded):
            log.warning(
                f"note: the rules were learned with --{kind} {learned[kind][0]}, not {ours}."
            )
    if recorded and "hmm" in learned and "hmm" not in recorded:
        log.warning(f"note: these facts lack the scan with {learned['hmm'][0]} that the rules had.")
    if "tm" in learned and (HYDROPATHY in learned["tm"]) != (
        HYDROPATHY in recorded.get("tm", learned["tm"])
    ):
        log.warning(f"note: the rules' tm came from {learned['tm'][0]}, not {recorded['tm'][0]}.")
    outside = provenance.has_outside_domains
    if "hmm" in recorded and outside(learned) and not outside(recorded):
        log.warning(
            "note: the rules were learned from InterProScan's results. They see a domain only if "
            f"{provenance.stamped_name(recorded['hmm'][0])} has a profile for it."
        )


def interpro_terms(entries: list[Term]) -> str:
    """Whether `interpro/2` facts hold GO terms, from a mapping, or only InterPro's own entries."""
    return "go" if any(isinstance(each, str) and each[:3] == "GO:" for each in entries) else "ipr"
