"""Four ways to learn the annotation score. Each keeps what it learned as tables of numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy import pandas as pd
lazy from scipy.special import expit, logit
lazy from sklearn.ensemble import GradientBoostingRegressor
lazy from sklearn.linear_model import LinearRegression
lazy from sklearn.neighbors import NearestNeighbors

from protlog.learners.funat import network
from protlog.learners.funat.arrays import Floats, Indices

Tables = dict[str, Floats]

_QUANTILES = np.linspace(0, 1, 21)
_MOST_CASES, _PAIRS_TO_CHOOSE_BY = 5000, 3000
_NEIGHBOURS = (1, 3, 5, 10, 20, 50, 100)
_DAMPING = 2
_TREES, _DEPTH, _RATE, _PAIRS_PER_TREE = 150, 5, 0.06, 5000
_DECIMALS = {"case": 2}


class Training(NamedTuple):
    """Parallel arrays. The inputs are scaled to [0, 1]."""

    inputs: Floats
    truth: Floats
    targets: Indices
    """A number for each target, or group of targets, whose pairs no split may part."""
    random: np.random.Generator


class Regressor(NamedTuple):
    fit: Callable[[Training], Tables]
    predict: Callable[[Tables, Floats], Floats]


@dataclass
class Scorer:
    """A fitted regressor. Its numbers are rounded as the rules file will hold them."""

    regressor: str
    scales: dict[str, Floats]
    """For each descriptor, rising values that are spread evenly over [0, 1]."""
    tables: Tables

    @classmethod
    def fit(
        cls, regressor: str, table: pd.DataFrame, truth: Floats, targets: Indices, seed: int
    ) -> Scorer:
        scales = {
            str(name): np.unique(np.quantile(known, _QUANTILES, method="nearest").round(4))
            for name, column in table.items()
            if len(known := column.dropna())
        }
        # With no descriptor that varies, a constant one still gives the regressors an input.
        varying = {name: knots for name, knots in scales.items() if len(knots) > 1}
        scorer = cls(regressor, varying or {str(table.columns[0]): np.zeros(1)}, {})
        training = Training(scorer._inputs(table), truth, targets, np.random.default_rng(seed))
        for name, numbers in REGRESSORS[regressor].fit(training).items():
            scorer.tables[name] = np.atleast_2d(numbers).astype(float).round(_DECIMALS.get(name, 5))
        return scorer

    def predict(self, table: pd.DataFrame) -> Floats:
        if table.empty:
            return np.zeros(0)
        scores = REGRESSORS[self.regressor].predict(self.tables, self._inputs(table))
        return scores.astype(float).round(5)

    def check(self) -> None:
        """Raise an error if the tables do not fit together, as after a slip in editing."""
        self.predict(pd.DataFrame({name: knots[:1] for name, knots in self.scales.items()}))

    def _inputs(self, table: pd.DataFrame) -> Floats:
        """What is not known counts as middling."""
        scaled = [
            np.interp(table[name], knots, np.linspace(0, 1, len(knots)))
            for name, knots in self.scales.items()
        ]
        return np.nan_to_num(np.column_stack(scaled), nan=0.5)


def _fit_linear(training: Training) -> Tables:
    line = LinearRegression().fit(training.inputs, training.truth)
    return {"line": np.append(line.coef_, line.intercept_)}


def _linear(tables: Tables, inputs: Floats) -> Floats:
    return np.asarray(inputs @ tables["line"][0, :-1] + tables["line"][0, -1])


def _fit_nearest(training: Training, tables: Tables | None = None) -> Tables:
    """Keep some pairs as cases, and choose k by the pairs of some other targets."""
    inputs, truth, targets, random = training
    pairs, order = np.column_stack([inputs, truth]), random.permutation(len(truth))
    aside = (random.permutation(targets.max() + 1) % 4 == 0)[targets[order]]
    tables, best = dict(tables or {}), 1
    if aside.any() and not aside.all():
        tables["case"] = pairs[order[~aside][:_MOST_CASES]]
        judged = order[aside][:_PAIRS_TO_CHOOSE_BY]
        guesses = _by_neighbours(tables, inputs[judged], _NEIGHBOURS[-1])
        errors = ((guesses - truth[judged, None]) ** 2).sum(axis=0)
        best = min((k for k in _NEIGHBOURS if k <= len(errors)), key=lambda k: errors[k - 1])
    return tables | {"case": pairs[order[:_MOST_CASES]], "neighbours": np.array([best], float)}


def _nearest(tables: Tables, inputs: Floats) -> Floats:
    return _by_neighbours(tables, inputs, int(tables["neighbours"][0, 0]))[:, -1]


def _by_neighbours(tables: Tables, inputs: Floats, most: int) -> Floats:
    """Pairs by k = 1, 2, ...: the score, given the k nearest cases."""
    cases, truth = tables["case"][:, :-1], tables["case"][:, -1]
    index = NearestNeighbors(n_neighbors=min(most, len(cases)), algorithm="brute")
    if "network" not in tables:
        found = truth[index.fit(cases).kneighbors(inputs, return_distance=False)]
        return np.asarray(found.cumsum(axis=1) / np.arange(1, found.shape[1] + 1))
    ours, guesses = _responses(tables["network"], inputs)
    theirs, expected = _responses(tables["network"], cases)
    nearest = index.fit(theirs).kneighbors(ours, return_distance=False)
    # One damped Newton step in log-odds. Adding the mean error could take a score past 1.
    errors = (truth - expected)[nearest].cumsum(axis=1)
    slopes = (expected * (1 - expected))[nearest].cumsum(axis=1)
    return np.asarray(expit(logit(guesses)[:, None] + errors / (slopes + _DAMPING)))


def _responses(networks: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """The networks' outputs as points that are the nearer the more they correlate; their mean."""
    outputs = network.outputs(networks, inputs)
    centred = outputs - outputs.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    return centred / lengths, outputs.mean(axis=1, dtype=float)


def _fit_associative(training: Training) -> Tables:
    return _fit_nearest(training, {"network": network.train(*training)})


def _fit_boosting(training: Training) -> Tables:
    """Rows of tree, input, cut, left, right and value. A leaf leads to itself."""
    booster = GradientBoostingRegressor(
        n_estimators=_TREES,
        max_depth=_DEPTH,
        learning_rate=_RATE,
        subsample=min(1.0, _PAIRS_PER_TREE / len(training.truth)),
        max_features=0.5,
        min_samples_leaf=20,
        random_state=int(training.random.integers(2**31)),
    ).fit(training.inputs, training.truth)
    rows = []
    for number, (tree,) in enumerate(booster.estimators_):
        nodes = tree.tree_
        leaves, own = nodes.children_left < 0, np.arange(nodes.node_count)
        sides = nodes.children_left, nodes.children_right
        children = (np.where(leaves, own, side) for side in sides)
        cuts = (np.where(leaves, 0, each) for each in (nodes.feature, nodes.threshold))
        values = np.where(leaves, _RATE * nodes.value.ravel(), 0)
        rows.append(np.column_stack([np.full_like(own, number), *cuts, *children, values]))
    return {"node": np.vstack(rows), "mean": np.array([training.truth.mean()])}


def _boosted(tables: Tables, inputs: Floats) -> Floats:
    scores, nodes = np.full(len(inputs), tables["mean"][0, 0]), tables["node"]
    flat, starts = inputs.ravel(), np.arange(len(inputs)) * inputs.shape[1]
    for tree in np.split(nodes, np.flatnonzero(np.diff(nodes[:, 0])) + 1):
        tested, children = tree[:, 1].astype(int), tree[:, 3:5].astype(int).ravel()
        at = np.zeros(len(inputs), int)
        for _ in range(_DEPTH):
            at = children[2 * at + (flat[starts + tested[at]] > tree[:, 2][at])]
        scores += tree[:, 5][at]
    return scores


REGRESSORS = {
    "asnn": Regressor(_fit_associative, _nearest),
    "linear": Regressor(_fit_linear, _linear),
    "knn": Regressor(_fit_nearest, _nearest),
    "boosting": Regressor(_fit_boosting, _boosted),
}
