"""Accuracy against coverage: how right the annotations are that a method is surest of."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd


def coverage_curve(scores: ArrayLike, accuracies: ArrayLike) -> NDArray[np.float64]:
    """The mean accuracy of the 1, 2, ... highest scores. Equal scores share their mean."""
    frame = pd.DataFrame({"score": np.asarray(scores), "accuracy": np.asarray(accuracies, float)})
    ranked = frame.sort_values("score", ascending=False).groupby("score")["accuracy"]
    return np.asarray(ranked.transform("mean").cumsum() / np.arange(1, len(frame) + 1))


def accuracy_at(curve: NDArray[np.float64], percent: int) -> float:
    """At 50, the AC50 of Tetko et al. (2008)."""
    return float(curve[-(-len(curve) * percent // 100) - 1])
