"""The tests that can be made on a table.

In Prolog a test of an absent value fails, so every test is put in the form that an absent value
should fail: above a bound that is at least the attribute's usual value, or below one that is at
most that. The usual value is zero where absent means zero, and otherwise the median. So column c
gives feature 2c, the value, and feature 2c + 1, its negative, and a test is `feature > bound`.
"""

import math
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from protlog.engine import rows
from protlog.engine.coverage import Indices
from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, Term, Var, compound, plain_text, substitute
from protlog.learners.attributes.table import VALUE, Attribute, Names, Table
from protlog.learners.tree.blocks import Block, Priorities
from protlog.learners.tree.targets import Targets
from protlog.learners.tree.variance import Floats

_MOST_FOR_ALL_SUBSETS = 5
_MOST_NAMES = 256  # of one attribute that tests can mention: the commonest


class Test(NamedTuple):
    feature: int
    bound: float


class Features:
    """The columns of a training table. A nominal attribute becomes several numeric columns."""

    def __init__(self, table: Table, targets: Targets) -> None:
        self.attributes = list(table.attributes)
        self._column_of = {each.goal: column for column, each in enumerate(self.attributes)}
        self._nominal: dict[Compound, tuple[int, list[Term], Floats]] = {}
        """For each nominal attribute: its first column, its names, and their number in each."""
        for goal, values in table.nominal.items():
            codings = _codings(values, targets)
            self._nominal[goal] = len(self.attributes), values.names, codings
            self.attributes += [Attribute(goal, absent_is_zero=True)] * len(codings)

    def entries(self, table: Table) -> Table:
        """A table's numbers in our columns."""
        self._refuse_other_kinds(table)
        ours = np.array([self._column_of.get(each.goal, -1) for each in table.attributes], np.int32)
        columns = ours[table.columns]
        known = columns >= 0
        parts: list[tuple[Any, ...]] = [
            (table.examples[known], columns[known], table.values[known])
        ]
        for goal, (examples, codes, names) in table.nominal.items():
            if goal in self._nominal:
                first, trained, codings = self._nominal[goal]
                numbers = codings if names is trained else _recoded(codings, trained, names)
                offsets, held = np.nonzero(numbers[:, codes])
                parts.append((examples[held], offsets + first, numbers[offsets, codes[held]]))
        encoded = Table(table.keys, repeats=table.repeats)
        encoded.add(self.attributes, *map(np.concatenate, zip(*parts, strict=True)))
        return encoded

    def _refuse_other_kinds(self, table: Table) -> None:
        """Numbers where training had names, or the reverse, would fail every test unnoticed."""
        named = {goal for goal, (_, names, _) in self._nominal.items() if names}
        for column in np.flatnonzero(np.bincount(table.columns)) if named else ():
            goal = table.attributes[column].goal
            if goal in named and goal not in table.nominal:
                name = plain_text(goal.args[1])
                raise InputError(f"{name} held names in training, but here it holds numbers.")
        for goal, values in table.nominal.items():
            if len(values.examples) and goal in self._column_of and goal not in self._nominal:
                name = plain_text(goal.args[1])
                raise InputError(f"{name} held numbers in training, but here it holds text too.")

    def literals(self, test: Test, variable: Var) -> tuple[Compound, ...]:
        column, below = divmod(test.feature, 2)
        goal, sign = self.attributes[column].goal, -1 if below else 1
        if goal in self._nominal:
            first, trained, codings = self._nominal[goal]
            names = tuple(compress(trained, sign * codings[column - first] > test.bound))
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


def _codings(values: Names, targets: Targets) -> Floats:
    """Rows of numbers for the names, such that the useful sets lie above or below a bound."""
    examples, codes, names = values
    sizes = np.bincount(codes, minlength=len(names))
    if len(names) <= _MOST_FOR_ALL_SUBSETS:
        return _subsets(len(names), int(sizes.argmax()) if names else 0)
    # Each name alone, and all in the order in which their class frequencies differ most.
    members = csr_array((np.ones(len(codes)), (codes, examples)), shape=(len(sizes), len(targets)))
    common = np.argsort(-sizes, kind="stable")[: min(_MOST_NAMES, np.count_nonzero(sizes))]
    codings = np.zeros((len(common) + 1, len(names)))
    codings[np.arange(len(common)), common] = 1
    if len(common):
        means = (members[common] @ targets.table()).toarray() / sizes[common, None]
        centred = means - sizes[common] @ means / sizes[common].sum()
        weighted = centred * np.sqrt(sizes[common, None])
        direction = np.linalg.eigh(weighted @ weighted.T)[1][:, -1]
        positions = (direction / np.sqrt(sizes[common])).round(9)
        ranks = np.argsort(np.argsort(positions * np.sign(positions[0] or 1), kind="stable"))
        codings[-1, common] = ranks - np.median(ranks.repeat(sizes[common]))
    return codings


@cache
def _subsets(names: int, commonest: int) -> Floats:
    """A set and its complement are one test. The commonest name, like no name, fails it."""
    members = (np.arange(1, 2**names)[:, None] >> np.arange(names)) & 1
    kept = members[~members[:, commonest : commonest + 1].any(axis=1)]
    return np.array(kept[np.argsort(kept.sum(axis=1), kind="stable")], dtype=float)


def _recoded(codings: Floats, trained: list[Term], names: list[Term]) -> Floats:
    """Codings for another table's names. One never seen gets 0, and so fails every test."""
    code_of = {name: code for code, name in enumerate(trained)}
    padded = np.pad(codings, ((0, 0), (0, 1)))
    return padded[:, [code_of.get(name, -1) for name in names]]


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
        features, levels = 2 * columns + below, ranks.astype(np.int32)
        if table.repeats:  # a test holds if any of a cell's values passes it
            pairs, pair_of, _ = rows.group(np.column_stack([examples, features]))
            (examples, features), highest = pairs.T, np.zeros(len(pairs), dtype=np.int32)
            np.maximum.at(highest, pair_of, levels)
            levels = highest
        families = np.arange(len(usual), dtype=np.int32)
        ascending = np.ones(len(usual), dtype=bool)
        block = Block(examples, features, levels, targets, families.repeat(2), ascending)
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
    coarsest = max(-3, -2 - math.floor(math.log10(reach))) if 0 < reach < math.inf else 17
    for digits in range(coarsest, 17):
        if abs((rounded := round(middle, digits)) - middle) <= reach and low <= rounded < high:
            return rounded
    return low
