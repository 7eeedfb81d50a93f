"""The kinds of array that describe pairs, and ranking pairs within their targets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.learners.transfer.tables import ranks

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.integer[Any]]
type Columns = dict[str, Floats]


def best_of_each(owners: Indices, values: Floats, count: int = 1) -> Indices:
    """The positions of each owner's highest values, by owner. A tie goes to the earlier one."""
    order = np.lexsort((-values, owners))
    return order[ranks(owners[order]) < count]


def highest_of_owner(owners: Indices, values: Floats) -> Floats:
    """For each value, the highest that its owner has."""
    highest = np.full(owners.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, owners, values)
    return highest[owners]


def share(part: Floats, whole: Floats) -> Floats:
    """0 where the whole is."""
    return part / np.where(whole > 0, whole, 1)


def row_sums(table: csr_array) -> Floats:
    return np.asarray(table.sum(axis=1), float)


def annotation_scores(ours: csr_array, theirs: csr_array) -> Floats:
    """Row by row, common classes over common and non-common ones. Rows hold ancestors too."""
    common = row_sums(csr_array(ours.multiply(theirs)))
    return share(common, row_sums(ours) + row_sums(theirs) - common)
