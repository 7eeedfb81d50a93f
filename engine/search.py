"""The inner loop of learning: depth-first search through integer plans, for many at a call.

A plan's program is an array of its registers and then its steps, which refer to registers by
their place in the array. The search of one example needs memory only for its distinct results.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from protlog.engine.lookups import MASK, ROWS, STARTS, mixed
from protlog.kb.symbols import Codes

type Longs = NDArray[np.int64]

WIDTH, FIRST_STEP, EXAMPLE = range(3)
"""A program's start. The registers from EXAMPLE on take each row of the bindings in turn."""

KIND, ARGUMENT, BACK, INPUTS, OUTPUTS, TARGET, CURSOR, LIMIT, OPERANDS = range(9)
"""A step. BACK is the step to retry if it fails, and outputs go to the registers from TARGET."""

JOIN, COMPARE, IDENTICAL, UNSEEN, EMIT = range(5)
"""Kinds of step, and their ARGUMENT:

JOIN       the address of a lookup, which gives the outputs for the operands
COMPARE    the sum of those of LESS, EQUAL and GREATER with which two numbers pass
IDENTICAL  1 to pass equal codes, 0 to pass different ones
UNSEEN     none; passes if this example has not yet been here with these operands
EMIT       none; like UNSEEN, then writes the example and the operands as a result, and goes back
"""

LESS, EQUAL, GREATER = 1, 2, 4
NEXT_ROW, NEXT_EXAMPLE = 0, -1
"""Where BACK leads when no step is left to retry."""

PROGRAM, TABLE, LENGTH, END, WORK, ODD_CODE, COMPARED = range(7)
"""A job: the addresses of a program and of bindings, and their rows. The search adds where its
results end, the steps taken, a code that was compared but is no number, and if any two were."""

FINISHED, PAUSED, RESULTS_FULL, SEEN_FULL, ENDLESS = range(5)

_STEPS_PER_CALL = 20_000_000  # so that Ctrl-C is heard


def _reader(pointer: Any) -> Any:
    """Lookups come and go in any number, and Numba has no cheap list of arrays to pass them in."""

    def typed(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return pointer(types.int64), generate

    return intrinsic(typed)


_pointer: Any = types.CPointer
_codes_at, _longs_at = _reader(_pointer(types.int32)), _reader(_pointer(types.int64))


@njit(cache=True, nogil=True, inline="always")
def _join(program: Any, step: int, is_retry: bool) -> bool:
    header, inputs = _longs_at(program[step + ARGUMENT]), program[step + INPUTS]
    if not is_retry:
        hashed = 0
        for column in range(inputs):
            hashed = mixed(hashed, program[program[step + OPERANDS + column]])
        starts, bucket = _codes_at(header[STARTS]), hashed & header[MASK]
        program[step + CURSOR], program[step + LIMIT] = starts[bucket], starts[bucket + 1]
    matches, outputs = _codes_at(header[ROWS]), program[step + OUTPUTS]
    match, limit = program[step + CURSOR], program[step + LIMIT]
    while match < limit:
        cell, column = match * (inputs + outputs), 0
        match += 1
        while column < inputs:
            if matches[cell + column] != program[program[step + OPERANDS + column]]:
                break
            column += 1
        if column == inputs:
            while column < inputs + outputs:
                program[program[step + TARGET] + column - inputs] = matches[cell + column]
                column += 1
            program[step + CURSOR] = match
            return True
    return False


@njit(cache=True, nogil=True, inline="always")
def _compare(program: Any, step: int, numbers: Any, job: Any) -> bool:
    left, right = program[program[step + OPERANDS]], program[program[step + OPERANDS + 1]]
    low, high = numbers[left], numbers[right]
    order = LESS * (low < high) + EQUAL * (low == high) + GREATER * (low > high)
    if order:
        job[COMPARED] = 1
    else:
        job[ODD_CODE] = right if low == low else left  # NaN is unequal to itself
    return bool(order & program[step + ARGUMENT])


@njit(cache=True, nogil=True, inline="always")
def _note(program: Any, step: int, slots: Any, mask: int, seen: Any, base: int, top: int) -> int:
    """Add a step's operands to those seen, unless they are there. Gives the new top.

    Slots hold positions, which only grow; those below `base` belong to earlier examples.
    """
    inputs, hashed = program[step + INPUTS], step
    for column in range(inputs):
        hashed = (hashed + program[program[step + OPERANDS + column]]) * 0x2545F4914F6CDD1D
    slot = (hashed >> 32) & mask
    while slots[slot] >= base:
        cell, column = slots[slot] - base, 0
        if seen[cell] == step:
            while column < inputs:
                if seen[cell + 1 + column] != program[program[step + OPERANDS + column]]:
                    break
                column += 1
            if column == inputs:
                return top
        slot = (slot + 1) & mask
    slots[slot], seen[top - base] = top, step
    for column in range(inputs):
        seen[top - base + 1 + column] = program[program[step + OPERANDS + column]]
    return int(top + 1 + inputs)


@njit(cache=True, nogil=True)
def search(
    jobs: Longs,
    index: int,
    first_row: int,
    results: Codes,
    written: int,
    enough: int,
    all_slots: Longs,
    all_seen: Codes,
    numbers: NDArray[np.float64],
    most_steps: int,
) -> tuple[int, int, int, int]:
    """Run jobs from a row of one, until `enough` cells of results are there or something stops it.

    Gives why it stopped, and the job, row and count of cells from which to go on.
    """
    slots, seen = _longs_at(all_slots.ctypes.data), _codes_at(all_seen.ctypes.data)
    mask, top, steps = len(all_slots) - 1, 1, 0
    while index < len(jobs):
        job = _longs_at(jobs.ctypes.data + index * jobs.strides[0])
        program, table, row = _longs_at(job[PROGRAM]), _codes_at(job[TABLE]), first_row
        width, length = program[WIDTH], job[LENGTH]
        while row < length:
            if steps > _STEPS_PER_CALL:
                return PAUSED, index, row, written
            example, first_row, first_cell = table[row * width], row, written
            base, first_step, step = top, steps, NEXT_ROW
            while row < length and table[row * width] == example:
                if step == NEXT_ROW:
                    for column in range(width):
                        program[EXAMPLE + column] = table[row * width + column]
                    step = program[FIRST_STEP]
                row += 1
                is_retry = False
                while step > 0:
                    steps += 1
                    kind, inputs = program[step + KIND], program[step + INPUTS]
                    if kind == JOIN:
                        holds = _join(program, step, is_retry)
                        if steps - first_step > most_steps:
                            return ENDLESS, index, first_row, first_cell
                    elif kind == COMPARE:
                        holds = _compare(program, step, numbers, job)
                    elif kind == IDENTICAL:
                        left, right = program[step + OPERANDS], program[step + OPERANDS + 1]
                        holds = (program[left] == program[right]) == program[step + ARGUMENT]
                    else:
                        if top - base + inputs >= len(all_seen):
                            return SEEN_FULL, index, first_row, first_cell
                        before, top = top, _note(program, step, slots, mask, seen, base, top)
                        holds = top > before
                        if holds and kind == EMIT:
                            if written + inputs >= len(results):
                                return RESULTS_FULL, index, first_row, first_cell
                            results[written] = example
                            for column in range(1, 1 + inputs):
                                results[written + column] = seen[before - base + column]
                            written, holds = written + 1 + inputs, False
                    is_retry = not holds
                    step = step + OPERANDS + inputs if holds else program[step + BACK]
            job[WORK] += steps - first_step
        job[END], index, first_row = written, index + 1, 0
        if written >= enough:
            break
    return FINISHED, index, 0, written
