"""Top-down growth of a binary tree. What the tests are, and how they are scored, is plugged in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.engine.coverage import Indices
from protlog.learners.tree.blocks import CELL, FEATURE, LEVEL, Block, Tally
from protlog.learners.tree.targets import Counts, Targets

Test = TypeVar("Test")

Priorities = NDArray[np.int64]
"""For each family of a block: of two equal scores the lower wins, and -1 is not on offer."""


@dataclass(slots=True)
class Node(Generic[Test]):
    """A tree is a list of nodes in which a parent comes before its children."""

    size: int
    counts: Counts
    test: Test | None = None
    yes: int = -1
    no: int = -1


class Split(NamedTuple):
    score: float
    priority: int
    first_row: int
    last_row: int
    """The rows of the tally that go to the yes side."""


NO_SPLIT = Split(0.0, -1, -1, -1)


class Criterion(Protocol):
    def can_split(self, size: int, counts: Counts) -> bool: ...

    def improve(
        self,
        best: Split,
        block: Block,
        tally: Tally,
        priorities: Priorities,
        size: int,
        counts: Counts,
    ) -> tuple[Split, Tally]:
        """A split of this tally that beats `best`, or else `best` itself.

        The tally comes back too, less any feature that can be of no use further down.
        """


class Offer(Protocol[Test]):
    """The tests that may be made at a node."""

    @property
    def blocks(self) -> dict[Block, Priorities]: ...

    def test(self, block: Block, feature: int, level: int) -> Test: ...

    def after(self, test: Test, examples: Indices) -> Offer[Test]:
        """What is on offer for the examples that passed a test. Those that failed keep this."""


class _Open(NamedTuple, Generic[Test]):
    """A node that is yet to be split. Its examples are a stretch of the shared order."""

    node: Node[Test]
    start: int
    depth: int
    offer: Offer[Test]
    tallies: dict[Block, Tally]


def grow(
    offer: Offer[Test], targets: Targets, criterion: Criterion, max_depth: int | None = None
) -> list[Node[Test]]:
    order = np.arange(len(targets), dtype=np.int32)
    positions = order.copy()

    def can_split(node: Node[Test], depth: int) -> bool:
        return depth != max_depth and criterion.can_split(node.size, node.counts)

    nodes: list[Node[Test]] = [Node(len(order), targets.counts(order))]
    pending = [_Open(nodes[0], 0, 0, offer, {})] if can_split(nodes[0], 0) else []
    while pending:
        node, start, depth, offer, inherited = pending.pop()
        block, split, tallies = _best_split(node, offer, inherited, criterion)
        if block is None:
            continue
        examples, tally = order[start : start + node.size], tallies[block]
        test = node.test = offer.test(block, *_feature_and_level(block, tally, split))
        passing = block.passing(tally[split.first_row, CELL], tally[split.last_row, CELL], examples)
        passed = _move_to_front(passing, order, positions, start, start + node.size)

        yes_is_smaller = 2 * passed <= node.size
        smaller = examples[:passed] if yes_is_smaller else examples[passed:]
        counts = targets.counts(smaller)
        small, large = (
            Node[Test](len(smaller), counts),
            Node[Test](node.size - len(smaller), node.counts - counts),
        )
        yes, no = (small, large) if yes_is_smaller else (large, small)
        node.yes, node.no = len(nodes), len(nodes) + 1
        nodes += yes, no

        split_yes, split_no = can_split(yes, depth + 1), can_split(no, depth + 1)
        if split_yes or split_no:
            halves = {each: each.divide(tally, smaller) for each, tally in tallies.items()}
        if split_no:
            kept = {each: pair[yes_is_smaller] for each, pair in halves.items()}
            pending.append(_Open(no, start + passed, depth + 1, offer, kept))
        if split_yes:
            kept = {each: pair[not yes_is_smaller] for each, pair in halves.items()}
            pending.append(_Open(yes, start, depth + 1, offer.after(test, examples[:passed]), kept))
    return nodes


def _best_split(
    node: Node[Test], offer: Offer[Test], inherited: dict[Block, Tally], criterion: Criterion
) -> tuple[Block | None, Split, dict[Block, Tally]]:
    winner, best, tallies = None, NO_SPLIT, {}
    for block, priorities in offer.blocks.items():
        tally = inherited.get(block, block.tally)
        split, tallies[block] = criterion.improve(
            best, block, tally, priorities, node.size, node.counts
        )
        if split is not best:
            winner, best = block, split
    return winner, best, tallies


def _feature_and_level(block: Block, tally: Tally, split: Split) -> tuple[int, int]:
    """Of the thresholds that divide the node in the same way, take the smallest number."""
    feature, level = tally.item(split.last_row, FEATURE), tally.item(split.last_row, LEVEL)
    if not level or not block.ascending[block.family_of[feature]]:
        return feature, level
    below = split.last_row + 1
    has_lower = below < len(tally) and tally.item(below, FEATURE) == feature
    return feature, tally.item(below, LEVEL) + 1 if has_lower else 0


@njit(cache=True, nogil=True)
def _move_to_front(
    chosen: Indices, order: Indices, positions: Indices, start: int, end: int
) -> int:
    """Move those of `chosen` that lie in a stretch of the order to its front, and count them."""
    front = start
    for example in chosen:
        position = positions[example]
        if front <= position < end:
            displaced = order[front]
            order[front], order[position] = example, displaced
            positions[example], positions[displaced] = front, position
            front += 1
    return front - start
