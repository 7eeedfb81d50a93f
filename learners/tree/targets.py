"""What a tree is to predict: a set of classes for each example."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numba import njit
from numpy.typing import NDArray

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
        self.classes = np.fromiter(chain.from_iterable(map(sorted, labels)), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.label_of)

    def counts(self, examples: Indices) -> Counts:
        """How many of these examples have each class."""
        return _count(examples, self.label_of, self.offsets, self.classes, self.class_count)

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
    examples: Indices, label_of: Indices, offsets: Indices, classes: Indices, class_count: int
) -> Counts:
    counts = np.zeros(class_count, np.int64)
    for example in examples:
        for entry in range(offsets[label_of[example]], offsets[label_of[example] + 1]):
            counts[classes[entry]] += 1
    return counts
