"""Clus-HMC's criterion: the reduction of the weighted variance of class vectors.

For n examples with class totals t, the sum of squares is the sum over classes of w (t - t²/n).
An example moves only the totals of its own few classes, so a scan never touches the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray
lazy from scipy.special import fdtri

from protlog.engine.coverage import Indices
from protlog.learners.tree.blocks import (
    COUNT,
    FEATURE,
    LABEL,
    LEVEL,
    Block,
    Priorities,
    Tally,
    usable_features,
)
from protlog.learners.tree.grower import Split
from protlog.learners.tree.targets import Counts, Targets

Floats = NDArray[np.float64]

_TOLERANCE = 1e-9
_NONE: Floats = np.empty(0)


@dataclass(frozen=True)
class Chance:
    """How a tree of an ensemble is randomised."""

    seeds: Iterator[int]
    share: float
    """Of the families of tests, the share that each node looks at."""
    values: Floats | None = None
    """The value of each level, if each feature is to offer one random threshold and not all."""
    floors: Floats | None = None
    """With `values`, the value that stands for each feature in an example that lacks it."""


@cache
def least_score(size: int, level: float) -> float:
    """The share of a node's variance that a split must remove to pass the F-test."""
    if level >= 1:
        return 0.0
    if size <= 2:
        return 1.0
    critical = float(fdtri(1, size - 2, 1 - level))
    return critical / (size - 2 + critical)


class Variance:
    """A split's score is the share of the node's sum of squares that it removes."""

    needs_counts = False

    def __init__(
        self,
        targets: Targets,
        class_weights: Floats,
        minimal_cases: int,
        f_test: float,
        chance: Chance | None = None,
    ) -> None:
        self._targets = targets
        self._class_weights = class_weights
        self._label_weights = np.add.reduceat(class_weights[targets.classes], targets.offsets[:-1])
        self._minimal_cases = minimal_cases
        self._f_test = f_test
        self._chance = chance

    def can_split(self, size: int, counts: Counts) -> bool:
        return size >= 2 * self._minimal_cases

    def improve(
        self,
        best: Split,
        block: Block,
        tally: Tally,
        priorities: Priorities,
        size: int,
        counts: Counts,
    ) -> tuple[Split, Tally]:
        chance = self._chance
        score, priority, first_row, last_row, kept = _scan(
            tally,
            block.family_of,
            priorities,
            self._targets.offsets,
            self._targets.classes,
            self._class_weights,
            self._label_weights,
            counts,
            size,
            self._minimal_cases,
            max(best.score, least_score(size, self._f_test)),
            best.priority,
            next(chance.seeds) if chance else 0,
            float(chance.share) if chance else 1.0,
            chance.values if chance and chance.values is not None else _NONE,
            chance.floors if chance and chance.floors is not None else _NONE,
        )
        return Split(score, priority, first_row, last_row) if last_row >= 0 else best, tally[:kept]


@njit(cache=True, nogil=True)
def _uniform(seed: int, index: int) -> float:
    """A number in [0, 1) that depends on nothing but its arguments."""
    mixed = seed + index * 0x1E3779B97F4A7C15
    for _ in range(3):
        mixed = (mixed ^ ((mixed >> 31) & 0x1FFFFFFFF)) * 0x2545F4914F6CDD1D
    return ((mixed >> 20) & 0xFFFFFFFF) / 4294967296.0


@njit(cache=True, nogil=True)
def _random_cut(
    tally: Tally, first: int, end: int, size: int, at: float, values: Floats, floor: float
) -> tuple[int, int, int]:
    """Cut a feature's rows at a threshold that lies a fraction `at` up the node's range.

    Gives the end of the rows above it, and the examples above it and in all the rows.
    """
    support = 0
    for row in range(np.uint32(first), np.uint32(end)):
        support += tally[row, COUNT]
    lowest = floor if support < size else values[tally[end - 1, LEVEL]]
    threshold = lowest + at * (values[tally[first, LEVEL]] - lowest)
    cut, above = first, 0
    while cut < end and values[np.uint32(tally[np.uint32(cut), LEVEL])] > threshold:
        above += tally[np.uint32(cut), COUNT]
        cut += 1
    return cut, above, support


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(
    tally: Tally,
    family_of: Indices,
    priorities: Priorities,
    offsets: Indices,
    classes: Indices,
    class_weights: Floats,
    label_weights: Floats,
    counts: Counts,
    size: int,
    minimal_cases: int,
    best_score: float,
    best_priority: int,
    seed: int,
    share: float,
    values: Floats,
    floors: Floats,
) -> tuple[float, int, int, int, int]:
    linear = squares = 0.0
    for index in range(len(counts)):
        linear += class_weights[index] * counts[index]
        squares += class_weights[index] * counts[index] * counts[index]
    variance = linear - squares / size
    if variance <= _TOLERANCE * linear:
        return best_score, best_priority, -1, -1, 0
    starts = usable_features(tally, family_of, priorities, minimal_cases)
    yes = np.zeros(len(counts))  # each class's weight times its total on the yes side
    with_node = np.full(len(label_weights), -1.0)  # each label's weighted product with `counts`
    best_first = best_last = cut = -1
    # If a random share of the tests holds none that splits, all are tried.
    for looked_at in (share, 1.0):
        for index in range(len(starts) - 1):
            first, end = starts[index], starts[index + 1]
            feature = tally[first, FEATURE]
            if looked_at < 1 and _uniform(seed, 2 * family_of[feature]) >= looked_at:
                continue
            if len(values):
                at = _uniform(seed, 2 * feature + 1)
                cut, above, support = _random_cut(
                    tally, first, end, size, at, values, floors[feature]
                )
                if above < minimal_cases or size - above < minimal_cases:
                    continue
                # Either side gives the same score, so the smaller is summed where it is known.
                first, end = (cut, end) if support == size and 2 * above > size else (first, cut)
            priority = priorities[family_of[feature]]
            cases, yes_squares, yes_with_node = 0, 0.0, 0.0
            # Unsigned indices spare Numba its test for negative ones.
            for row in range(np.uint32(first), np.uint32(end)):
                label, moved = np.uint32(tally[row, LABEL]), tally[row, COUNT]
                low, high = np.uint32(offsets[label]), np.uint32(offsets[label + 1])
                if with_node[label] < 0:
                    product = 0.0
                    for entry in range(low, high):
                        product += class_weights[classes[entry]] * counts[classes[entry]]
                    with_node[label] = product
                with_yes = 0.0
                for entry in range(low, high):
                    moving = np.uint32(classes[entry])
                    with_yes += yes[moving]
                    yes[moving] += class_weights[moving] * moved
                cases += moved
                yes_squares += moved * (2 * with_yes + moved * label_weights[label])
                yes_with_node += moved * with_node[label]
                if row + 1 < end and (len(values) or tally[row + 1, LEVEL] == tally[row, LEVEL]):
                    continue
                if cases < minimal_cases or size - cases < minimal_cases:
                    continue
                no_squares = squares - 2 * yes_with_node + yes_squares
                score = (
                    yes_squares / cases + no_squares / (size - cases) - squares / size
                ) / variance
                is_tie = score > best_score - _TOLERANCE and priority < best_priority
                if score > best_score + _TOLERANCE or is_tie:
                    best_score, best_priority, best_first = score, priority, starts[index]
                    best_last = cut - 1 if len(values) else int(np.int64(row))
            if 64 * (end - first) > len(yes):
                yes[:] = 0
            else:
                for row in range(first, end):
                    for entry in range(offsets[tally[row, LABEL]], offsets[tally[row, LABEL] + 1]):
                        yes[classes[entry]] = 0
        if best_last >= 0 or share >= 1:
            break
    return best_score, best_priority, best_first, best_last, starts[-1]
