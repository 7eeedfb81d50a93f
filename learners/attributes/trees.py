"""Trees on a table, kept as arrays so that many examples go through many trees at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
lazy from scipy.sparse import csr_array, vstack

from protlog.engine.coverage import Indices
from protlog.kb.terms import Var
from protlog.learners.attributes.features import Features, Test
from protlog.learners.attributes.table import Table
from protlog.learners.tree.grower import Node, Path
from protlog.learners.tree.shares import Leaves, leaf_counts
from protlog.learners.tree.targets import Targets
from protlog.learners.tree.variance import Floats

_FEATURE, _YES, _NO = range(3)


@dataclass
class Tree:
    links: Indices
    """For each node its feature, or -1 in a leaf, and its two children."""
    bounds: Floats
    sizes: Indices
    counts: csr_array
    """Nodes by classes; only the leaves have any."""

    @classmethod
    def of(cls, nodes: list[Node[Test]], targets: Targets) -> Tree:
        links = [(node.test.feature if node.test else -1, node.yes, node.no) for node in nodes]
        bounds = np.array([node.test.bound if node.test else 0.0 for node in nodes])
        sizes = np.array([node.size for node in nodes], dtype=np.int32)
        return cls(np.array(links, dtype=np.int32), bounds, sizes, leaf_counts(nodes, targets))

    @property
    def features(self) -> Indices:
        return self.links[:, _FEATURE]

    def paths(self, features: Features) -> Iterator[tuple[int, Path]]:
        """Each leaf with the literals that lead to it."""
        links, bounds = self.links.tolist(), self.bounds.tolist()
        pending: list[tuple[int, Path]] = [(0, ())]
        while pending:
            node, path = pending.pop()
            feature, yes, no = links[node]
            if feature < 0:
                yield node, path
            else:
                test = features.literals(Test(feature, bounds[node]), Var(f"V{node}"))
                pending += (no, path), (yes, path + test)


def route(trees: Sequence[Tree], table: Table) -> Leaves:
    """Where the examples of a table from `Features.entries` end up."""
    by_example = np.argsort(table.examples, kind="stable")
    starts = np.searchsorted(table.examples[by_example], np.arange(len(table.keys) + 1))
    roots = np.cumsum([0, *(len(tree.links) for tree in trees)], dtype=np.int32)
    reached = _route(
        starts.astype(np.int32),
        table.columns[by_example],
        table.values[by_example],
        2 * len(table.attributes),
        roots[:-1],
        np.concatenate([tree.links for tree in trees]),
        np.concatenate([tree.bounds for tree in trees]),
    )
    sizes = np.concatenate([tree.sizes for tree in trees])
    return Leaves(reached, sizes, csr_array(vstack([tree.counts for tree in trees])))


@njit(cache=True, nogil=True)
def _route(
    starts: Indices,
    columns: Indices,
    values: Floats,
    feature_count: int,
    roots: Indices,
    links: Indices,
    bounds: Floats,
) -> Indices:
    reached = np.empty((len(starts) - 1, len(roots)), np.int32)
    held = np.full(feature_count, -np.inf)
    for example in range(len(starts) - 1):
        for entry in range(starts[example], starts[example + 1]):
            feature = 2 * columns[entry]
            held[feature] = max(held[feature], values[entry])
            held[feature + 1] = max(held[feature + 1], -values[entry])
        for tree in range(len(roots)):
            node = roots[tree]
            while links[node, _FEATURE] >= 0:
                side = _YES if held[links[node, _FEATURE]] > bounds[node] else _NO
                node = roots[tree] + links[node, side]
            reached[example, tree] = node
        for entry in range(starts[example], starts[example + 1]):
            held[2 * columns[entry]] = held[2 * columns[entry] + 1] = -np.inf
    return reached
