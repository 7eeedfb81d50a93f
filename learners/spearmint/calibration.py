"""Confidences and a threshold for a stated error rate, from folds of the training proteins."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array, hstack, vstack
lazy from sklearn.linear_model import LogisticRegression

from protlog.evaluation.calibration import Curve
from protlog.kb.errors import InputError
from protlog.learners.spearmint.induction import Leaf, Tables
from protlog.learners.spearmint.trial import cells, proposals

FOLDS = 10
# In the order of `evidence_weights/5` in weights.pl.
EVIDENCE = ("wilson", "wrong", "agreeing", "silent", "unknown")
# Scaling the classes' columns down shrinks their offsets, of which there are many, more.
_CLASS_SCALE = 0.3
# More proposals than this would slow the fit without changing it.
_MOST_PROPOSALS = 1_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Weights:
    """The log-odds that a call is right: its class's offset plus its weighted evidence."""

    evidence: NDArray[np.float64]
    offsets: NDArray[np.float64]

    @classmethod
    def fitted(cls, calls: pd.DataFrame, classes: int) -> Weights:
        calls = calls.sample(min(len(calls), _MOST_PROPOSALS), random_state=0)
        scales = np.full(len(calls), _CLASS_SCALE)
        own = csr_array((scales, (np.arange(len(calls)), calls["class_"])), (len(calls), classes))
        table = hstack([csr_array(_evidence(calls)), own], format="csr")
        # One right and one wrong call are added, so that no run of successes means certainty.
        model = LogisticRegression(solver="newton-cg").fit(
            vstack([table, table[[0, 0]]]), [*calls["correct"], True, False]
        )
        evidence, offsets = np.split(model.coef_[0], [len(EVIDENCE)])
        return cls(evidence.round(3), (offsets * _CLASS_SCALE + model.intercept_).round(3))

    def confidences(self, calls: pd.DataFrame) -> NDArray[np.float64]:
        log_odds = _evidence(calls) @ self.evidence + self.offsets[calls["class_"]]
        return np.asarray(np.round(1 / (1 + np.exp(-log_odds)), 4))


@dataclass(frozen=True)
class Calibration:
    weights: Weights
    threshold: float
    coverage: float
    """What the threshold reached on the folds."""


def calibrate(
    tables: Tables,
    learn: Callable[[list[Tables]], list[Leaf]],
    folds: Iterable[NDArray[np.integer]],
    lineages: csr_array,
    veto: bool,
    error_rate: float,
) -> Calibration:
    """`folds` lists the rows to hold out. `lineages` marks each class's ancestors, and itself."""
    everyone, classes, parts = np.arange(tables.classes.shape[0]), tables.classes.shape[1], []
    for number, held_out in enumerate(folds):
        learned = tables.of(np.setdiff1d(everyone, held_out))
        part = proposals(learn([learned]), learned, tables.of(held_out), veto)
        parts.append(part.assign(protein=held_out[part["protein"]], half=number % 2))
    calls = pd.concat(parts, ignore_index=True)
    halves = [half for _, half in calls.groupby("half")]
    if len(halves) < 2:
        raise InputError(
            "too few proteins share a family to measure an error rate on them. "
            "Add entries, or leave out error_rate."
        )
    # Each half is scored by the other's weights, or the threshold would be chosen too hopefully.
    scored = pd.concat(
        half.assign(confidence=Weights.fitted(other, classes).confidences(half))
        for half, other in (halves, halves[::-1])
    )
    threshold, right = _lowest_threshold(_with_ancestors(scored, lineages), tables, error_rate)
    return Calibration(Weights.fitted(calls, classes), threshold, right / tables.classes.nnz)


def _evidence(calls: pd.DataFrame) -> NDArray[np.float64]:
    wilson = calls["wilson"].clip(0.001, 0.999)
    return np.column_stack(
        [
            np.log(wilson / (1 - wilson)),
            np.log1p(calls["seen"] - calls["right"]),
            np.log(calls["agreeing"]),
            calls["silent"] > 0,
            calls["unknown"] > 0,
        ]
    )


def _with_ancestors(calls: pd.DataFrame, lineages: csr_array) -> pd.DataFrame:
    row, ancestor = lineages[calls["class_"].to_numpy()].nonzero()
    lifted = calls[["protein", "confidence"]].take(row).assign(class_=ancestor)
    return lifted.groupby(["protein", "class_"], as_index=False).max()


def _lowest_threshold(calls: pd.DataFrame, tables: Tables, error_rate: float) -> tuple[float, int]:
    """The threshold, and the right calls that reach it."""
    correct = cells(tables.classes, calls["protein"].to_numpy(), calls["class_"].to_numpy()) > 0
    curve = Curve.of(calls["confidence"].to_numpy(), correct)
    threshold = curve.threshold_for(1 - error_rate)
    if threshold is None:
        log.warning(f"note: no threshold keeps the error within {error_rate}, so it is set to 1.")
        return 1.0, 0
    return threshold, int(curve.right[curve.thresholds >= threshold][-1])
