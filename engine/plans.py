"""Assembling steps into a program for the search."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from protlog.engine.lookups import AskedLookup, Lookup
from protlog.engine.search import (
    COMPARE,
    EMIT,
    EXAMPLE,
    JOIN,
    NEXT_EXAMPLE,
    NEXT_ROW,
    UNSEEN,
)


class Step(NamedTuple):
    kind: int
    argument: int
    operands: Sequence[int]
    outputs: range = range(0)
    lookup: Lookup | None = None


class Plan:
    """A search that starts from rows of `columns` codes, and gives the distinct `results`.

    Registers are numbered from EXAMPLE up to `registers`, and some hold `constants`.
    """

    def __init__(
        self,
        columns: int,
        registers: int,
        constants: Mapping[int, int],
        steps: Sequence[Step],
        results: Sequence[int],
    ) -> None:
        self.width = 1 + len(results)
        """The cells in a row of results, which starts with the example."""
        self.asks: tuple[AskedLookup, Plan] | None = None
        """The last lookup that must be filled first, and the plan that gives its inputs."""
        self._steps = tuple(steps)  # which keeps their lookups in memory
        for position in reversed(range(len(steps))):
            if isinstance(lookup := steps[position].lookup, AskedLookup):
                before, inputs = steps[:position], steps[position].operands
                self.asks = lookup, Plan(columns, registers, constants, before, inputs)
                break
        program = [columns, registers] + [0] * (registers - EXAMPLE)
        for register, code in constants.items():
            program[register] = code
        _assemble(program, _without_repeats(columns, steps, results), results)
        self._program = np.array(program, dtype=np.int64)
        self.address = self._program.ctypes.data


def _without_repeats(columns: int, steps: Sequence[Step], results: Sequence[int]) -> list[Step]:
    """Before a step that branches, stop solutions that differ only in what is no longer read."""
    held, extended = set(range(EXAMPLE + 1, EXAMPLE + columns)), []
    for position, step in enumerate(steps):
        if step.outputs and held:
            read = held.intersection([*results, *(r for s in steps[position:] for r in s.operands)])
            if read != held:
                extended.append(Step(UNSEEN, 0, sorted(read)))
            held = read
        extended.append(step)
        held.update(step.outputs)
    return extended


def _assemble(program: list[int], steps: Sequence[Step], results: Sequence[int]) -> None:
    back = NEXT_ROW
    # After a result, the search goes back to the last step that could make another one differ.
    after_result = NEXT_ROW if results else NEXT_EXAMPLE
    for kind, argument, operands, outputs, _ in steps:
        place = len(program)
        program += kind, argument, back, len(operands), len(outputs), outputs.start, 0, 0, *operands
        if kind == JOIN and outputs:
            back = place
            if not set(outputs).isdisjoint(results):
                after_result = place
    # But Prolog, in its own order, may meet any value, so each is checked to be a number.
    if any(step.kind == COMPARE for step in steps):
        after_result = back
    program += EMIT, 0, after_result, len(results), 0, 0, 0, 0, *results
