"""Refusing facts that were made differently from those that the rules were learned on.

To Prolog, an analysis that was never run looks like one that found nothing.
"""

import logging

from protlog.engine.session import Session
from protlog.kb.errors import InputError
from protlog.kb.terms import Term, Var, compound

log = logging.getLogger(__name__)

_OPTIONS = {
    "blastmatchGo": "--hits and --reference",
    "blastmatchSw": "--hits and a --reference with keywords",
    "interpro": "--interpro",
    "signature": "--interpro",
}
_OVERRIDE = "or pass --any-evidence to annotate all the same."

# About two in three InterPro entries map to GO, so this many never all miss by chance.
_DOMAINS_TO_JUDGE_BY = 50


def check_evidence(session: Session) -> None:
    kind, value, anything = Var("Kind"), Var("Value"), Var("_")
    used = session.solutions(kind, compound("learned_with", compound("evidence", kind), anything))
    recorded = session.solutions(kind, compound("evidence", kind, anything))
    present = {*recorded, *(predicate.name for predicate in session.relations())}
    for name in dict.fromkeys(map(str, used)):
        if name in present:
            continue
        if not recorded:
            log.warning("note: there are no %s facts, so every test of them fails.", name)
            continue
        remedy = f"with {_OPTIONS[name]}" if name in _OPTIONS else "with that analysis"
        raise InputError(
            f"the rules test {name}, but these facts were made without it, and would read as if "
            f"nothing had been found. Make the facts {remedy}, {_OVERRIDE}"
        )
    for learned in session.solutions(value, compound("learned_with", "interpro_terms", value)):
        entries = session.solutions(
            value, compound("limit", 1000, compound("interpro", anything, value))
        )
        mapped = interpro_terms(entries) == "go"
        if mapped != (learned == "go") and (mapped or len(entries) >= _DOMAINS_TO_JUDGE_BY):
            how = "without" if mapped else "with"
            raise InputError(
                f"the rules were learned {how} InterPro entries mapped to GO, unlike these facts. "
                f"Make the facts {how} `--mapping interpro2go`, {_OVERRIDE}"
            )


def interpro_terms(entries: list[Term]) -> str:
    """Whether `interpro/2` facts hold GO terms, from a mapping, or only InterPro's own entries."""
    return "go" if any(isinstance(each, str) and each[:3] == "GO:" for each in entries) else "ipr"
