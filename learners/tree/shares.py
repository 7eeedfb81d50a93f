"""From the leaves that examples reach to confidences for all classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.engine.coverage import Indices
from protlog.learners.tree.grower import Node, leaves
from protlog.learners.tree.targets import Targets


class Leaves(NamedTuple):
    reached: Indices
    """A row for each example, with the node that it ends in for each tree."""
    sizes: Indices
    counts: csr_array
    """Nodes by classes."""

    def shares(self, smoothing: float, priors: NDArray[np.float64]) -> csr_array:
        """Examples by classes: each class's share of the leaf, averaged over the trees.

        For the classes that it has, a leaf gains `smoothing` examples of the prior frequencies.
        """
        (examples, trees), nodes = self.reached.shape, self.reached.ravel()
        counts = self.counts.astype(float)
        counts.data += smoothing * priors[counts.indices]
        weights, starts = 1 / (self.sizes[nodes] + smoothing), np.arange(examples + 1) * trees
        shares = csr_array(
            csr_array((weights, nodes, starts), (examples, len(self.sizes))) @ counts
        )
        shares.data = (shares.data / trees).round(9)  # as the rules file does
        return shares


def leaf_counts[Test](nodes: Sequence[Node[Test]], targets: Targets) -> csr_array:
    """Nodes by classes: for each leaf that can be reached, its examples of each class."""
    reached = sorted(index for index, _ in leaves(nodes, lambda _: ()))
    examples = np.concatenate([nodes[index].examples for index in reached])
    holders = np.repeat(reached, [len(nodes[index].examples) for index in reached])
    shape = len(nodes), len(targets)
    members = csr_array((targets.weights[examples], (holders, examples)), shape=shape)
    return csr_array(members @ targets.table())
