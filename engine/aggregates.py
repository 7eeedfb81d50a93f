"""Negation and aggregation: literals that sum up the solutions of a conjunction."""

from collections.abc import Callable

import numpy as np

from protlog.engine import rows
from protlog.engine.jobs import numbers_of
from protlog.kb.symbols import Codes, Symbols, order_key
from protlog.kb.terms import Compound, Term

COUNTS = ("count", "count_dist")
FUNCTIONS = (*COUNTS, "min", "max", "avg", "sum", "mode")


def inner_literals(literal: Compound) -> tuple[Compound, ...]:
    """The conjunction of `\\+ Conjunction` or of an aggregate; nothing for other literals."""
    if literal.name == "\\+" and len(literal.args) == 1:
        return _conjuncts(literal.args[0])
    if literal.name == "aggregate" and len(literal.args) == 4 and literal.args[0] in FUNCTIONS:
        return _conjuncts(literal.args[1])
    return ()


def _conjuncts(goal: Term) -> tuple[Compound, ...]:
    """Nothing if a part is no goal, which Prolog will then report."""
    if isinstance(goal, Compound) and goal.predicate == (",", 2):
        left, right = map(_conjuncts, goal.args)
        return left + right if left and right else ()
    if isinstance(goal, str):
        return (Compound(goal, ()),)
    return (goal,) if isinstance(goal, Compound) else ()


def summarize(
    function: Term, size: int, owners: Codes, values: Callable[[], Codes], symbols: Symbols
) -> tuple[Codes, Codes]:
    """Which of `size` inputs have a result, and its code. `owners` has each solution's input."""
    everyone = np.arange(size, dtype=np.int32)
    counts = np.bincount(owners, minlength=size)
    if function == "count":
        return everyone, _encode(counts, symbols)
    distinct, groups, _ = rows.group(values().reshape(-1, 1).copy())
    terms = symbols.decode(distinct[:, 0])
    standard = np.array(sorted(range(len(terms)), key=lambda at: order_key(terms[at])), dtype=int)
    ranks = np.argsort(standard)[groups]
    # Equal values of one owner make a run, and each owner's runs are in Prolog's standard order.
    runs, lengths = np.unique(owners * np.int64(len(terms)) + ranks, return_counts=True)
    owners, ranks = np.divmod(runs, max(len(terms), 1))
    codes, present = distinct[standard[ranks], 0], np.flatnonzero(counts).astype(np.int32)
    if function == "count_dist":
        return everyone, _encode(np.bincount(owners, minlength=size), symbols)
    if function in ("sum", "avg"):
        numbers = numbers_of(codes, symbols).repeat(lengths)
        sums = np.bincount(owners.repeat(lengths), numbers, minlength=size)
        if function == "avg":
            return present, _encode(sums[present] / counts[present], symbols)
        return everyone, _encode(sums.astype(float), symbols)
    preferred = ranks if function == "min" else -ranks if function == "max" else -lengths
    return present, codes[np.lexsort((preferred, owners))[np.searchsorted(owners, present)]]


def _encode(numbers: np.ndarray, symbols: Symbols) -> Codes:
    distinct, positions = np.unique(numbers, return_inverse=True)
    return symbols.encode(distinct.tolist())[positions]
