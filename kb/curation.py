"""Which of UniProt's entries and keywords stand for a curator's judgement of function."""

import logging
import re
from collections.abc import Callable

from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text

KEYWORD, DESCRIPTION = Predicate("keyword", 2), Predicate("description", 2)
READ = (
    KEYWORD,
    DESCRIPTION,
    Predicate("taxon", 2),
    Predicate("reviewed", 1),
    Predicate("fragment", 1),
)
"""The predicates by which entries are chosen."""

HYPOTHETICAL = "Hypothetical protein"
# UniProt's category "Technical term", and two keywords that only older releases have.
TECHNICAL_KEYWORDS = frozenset(
    {
        "3D-structure",
        "Direct protein sequencing",
        "ERV",
        "Extinct organism protein",
        "Genetically modified food",
        "Hybridoma",
        "Pharmaceutical",
        "Plasmid",
        "Proteomics identification",
        "Reference proteome",
        "Transposable element",
        "Complete proteome",
        HYPOTHETICAL,
    }
)
_HYPOTHETICAL_NAME = re.compile(r"\b(?:hypothetical|uncharacteri[sz]ed)\b", re.IGNORECASE)

log = logging.getLogger(__name__)


def curated(
    kb: KnowledgeBase,
    labels: Labels,
    target: Predicate,
    unreviewed: bool = False,
    count: Callable[[set[Term]], int] = len,
) -> Labels:
    """Labels without technical keywords and, if any entry is reviewed, without unreviewed ones.

    An entry with only technical keywords stays, as an example of having none of the others.
    """
    if not unreviewed and (reviewed := flagged(kb, "reviewed")):
        entries = {each for name in ("taxon", "keyword") for each in flagged(kb, name, 2)}
        automatic = entries.intersection(labels) - reviewed
        labels = {protein: names for protein, names in labels.items() if protein not in automatic}
        if automatic:
            log.info(f"{count(automatic)} entries are not reviewed, and are left out.")
    if target == KEYWORD:
        return {protein: names - TECHNICAL_KEYWORDS for protein, names in labels.items()}
    return labels


def flagged(kb: KnowledgeBase, name: str, arity: int = 1) -> set[Term]:
    """The proteins that have a fact of a predicate."""
    return set(kb.symbols.decode(kb.rows(Predicate(name, arity))[:, 0]))


def hypothetical(kb: KnowledgeBase) -> set[Term]:
    """The proteins whose name or keywords say that nothing is known of them."""
    return {
        protein
        for predicate in (DESCRIPTION, KEYWORD)
        for protein, value in kb.facts(predicate)
        if says_hypothetical(predicate, value)
    }


def says_hypothetical(predicate: Predicate, value: Term) -> bool:
    if predicate == DESCRIPTION:
        return bool(_HYPOTHETICAL_NAME.search(plain_text(value)))
    return predicate == KEYWORD and value == HYPOTHETICAL
