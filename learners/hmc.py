"""Clus-HMC: one tree that predicts all the classes of a hierarchy at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from protlog.engine.bindings import Bindings
from protlog.engine.coverage import Indices
from protlog.engine.templates import KEY
from protlog.evaluation.ranking import pooled_auprc
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, Term, compound
from protlog.learners import first_order
from protlog.learners.attributes.features import Features, Tests
from protlog.learners.attributes.table import Table
from protlog.learners.attributes.trees import Tree, route
from protlog.learners.rule import Rule
from protlog.learners.task import Task
from protlog.learners.tree.grower import Node, Path, grow, leaves
from protlog.learners.tree.shares import Leaves, leaf_counts
from protlog.learners.tree.targets import Targets
from protlog.learners.tree.variance import Floats, Variance, least_score

F_TEST_LEVELS = (0.001, 0.005, 0.01, 0.05, 0.1, 0.125)
SMOOTHINGS = (0, 5, 20)


class Tuned(NamedTuple):
    """What is chosen on held-out examples, unless it is given."""

    f_test: float
    smoothing: float


class Classes:
    """The classes of the training examples, with their ancestors, numbered from the top down."""

    def __init__(
        self, labels: Sequence[frozenset[Term]], hierarchy: Hierarchy, depth_weight: float
    ) -> None:
        closed = {each: hierarchy.close(each) for each in set(labels)}
        self.names = sorted(
            frozenset().union(*closed.values()),
            key=lambda name: (hierarchy.level(name), order_key(name)),
        )
        index = {name: position for position, name in enumerate(self.names)}
        numbered = {each: frozenset(map(index.__getitem__, closed[each])) for each in closed}
        self._sets = list(map(numbered.__getitem__, labels))
        weights: dict[Term, float] = {}
        for name in self.names:
            above = [weights[parent] for parent in hierarchy.parents(name)]
            weights[name] = depth_weight * sum(above) / len(above) if above else 1.0
        self.weights = np.array(list(weights.values()))

    def __len__(self) -> int:
        """The number of examples."""
        return len(self._sets)

    def priors(self, examples: Indices | None = None) -> Floats:
        """Each class's frequency, rounded as in the rules file."""
        targets = self.targets(examples)
        size, counts = targets.counts(np.arange(len(targets), dtype=np.int32))
        return (counts / size).round(6)

    def targets(self, examples: Indices | None = None) -> Targets:
        sets = self._sets if examples is None else map(self._sets.__getitem__, examples.tolist())
        return Targets(sets, len(self.names))


@dataclass
class TableModel:
    """One tree or an ensemble, on attributes and values."""

    classes: list[Term]
    features: Features
    trees: list[Tree]

    def leaves(self, table: Table) -> Leaves:
        return route(self.trees, self.features.entries(table))

    def goals(self) -> list[Compound]:
        """The goal of each attribute that is tested."""
        tested = np.unique(np.concatenate([tree.features // 2 for tree in self.trees]))
        return [self.features.attributes[column].goal for column in tested[tested >= 0]]

    def rules(self) -> Iterator[Rule]:
        for number, tree in enumerate(self.trees, 1):
            name = "hmc" if len(self.trees) == 1 else compound("tree", number)
            paths = tree.paths(self.features)
            yield from _rules(name, paths, tree.sizes.tolist(), tree.counts, self.classes)


def table_tree(
    table: Table, classes: Classes, minimal_cases: int, options: list[Tuned], held_out: Indices
) -> tuple[TableModel, Tuned]:
    """A tree on all the examples, with the option that did best on those `held_out`."""

    def fit(part: Table, targets: Targets, level: float) -> tuple[Features, list[Node[Any]]]:
        features = Features(part, targets)
        criterion = Variance(targets, classes.weights, minimal_cases, level)
        return features, grow(Tests(features.entries(part), targets), targets, criterion)

    tuned = options[0]
    if len(options) > 1:
        rest = _others(held_out, len(classes))
        targets = classes.targets(rest)
        features, nodes = fit(table.take(rest), targets, max(options).f_test)
        unseen = features.entries(table.take(held_out))
        tuned = _best(
            options, nodes, lambda cut: route([Tree.of(cut, targets)], unseen), classes, held_out
        )
    targets = classes.targets()
    features, nodes = fit(table, targets, tuned.f_test)
    return TableModel(classes.names, features, [Tree.of(nodes, targets)]), tuned


def first_order_tree(
    task: Task, classes: Classes, minimal_cases: int, options: list[Tuned], held_out: Indices
) -> tuple[list[Rule], Tuned]:
    """The same with the tests of a bias."""
    keys = task.database.kb.symbols.encode(task.labels)

    def fit(part: Codes, targets: Targets, level: float) -> list[Node[first_order.Test]]:
        query = first_order.Language(task.bias, task.database, part).root(part, targets)
        criterion = Variance(targets, classes.weights, minimal_cases, level)
        return grow(query, targets, criterion, task.bias.settings.tilde_maxdepth)

    tuned = options[0]
    if len(options) > 1:
        rest = _others(held_out, len(classes))
        targets = classes.targets(rest)
        nodes = fit(keys[rest], targets, max(options).f_test)
        visitors = _visitors(task, nodes, keys[held_out])
        sizes = np.array([node.size for node in nodes], dtype=np.int32)

        def reach(cut: list[Node[first_order.Test]]) -> Leaves:
            reached = np.empty((len(held_out), 1), dtype=np.int32)
            for leaf, _ in leaves(cut, lambda _: ()):
                reached[visitors[leaf]] = leaf
            return Leaves(reached, sizes, leaf_counts(cut, targets))

        tuned = _best(options, nodes, reach, classes, held_out)
    targets = classes.targets()
    nodes = fit(keys, targets, tuned.f_test)
    paths, counts = leaves(nodes, lambda test: test.literals), leaf_counts(nodes, targets)
    return list(_rules("hmc", paths, [node.size for node in nodes], counts, classes.names)), tuned


def random_third(size: int, seed: int) -> Indices:
    return np.sort(np.random.default_rng(seed).permutation(size)[: max(size // 3, 1)]).astype(
        np.int32
    )


def _others(examples: Indices, size: int) -> Indices:
    return np.setdiff1d(np.arange(size, dtype=np.int32), examples)


def tuning_options(f_test: float | None, smoothing: float | None) -> list[Tuned]:
    levels = F_TEST_LEVELS if f_test is None else [f_test]
    smoothings = SMOOTHINGS if smoothing is None else [smoothing]
    return [Tuned(level, extra) for level in levels for extra in smoothings]


def _best[Test](
    options: list[Tuned],
    nodes: list[Node[Test]],
    reach: Callable[[list[Node[Test]]], Leaves],
    classes: Classes,
    held_out: Indices,
) -> Tuned:
    """A stricter level only stops the same tree earlier, so one tree serves for all of them."""
    truth, priors = (
        classes.targets(held_out).table(),
        classes.priors(_others(held_out, len(classes))),
    )

    @cache
    def reached(level: float) -> Leaves:
        passes = (node.score > least_score(node.size, level) for node in nodes)
        return reach(
            [
                node if ok else replace(node, test=None)
                for node, ok in zip(nodes, passes, strict=True)
            ]
        )

    return max(
        options,
        key=lambda each: pooled_auprc(reached(each.f_test).shares(each.smoothing, priors), truth),
    )


def _visitors(task: Task, nodes: list[Node[first_order.Test]], keys: Codes) -> dict[int, Indices]:
    """Which of some new examples pass through each node."""
    visitors = {0: np.arange(len(keys), dtype=np.int32)}
    queries: dict[int, Path] = {0: ()}
    for index, node in enumerate(nodes):
        if node.test is not None:
            here, query = visitors[index], queries[index] + node.test.literals
            solved = task.database.solve(Bindings.of_examples(keys[here]), query, ())
            passes = np.isin(keys[here], solved.column(KEY))
            visitors[node.yes], visitors[node.no] = here[passes], here[~passes]
            queries[node.yes], queries[node.no] = query, queries[index]
    return visitors


def _rules(
    tree: Term,
    paths: Iterable[tuple[int, Path]],
    sizes: Sequence[int],
    counts: csr_array,
    names: Sequence[Term],
) -> Iterator[Rule]:
    counts.sort_indices()
    starts, classes, held = counts.indptr.tolist(), counts.indices.tolist(), counts.data.tolist()
    for leaf, body in paths:
        entries = range(starts[leaf], starts[leaf + 1])
        yield Rule(tree, body, None, sizes[leaf], {names[classes[at]]: held[at] for at in entries})
