"""A tree for each family and class, and the leaves of those trees that give the class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
lazy from joblib import delayed
lazy from scipy.sparse import csr_array, vstack

from protlog.engine.coverage import Indices
from protlog.engine.workers import in_processes
from protlog.kb.shelf import Pile, open_shelf
from protlog.learners.spearmint.criterion import AverageGain, Growth
from protlog.learners.tree.blocks import Block, Priorities
from protlog.learners.tree.grower import Node, grow
from protlog.learners.tree.pruning import estimated_errors
from protlog.learners.tree.targets import Targets

PRUNING_LEVEL = 0.25
# C4.5 prunes a subtree unless it is expected to save this much of an error.
_PRUNING_MARGIN = 0.1
# Families are learned in batches of about this many members, which bounds a worker's memory.
# One batch is about the work that it takes to start a worker.
_BATCH_MEMBERS = 50_000

Tests = tuple[int, ...]
"""The columns that a protein must have, and as `~column` those that it must lack."""
_Reached = tuple[Tests, int, int]
"""A leaf's tests, its examples of the class, and all its examples."""

_expected_errors = cache(estimated_errors)


@dataclass(frozen=True)
class Tables:
    """Three tables of 0 and 1, each with a row for every protein."""

    families: csr_array
    features: csr_array
    classes: csr_array

    def of(self, proteins: NDArray[np.integer]) -> Tables:
        return Tables(self.families[proteins], self.features[proteins], self.classes[proteins])

    @classmethod
    def stacked(cls, blocks: Iterable[Tables]) -> Tables:
        columns = zip(
            *((each.families, each.features, each.classes) for each in blocks), strict=True
        )
        return cls(*(vstack(each, format="csr") for each in columns))


class Leaf(NamedTuple):
    family: int
    class_: int
    tests: Tests
    right: int
    seen: int


def positive_leaves(blocks: Iterable[Tables], growth: Growth, n_jobs: int | None = 1) -> list[Leaf]:
    """By family and then by class, whatever the number of jobs. `blocks` are gone through twice."""
    sizes = np.asarray(sum(each.families.sum(axis=0) for each in blocks))
    numbers = np.flatnonzero(sizes >= growth.least_right)
    batch_of = np.cumsum(sizes[numbers]) // _BATCH_MEMBERS
    batches = np.split(numbers, np.flatnonzero(np.diff(batch_of)) + 1)
    with open_shelf() as shelf:
        piles: list[Pile[Tables]] = [Pile(shelf) for _ in batches]
        for block in blocks:
            members = csr_array(block.families.T)
            for batch, pile in zip(batches, piles, strict=True):
                rows = np.unique((own := members[batch]).indices)
                families = csr_array(own[:, rows].T)
                pile.append(Tables(families, block.features[rows], block.classes[rows]))
        jobs = (
            delayed(_batch_leaves)(batch, Tables.stacked(pile), growth)
            for batch, pile in zip(batches, piles, strict=True)
        )
        return list(chain.from_iterable(in_processes(n_jobs if len(batches) > 2 else 1, jobs)))


def _batch_leaves(families: NDArray[np.integer], tables: Tables, growth: Growth) -> list[Leaf]:
    members, features, classes = csr_array(tables.families.T), tables.features, tables.classes
    members.sort_indices()
    counts = csr_array(members @ classes)
    counts.data[counts.data < growth.least_right] = 0
    counts.eliminate_zeros()
    counts.sort_indices()
    names, having = counts.indices.tolist(), counts.data.tolist()
    scratch = np.zeros(max(features.shape[1], classes.shape[1]), np.int32)
    # Families often have the same members, as a domain and its active site do.
    known: dict[bytes, list[tuple[int, Tests, int, int]]] = {}
    found = []
    spans = pairwise(members.indptr.tolist()), pairwise(counts.indptr.tolist())
    for family, (start, end), (first, last) in zip(families.tolist(), *spans, strict=True):
        rows = members.indices[start:end]
        if (key := rows.tobytes()) not in known:
            wanted = dict(zip(names[first:last], having[first:last], strict=True))
            known[key] = _family_leaves(rows, wanted, features, classes, growth, scratch)
        found += [Leaf(family, *each) for each in known[key]]
    return found


def _family_leaves(
    rows: Indices,
    having: dict[int, int],
    features: csr_array,
    classes: csr_array,
    growth: Growth,
    scratch: Indices,
) -> list[tuple[int, Tests, int, int]]:
    size = len(rows)
    mixed = [name for name, n in having.items() if growth.worth_splitting(n, size)]
    trees: dict[int, list[_Reached]] = {}
    if mixed:
        least = growth.minimal_cases
        examples, columns = _varying(rows, features.indptr, features.indices, least, scratch)
        if len(columns):
            truth = _dense(rows, classes.indptr, classes.indices, np.array(mixed), scratch)
            trees = dict(zip(mixed, _trees(examples, columns, truth, growth), strict=True))
    return [
        (name, tests, right, seen)
        for name, count in having.items()
        for tests, right, seen in trees.get(name, [((), count, size)])
        if growth.gives_class(right, seen)
    ]


class _Columns:
    """A family's table as the grower's offer. A test is the number of a column."""

    def __init__(self, examples: Indices, columns: Indices, targets: Targets) -> None:
        kinds = np.zeros(0, np.int32), np.zeros(0, np.bool_)  # which `AverageGain` does not use
        block = Block(examples, columns, np.zeros_like(columns), targets, *kinds)
        self.blocks: dict[Block, Priorities] = {block: np.zeros(1, np.int64)}

    def test(self, block: Block, feature: int, loosest: int, strictest: int) -> int:
        return feature

    def after(self, test: int, examples: Indices) -> _Columns:
        return self


def _trees(
    examples: Indices, columns: Indices, truth: NDArray[np.bool_], growth: Growth
) -> Iterator[list[_Reached]]:
    """The leaves of each class's tree. `truth` has a row for each example."""
    rows = list(map(bytes, truth))
    distinct = {
        row: frozenset(n for n, has in enumerate(row) if has) for row in dict.fromkeys(rows)
    }
    targets = Targets(map(distinct.__getitem__, rows), truth.shape[1])
    offer = _Columns(examples, columns, targets)
    by_label = np.frombuffer(b"".join(distinct), np.bool_).reshape(len(distinct), -1)
    # Classes that always go together in this family share a tree.
    grown: dict[bytes, list[_Reached]] = {}
    for target, has_class in enumerate(by_label.T.copy()):
        if (key := has_class.tobytes()) not in grown:
            criterion = AverageGain(target, has_class, growth)
            grown[key] = _pruned(grow(offer, targets, criterion, reuse=True), target)
        yield grown[key]


def _pruned(nodes: list[Node[int]], target: int) -> list[_Reached]:
    """The leaves that C4.5's pruning leaves of a tree."""
    # For each subtree: its errors in training, the errors expected of it, and its leaves.
    below: dict[int, tuple[int, float, list[_Reached]]] = {}
    for index in reversed(range(len(nodes))):
        node = nodes[index]
        right, size = node.counts.item(target), node.size
        errors = min(right, size - right)
        expected = _expected_errors(size, errors, PRUNING_LEVEL)
        below[index] = errors, expected, [((), right, size)]
        if node.test is not None:
            yes, no = below.pop(node.yes), below.pop(node.no)
            if yes[0] + no[0] < errors and yes[1] + no[1] + _PRUNING_MARGIN < expected:
                sides = (node.test, yes[2]), (~node.test, no[2])
                kept = [((test, *path), a, b) for test, side in sides for path, a, b in side]
                below[index] = yes[0] + no[0], yes[1] + no[1], kept
    return below[0][2]


@njit(cache=True, nogil=True)
def _varying(
    rows: Indices, starts: Indices, columns: Indices, least: int, counts: Indices
) -> tuple[Indices, Indices]:
    """The entries of some rows in the columns that could split them. `counts` is left as zeros."""
    total = 0
    for row in rows:
        total += starts[row + 1] - starts[row]
        for column in columns[starts[row] : starts[row + 1]]:
            counts[column] += 1
    examples, kept, found = np.empty(total, np.int32), np.empty(total, np.int32), 0
    for example, row in enumerate(rows):
        for column in columns[starts[row] : starts[row + 1]]:
            if least <= counts[column] <= len(rows) - least:
                examples[found], kept[found] = example, column
                found += 1
    for row in rows:
        for column in columns[starts[row] : starts[row + 1]]:
            counts[column] = 0
    return examples[:found], kept[:found]


@njit(cache=True, nogil=True)
def _dense(
    rows: Indices, starts: Indices, columns: Indices, wanted: NDArray[np.int64], places: Indices
) -> NDArray[np.bool_]:
    """Some rows and columns of a sparse table. `places` is left as zeros."""
    table = np.zeros((len(rows), len(wanted)), np.bool_)
    for place, column in enumerate(wanted):
        places[column] = place + 1
    for example, row in enumerate(rows):
        for column in columns[starts[row] : starts[row + 1]]:
            if places[column]:
                table[example, places[column] - 1] = True
    for column in wanted:
        places[column] = 0
    return table
