"""One TILDE tree over the cases, cut back to a number of leaves that can be read."""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import xlogy

from protlog.bias.language import Bias
from protlog.engine.database import Database
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Var, compound
from protlog.learners.first_order import Language, Test
from protlog.learners.transfer.cases import DISTANT, Cases
from protlog.learners.transfer.proteins import Numbers
from protlog.learners.tree.entropy import Entropy
from protlog.learners.tree.grower import Node, grow, leaves
from protlog.learners.tree.targets import Targets

_ANSWERS = frozenset({0}), frozenset({1})
# In nats for each further leaf. Less is what chance gives the best of many tests.
_LEAST_GAIN = 6.0
_POOLED_CASES = 20
_LEAST_WITH_ORTHOLOG = 200
_ORTHOLOG_SHARE_OF_LEAVES = 6
_ORTHOLOG = (compound("ortholog", Var("Key1"), Var("Ortholog"), Var("OrthologIdentity")),)
_AVERAGE_OVER_SMALLEST_LEAF = 8


@dataclass
class Leaf:
    body: tuple[Compound, ...]
    right: int
    seen: int
    share: float
    members: Numbers
    """All the cases that reach it, those that the tree was not grown on too."""


class Grower:
    def __init__(self, bias: Bias, database: Database, cases: Cases, most_leaves: int) -> None:
        self._settings, self._most_leaves, self._cases = bias.settings, most_leaves, cases
        self._keys = np.arange(len(cases.true), dtype=np.int32)
        self._language = Language(bias, database, self._keys, cases.keys)
        self._targets = Targets(map(_ANSWERS.__getitem__, cases.true.tolist()), 2)
        self._has_ortholog = np.zeros(len(self._keys), dtype=bool)
        if tests_orthologs(bias):
            self._has_ortholog[self._passing(self._keys, _ORTHOLOG)] = True

    def leaves(self, used: NDArray[np.bool_]) -> list[Leaf]:
        """Those of a tree that is grown on some of the cases, yes sides first."""
        found: list[Leaf] = []
        left, room, with_ortholog = self._keys, self._most_leaves, used & self._has_ortholog
        sides: list[tuple[tuple[Compound, ...], NDArray[np.bool_]]] = [((), used)]
        # An ortholog changes what all other evidence is worth, which no single test's gain shows.
        if _LEAST_WITH_ORTHOLOG <= with_ortholog.sum() < used.sum():
            sides = [(_ORTHOLOG, with_ortholog), ((), used & ~with_ortholog)]
        usual = int(used.sum()) // (_AVERAGE_OVER_SMALLEST_LEAF * self._most_leaves)
        for prefix, side in sides:
            most = max(room // _ORTHOLOG_SHARE_OF_LEAVES, 1) if prefix else room - len(found)
            nodes = self._grown(side, max(usual, 5), most)
            for _, body in leaves(nodes, lambda test: test.literals):
                members = self._passing(left, prefix + body)
                left = np.setdiff1d(left, members, assume_unique=True)
                found.append(self._leaf(prefix + body, members, members[used[members]]))
        return found

    def _grown(self, used: NDArray[np.bool_], least: int, most_leaves: int) -> list[Node[Test]]:
        settings, targets = self._settings, self._targets.resampled(used.astype(np.int32))
        ratio, least = settings.heuristic == "gainratio", settings.minimal_cases or least
        root = self._language.root(self._keys, targets)
        criterion = Entropy(targets, ratio, least, settings.accuracy)
        nodes = grow(root, targets, criterion, settings.tilde_maxdepth, reuse=True)
        _keep_best(nodes, most_leaves)
        return nodes

    def _passing(self, keys: Codes, body: tuple[Compound, ...]) -> Codes:
        return self._language.database.solve(self._language.start(keys), body, ()).table[:, 0]

    def _leaf(self, body: tuple[Compound, ...], members: Numbers, own: Numbers) -> Leaf:
        """Proteins whose relatives were hidden are easier than those that have none.

        So their cases decide a leaf's share only where it has few others.
        """
        true = self._cases.true[own]
        real, pooled = true[self._cases.views[own] != DISTANT], (true.sum() + 0.5) / (len(true) + 1)
        share = (real.sum() + _POOLED_CASES * pooled) / (len(real) + _POOLED_CASES)
        shown = real if len(real) >= _POOLED_CASES else true
        return Leaf(body, int(shown.sum()), len(shown), float(share), members)


def tests_orthologs(bias: Bias) -> bool:
    goals = (goal for each in bias.conjunctions for goal, _ in each.goals)
    return any(goal.predicate == _ORTHOLOG[0].predicate for goal in goals)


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
