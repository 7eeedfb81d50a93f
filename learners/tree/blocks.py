"""Candidate tests as a sparse table, and the tallies from which a node scores them.

A block says which examples have which feature, and at what level; the test (feature, level)
passes those at that level or above. Entries that agree in feature, level and label form a cell.
A tally counts a node's examples by cell, so it is all that scoring needs, and the larger child's
tally is what remains of its parent's after the smaller child's is taken out.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.engine.coverage import Indices
from protlog.engine.rows import inlined
from protlog.learners.tree.targets import Targets

type Tally = NDArray[np.int32]
"""A row for each cell that occurs, by feature and then from the highest level down."""

type Priorities = NDArray[np.int64]
"""For each family of a block: of two equal scores the lower wins, and -1 is not on offer."""

CELL, FEATURE, LEVEL, LABEL, COUNT = range(5)

# Finding one example's cells costs about as much as passing over this many entries.
_ENTRIES_PER_EXAMPLE = 16
# Counting beats comparing while there are no more possible keys than this to an entry.
_KEYS_PER_ENTRY = 4


class Block:
    """Features come in families, such as the tests of one template, and are numbered in order.

    `ascending` says, for each family, whether its higher levels are larger thresholds.
    """

    def __init__(
        self,
        examples: Indices,
        features: Indices,
        levels: Indices,
        targets: Targets,
        family_of: Indices,
        ascending: NDArray[np.bool_],
    ) -> None:
        self.family_of = family_of
        self.ascending = ascending
        labels, top = targets.label_of.take(examples), int(levels.max(initial=0))
        cells: NDArray[Any] = (
            features.astype(np.int64) * (top + 1) + (top - levels)
        ) * targets.label_count + labels
        by_cell, starts = _sorted(cells, int(cells.max(initial=0)) + 1)
        self._members = examples.take(by_cell)
        self._cell_starts = starts.take(_run_starts(starts)[:-1])
        self.tally: Tally
        """The tally of all the block's examples. Growing a tree uses it up."""
        self.tally, cell_of = _tally(by_cell, self._cell_starts, features, levels, labels)
        by_example, self._example_starts = _sorted(examples.astype(np.int64), len(targets))
        self._cells = cell_of.take(by_example)
        # Empty if every example has a start, and none need be searched for.
        is_dense = len(self._example_starts) > len(targets)
        self._examples = examples[by_example[self._example_starts[: 0 if is_dense else -1]]]
        self._scratch = np.zeros(len(self.tally), dtype=np.int32)

    def passing(self, first_cell: int, last_cell: int, node: Indices) -> Indices:
        """Examples with a cell in this range: all those of the node, and perhaps others."""
        members = self._members[self._cell_starts[first_cell] : self._cell_starts[last_cell + 1]]
        if len(members) <= _ENTRIES_PER_EXAMPLE * len(node):
            return members
        return _with_cell(
            node, self._examples, self._example_starts, self._cells, first_cell, last_cell
        )

    def divide(self, tally: Tally, part: Indices, weights: Indices) -> tuple[Tally, Tally]:
        """The tallies of some of a node's examples and of the rest. The node's is overwritten."""
        return _divide(
            tally, part, weights, self._examples, self._example_starts, self._cells, self._scratch
        )


def _sorted(keys: NDArray[np.int64], limit: int) -> tuple[Indices, Indices]:
    """The order that sorts keys below a limit, and where each run starts. Runs may be empty."""
    if limit <= _KEYS_PER_ENTRY * (len(keys) + 1):
        return _counting_sort(keys, limit)
    order = np.argsort(keys)
    return order.astype(np.int32), _run_starts(keys[order])


@njit(cache=True, nogil=True)
def _counting_sort(keys: NDArray[np.int64], limit: int) -> tuple[Indices, Indices]:
    starts, order = np.zeros(limit + 2, np.int32), np.empty(len(keys), np.int32)
    for key in keys:
        starts[key + 2] += 1
    for key in range(limit):
        starts[key + 2] += starts[key + 1]
    for entry in range(len(keys)):
        order[starts[keys[entry] + 1]] = entry
        starts[keys[entry] + 1] += 1
    return order, starts[:-1]


@njit(cache=True, nogil=True)
def _tally(
    order: Indices, starts: Indices, features: Indices, levels: Indices, labels: Indices
) -> tuple[Tally, Indices]:
    """With each entry's cell."""
    tally = np.empty((len(starts) - 1, COUNT + 1), np.int32)
    cell_of = np.empty(len(order), np.int32)
    for cell in range(len(tally)):
        first, size = order[starts[cell]], starts[cell + 1] - starts[cell]
        _put(tally, cell, cell, features[first], levels[first], labels[first], size)
        for place in range(starts[cell], starts[cell + 1]):
            cell_of[order[place]] = cell
    return tally, cell_of


def _run_starts(values: NDArray[np.integer]) -> Indices:
    """Where each run of equal values starts, and then the end."""
    changes = np.ones(len(values) + 1, dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return np.flatnonzero(changes).astype(np.int32)


@njit(cache=True, nogil=True)
def usable_features(
    tally: Tally, family_of: Indices, priorities: Priorities, minimal_cases: int
) -> Indices:
    """Move the features that can still make a test to the front of a tally.

    Gives the row at which each starts, and then the end of the last.
    """
    starts = np.empty(min(len(tally), len(family_of)) + 1, np.int32)
    features = kept = end = 0
    while end < len(tally):
        start, feature, support = end, tally[end, FEATURE], 0
        while end < len(tally) and tally[np.uint64(end), FEATURE] == feature:
            support += tally[np.uint64(end), COUNT]
            end += 1
        if support >= minimal_cases and priorities[family_of[feature]] >= 0:
            if kept < start:
                for row in range(end - start):
                    for column in range(COUNT + 1):
                        tally[kept + row, column] = tally[start + row, column]
            starts[features] = kept
            features += 1
            kept += end - start
    starts[features] = kept
    return starts[: features + 1]


@inlined
def _entries(example: int, examples: Indices, starts: Indices) -> tuple[int, int]:
    low, high = 0, len(examples)
    if len(starts) > high + 1:
        return starts[example], starts[example + 1]
    while low < high:
        middle = (low + high) // 2
        if examples[middle] < example:
            low = middle + 1
        else:
            high = middle
    found = low < len(examples) and examples[low] == example
    return starts[low], starts[low + found]


@njit(cache=True, nogil=True)
def _with_cell(
    node: Indices, examples: Indices, starts: Indices, cells: Indices, first: int, last: int
) -> Indices:
    found = np.empty(len(node), np.int32)
    count = 0
    for example in node:
        start, end = _entries(example, examples, starts)
        for entry in range(start, end):
            if first <= cells[entry] <= last:
                found[count] = example
                count += 1
                break
    return found[:count]


@inlined
def _put(
    tally: Tally, row: Any, cell: int, feature: int, level: int, label: int, count: int
) -> None:
    tally[row, CELL], tally[row, FEATURE], tally[row, LEVEL] = cell, feature, level
    tally[row, LABEL], tally[row, COUNT] = label, count


@njit(cache=True, nogil=True)
def _divide(
    tally: Tally,
    part: Indices,
    weights: Indices,
    examples: Indices,
    starts: Indices,
    cells: Indices,
    scratch: Indices,
) -> tuple[Tally, Tally]:
    touched = 0
    for example in part:
        start, end = _entries(example, examples, starts)
        touched += end - start
        for entry in range(start, end):
            scratch[np.uint32(cells[entry])] += weights[example]
    if touched == 0:
        return tally[:0], tally
    taken = np.empty((min(touched, len(tally)) + 1, COUNT + 1), np.int32)
    taken_rows = rest_rows = np.uint64(0)
    # Each row is written to both sides and kept where it counts: a branch would be mispredicted.
    for row in range(np.uint64(len(tally))):
        cell, feature, level = tally[row, CELL], tally[row, FEATURE], tally[row, LEVEL]
        label, moved = tally[row, LABEL], scratch[np.uint32(cell)]
        left = tally[row, COUNT] - moved
        _put(taken, taken_rows, cell, feature, level, label, moved)
        _put(tally, rest_rows, cell, feature, level, label, left)
        taken_rows += np.uint64(moved > 0)
        rest_rows += np.uint64(left > 0)
    if _ENTRIES_PER_EXAMPLE * touched > len(scratch):
        scratch[:] = 0
    else:
        for example in part:
            start, end = _entries(example, examples, starts)
            for entry in range(start, end):
                scratch[np.uint32(cells[entry])] = 0
    return taken[:taken_rows], tally[:rest_rows]
