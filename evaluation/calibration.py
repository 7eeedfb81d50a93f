"""Confidences that mean what they say: making them, and checking them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Shares = NDArray[np.float64]

_BINS = 10


def wilson_bound(right: ArrayLike, seen: ArrayLike, deviations: float) -> Shares:
    """The lower Wilson bound of each share."""
    right, seen, squared = np.asarray(right), np.asarray(seen), deviations**2
    spread = deviations * np.sqrt(right * (seen - right) / seen + squared / 4)
    return np.asarray((right + squared / 2 - spread) / (seen + squared))


class Curve(NamedTuple):
    """What calling from each confidence up would give, surest first."""

    thresholds: Shares
    right: NDArray[Any]
    called: NDArray[Any]

    @classmethod
    def of(cls, confidences: Shares, true: NDArray[np.bool_]) -> Curve:
        levels, level_of = np.unique(-confidences, return_inverse=True)
        return cls(-levels, np.bincount(level_of, true).cumsum(), np.bincount(level_of).cumsum())

    def best_threshold(self, true_count: int) -> float:
        """Half the best F-score: with calibrated confidences, calls from there up raise it.

        The peak itself is flat, so its position would be mostly noise.
        """
        return round(float(np.max(self.right / (self.called + true_count))), 2)

    def threshold_for(self, precision: float) -> float | None:
        """The lowest at which calls are this precise, if there is one."""
        precise = self.thresholds[self.right >= precision * self.called]
        return float(precise[-1]) if len(precise) else None


class Bin(NamedTuple):
    calls: int
    confidence: float
    precision: float


def reliability(confidences: Shares, true: NDArray[np.bool_]) -> list[Bin]:
    """The calls in each tenth of the range of confidence, where there are any."""
    tenths = np.minimum((confidences * _BINS + 1e-9).astype(int), _BINS - 1)
    members = (tenths == tenth for tenth in np.unique(tenths))
    return [
        Bin(int(each.sum()), float(confidences[each].mean()), float(true[each].mean()))
        for each in members
    ]


def calibration_error(bins: list[Bin]) -> float:
    """The mean gap between confidence and precision, over all calls."""
    gaps = sum(each.calls * abs(each.confidence - each.precision) for each in bins)
    return gaps / max(sum(each.calls for each in bins), 1)
