"""C4.5's choice of a test: the best gain ratio among the tests of at least average gain."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.learners.tree.blocks import COUNT, FEATURE, LABEL, Block, Priorities, Tally
from protlog.learners.tree.grower import Split
from protlog.learners.tree.targets import Counts

# C4.5's allowance, in bits, for a gain that is just below the average.
_NEARLY_AVERAGE = 1e-3
# Scores closer than this are equal, and the earlier test wins.
_TOLERANCE = 1e-6


class Growth(NamedTuple):
    least_right: int = 1
    """Leaves with fewer examples of their class are of no interest."""
    minimal_cases: int = 2

    def gives_class(self, having: int, size: int) -> bool:
        return 2 * having > size and having >= self.least_right

    def worth_splitting(self, having: int, size: int) -> bool:
        # A minority too small to win a leaf cannot lower the errors, so C4.5 would undo the split.
        can_win = 2 * min(having, size - having) > self.minimal_cases
        return can_win and size >= 2 * self.minimal_cases


class AverageGain:
    """Whether an example has one class. The tests must be yes-or-no ones, all in one block.

    `has_class` says which of the block's labels include the class, whose number is `target`.
    """

    needs_counts = True

    def __init__(self, target: int, has_class: NDArray[np.bool_], growth: Growth) -> None:
        self._target = target
        self._has_class = has_class
        self._growth = growth

    def can_split(self, size: int, counts: Counts) -> bool:
        return self._growth.worth_splitting(counts.item(self._target), size)

    def improve(
        self,
        best: Split,
        block: Block,
        tally: Tally,
        priorities: Priorities,
        size: int,
        counts: Counts,
    ) -> tuple[Split, Tally]:
        having, least = counts.item(self._target), self._growth.minimal_cases
        ratio, first, last = _scan(tally, self._has_class, having, size, least)
        return (Split(ratio, 0, first, last) if last >= 0 else best), tally


@njit(cache=True, nogil=True)
def _information(part: int, whole: int) -> float:
    """The bits needed to say which of some examples are in a part."""
    rest = whole - part
    if part == 0 or rest == 0:
        return 0.0
    return float(part * np.log2(whole / part) + rest * np.log2(whole / rest))


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(
    tally: Tally, has_class: NDArray[np.bool_], having: int, size: int, minimal_cases: int
) -> tuple[float, int, int]:
    """The best gain ratio, and the first and last row of its test; or -1 for the rows."""
    scores, rows = np.empty((len(tally), 2)), np.empty((len(tally), 2), np.int64)
    before, tests, end = _information(having, size), 0, 0
    while end < len(tally):
        first, passing, right = end, 0, 0
        while end < len(tally) and tally[end, FEATURE] == tally[first, FEATURE]:
            passing += tally[end, COUNT]
            right += tally[end, COUNT] * has_class[tally[end, LABEL]]
            end += 1
        if minimal_cases <= passing <= size - minimal_cases:
            after = _information(right, passing) + _information(having - right, size - passing)
            scores[tests] = (before - after) / size, (before - after) / _information(passing, size)
            rows[tests] = first, end - 1
            tests += 1
    least_gain = scores[:tests, 0].sum() / tests - _NEARLY_AVERAGE
    best, best_first, best_last = 0.0, -1, -1
    for test in range(tests):
        if scores[test, 0] >= least_gain and scores[test, 1] > best + _TOLERANCE:
            best, best_first, best_last = scores[test, 1], rows[test, 0], rows[test, 1]
    return best, best_first, best_last
