import random

import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from protlog.evaluation.measures import evaluate, hierarchical_scores
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate


def calls(*rows):
    return pd.DataFrame(rows, columns=["protein", "class"])


def counts(result):
    return result.correct, result.predicted, result.true, result.called, result.proteins


@pytest.fixture
def kb():
    kb = KnowledgeBase()
    kb.add("protein", ["a", "b", "c", "d", "unlabelled"])
    kb.add("subclass", ["1.1", "1.10", "2.1"], ["1", "1", "2"])
    kb.add("class", ["a", "b", "c", "d", "d"], ["1.1", "1.1", "2", "1.10", "2.1"])
    kb.add("interpro", ["a", "d"], ["x", "x"])
    return kb


# Right; right parent only; deeper than the annotation; no call; not judged.
CALLS = calls(("a", "1.1"), ("b", "1.10"), ("c", "2.1"), ("d", None), ("unlabelled", "2"))


def test_a_case_worked_by_hand(kb):
    result = evaluate(CALLS, kb)
    assert counts(result) == (4, 6, 9, 3, 4)
    scores = result.hP, result.hR, result.hF, result.prediction_rate
    assert scores == pytest.approx((4 / 6, 4 / 9, 8 / 15, 3 / 4))
    assert [counts(level) for level in result.levels.itertuples()] == [
        (3, 3, 5, 3, 4),
        (1, 3, 4, 3, 4),
    ]
    assert evaluate(CALLS, kb, beta=2).hF == pytest.approx(20 / 42)


def test_which_proteins_are_judged(kb):
    assert counts(evaluate(CALLS, kb.select(["a", "c"]))) == (3, 4, 3, 2, 2)
    assert counts(evaluate(CALLS, kb, require=["interpro"])) == (2, 2, 6, 1, 2)
    assert counts(evaluate(CALLS, kb, exclude=["2"])) == (3, 4, 6, 2, 3)


def test_missing_proteins_and_unknown_classes_are_counted_and_reported(kb, caplog):
    assert counts(evaluate(calls(("a", "9")), kb)) == (0, 1, 9, 1, 4)
    assert "3 labelled proteins are not in the predictions" in caplog.text
    assert "such as '9', are not in the facts" in caplog.text


def test_no_call_at_all_scores_zero(kb):
    result = evaluate(calls(("a", "")), kb)
    assert (result.hP, result.hR, result.hF, result.prediction_rate) == (0, 0, 0, 0)


def test_another_target_with_numbers_for_ids():
    kb = KnowledgeBase()
    kb.add("machine", [1, 2], ["fix", 7])
    result = evaluate(calls(("1", "ok"), ("2", "7")), kb, target=Predicate("machine", 2))
    assert counts(result) == (1, 2, 2, 2, 2)


def test_refusals(kb):
    with pytest.raises(InputError, match="none of the 4 labelled proteins"):
        evaluate(calls(("z", "1")), kb)
    with pytest.raises(InputError, match="no class/2 facts"):
        evaluate(CALLS, KnowledgeBase())
    with pytest.raises(InputError, match="no labelled protein is left"):
        evaluate(CALLS, kb, exclude=["1", "2"])
    with pytest.raises(InputError, match="format the class column as text"):
        evaluate(calls(("a", "1,1")), kb)
    with pytest.raises(InputError, match="beta"):
        evaluate(CALLS, kb, beta=float("nan"))


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_micro_averages_over_ancestors(seed):
    chance = random.Random(seed)
    parents = {n: chance.sample(range(n), chance.randint(0, min(n, 2))) for n in range(15)}
    true = {example: chance.sample(range(15), chance.randint(1, 3)) for example in range(40)}
    predicted = {example: chance.sample(range(15), chance.randint(0, 3)) for example in true}
    beta = chance.choice([0.5, 1, 3])

    def closed(names):
        return set(names).union(*(closed(parents[name]) for name in names))

    binarizer = MultiLabelBinarizer(classes=range(15))
    matrices = (binarizer.fit_transform(map(closed, side.values())) for side in (true, predicted))
    expected = precision_recall_fscore_support(*matrices, beta=beta, average="micro")[:3]
    hierarchy = Hierarchy((child, parent) for child in parents for parent in parents[child])
    result = hierarchical_scores(predicted, true, hierarchy, beta)
    assert (result.hP, result.hR, result.hF) == pytest.approx(expected)
    assert result.called == sum(map(bool, predicted.values()))
