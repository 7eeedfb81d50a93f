from random import Random

import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from protlog.evaluation.crossval import CrossValidation
from protlog.evaluation.folds import Fold
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.learners.registry import make_learner

IDS = [f"p{n}" for n in range(120)]
HALVES = [Fold("first", IDS[60:], IDS[:60]), Fold("second", IDS[:60], IDS[60:])]


class Cheat(BaseEstimator):
    """Calls whatever labels it can see, when it is fitted or when it is asked."""

    def fit(self, X):
        self.seen_ = X.frame("class")
        return self

    def annotate(self, X):
        return pd.concat([self.seen_, X.frame("class")])


class Fixed(BaseEstimator):
    """Calls the name of the first training example."""

    def fit(self, X):
        self.name_ = X.examples[0]
        return self

    def annotate(self, X):
        return pd.DataFrame({"protein": X.examples, "class": self.name_, "confidence": 1.0})

    scores = annotate


def noisy(shift=0.0):
    """Classes that follow pI and a domain, roughly. `shift` moves the pI of the first half."""
    random, kb = Random(0), KnowledgeBase()
    classes = [random.choice(["1.1", "1.2", "2"]) for _ in IDS]
    points = [random.gauss(float(name) * 5, 1.5) for name in classes]
    kb.add("protein", IDS)
    kb.add("subclass", ["1.1", "1.2"], ["1", "1"])
    kb.add("label", ["2"], ["Transport"])
    kb.add("class", IDS, classes)
    kb.add("pI", IDS, [point + shift * (n < 60) for n, point in enumerate(points)])
    kb.add("interpro", IDS, [f"d{random.choice([each] * 3 + ['1.1', '2'])}" for each in classes])
    return kb


def test_held_out_labels_are_out_of_reach():
    kb = noisy()
    result = CrossValidation(Cheat(), kb, class_labels(kb), HALVES)
    assert (result.pooled.proteins, result.pooled.called) == (120, 0)
    assert set(result.trials[0].model.seen_["protein"]) == set(IDS[60:])
    assert len(kb.frame("class")) == 120


@pytest.mark.parametrize("learner", ["tilde", "hmc"])
def test_held_out_descriptors_change_no_rule(learner):
    def rules(kb):
        result = CrossValidation(make_learner(learner), kb, class_labels(kb), HALVES[:1])
        return result.trials[0].model.rules_

    assert "pI(P" in (plain := rules(noisy()))
    assert plain == rules(noisy(shift=0.37))


def test_an_example_of_two_folds_is_pooled_once():
    labels = {"a": frozenset("b"), "b": frozenset("b"), "both": frozenset("b")}
    folds = [Fold("1", ["b"], ["a", "both"]), Fold("2", ["a"], ["b", "both"])]
    result = CrossValidation(Fixed(), KnowledgeBase(), labels, folds)
    assert result.folds()[["proteins", "hP", "Fmax"]].values.tolist() == [[2, 1, 1], [2, 0, 0]]
    assert (result.pooled.proteins, result.pooled.correct) == (3, 2)
    assert result.ranking.Fmax == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("learner", "fixed"), [("tilde", True), ("hmc", True), ("combined-hmc", False)]
)
def test_a_sweep_gives_what_learning_with_each_threshold_would(learner, fixed):
    kb = noisy()

    def validated(threshold):
        return CrossValidation(
            make_learner(learner, threshold=threshold), kb, class_labels(kb), HALVES
        )

    low, high = validated(0.5), validated(0.9)
    swept = low.sweep([0.5, 0.9], fixed).query("fold == 'all'").drop(columns=["fold", "threshold"])
    assert swept.to_dict("records") == [low.pooled.overall(), high.pooled.overall()]
    assert low.pooled.predicted > high.pooled.predicted
    assert low.trials[0].model.threshold == 0.5
