import pickle

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.learners.estimator import TildeClassifier


@pytest.fixture
def flat():
    """Domain x: 8 of class a and 2 of class b. No domain: 10 of class b."""
    ids = [f"p{n}" for n in range(20)]
    frames = {
        "protein": pd.DataFrame({"id": ids}),
        "interpro": pd.DataFrame({"id": ids[:10], "entry": "x"}),
    }
    return KnowledgeBase.from_frames(frames), ["a"] * 8 + ["b"] * 12


def test_probabilities_of_flat_classes_are_the_leafs_shares(flat):
    kb, y = flat
    model = TildeClassifier().fit(kb, y)
    assert model.predict_proba(kb).loc[["p0", "p19"]].to_numpy().tolist() == [[0.8, 0.2], [0, 1]]
    assert model.predict(kb).tolist() == ["a"] * 10 + ["b"] * 10
    assert model.score(kb, y) == pytest.approx(0.9)
    assert model.set_params(threshold=0.9).predict(kb).tolist() == [""] * 10 + ["b"] * 10


def test_works_with_scikit_learns_own_scorers(flat):
    kb, y = flat[0], ["a"] * 10 + ["b"] * 10
    for scoring in ("accuracy", "roc_auc"):
        assert (
            cross_val_score(TildeClassifier(minimal_cases=2), kb, y, cv=2, scoring=scoring).min()
            == 1
        )


def test_a_series_of_classes_is_matched_by_id(flat):
    kb, y = flat
    backwards = pd.Series(y, index=kb.examples)[::-1]
    assert TildeClassifier().fit(kb, backwards).rules_ == TildeClassifier().fit(kb, y).rules_


def test_grid_search_splits_a_knowledge_base(toy):
    kb = load_facts(toy / "train.pl")
    search = GridSearchCV(TildeClassifier(), {"minimal_cases": [30, 2]}, cv=2).fit(kb)
    assert (search.best_params_, search.best_score_) == ({"minimal_cases": 2}, 1.0)


def test_only_the_selected_examples_are_learned_from(toy):
    model = TildeClassifier(minimal_cases=2).fit(load_facts(toy / "train.pl")[:12])
    assert "learned_with(examples, 12)." in model.rules_


def test_confidences_on_a_hierarchy_include_ancestors(toy):
    kb = load_facts(toy / "train.pl")
    model = pickle.loads(pickle.dumps(TildeClassifier().fit(kb)))
    row = model.predict_proba(kb).loc["p1"]
    assert row[row > 0].to_dict() == {"1": 1.0, "1.10": 1.0}
    assert "p1 is called 1.10 (Sugars)" in str(model.explain(kb, "p1"))


def test_misuse_is_named(flat):
    kb, y = flat
    with pytest.raises(NotFittedError):
        clone(TildeClassifier()).predict(kb)
    with pytest.raises(InputError, match="y has 3 entries, but X has 20"):
        TildeClassifier().fit(kb, y[:3])
    with pytest.raises(InputError, match="heuristic must be one of"):
        TildeClassifier(heuristic="gini").fit(kb, y)
