"""Finding the few pairs of sequences that are worth aligning.

The queries are indexed and the reference streams past, so memory does not grow with the reference.
A pair must share a spaced seed in a reduced alphabet, agree in enough of the 32 residues around
that seed, and then score well in an alignment without gaps.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from protlog.kb.search.residues import LETTERS, SCORES, SPACE, Integers, Packed, Residues

type Words = NDArray[np.uint64]
type Masks = tuple[np.uint64, ...]

_instruction: Callable[[Callable[..., Any]], Callable[..., int]] = intrinsic

_GROUPS = ("ILVM", "FWY", "KR", "EQ", "DN", "ST", "A", "G", "P", "C", "H")
_WINDOW = 32
_DROP_OFF = 20
_BUCKET_BITS = 18

_GROUP_OF = {LETTERS.index(letter): n for n, group in enumerate(_GROUPS) for letter in group}
# Unknown residues get another group on each side, so that they never agree.
_QUERY_GROUPS, _SUBJECT_GROUPS = (
    np.array([_GROUP_OF.get(code, unknown) for code in range(SPACE + 1)], np.uint64)
    for unknown in (14, 15)
)


class Sensitivity(NamedTuple):
    """A tuple of masks, unlike an array, lets Numba unroll the loops over it."""

    masks: Masks
    least_agreement: int
    least_ungapped_score: int


def _masks(shapes: str) -> Masks:
    doubled = ("".join(2 * bit for bit in shape.center(_WINDOW, "0")) for shape in shapes.split())
    return tuple(np.uint64(int(bits, 2)) for bits in doubled)


# Chosen on proteins of Helicobacter pylori, Listeria innocua and Bordetella pertussis.
FAST = Sensitivity(_masks("111011 11010011 1100100101 1010001000011"), 14, 50)
THOROUGH = Sensitivity(_masks("1101101 10011000101 100100010011 11001011"), 12, 46)


class SeedIndex(NamedTuple):
    """For each bucket of seeds, the windows that have one, and where in the queries they end."""

    offsets: NDArray[np.uint32]
    windows: Words
    positions: NDArray[np.uint32]


class Prefilter:
    def __init__(self, queries: Packed, sensitivity: Sensitivity) -> None:
        self._sensitivity = sensitivity
        self._residues = queries.residues
        numbers = np.arange(-1, len(queries.starts) - 1, dtype=np.int32)
        self._owners = np.repeat(numbers, np.diff(queries.starts, prepend=0))
        self._index = SeedIndex(*_index(queries.residues, sensitivity.masks))

    def pairs(self, subjects: Packed, numbers: range) -> Integers:
        """A row of query and subject for each pair that passes, among these subjects."""
        part = Packed(subjects.residues, subjects.starts[numbers.start : numbers.stop + 1])
        found = _scan(self._residues, self._owners, self._index, part, self._sensitivity).reshape(
            -1, 2
        )
        found[:, 1] += numbers.start
        return found


@_instruction
def _count_ones(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_instruction
def _prefetch(_context: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # To be read, kept in every level of cache, as data.
        builder.call(function, [builder.inttoptr(args[0], pointer), *map(integer, (0, 3, 1))])

    return void(address), generate


@njit(inline="always")
def _shifted(low: np.uint64, high: np.uint64, group: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A window is two words, each with two of the four bits of every residue's group."""
    two = np.uint64(2)
    return (low << two) | (group & np.uint64(3)), (high << two) | (group >> two)


@njit(inline="always")
def _bucket(low: np.uint64, high: np.uint64, masks: Masks, shape: int) -> np.uint64:
    seed = ((low & masks[shape]) >> np.uint64(16)) | ((high & masks[shape]) << np.uint64(16))
    hashed = (seed * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _BUCKET_BITS)
    return np.uint64(hashed + np.uint64(shape << _BUCKET_BITS))


@njit(cache=True, nogil=True)
def _index(
    residues: Residues, masks: Masks
) -> tuple[NDArray[np.uint32], Words, NDArray[np.uint32]]:
    offsets = np.zeros((len(masks) << _BUCKET_BITS) + 1, np.uint32)
    size = len(residues) * len(masks)
    windows, positions = np.zeros((size, 2), np.uint64), np.zeros(size, np.uint32)
    for filling in (False, True):
        low = high = np.uint64(0)
        for end in range(len(residues)):
            low, high = _shifted(low, high, _QUERY_GROUPS[residues[end]])
            if end < _WINDOW or residues[end - _WINDOW // 2] == SPACE:
                continue
            for shape in range(len(masks)):
                bucket = _bucket(low, high, masks, shape)
                if filling:
                    offsets[bucket] -= 1
                    slot = offsets[bucket]
                    windows[slot, 0], windows[slot, 1], positions[slot] = low, high, end
                else:
                    offsets[bucket] += 1
        if not filling:
            offsets[:] = np.cumsum(offsets)
    return offsets, windows, positions


@njit(cache=True, nogil=True)
def _agreeing(
    residues: Residues, index: SeedIndex, sensitivity: Sensitivity, scratch: Words, found: Integers
) -> int:
    """List the seeds that pass the window test, as (slot, end in the subject), and count them.

    It takes three passes, so that the memory that one needs is asked for in the one before.
    """
    offsets, windows = index.offsets, index.windows
    masks, least_agreement = sensitivity.masks, sensitivity.least_agreement
    offsets_at, windows_at = offsets.ctypes.data, windows.ctypes.data
    low = high = ~np.uint64(0)
    one, shapes, count = np.uint64(1), len(masks), 0
    for end in range(len(residues)):
        low, high = _shifted(low, high, _SUBJECT_GROUPS[residues[end]])
        scratch[end, 2 * shapes], scratch[end, 2 * shapes + 1] = low, high
        for shape in range(shapes):
            bucket = _bucket(low, high, masks, shape)
            scratch[end, shape] = bucket
            _prefetch(offsets_at + np.uint64(4) * bucket)
    for end in range(_WINDOW // 2, len(residues)):
        for shape in range(shapes):
            bucket = scratch[end, shape]
            first = np.uint64(offsets[bucket])
            scratch[end, shape], scratch[end, shapes + shape] = first, offsets[bucket + one]
            _prefetch(windows_at + np.uint64(16) * first)
    for end in range(_WINDOW // 2, len(residues)):
        low, high = scratch[end, 2 * shapes], scratch[end, 2 * shapes + 1]
        for shape in range(shapes):
            slot, stop = scratch[end, shape], scratch[end, shapes + shape]
            while slot < stop:
                differ = (low ^ windows[slot, 0]) | (high ^ windows[slot, 1])
                differ = (differ | (differ >> one)) & np.uint64(0x5555555555555555)
                if _count_ones(differ) <= _WINDOW - least_agreement:
                    if count < len(found):
                        found[count, 0], found[count, 1] = slot, end
                    count += 1
                slot += one
    return count


@njit(cache=True, nogil=True)
def _scan(
    queries: Residues,
    owners: NDArray[np.int32],
    index: SeedIndex,
    subjects: Packed,
    sensitivity: Sensitivity,
) -> Integers:
    residues, starts = subjects
    masks, least_score = sensitivity.masks, sensitivity.least_ungapped_score
    positions, half = index.positions, _WINDOW // 2
    scratch = np.empty((np.diff(starts).max(), 2 * len(masks) + 2), np.uint64)
    found = np.empty((1024, 2), np.int64)
    paired_with = np.full(owners[-1] + 1, -1)
    pairs = []
    for subject in range(len(starts) - 1):
        own = residues[starts[subject] : starts[subject + 1] - half]
        count = _agreeing(own, index, sensitivity, scratch, found)
        if count > len(found):
            found = np.empty((2 * count, 2), np.int64)
            _agreeing(own, index, sensitivity, scratch, found)
        for n in range(count):
            found[n, 0] = positions[found[n, 0]] - half
        for n in range(count):
            i, j = found[n, 0], starts[subject] + found[n, 1] - half
            query = owners[i]
            if paired_with[query] == subject:
                continue
            score = 0
            for step in (1, -1):
                a, b = (i, j) if step == 1 else (i - 1, j - 1)
                running = best = 0
                while running > best - _DROP_OFF:
                    # Unsigned indices spare Numba its test for negative ones.
                    running += SCORES[queries[np.uint64(a)], residues[np.uint64(b)]]
                    best = max(best, running)
                    a, b = a + step, b + step
                score += best
            if score >= least_score:
                paired_with[query] = subject
                pairs.append(np.int64(query))
                pairs.append(np.int64(subject))
    return np.array(pairs)
