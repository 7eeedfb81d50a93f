"""A leaf of a tree, as a rule."""

from dataclasses import dataclass

from protlog.kb.terms import Compound, Term


@dataclass(frozen=True)
class Rule:
    """It applies if its body holds and no earlier rule of its tree applies."""

    tree: Term
    body: tuple[Compound, ...]
    outcome: Term | None
    """None for a leaf that gives every class of its examples, each with its share."""
    size: int
    counts: dict[Term, int]
    confidence: float | None = None
    """Where it is not simply the outcome's share of the leaf."""
    shares: dict[Term, float] | None = None
    """Each class's probability, where that is not simply its share of the leaf."""
