"""Relations indexed for one way of calling them: given these columns, find those."""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.engine import limits, rows
from protlog.kb.symbols import Codes

STARTS, ROWS, MASK = range(3)

Ask = Callable[[Codes], tuple[Codes, Codes]]
"""Gives, for rows of inputs, the row number of each answer and its outputs."""

_ROWS_PER_QUESTION = 100_000


class Lookup:
    """A relation's rows, sorted into buckets by a hash of their first `inputs` columns.

    Compiled plans find it at `address`, which holds where its arrays are at the time.
    """

    def __init__(self, table: Codes, inputs: int) -> None:
        self.inputs = inputs
        self._header = np.empty(MASK + 1, dtype=np.int64)
        self.address = self._header.ctypes.data
        self._hold(table)

    def _hold(self, table: Codes) -> None:
        self._starts, self._rows = _index(table, self.inputs, self._header)

    def extend(self, table: Codes, most_cells: int) -> Codes:
        """Each row of a table, once for each match of its first column, with the outputs added."""
        return _extend(table, self._starts, self._rows, most_cells)


class AskedLookup(Lookup):
    """Is filled as it is needed, by asking about each distinct row of inputs once."""

    def __init__(self, inputs: int, outputs: int, ask: Ask) -> None:
        super().__init__(np.empty((0, inputs + outputs), dtype=np.int32), inputs)
        self._ask = ask
        self._asked, _, self._slots = rows.group(np.empty((0, inputs), dtype=np.int32))

    def fill(self, inputs: Codes) -> None:
        fresh = rows.distinct(inputs[rows.find(self._slots, self._asked, inputs) < 0])
        if not len(fresh):
            return
        parts, cells = [self._rows], self._rows.size
        for start in range(0, len(fresh), _ROWS_PER_QUESTION):
            question = fresh[start : start + _ROWS_PER_QUESTION]
            numbers, outputs = self._ask(question)
            parts.append(np.concatenate([question[numbers], outputs], axis=1))
            cells += parts[-1].size
            if cells > limits.MOST_CELLS:
                raise MemoryError
        self._hold(np.ascontiguousarray(np.concatenate(parts)))
        self._asked, _, self._slots = rows.group(np.concatenate([self._asked, fresh]))


@rows.inlined
def mixed(hashed: int, code: int) -> int:
    """A hash with one more column. Codes that are close stay close, and so in the cache."""
    return hashed * 0x9E3779B1 + code + (code >> 12)


@njit(cache=True, nogil=True)
def _index(table: Codes, inputs: int, header: NDArray[np.int64]) -> tuple[Codes, Codes]:
    size = 1
    while size < len(table):
        size *= 2
    starts = np.zeros(size + 1, np.int32)
    buckets = np.empty(len(table), np.int32)
    for row in range(len(table)):
        hashed = 0
        for column in range(inputs):
            hashed = mixed(hashed, table[row, column])
        buckets[row] = hashed & (size - 1)
        starts[hashed & (size - 1)] += 1
    total = 0
    for bucket in range(size + 1):
        total += starts[bucket]
        starts[bucket] = total
    ordered = np.empty(table.shape, np.int32)
    for row in range(len(table) - 1, -1, -1):
        starts[buckets[row]] -= 1
        place = starts[buckets[row]]
        for column in range(table.shape[1]):
            ordered[place, column] = table[row, column]
    header[STARTS], header[ROWS], header[MASK] = starts.ctypes.data, ordered.ctypes.data, size - 1
    return starts, ordered


@njit(cache=True, nogil=True)
def _extend(table: Codes, starts: Codes, matches: Codes, most_cells: int) -> Codes:
    left, right, size = table.shape[1], matches.shape[1] - 1, 0
    for row in range(len(table)):
        bucket = mixed(0, table[row, 0]) & (len(starts) - 2)
        size += starts[bucket + 1] - starts[bucket]
    if size * (left + right) > most_cells:
        raise MemoryError
    joined = np.empty((size, left + right), np.int32)
    size = 0
    for row in range(len(table)):
        bucket = mixed(0, table[row, 0]) & (len(starts) - 2)
        for match in range(starts[bucket], starts[bucket + 1]):
            if matches[match, 0] == table[row, 0]:
                for column in range(left):
                    joined[size, column] = table[row, column]
                for column in range(right):
                    joined[size, left + column] = matches[match, 1 + column]
                size += 1
    return joined[:size]
