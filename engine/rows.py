"""Hashing the rows of integer tables."""

import numpy as np
from numba import njit

from protlog.kb.symbols import Codes


@njit(cache=True, nogil=True, inline="always")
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
    size = 2
    while size < 2 * len(table):
        size *= 2
    slots = np.full(size, -1, np.int32)
    keys = np.empty(table.shape, np.int32)
    groups = np.empty(len(table), np.int32)
    count = 0
    for row in range(len(table)):
        slot = _slot(slots, keys, table, row)
        if slots[slot] < 0:
            slots[slot] = count
            for column in range(table.shape[1]):
                keys[count, column] = table[row, column]
            count += 1
        groups[row] = slots[slot]
    return keys[:count], groups, slots


@njit(cache=True, nogil=True)
def find(slots: Codes, keys: Codes, table: Codes) -> Codes:
    """Each row's place among the keys that `group` gave, or -1."""
    groups = np.empty(len(table), np.int32)
    for row in range(len(table)):
        groups[row] = slots[_slot(slots, keys, table, row)]
    return groups


def distinct(table: Codes) -> Codes:
    return group(table)[0]
