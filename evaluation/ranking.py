"""Measures of how well confidences rank (example, class) pairs, whatever the threshold."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Variant = Literal["stepped", "interpolated", "average_precision"]

_STEPS = 50


def pooled_auprc(scores: csr_array, truth: csr_array, variant: Variant = "interpolated") -> float:
    """The area under the precision-recall curve of all pairs. Both tables are examples by classes.

    `interpolated` is Clus's measure: classes with no true example are dropped, and precision is
    interpolated between thresholds one true pair at a time. `stepped` is the same with thresholds
    0, 0.02, ..., 1, as in Vens et al. (2008). `average_precision` keeps every class and sums steps.
    """
    if variant != "average_precision":
        present = np.unique(truth.indices[truth.data != 0])
        scores, truth = scores[:, present], truth[:, present]
    positives = int(truth.count_nonzero())
    if not positives:
        return 0.0
    values, of_true = scores.data, scores.multiply(truth != 0).tocsr().data
    if variant == "stepped":
        thresholds = np.arange(_STEPS, 0, -1) / _STEPS
    else:
        thresholds = np.unique(values[values > 0])[::-1]
    # The last point calls every pair, those with no score too.
    true = np.append(_at_least(of_true, thresholds), positives)
    called = np.append(_at_least(values, thresholds), truth.shape[0] * truth.shape[1])
    true, called = true[called > 0], called[called > 0]
    if variant == "average_precision":
        return float(np.diff(true, prepend=0) @ (true / called) / positives)
    return _interpolated_area(true, called - true) / positives


def _at_least(values: NDArray[np.float64], thresholds: NDArray[np.float64]) -> NDArray[np.intp]:
    return len(values) - np.searchsorted(np.sort(values), thresholds)


def _interpolated_area(true: NDArray[np.intp], false: NDArray[np.intp]) -> float:
    """One trapezoid for each true pair, in units of one pair's recall."""
    gained = np.diff(true)
    segment = np.repeat(np.arange(len(gained)), gained)
    before = true[0] + np.arange(len(segment))
    slope = np.diff(false)[segment] / gained[segment]
    false_before = false[segment] + slope * (before - true[segment])
    heights = before / (before + false_before) + (before + 1) / (before + 1 + false_before + slope)
    return float(true[0] ** 2 / (true[0] + false[0]) + heights.sum() / 2)
