"""The tests that can be made on a table.

In Prolog a test of an absent value fails, so every test is put in the form that an absent value
should fail: above a bound that is at least the attribute's usual value, or below one that is at
most that. The usual value is zero where absent means zero, and otherwise the median. So column c
gives feature 2c, the value, and feature 2c + 1, its negative, and a test is `feature > bound`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from protlog.engine import rows
from protlog.engine.coverage import Indices
from protlog.kb.errors import InputError
from protlog.kb.symbols import order_key
from protlog.kb.terms import Compound, Term, Var, compound, plain_text, substitute
from protlog.learners.attributes.table import VALUE, Attribute, Table
from protlog.learners.tree.blocks import Block, Priorities
from protlog.learners.tree.targets import Targets
from protlog.learners.tree.variance import Floats

_MOST_FOR_ALL_SUBSETS = 5


class Test(NamedTuple):
    feature: int
    bound: float


class Features:
    """The columns of a training table. A nominal attribute becomes several numeric columns."""

    def __init__(self, table: Table, targets: Targets) -> None:
        self.attributes = list(table.attributes)
        self._column_of = {each.goal: column for column, each in enumerate(self.attributes)}
        self._nominal = set(table.nominal)
        self._codings: dict[int, dict[Term, float]] = {}
        for goal, (examples, names) in table.nominal.items():
            for coding in _codings(examples, names, targets):
                self._codings[len(self.attributes)] = coding
                self.attributes.append(Attribute(goal, absent_is_zero=True))

    def entries(self, table: Table) -> Table:
        """A table's numbers in our columns."""
        for goal, (_, names) in table.nominal.items():
            if names and goal in self._column_of and goal not in self._nominal:
                name = plain_text(goal.args[1])
                raise InputError(f"{name} held numbers in training, but here it holds text too.")
        ours = np.array(
            [self._column_of.get(each.goal, -1) for each in table.attributes], dtype=int
        )
        columns = ours[table.columns]
        known = columns >= 0
        parts = [(table.examples[known], columns[known], table.values[known])]
        for column, coding in self._codings.items():
            if self.attributes[column].goal in table.nominal:
                examples, names = table.nominal[self.attributes[column].goal]
                values = np.array([coding.get(name, 0.0) for name in names])
                held = np.flatnonzero(values)
                parts.append((examples[held], np.full(len(held), column), values[held]))
        encoded = Table(table.keys)
        encoded.add(self.attributes, *map(np.concatenate, zip(*parts, strict=True)))
        return encoded

    def literals(self, test: Test, variable: Var) -> tuple[Compound, ...]:
        column, below = divmod(test.feature, 2)
        goal, sign = self.attributes[column].goal, -1 if below else 1
        if column in self._codings:
            names = tuple(
                n for n, value in self._codings[column].items() if sign * value > test.bound
            )
            if len(names) == 1:
                return (substitute(goal, {VALUE: names[0]}),)
            return substitute(goal, {VALUE: variable}), compound("memberchk", variable, names)
        if test.bound == -np.inf:
            return (substitute(goal, {VALUE: variable}),)
        limit = sign * test.bound
        comparison = compound(
            "<" if below else ">",
            variable,
            int(limit) if limit.is_integer() and abs(limit) < 1e15 else limit,
        )
        return substitute(goal, {VALUE: variable}), comparison


def _codings(examples: Indices, names: list[Term], targets: Targets) -> Iterator[dict[Term, float]]:
    """Numbers for the names, such that the useful sets of names lie above or below a bound."""
    distinct = sorted(set(names), key=order_key)
    index = {name: position for position, name in enumerate(distinct)}
    codes = np.array([index[name] for name in names], dtype=int)
    sizes = np.bincount(codes)
    if len(distinct) <= _MOST_FOR_ALL_SUBSETS:
        # A set and its complement are one test; the commonest name, like no name, fails it.
        others = [name for name in distinct if name != distinct[sizes.argmax()]] if names else []
        for count in range(1, len(others) + 1):
            yield from (dict.fromkeys(subset, 1.0) for subset in combinations(others, count))
        return
    yield from ({name: 1.0} for name in distinct if sizes[index[name]] > 1)
    # Along the direction in which the names' class frequencies differ most.
    members = csr_array((np.ones(len(codes)), (codes, examples)), shape=(len(sizes), len(targets)))
    means = (members @ targets.table()).toarray() / sizes[:, None]
    centred = means - sizes @ means / sizes.sum()
    direction = np.linalg.svd(centred * np.sqrt(sizes)[:, None], full_matrices=False)[2][0]
    positions = (centred @ direction).round(9)
    ranks = np.argsort(np.argsort(positions * np.sign(positions[0] or 1), kind="stable"))
    yield dict(zip(distinct, (ranks - np.median(ranks[codes])).tolist(), strict=True))


class Tests:
    """What the tree grower is offered: the same tests at every node."""

    def __init__(self, table: Table, targets: Targets) -> None:
        """`table` comes from `Features.entries`."""
        self._attributes = table.attributes
        usual = _usual_values(table)
        self.floors: Floats = np.column_stack([usual, -usual]).ravel()
        unusual = table.values != usual[table.columns]
        examples, columns, values = (
            each[unusual] for each in (table.examples, table.columns, table.values)
        )
        below = values < usual[columns]
        self.values, ranks = np.unique(np.where(below, -values, values), return_inverse=True)
        pairs, pair_of, _ = rows.group(
            np.column_stack([examples, 2 * columns + below]).astype(np.int32)
        )
        levels = np.zeros(len(pairs), dtype=np.int32)
        np.maximum.at(levels, pair_of, ranks.astype(np.int32))
        families = np.arange(len(usual), dtype=np.int32)
        ascending = np.ones(len(usual), dtype=bool)
        block = Block(pairs[:, 0], pairs[:, 1], levels, targets, families.repeat(2), ascending)
        self.blocks: dict[Block, Priorities] = {block: families.astype(np.int64)}

    def test(self, block: Block, feature: int, loosest: int, strictest: int) -> Test:
        goal = self._attributes[feature // 2].goal
        if not loosest and (VALUE not in goal.args or goal.name.startswith("blastmatch")):
            return Test(feature, -np.inf)  # that there is such a fact at all
        low = self.values.item(loosest - 1) if loosest else self.floors.item(feature)
        return Test(feature, _round_number_between(low, self.values.item(strictest)))

    def after(self, test: Test, examples: Indices) -> Tests:
        return self


def _usual_values(table: Table) -> Floats:
    usual = np.zeros(len(table.attributes))
    measured = np.flatnonzero([not each.absent_is_zero for each in table.attributes])
    by_column = table.values[np.argsort(table.columns, kind="stable")]
    starts = np.cumsum([0, *np.bincount(table.columns, minlength=len(usual))])
    for column in measured.tolist():
        if len(values := by_column[starts[column] : starts[column + 1]]):
            usual[column] = np.partition(values, len(values) // 2)[len(values) // 2]
    return usual


def _round_number_between(low: float, high: float) -> float:
    """A short number near the middle, which is at least `low` and below `high`."""
    middle, reach = low / 2 + high / 2, (high - low) / 4
    for digits in range(-3, 17):
        if abs((rounded := round(middle, digits)) - middle) <= reach and low <= rounded < high:
            return rounded
    return low
