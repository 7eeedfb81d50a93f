"""The paper's confidence of a rule."""

import math
from functools import cache

from protlog.evaluation.calibration import wilson_bound

_Z = 1.96


@cache
def wilson(right: int, seen: int) -> float:
    """The lower 95% Wilson bound of a share, to the four decimals that a rules file states."""
    return round(float(wilson_bound(right, seen, _Z)), 4)


def least_right(confidence: float) -> int:
    """No rule with fewer right examples can reach this confidence, which is below 1."""
    return max(1, math.ceil((confidence - 5e-5) * _Z**2 / (1 - confidence)))
