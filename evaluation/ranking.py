"""Measures of how well confidences rank (example, class) pairs, whatever the threshold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Term

Variant = Literal["stepped", "interpolated", "average_precision"]

# Nearly every protein has these, so ranking them is no feat. Clus's files drop the colon.
GO_ROOTS = frozenset(
    f"GO{colon}{number}" for number in ("0003674", "0005575", "0008150") for colon in (":", "")
)

_VARIANTS: tuple[Variant, ...] = ("interpolated", "stepped", "average_precision")
_STEPS = 50
_CAFA_STEPS = 100


@dataclass(frozen=True)
class Ranking:
    AUPRC: float
    AUPRC_stepped: float
    average_precision: float
    Fmax: float
    Fmax_threshold: float

    def __str__(self) -> str:
        return (
            f"pooled AUPRC {self.AUPRC:.3f} (stepped {self.AUPRC_stepped:.3f}, average precision "
            f"{self.average_precision:.3f}); Fmax {self.Fmax:.3f} at {self.Fmax_threshold:.2f}"
        )


def ranking_scores(
    scores: pd.DataFrame, true: Mapping[Term, Iterable[Term]], hierarchy: Hierarchy
) -> Ranking:
    """Judge a frame of protein, class and confidence on the examples in `true`.

    As from `score/3`, it must give a pair once, and list the ancestors of the classes it scores.
    """
    closed = [hierarchy.close(classes) for classes in true.values()]
    known = {*hierarchy.classes, *scores["class"].unique()}.union(*closed) - GO_ROOTS
    examples, classes = (pd.Index(list(each), tupleize_cols=False) for each in (true, known))

    def table(rows: NDArray[np.intp], names: pd.Series[str], values: ArrayLike) -> csr_array:
        columns = classes.get_indexer(pd.Index(names))
        kept = (rows >= 0) & (columns >= 0)
        entries = np.asarray(values, dtype=float)[kept], (rows[kept], columns[kept])
        return csr_array(entries, shape=(len(examples), len(classes)))

    owners = np.repeat(np.arange(len(closed)), list(map(len, closed)))
    truth = table(owners, pd.Series(list(chain(*closed))), np.ones(len(owners)))
    judged = examples.get_indexer(pd.Index(scores["protein"]))
    scored = table(judged, scores["class"], scores["confidence"])
    interpolated, stepped, average = (pooled_auprc(scored, truth, variant) for variant in _VARIANTS)
    return Ranking(interpolated, stepped, average, *fmax(scored, truth))


def fmax(scores: csr_array, truth: csr_array) -> tuple[float, float]:
    """CAFA's best F-score over thresholds 0.01, 0.02, ..., 1, and the lowest one that gives it.

    Precision is the mean over the examples with a call, and recall over all with a true class.
    """
    sizes = np.asarray(truth.astype(bool).sum(axis=1))
    scores, truth, sizes = scores[sizes > 0], truth[sizes > 0], sizes[sizes > 0]
    thresholds = np.arange(1, _CAFA_STEPS + 1) / _CAFA_STEPS
    called = _reaching(scores, thresholds)
    right = _reaching(scores.multiply(truth.astype(bool)).tocsr(), thresholds)
    precision = (right / called.clip(1)).sum(axis=0) / (called > 0).sum(axis=0).clip(1)
    recall = (right / sizes[:, None]).sum(axis=0) / max(len(sizes), 1)
    f_scores = 2 * precision * recall / (precision + recall).clip(np.finfo(float).tiny)
    best = f_scores.argmax()
    return float(f_scores[best]), float(thresholds[best])


def _reaching(scores: csr_array, thresholds: NDArray[np.float64]) -> NDArray[np.intp]:
    """Examples by thresholds: how many of the example's scores reach each."""
    counts = np.zeros((scores.shape[0], len(thresholds) + 1), dtype=np.intp)
    entries = scores.tocoo()
    np.add.at(counts, (entries.row, np.searchsorted(thresholds, entries.data, side="right")), 1)
    return counts[:, :0:-1].cumsum(axis=1)[:, ::-1]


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
    values, of_true = scores.data, scores.multiply(truth.astype(bool)).tocsr().data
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
