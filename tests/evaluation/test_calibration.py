import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from protlog.evaluation.calibration import Curve, wilson_bound
from protlog.evaluation.comparison import compare
from protlog.evaluation.trust import Trust
from protlog.kb.hierarchy import Hierarchy


def test_the_wilson_bound_is_scipys():
    expected = binomtest(10, 11).proportion_ci(method="wilson").low
    assert wilson_bound(10, 11, 1.959964) == pytest.approx(expected)


def test_thresholds_for_a_precision_and_for_the_best_f_score():
    curve = Curve.of(np.array([0.9, 0.9, 0.6, 0.6, 0.2, 0.2]), np.array([1, 1, 1, 0, 0, 0], bool))
    assert [curve.threshold_for(each) for each in (1, 0.75, 0.5)] == [0.9, 0.6, 0.2]
    assert curve.best_threshold(3) == round(3 / 7, 2)


def test_calibration_error_and_calls_on_unlabelled_proteins():
    rows = [
        ("p", "a", "0.9"),
        ("q", "a1", "0,9"),
        ("r", "b", "0.6"),
        ("s", "b", "1"),
        ("t", "", ""),
    ]
    calls = pd.DataFrame(rows, columns=["protein", "class", "confidence"])
    true = {"p": {"a1"}, "q": {"a"}, "r": {"b"}}
    found = Trust.of(calls, true, set(true), Hierarchy([("a1", "a")])).as_dict()
    assert found["calibration_error"] == pytest.approx((2 * 0.4 + 0.4) / 3)
    assert found["unlabelled_call_rate"] == 0.5


def test_the_bootstrap_interval_is_about_the_binomial_one_and_widens_with_groups():
    true = {n: ["a"] for n in range(400)}
    calls = {"all": true, "most": {n: ["a" if n < 320 else "b"] for n in true}}
    alone = compare(calls, true, Hierarchy(), [[n] for n in true]).iloc[1]
    assert (alone["hF"], alone["lead"]) == pytest.approx((0.8, 0.2))
    assert (alone["hF_low"], alone["hF_high"]) == pytest.approx((0.761, 0.839), abs=0.006)
    grouped = compare(calls, true, Hierarchy(), np.arange(400).reshape(-1, 16).tolist()).iloc[1]
    assert grouped["hF_high"] - grouped["hF_low"] > 0.25
