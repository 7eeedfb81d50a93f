"""The solutions of a query for many examples, as a table."""

from collections.abc import Sequence

import numpy as np

from protlog.engine import rows
from protlog.engine.lookups import Lookup
from protlog.engine.templates import KEY
from protlog.kb.symbols import Codes
from protlog.kb.terms import Var


class Bindings:
    """One solution to a row. The first variable is the example, whose rows stand together."""

    def __init__(self, variables: tuple[Var, ...], table: Codes) -> None:
        self.variables = variables
        self.table = np.ascontiguousarray(table, dtype=np.int32)
        self.address = self.table.ctypes.data
        self._by_example: dict[tuple[Var, ...], Lookup] = {}

    @classmethod
    def of_examples(cls, keys: Codes) -> Bindings:
        return cls((KEY,), keys.reshape(-1, 1).copy())

    def columns(self, wanted: Sequence[Var]) -> Codes:
        return self.table.take([self.variables.index(each) for each in wanted], axis=1)

    def column(self, variable: Var) -> Codes:
        return self.table[:, self.variables.index(variable)]

    def joined(self, other: Bindings, added: tuple[Var, ...], most_cells: int) -> Bindings:
        """Pair each solution with the values that `other` gives some variables in its example."""
        if added not in other._by_example:
            table = other.columns((other.variables[0], *added))
            is_whole = table.shape == other.table.shape
            other._by_example[added] = Lookup(table if is_whole else rows.distinct(table), 1)
        return Bindings(
            (*self.variables, *added), other._by_example[added].extend(self.table, most_cells)
        )
