"""Pruning a classification tree, as C4.5 and TILDE do."""

import math
from functools import cache

import numpy as np

from protlog.learners.tree.grower import Node

# C4.5 interpolates the normal deviate in this table rather than computing it.
_LEVELS = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.00)


def majority[Test](node: Node[Test]) -> int:
    """The most frequent class; of several, the last."""
    return len(node.counts) - 1 - int(node.counts[::-1].argmax())


def prune[Test](nodes: list[Node[Test]], method: str, confidence_level: float) -> None:
    """Turn nodes into leaves, in place. Their descendants stay in the list, out of reach."""
    if method in ("safe", "c45"):
        _collapse_unanimous(nodes)
    if method in ("c45", "c45_nosafepruning"):
        _collapse_by_error(nodes, confidence_level)


def _collapse_unanimous[Test](nodes: list[Node[Test]]) -> None:
    for node in reversed(nodes):
        if node.test is not None:
            children = nodes[node.yes], nodes[node.no]
            if all(each.test is None and majority(each) == majority(node) for each in children):
                node.test = None


def _collapse_by_error[Test](nodes: list[Node[Test]], confidence_level: float) -> None:
    errors = [0.0] * len(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        errors[index] = estimated_errors(
            node.size, node.size - int(node.counts.max()), confidence_level
        )
        if node.test is not None and errors[node.yes] + errors[node.no] < errors[index]:
            errors[index] = errors[node.yes] + errors[node.no]
        else:
            node.test = None


def estimated_errors(size: int, errors: int, confidence_level: float) -> float:
    """Quinlan's pessimistic estimate of the errors that a leaf will make on as many new cases."""
    if errors == 0:
        return size * (1 - math.pow(confidence_level, 1 / size))
    squared, corrected = _deviate(confidence_level) ** 2, errors + 0.5
    spread = math.sqrt(squared * (corrected * (1 - corrected / size) + squared / 4))
    return size * (corrected + squared / 2 + spread) / (size + squared)


@cache
def _deviate(confidence_level: float) -> float:
    return float(np.interp(confidence_level, _LEVELS, _DEVIATES))
