"""One TILDE tree over the cases, cut back to a number of leaves that can be read."""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from protlog.bias.reader import Bias
from protlog.engine.database import Database
from protlog.kb.terms import Compound
from protlog.learners.first_order import Language, Test
from protlog.learners.transfer.cases import Cases
from protlog.learners.transfer.proteins import Numbers
from protlog.learners.tree.entropy import Entropy
from protlog.learners.tree.grower import Node, grow, leaves
from protlog.learners.tree.targets import Targets

_ANSWERS = frozenset({0}), frozenset({1})
# In nats for each further leaf. Less is what chance gives the best of many tests.
_LEAST_GAIN = 6.0
_PRIOR_CASES = 1
_AVERAGE_OVER_SMALLEST_LEAF = 8


@dataclass
class Leaf:
    body: tuple[Compound, ...]
    right: int
    seen: int
    members: Numbers
    """All the cases that reach it, those that the tree was not grown on too."""

    @property
    def share(self) -> float:
        return (self.right + _PRIOR_CASES / 2) / (self.seen + _PRIOR_CASES)


class Grower:
    def __init__(self, bias: Bias, database: Database, cases: Cases, most_leaves: int) -> None:
        self._settings, self._most_leaves = bias.settings, most_leaves
        self._keys = np.arange(len(cases.true), dtype=np.int32)
        self._language = Language(bias, database, self._keys, cases.keys)
        self._targets = Targets(map(_ANSWERS.__getitem__, cases.true.tolist()), 2)

    def leaves(self, used: NDArray[np.bool_]) -> list[Leaf]:
        """Those of a tree that is grown on some of the cases, yes sides first."""
        settings, targets = self._settings, self._targets.resampled(used.astype(np.int32))
        usual = int(used.sum()) // (_AVERAGE_OVER_SMALLEST_LEAF * self._most_leaves)
        least = settings.minimal_cases or max(usual, 5)
        criterion = Entropy(targets, settings.heuristic == "gainratio", least, settings.accuracy)
        root = self._language.root(self._keys, targets)
        nodes = grow(root, targets, criterion, settings.tilde_maxdepth, reuse=True)
        _keep_best(nodes, self._most_leaves)
        found, left = [], self._keys
        for index, body in leaves(nodes, lambda test: test.literals):
            start = self._language.start(left)
            members = self._language.database.solve(start, body, ()).table[:, 0]
            left = np.setdiff1d(left, members, assume_unique=True)
            found.append(Leaf(body, int(nodes[index].counts[1]), nodes[index].size, members))
        return found


def _keep_best(nodes: list[Node[Test]], most_leaves: int) -> None:
    """Undo the splits that gain least, from the bottom up."""
    counts = np.array([node.counts for node in nodes], dtype=float)
    sizes = counts.sum(axis=1)
    loss = xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=1)
    inner = {index for index, node in enumerate(nodes) if node.test is not None}
    parents = {child: index for index in inner for child in (nodes[index].yes, nodes[index].no)}
    waiting: list[tuple[float, int]] = []

    def offer(index: int) -> None:
        yes, no = nodes[index].yes, nodes[index].no
        if yes not in inner and no not in inner:
            heapq.heappush(waiting, (loss[index] - loss[yes] - loss[no], index))

    for index in inner:
        offer(index)
    while waiting and (len(inner) >= most_leaves or waiting[0][0] < _LEAST_GAIN):
        _, index = heapq.heappop(waiting)
        nodes[index].test = None
        inner.remove(index)
        if index in parents:
            offer(parents[index])
