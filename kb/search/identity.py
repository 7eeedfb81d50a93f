"""The identity and extent of an optimal local alignment, given its score and where it ends.

Working back from the end until that score is reached takes only a band of the matrix, and less
time than Opal's own traceback.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.kb.search.residues import GAP_EXTEND, GAP_OPEN, SCORES, SPACE, Integers, Residues

# A cell is one integer, so that a maximum carries along the counts of the path that it chose.
_SCORE, _COLUMN, _MATCH = 1 << 40, 1 << 20, 1
_OPEN, _EXTEND = _COLUMN - GAP_OPEN * _SCORE, _COLUMN - GAP_EXTEND * _SCORE
_PAIRS = SCORES.astype(np.int64) * _SCORE + _COLUMN + _MATCH * np.eye(len(SCORES), dtype=np.int64)
_DEAD = -(1 << 62)
_FIRST_DROP_OFF = 30


@njit(cache=True, nogil=True)
def identities(
    queries: Residues, subjects: Residues, alignments: Integers, longest: int
) -> tuple[NDArray[np.float64], Integers]:
    """A percentage and two spans for each row of score, end in the queries and in the subjects."""
    found, spans = np.empty(len(alignments)), np.empty((len(alignments), 2), np.int64)
    rows = np.empty((longest + 2, 2), np.int64)
    for n, (score, query_end, subject_end) in enumerate(alignments):
        query, subject = queries[query_end::-1], subjects[subject_end::-1]
        drop_off, cell = _FIRST_DROP_OFF // 2, 0
        while cell < score * _SCORE and drop_off <= 2 * score:
            drop_off *= 2
            cell = _best_cell(query, subject, score * _SCORE, drop_off * _SCORE, rows, spans[n])
        found[n] = 100 * (cell % _COLUMN) / (cell % _SCORE // _COLUMN)
    return found, spans


@njit(cache=True, nogil=True)
def _best_cell(
    query: Residues, subject: Residues, goal: int, drop_off: int, row: Integers, spans: Integers
) -> int:
    """Gotoh's recurrence from the first pair on, over the cells within `drop_off` of the best."""
    best, first, stop = 0, 0, 0
    for i, letter in enumerate(query):
        if letter == SPACE or best >= goal:
            break
        diagonal, across = _DEAD if i else 0, _DEAD
        floor, j, known = best - drop_off, first, stop
        while j <= known or across >= floor:
            at = np.uint64(j)  # which spares Numba its test for negative indices
            other = subject[at]
            if other == SPACE:
                break
            above, down = (row[at, 0], row[at, 1]) if j < known else (_DEAD, _DEAD)
            cell = max(diagonal + _PAIRS[letter, other], down, across)
            row[at, 0], row[at, 1] = cell, max(cell + _OPEN, down + _EXTEND)
            diagonal, across = above, max(cell + _OPEN, across + _EXTEND)
            if cell > best:
                best, spans[0], spans[1] = cell, i + 1, j + 1
            j += 1
        stop = j
        while first < stop and row[first, 0] < floor:
            first += 1
        if first == stop:
            break
        while row[stop - 1, 0] < floor:
            stop -= 1
    return best
