"""What a tree is to predict: a set of classes for each example."""

from collections.abc import Iterable
from copy import copy
from itertools import chain

import numpy as np
from numba import njit
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.engine.coverage import Indices

Counts = NDArray[np.int64]


class Targets:
    """Each distinct set of classes is a label, and its classes are stored once."""

    def __init__(self, class_sets: Iterable[frozenset[int]], class_count: int) -> None:
        labels: dict[frozenset[int], int] = {}
        numbered = (labels.setdefault(classes, len(labels)) for classes in class_sets)
        self.label_of = np.fromiter(numbered, dtype=np.int32)
        self.label_count = len(labels)
        self.class_count = class_count
        self.offsets = np.cumsum([0, *map(len, labels)], dtype=np.int32)
        self.weights = np.ones(len(self.label_of), dtype=np.int32)
        """How many times each example counts."""
        self.classes = np.fromiter(chain.from_iterable(map(sorted, labels)), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.label_of)

    def resampled(self, weights: Indices) -> Targets:
        other = copy(self)
        other.weights = weights
        return other

    def counts(self, examples: Indices) -> tuple[int, Counts]:
        """How many these examples are, and how many of them have each class."""
        return _count(
            examples, self.weights, self.label_of, self.offsets, self.classes, self.class_count
        )

    def table(self) -> csr_array:
        """Examples by classes, with 1 where an example has a class."""
        ones = np.ones(len(self.classes), dtype=np.int32)
        labels = csr_array((ones, self.classes, self.offsets), (self.label_count, self.class_count))
        return labels[self.label_of]

    def shares(self) -> NDArray[np.float64]:
        """A row for each example that divides one vote among its classes."""
        sizes = np.diff(self.offsets)
        table = np.zeros((self.label_count, self.class_count))
        table[np.repeat(np.arange(self.label_count), sizes), self.classes] = np.repeat(
            1 / sizes, sizes
        )
        return table[self.label_of]


@njit(cache=True, nogil=True)
def _count(
    examples: Indices,
    weights: Indices,
    label_of: Indices,
    offsets: Indices,
    classes: Indices,
    class_count: int,
) -> tuple[int, Counts]:
    size, counts = 0, np.zeros(class_count, np.int64)
    for example in examples:
        size += weights[example]
        for entry in range(offsets[label_of[example]], offsets[label_of[example] + 1]):
            counts[classes[entry]] += weights[example]
    return size, counts
