"""Choosing a few thresholds for a number.

A table has a row for each distinct value, ascending, and a column of weights for each class.
A cut is the index of the largest value on its low side.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float64]

_TOLERANCE = 1e-9


def entropy_cuts(table: Weights, count: int) -> list[int]:
    """Best first: each step makes the cut, in any interval, that lowers the entropy most."""
    running = np.vstack([np.zeros(table.shape[1]), table.cumsum(axis=0)])
    gains = np.zeros(len(table))  # of a cut after each value, within its present interval
    edges = [0, len(table)]
    changed = edges
    while len(edges) - 2 < count:
        for start, end in pairwise(changed):
            low, high = (
                running[start + 1 : end] - running[start],
                running[end] - running[start + 1 : end],
            )
            whole = _entropy(running[end] - running[start])
            gains[start:end] = [*(whole - _entropy(low) - _entropy(high)), 0]
        if gains.max() < _TOLERANCE:
            break
        edge = int(np.argmax(gains > gains.max() - _TOLERANCE)) + 1
        edges = sorted([*edges, edge])
        changed = edges[edges.index(edge) - 1 : edges.index(edge) + 2]
    return [edge - 1 for edge in edges[1:-1]]


def equal_frequency_cuts(table: Weights, count: int) -> list[int]:
    running = table.sum(axis=1).cumsum()
    shares = running[-1] * np.arange(1, count + 1) / (count + 1)
    return sorted(set(np.searchsorted(running, shares - _TOLERANCE).tolist()))


def _entropy(weights: Weights) -> Weights:
    """Entropy times total weight, along the last axis."""
    return np.asarray(_x_log_x(weights.sum(axis=-1)) - _x_log_x(weights).sum(axis=-1))


def _x_log_x(weights: Weights) -> Weights:
    return np.asarray(weights * np.log2(np.maximum(weights, 1e-300)))
