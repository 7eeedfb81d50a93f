"""Random forests and extremely randomised trees with Clus-HMC's criterion."""

from dataclasses import dataclass
from itertools import count

import numpy as np
lazy from joblib import delayed, effective_n_jobs

from protlog.engine.workers import in_processes
from protlog.learners.attributes.features import Features, Tests
from protlog.learners.attributes.table import Table
from protlog.learners.attributes.trees import Tree
from protlog.learners.hmc import Classes, TableModel
from protlog.learners.tree.grower import grow
from protlog.learners.tree.targets import Targets
from protlog.learners.tree.variance import Chance, Floats, Variance

RANDOM_FOREST = "random-forest"

# Below this many values in all the trees' tables, starting processes costs more than it saves.
_WORTH_PROCESSES = 3_000_000


@dataclass(frozen=True)
class Plan:
    ensemble: str
    random_state: int
    trees: int = 100
    minimal_cases: int = 3
    max_features: float = 0.6
    f_test: float = 1.0


def ensemble(table: Table, classes: Classes, plan: Plan, n_jobs: int) -> TableModel:
    """A tree depends only on the seed and its number, so `n_jobs` never changes the result."""
    targets = classes.targets()
    features = Features(table, targets)
    entries = features.entries(table)
    is_large = plan.trees * len(entries.values) >= _WORTH_PROCESSES
    workers = min(effective_n_jobs(n_jobs), plan.trees) if is_large else 1
    calls = (
        delayed(_grow_trees)(entries, targets, classes.weights, plan, numbers.tolist())
        for numbers in np.array_split(np.arange(plan.trees), workers)
    )
    trees = [tree for part in in_processes(workers, calls) for tree in part]
    return TableModel(classes.names, features, trees)


def _grow_trees(
    entries: Table, targets: Targets, class_weights: Floats, plan: Plan, numbers: list[int]
) -> list[Tree]:
    tests, trees, size = Tests(entries, targets), [], len(targets)
    for number in numbers:
        rng = np.random.default_rng([plan.random_state, number])
        seeds = count(int(rng.integers(2**62)))
        if plan.ensemble == RANDOM_FOREST:
            drawn = np.bincount(rng.integers(size, size=size), minlength=size)
            sample, chance = (
                targets.resampled(drawn.astype(np.int32)),
                Chance(seeds, plan.max_features),
            )
        else:
            sample, chance = targets, Chance(seeds, plan.max_features, tests.values, tests.floors)
        criterion = Variance(sample, class_weights, plan.minimal_cases, plan.f_test, chance)
        trees.append(Tree.of(grow(tests, sample, criterion, reuse=True), sample))
    return trees
