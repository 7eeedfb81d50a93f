"""Relations indexed for one way of calling them: given these columns, find those."""

from collections.abc import Callable

import numpy as np

from protlog.engine import rows
from protlog.engine.limits import MOST_CELLS
from protlog.kb.symbols import Codes


class Lookup:
    """For each distinct row of inputs, its rows of outputs."""

    def __init__(self, table: Codes, inputs: int) -> None:
        """The first `inputs` columns of the table are the inputs."""
        table = rows.distinct(table)
        self._keys, groups, self._slots = rows.group(table[:, :inputs].copy())
        self._offsets = np.zeros(len(self._keys) + 1, dtype=np.int32)
        np.cumsum(np.bincount(groups, minlength=len(self._keys)), out=self._offsets[1:])
        self._outputs = table[:, inputs:].take(np.argsort(groups, kind="stable"), axis=0)

    def extend(self, table: Codes, inputs: Codes) -> Codes:
        """Each row of the table, once for each match of its inputs, with the outputs added."""
        return self._expand(table, rows.find(self._slots, self._keys, inputs))

    def _expand(self, table: Codes, groups: Codes) -> Codes:
        return rows.expand(table, groups, self._offsets, self._outputs, MOST_CELLS)


class AskedLookup(Lookup):
    """Fills itself as it is used, asking about each distinct row of inputs once.

    `ask` gives, for rows of inputs, the row number of each answer (ascending) and its outputs.
    """

    def __init__(
        self, inputs: int, outputs: int, ask: Callable[[Codes], tuple[Codes, Codes]]
    ) -> None:
        super().__init__(np.empty((0, inputs + outputs), dtype=np.int32), inputs)
        self._ask = ask

    def extend(self, table: Codes, inputs: Codes) -> Codes:
        groups = rows.find(self._slots, self._keys, inputs)
        if groups.min(initial=0) < 0:
            self._learn(rows.distinct(inputs[groups < 0]))
            groups = rows.find(self._slots, self._keys, inputs)
        return self._expand(table, groups)

    def _learn(self, fresh: Codes) -> None:
        asked, outputs = self._ask(fresh)
        ends = self._offsets[-1] + np.cumsum(np.bincount(asked, minlength=len(fresh)))
        self._offsets = np.concatenate([self._offsets, ends], dtype=np.int32)
        self._outputs = np.concatenate([self._outputs, outputs])
        self._keys, _, self._slots = rows.group(np.concatenate([self._keys, fresh]))
