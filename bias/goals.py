"""Literals that enclose others: a negation, and an aggregate."""

from collections.abc import Callable, Iterator
from pathlib import Path

from protlog.kb.terms import Compound, Predicate, Term, conjoined, conjuncts

NEGATION = Predicate("\\+", 1)
AGGREGATE = Predicate("aggregate", 4)
"""`aggregate(Function, Conjunction, Variable, Result)`."""

LOCAL = "Local"
"""How the names of a test's enclosed variables start."""

AGGREGATE_CLAUSES = Path(__file__).with_name("aggregate.pl")

_ENCLOSED_AT = {NEGATION: 0, AGGREGATE: 1}


def literals_of(term: Term) -> list[Compound]:
    parts = (Compound(each, ()) if isinstance(each, str) else each for each in conjuncts(term))
    return [each for each in parts if isinstance(each, Compound)]


def enclosed(literal: Compound) -> list[Compound]:
    """The literals directly inside this one. A variable that is new there stays there."""
    position = _ENCLOSED_AT.get(literal.predicate)
    return [] if position is None else literals_of(literal.args[position])


def plain_goals(literal: Compound) -> Iterator[Compound]:
    """The literal itself, or the innermost ones that it encloses."""
    inner = enclosed(literal)
    yield from (goal for each in inner for goal in plain_goals(each)) if inner else (literal,)


def has_aggregate(literal: Compound) -> bool:
    return literal.predicate == AGGREGATE or any(map(has_aggregate, enclosed(literal)))


def rewritten(literal: Compound, rewrite: Callable[[Compound], list[Compound]]) -> list[Compound]:
    """The literal with what `rewrite` gives in place of each of its plain goals."""
    if not (inner := enclosed(literal)):
        return rewrite(literal)
    arguments = list(literal.args)
    goals = [goal for each in inner for goal in rewritten(each, rewrite)]
    arguments[_ENCLOSED_AT[literal.predicate]] = conjoined(goals)
    return [Compound(literal.name, tuple(arguments))]
