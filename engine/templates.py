"""A test with its constants left open, so that one search scores all of them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from protlog.kb.terms import Compound, Term, Var, variables

KEY = Var("Key")
"""The variable that stands for the example."""

_MIRRORED = {"<": ">", "=<": ">=", ">": "<", ">=": "=<"}


@dataclass(frozen=True, eq=False)
class Choices:
    """A list of constants. Compared by identity, because lists can be long."""

    values: tuple[Term, ...]


Slot = Choices | Var | None
"""What may fill an open constant: a list, the values of a variable, or (None) those it meets."""


class Threshold(NamedTuple):
    """A final comparison, read as `variable operator slot`."""

    variable: Var
    operator: str
    slot: Var


@dataclass(frozen=True)
class Template:
    literals: tuple[Compound, ...]
    slots: tuple[tuple[Var, Slot], ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.literals, self.slots))

    @cached_property
    def variables(self) -> Counter[Var]:
        return Counter(variables(self.literals))

    @cached_property
    def threshold(self) -> Threshold | None:
        last, slots = self.literals[-1], dict(self.slots)
        if last.name not in _MIRRORED or len(last.args) != 2:
            return None
        left, right = last.args
        if not (isinstance(left, Var) and isinstance(right, Var)):
            return None
        for option in (
            Threshold(left, last.name, right),
            Threshold(right, _MIRRORED[last.name], left),
        ):
            open_once = option.slot in slots and self.variables[option.slot] == 1
            if open_once and option.variable not in slots:
                return option
        return None

    @property
    def ascending(self) -> bool:
        """Whether stricter thresholds are larger numbers."""
        return self.threshold is None or self.threshold.operator in (">", ">=")

    @cached_property
    def constant_slots(self) -> dict[Var, Slot]:
        """All but the threshold's."""
        threshold = self.threshold
        return {var: slot for var, slot in self.slots if not threshold or var != threshold.slot}
