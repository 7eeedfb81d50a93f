"""Top-down growth of a binary tree. What the tests are, and how they are scored, is plugged in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numba import njit

from protlog.engine.coverage import Indices
from protlog.kb.terms import Compound
from protlog.learners.tree.blocks import CELL, FEATURE, LEVEL, Block, Priorities, Tally
from protlog.learners.tree.targets import Counts, Targets

Path = tuple[Compound, ...]


@dataclass(slots=True)
class Node[Test]:
    """A tree is a list of nodes in which a parent comes before its children."""

    examples: Indices
    size: int
    counts: Counts
    test: Test | None = None
    score: float = 0.0
    yes: int = -1
    no: int = -1


class Split(NamedTuple):
    score: float
    priority: int
    first_row: int
    last_row: int
    """The rows of the tally that go to the yes side."""


NO_SPLIT = Split(0.0, -1, -1, -1)
_WORTH_SORTING = 1000  # examples, so that blocks are read in order
_NO_COUNTS: Counts = np.empty(0, dtype=np.int64)


class Criterion(Protocol):
    needs_counts: bool
    """Whether finished nodes keep their counts, which take a number for every class."""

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


class Offer[Test](Protocol):
    """The tests that may be made at a node."""

    @property
    def blocks(self) -> dict[Block, Priorities]: ...

    def test(self, block: Block, feature: int, loosest: int, strictest: int) -> Test:
        """Every level from the loosest to the strictest divides the node in the same way."""

    def after(self, test: Test, examples: Indices) -> Offer[Test]:
        """What is on offer for the examples that passed a test.

        Those that failed keep this offer, or get theirs from its `without(examples)` if any.
        """


class _Open[Test](NamedTuple):
    """A node that is yet to be split. Its examples are a stretch of the shared order."""

    node: Node[Test]
    start: int
    depth: int
    offer: Offer[Test]
    tallies: dict[Block, Tally]


def grow[Test](
    offer: Offer[Test],
    targets: Targets,
    criterion: Criterion,
    max_depth: int | None = None,
    reuse: bool = False,
) -> list[Node[Test]]:
    """With `reuse`, the offer can serve further trees, and the examples may have any weights."""
    order = np.flatnonzero(targets.weights).astype(np.int32)
    positions = np.full(len(targets), -1, dtype=np.int32)
    positions[order] = np.arange(len(order))

    def is_open(node: Node[Test], depth: int) -> bool:
        can_split = depth != max_depth and criterion.can_split(node.size, node.counts)
        if not can_split:
            finish(node)
        return can_split

    def finish(node: Node[Test]) -> None:
        if not criterion.needs_counts:
            node.counts = _NO_COUNTS

    nodes: list[Node[Test]] = [Node(order, *targets.counts(order))]
    copies = {each: each.tally.copy() for each in offer.blocks if reuse}
    tallies = {each: each.divide(copy, order, targets.weights)[0] for each, copy in copies.items()}
    pending = [_Open(nodes[0], 0, 0, offer, tallies)] if is_open(nodes[0], 0) else []
    while pending:
        node, start, depth, offer, inherited = pending.pop()
        block, split, tallies = _best_split(node, offer, inherited, criterion)
        if block is None:
            finish(node)
            continue
        examples, tally = node.examples, tallies[block]
        test = node.test = offer.test(block, *_feature_and_levels(tally, split))
        passing = block.passing(tally[split.first_row, CELL], tally[split.last_row, CELL], examples)
        passed = _move_to_front(passing, order, positions, start, start + len(examples))

        sides, yes_is_smaller = (examples[:passed], examples[passed:]), 2 * passed <= len(examples)
        smaller, larger = sides if yes_is_smaller else sides[::-1]
        size, counts = targets.counts(smaller)
        small: Node[Test] = Node(smaller, size, counts)
        large: Node[Test] = Node(larger, node.size - size, node.counts - counts)
        yes, no = (small, large) if yes_is_smaller else (large, small)
        node.score, node.yes, node.no = split.score, len(nodes), len(nodes) + 1
        nodes += yes, no
        finish(node)

        split_yes, split_no = is_open(yes, depth + 1), is_open(no, depth + 1)
        if split_yes or split_no:
            part = np.sort(smaller) if len(smaller) > _WORTH_SORTING else smaller
            halves = {each: each.divide(tallies[each], part, targets.weights) for each in tallies}
        if split_no:
            kept = {each: pair[yes_is_smaller] for each, pair in halves.items()}
            rest = offer.without(no.examples) if hasattr(offer, "without") else offer
            pending.append(_Open(no, start + passed, depth + 1, rest, kept))
        if split_yes:
            kept = {each: pair[not yes_is_smaller] for each, pair in halves.items()}
            pending.append(_Open(yes, start, depth + 1, offer.after(test, yes.examples), kept))
    return nodes


def leaves[Test](
    nodes: Sequence[Node[Test]], literals: Callable[[Test], Path]
) -> Iterator[tuple[int, Path]]:
    """Each leaf's index, yes sides first, with the literals of the tests passed on the way."""
    pending: list[tuple[int, Path]] = [(0, ())]
    while pending:
        index, path = pending.pop()
        node = nodes[index]
        if node.test is None:
            yield index, path
        else:
            pending += (node.no, path), (node.yes, path + literals(node.test))


def _best_split[Test](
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


def _feature_and_levels(tally: Tally, split: Split) -> tuple[int, int, int]:
    feature, below = tally.item(split.last_row, FEATURE), split.last_row + 1
    has_lower = below < len(tally) and tally.item(below, FEATURE) == feature
    loosest = tally.item(below, LEVEL) + 1 if has_lower else 0
    return feature, loosest, tally.item(split.last_row, LEVEL)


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
