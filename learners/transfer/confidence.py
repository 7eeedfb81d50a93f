"""Confidences and thresholds, from what trees say of families that they were not grown on."""

from typing import NamedTuple

import numpy as np
lazy from sklearn.isotonic import IsotonicRegression

from protlog.evaluation.calibration import Curve, Shares
from protlog.learners.incidence import incidence
from protlog.learners.transfer.cases import DISTANT, WHOLE, Cases
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import Numbers
from protlog.learners.transfer.tables import spread
from protlog.learners.transfer.tree import Grower, Leaf

PRECISIONS = (*(step / 100 for step in range(50, 100)), 0.995, 0.998, 0.999)

_FOLDS = 3
_DISTANT_WEIGHT = 0.05
_DECIMALS = 3
# Where hF is low, calls that are mostly wrong would still raise it.
_LOWEST_THRESHOLD = 0.4


class Calibrated(NamedTuple):
    confidences: list[float]
    """For each leaf."""
    threshold: float
    precision_thresholds: dict[float, float]


def calibrate(
    leaves: list[Leaf], grower: Grower, cases: Cases, library: Library, random: np.random.Generator
) -> Calibrated:
    folds = (random.permutation(cases.families.max() + 1) % _FOLDS)[cases.families[cases.proteins]]
    shares = np.full(len(folds), 0.5)
    for fold in range(_FOLDS):
        held_out = folds == fold
        for leaf in grower.leaves(~held_out) if 0 < held_out.sum() < len(folds) else ():
            shares[leaf.members[held_out[leaf.members]]] = leaf.share
    weights = np.where(cases.views == DISTANT, _DISTANT_WEIGHT, 1)
    curve = IsotonicRegression(out_of_bounds="clip").fit(shares, cases.true, weights)

    def corrected(values: Shares) -> Shares:
        return np.asarray(curve.predict(values)).clip(0.001, 0.999).round(_DECIMALS)

    scores, curves, best = corrected(shares), [], 0.5
    for view in np.unique(cases.views[cases.views != DISTANT]):
        own = np.flatnonzero(cases.views == view)
        curves.append(Curve.of(_within_parents(scores[own], cases, own, library), cases.true[own]))
        if view == WHOLE:
            judged = np.unique(cases.proteins[own])
            best = curves[-1].best_threshold(library.membership[judged].nnz)
    # A precision is promised only if it holds both with all the evidence and with part of it.
    needed = {p: [each.threshold_for(p) for each in curves] for p in PRECISIONS}
    return Calibrated(
        corrected(np.array([leaf.share for leaf in leaves])).tolist(),
        max(best, _LOWEST_THRESHOLD),
        {p: max(filter(None, each)) for p, each in needed.items() if each and all(each)},
    )


def _within_parents(scores: Shares, cases: Cases, own: Numbers, library: Library) -> Shares:
    """As the rules file does it, for the cases of one view."""
    names = library.classes
    keys = cases.proteins[own] * len(names) + cases.classes[own]
    order = np.argsort(keys)
    ancestors = incidence([library.hierarchy.lineage(each) for each in names], names)
    pairs, entries = spread(cases.classes[own], ancestors)
    wanted = cases.proteins[own][pairs] * len(names) + ancestors.indices[entries]
    found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    lowest = scores.copy()
    np.minimum.at(lowest, pairs, scores[found] * (keys[found] == wanted))
    return lowest
