"""Sets as the rows of a sparse table."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
lazy from scipy.sparse import csr_array


def incidence(sets: Sequence[Collection[Hashable]], names: Iterable[Hashable]) -> csr_array:
    """A row for each set and a column for each name. Other members are passed over."""
    column_of = {name: column for column, name in enumerate(names)}
    rows = [sorted(column_of[name] for name in each if name in column_of) for each in sets]
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(column_of)))
