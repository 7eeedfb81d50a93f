"""From scored pairs to classes: the best prototypes, and how far to trust them."""

from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array
lazy from sklearn.isotonic import isotonic_regression

from protlog.learners.funat.arrays import Floats, Indices, best_of_each, highest_of_owner

# Of the best k, a prototype that scores this much less than another counts e times less.
_SCORE_PER_FOLD = 0.1
_MOST_STEPS, _LEAST_PER_STEP = 50, 30
_THRESHOLDS = sorted((step / 20 for step in range(1, 20)), key=lambda each: abs(each - 0.5))


class Chosen(NamedTuple):
    """The chosen pairs, by target and best first. The weights of a target's add up to 1."""

    positions: Indices
    target: Indices
    prototype: Indices
    score: Floats
    weight: Floats

    @classmethod
    def among(cls, target: Indices, prototype: Indices, scores: Floats, count: int) -> Chosen:
        positions = best_of_each(target, scores, count)
        owners, own = target[positions], scores[positions]
        weights = np.exp((own - highest_of_owner(owners, own)) / _SCORE_PER_FOLD)
        weights /= np.bincount(owners, weights)[owners]
        return cls(positions, owners, prototype[positions], own.clip(0), weights)

    @property
    def best(self) -> Indices:
        """Which of these is each target's first."""
        return np.unique(self.target, return_index=True)[1]

    def votes(self, classes: csr_array, targets: int) -> csr_array:
        """Targets by classes: the weight of the chosen prototypes that have the class."""
        shape = targets, classes.shape[0]
        weights = csr_array((self.weight, (self.target, self.prototype)), shape=shape)
        return csr_array(weights @ classes)


class Calibration(NamedTuple):
    """Steps from the lowest: the score at which each starts, its accuracy, and its targets."""

    least: Floats
    accuracy: Floats
    targets: Indices

    @classmethod
    def fit(cls, scores: Floats, observed: Floats) -> Calibration:
        """`observed` are the annotation scores of pairs that were chosen by `scores`."""
        steps = int(np.clip(len(scores) // _LEAST_PER_STEP, 1, _MOST_STEPS))
        cuts = np.quantile(scores, np.arange(steps) / steps, method="nearest")
        least = np.append(0, np.unique(cuts)[1:])
        step = np.searchsorted(least, scores, "right") - 1
        counts = np.bincount(step)
        rising = isotonic_regression(np.bincount(step, observed) / counts, sample_weight=counts)
        starts = np.unique(rising.round(9), return_index=True)[1]
        counts = np.add.reduceat(counts, starts)
        # Half a success and half a failure keep a small step from claiming certainty.
        tempered = (rising[starts] * counts + 0.5) / (counts + 1)
        accuracy = isotonic_regression(tempered, sample_weight=counts)
        return cls(least[starts], accuracy.round(4), counts)

    def expected(self, scores: Floats) -> Floats:
        return self.accuracy[np.searchsorted(self.least, scores, "right") - 1]


def best_threshold(confidences: csr_array, truth: csr_array) -> float:
    """The one with the highest hierarchical F-score; of equals, the nearest to a half."""
    of_true = csr_array(confidences.multiply(truth)).data

    def f_score(threshold: float) -> float:
        called = np.sum(confidences.data >= threshold)
        return float(np.sum(of_true >= threshold) / (called + truth.nnz))

    return max(_THRESHOLDS, key=f_score)
