"""Information gain and gain ratio, for all of a node's tests in one pass over its tally."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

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

# Scores closer than this are equal, so that rounding never decides between two tests.
_TOLERANCE = 1e-9


class Entropy:
    """An example casts one vote for each of its classes, but is one case for `minimal_cases`."""

    needs_counts = True

    def __init__(self, targets: Targets, ratio: bool, minimal_cases: int, accuracy: float) -> None:
        self._targets = targets
        self._ratio = ratio
        self._minimal_cases = minimal_cases
        self._accuracy = accuracy
        votes = np.arange(np.diff(targets.offsets)[targets.label_of].sum() + 1, dtype=float)
        self._x_log_x = votes * np.log2(np.maximum(votes, 1))

    def can_split(self, size: int, counts: Counts) -> bool:
        return size >= 2 * self._minimal_cases and max(counts.tolist()) < self._accuracy * size

    def improve(
        self,
        best: Split,
        block: Block,
        tally: Tally,
        priorities: Priorities,
        size: int,
        counts: Counts,
    ) -> tuple[Split, Tally]:
        if not len(tally):
            return best, tally
        score, priority, first_row, last_row, kept = _scan(
            tally,
            block.family_of,
            block.ascending,
            priorities,
            self._targets.offsets,
            self._targets.classes,
            counts,
            size,
            self._minimal_cases,
            self._ratio,
            self._x_log_x,
            best.score,
            best.priority,
        )
        return Split(score, priority, first_row, last_row) if last_row >= 0 else best, tally[:kept]


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(
    tally: Tally,
    family_of: Indices,
    ascending: NDArray[np.bool_],
    priorities: Priorities,
    offsets: Indices,
    classes: Indices,
    counts: Counts,
    size: int,
    minimal_cases: int,
    ratio: bool,
    x_log_x: NDArray[np.float64],
    best_score: float,
    best_priority: int,
) -> tuple[float, int, int, int, int]:
    votes = 0
    for count in counts:
        votes += count
    yes = np.zeros(len(counts), np.int64)
    best_first = best_last = -1
    starts = usable_features(tally, family_of, priorities, minimal_cases)
    for index in range(len(starts) - 1):
        first, end = starts[index], starts[index + 1]
        feature = tally[first, FEATURE]
        priority = priorities[family_of[feature]]
        # `change` is how the sum of x log x over both sides' classes differs from the node's.
        yes_cases, yes_votes, change = 0, 0, 0.0
        for row in range(first, end):
            label, moved = tally[row, LABEL], tally[row, COUNT]
            yes_cases += moved
            for entry in range(offsets[label], offsets[label + 1]):
                before = yes[classes[entry]]
                rest = counts[classes[entry]] - before
                change += x_log_x[before + moved] - x_log_x[before]
                change += x_log_x[rest - moved] - x_log_x[rest]
                yes[classes[entry]] = before + moved
                yes_votes += moved
            if row + 1 < end and tally[row + 1, LEVEL] == tally[row, LEVEL]:
                continue
            if yes_cases < minimal_cases or size - yes_cases < minimal_cases:
                continue
            split_information = x_log_x[votes] - x_log_x[yes_votes] - x_log_x[votes - yes_votes]
            gain = split_information + change
            scale = split_information if ratio else votes
            if gain <= _TOLERANCE * votes or gain < (best_score - _TOLERANCE) * scale:
                continue
            smaller_threshold = best_first == first and ascending[family_of[feature]]
            if (
                gain > (best_score + _TOLERANCE) * scale
                or priority < best_priority
                or smaller_threshold
            ):
                best_score, best_priority, best_first, best_last = (
                    gain / scale,
                    priority,
                    first,
                    row,
                )
        for row in range(first, end):
            for entry in range(offsets[tally[row, LABEL]], offsets[tally[row, LABEL] + 1]):
                yes[classes[entry]] = 0
    return best_score, best_priority, best_first, best_last, starts[-1]
