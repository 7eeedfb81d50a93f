"""Hashing the rows of integer tables."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit

from protlog.kb.symbols import Codes

_FIRST_SIZE = 4096


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that allocates nothing. Counting references would make it 5x slower."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, njit(forceinline=True, **options)(function))


@inlined
def _slot(slots: Codes, keys: Codes, table: Codes, row: int) -> int:
    """The slot that holds the key equal to a row, or else the free slot for it."""
    width = table.shape[1]
    mixed = 0
    for column in range(width):
        mixed = (mixed + table[row, column]) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    slot = mixed & (len(slots) - 1)
    while slots[slot] >= 0:
        column = 0
        while column < width and keys[slots[slot], column] == table[row, column]:
            column += 1
        if column == width:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@njit(cache=True, nogil=True)
def group(table: Codes) -> tuple[Codes, Codes, Codes]:
    """The distinct rows in order of appearance, each row's place among them, and a hash table."""
    keys = np.empty(table.shape, np.int32)
    groups = np.empty(len(table), np.int32)
    size, count, row = 2, 0, 0
    while size < min(2 * len(table), _FIRST_SIZE):
        size *= 2
    # The hash table grows with the distinct rows, which are often few enough to stay in the cache.
    while True:
        slots = np.full(size, -1, np.int32)
        for key in range(count):
            slots[_slot(slots, keys, keys, key)] = key
        while row < len(table) and 2 * count < size:
            slot = _slot(slots, keys, table, row)
            if slots[slot] < 0:
                slots[slot] = count
                for column in range(table.shape[1]):
                    keys[count, column] = table[row, column]
                count += 1
            groups[row] = slots[slot]
            row += 1
        if row == len(table):
            return keys[:count], groups, slots
        expected = count * len(table) // row if 2 * count > row else 2 * count
        while size <= 2 * expected:
            size *= 2


@njit(cache=True, nogil=True)
def find(slots: Codes, keys: Codes, table: Codes) -> Codes:
    """Each row's place among the keys that `group` gave, or -1."""
    groups = np.empty(len(table), np.int32)
    for row in range(len(table)):
        groups[row] = slots[_slot(slots, keys, table, row)]
    return groups


def distinct(table: Codes) -> Codes:
    return group(table)[0]
