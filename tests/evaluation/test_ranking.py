import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score

from protlog.evaluation.ranking import fmax, pooled_auprc, ranking_scores
from protlog.kb.hierarchy import Hierarchy


def random_tables(seed):
    """Scores with ties and gaps, and a truth with empty rows and columns."""
    random = np.random.default_rng(seed)
    truth = random.random((30, 12)) < random.random(12) ** 3
    scores = ((random.random(truth.shape) + 0.4 * truth) / 1.4).round(2)
    return scores * (random.random(truth.shape) < 0.5), truth


def test_clus_scores_of_its_own_predictions(data):
    with gzip.open(data / "hmc" / "eisen_FUN.clus-predictions.arff.gz", "rt") as stream:
        rows = stream.read().partition("@DATA")[2].split("\n")
    table = np.array([row.split(",")[1:-1] for row in rows if row], dtype=float)
    truth, scores = map(csr_array, np.hsplit(table, 2))
    variants = ("stepped", "interpolated", "average_precision")
    found = [pooled_auprc(scores, truth, variant) for variant in variants]
    assert found == pytest.approx([0.2047, 0.2078, 0.2063], abs=0.00005)


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_is_scikit_learns(seed):
    scores, truth = random_tables(seed)
    found = pooled_auprc(csr_array(scores), csr_array(truth), "average_precision")
    assert found == pytest.approx(average_precision_score(truth, scores, average="micro"))


def test_interpolation_by_hand():
    # (true, false) goes (1, 0), (3, 2), so (2, 1) is put between. The second class is dropped.
    truth = csr_array([[1, 0], [1, 0], [1, 0], [0, 0], [0, 0]])
    scores = csr_array([[0.515, 0.9], [0.505, 0], [0.505, 0], [0.505, 0], [0.505, 0]])
    area = (1 + (1 + 2 / 3) / 2 + (2 / 3 + 3 / 5) / 2) / 3
    assert pooled_auprc(scores, truth) == pytest.approx(area)
    assert pooled_auprc(scores, truth, "stepped") == pytest.approx(3 / 5)


@pytest.mark.parametrize("seed", range(5))
def test_fmax_follows_its_definition(seed):
    scores, truth = random_tables(seed)
    judged = [(row, true) for row, true in zip(scores, truth, strict=True) if true.any()]
    curve = {}
    for threshold in (step / 100 for step in range(1, 101)):
        calls = [(row >= threshold, true) for row, true in judged]
        precisions = [true[made].mean() for made, true in calls if made.any()]
        if any(precisions):
            recall = np.mean([made[true].mean() for made, true in calls])
            curve[threshold] = 2 / (1 / np.mean(precisions) + 1 / recall)
    best, threshold = fmax(csr_array(scores), csr_array(truth))
    assert best == pytest.approx(max(curve.values())) == curve[threshold]


@pytest.mark.parametrize("root", ["GO:0003674", "GO0003674"])
def test_the_roots_of_go_earn_nothing(root):
    hierarchy = Hierarchy([("a", root), ("b", root)])
    rows = [("p", root, 1), ("p", "a", 0.8), ("q", root, 1), ("q", "a", 0.6), ("stranger", "b", 1)]
    scores = pd.DataFrame(rows, columns=["protein", "class", "confidence"])
    result = ranking_scores(scores, {"p": ["a"], "q": ["b"]}, hierarchy)
    assert (result.Fmax, result.Fmax_threshold) == pytest.approx((2 / 3, 0.61))
    assert result.average_precision == pytest.approx((1 + 2 / 4) / 2)


def test_no_scores_at_all():
    scores = pd.DataFrame(columns=["protein", "class", "confidence"])
    result = ranking_scores(scores, {"p": ["a"], "q": ["b"]}, Hierarchy())
    assert (result.Fmax, result.AUPRC) == (0, 0.5)
