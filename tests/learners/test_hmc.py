import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array, random_array
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeRegressor

from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.learners.attributes.table import table_of_array
from protlog.learners.estimator import CombinedClassifier, TildeClassifier
from protlog.learners.hmc import Classes
from protlog.learners.hmc_estimator import HmcClassifier

GRAPH = {"a": None, "b": None, "a1": "a", "a2": "a", "b1": "b", "ab": ["a1", "b"]}
HIERARCHY = Hierarchy([("a1", "a"), ("a2", "a"), ("b1", "b"), ("ab", "a1"), ("ab", "b")])
ALL_SCORES = "forall(score(P, C, F), format('~w ~w ~9f~n', [P, C, F]))"


def examples(seed, size=150, missing=0.1):
    """Numbers, names with few and with many values, gaps, and several classes for each row."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(size, 3)).round(2), columns=["x", "Y y", "z"])
    frame["strand"] = rng.choice(["+", "-", "it's"], size)
    frame["chromosome"] = rng.choice(list("ABCDEFGH"), size)
    labels = [
        ["a1" if x > 0.3 else "b1" if y < -0.5 else "a2"]
        + ["ab"] * (chromosome in "BEG" and strand != "-")
        + [rng.choice(list(GRAPH))] * (rng.random() < 0.3)
        for x, y, _, strand, chromosome in frame.itertuples(index=False)
    ]
    frame.index = [f"g{row}" for row in range(size)]
    return frame.mask(rng.random(frame.shape) < missing), labels


def stock_scores(swipl, model, kb, tmp_path):
    model.save(tmp_path / "rules.pl")
    kb.write(tmp_path / "facts.pl")
    lines = swipl(ALL_SCORES, tmp_path / "rules.pl", tmp_path / "facts.pl").splitlines()
    return {(key, name): float(value) for key, name, value in map(str.split, lines)}


def own_scores(model, X):
    return {(str(key), name): value for key, name, value in model.scores(X).itertuples(index=False)}


def test_class_weights_fall_with_depth_and_average_over_parents():
    classes = Classes([frozenset(GRAPH)], HIERARCHY, 0.75)
    weights = dict(zip(classes.names, classes.weights, strict=True))
    assert weights == {"a": 1, "b": 1, "a1": 0.75, "a2": 0.75, "b1": 0.75, "ab": 0.75 * 1.75 / 2}


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_is_scikit_learns_on_weighted_class_vectors(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 5)).astype(np.float32)
    labels = [list(rng.choice(list(GRAPH), 3)) + ["b1"] * bool(row[0] > 0) for row in X]
    model = HmcClassifier(hierarchy=GRAPH, minimal_cases=30, f_test=1, smoothing=0).fit(X, labels)
    classes = Classes(list(map(frozenset, labels)), HIERARCHY, 0.75)
    scale = np.sqrt(classes.weights)
    peer = DecisionTreeRegressor(min_samples_leaf=30).fit(
        X, classes.targets().table().toarray() * scale
    )
    assert model.predict_proba(X)[classes.names].to_numpy() == pytest.approx(
        peer.predict(X) / scale
    )


def test_the_f_test_is_the_analysis_of_variance():
    low, high = [1] * 7 + [0] * 3, [1] * 2 + [0] * 8
    p = stats.f_oneway(low, high).pvalue
    X, y = np.repeat([[0], [1]], 10, axis=0), ["yes" if each else "no" for each in low + high]
    leaves = [
        HmcClassifier(minimal_cases=2, f_test=level, smoothing=0).fit(X, y).rules_.count("\nrule(")
        for level in (p * 0.99, p * 1.01)
    ]
    assert leaves == [1, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"minimal_cases": 3, "f_test": 0.5, "smoothing": 5},
        {},
        {"ensemble": "random-forest", "trees": 6},
        {"ensemble": "extra-trees", "trees": 6},
    ],
)
def test_stock_prolog_gives_the_estimators_scores_on_new_rows(options, swipl, tmp_path):
    model = HmcClassifier(hierarchy=GRAPH, **options).fit(*examples(0))
    new, _ = examples(1)
    new.iloc[0, 4] = "never seen"
    ours = own_scores(model, new)
    assert stock_scores(swipl, model, table_of_array(new).facts(), tmp_path) == pytest.approx(ours)
    assert all(
        ours[key, parent] >= value
        for (key, name), value in ours.items()
        for parent in HIERARCHY.parents(name)
    )
    calls = model.annotate(new).query("`class` != ''")
    called = {
        (p, each)
        for p, name in zip(calls["protein"], calls["class"], strict=True)
        for each in HIERARCHY.lineage(name)
    }
    assert called == {pair for pair, value in ours.items() if value >= 0.75}


def test_each_rule_gets_the_training_rows_of_its_leaf():
    X, y = examples(2)
    model = HmcClassifier(hierarchy=GRAPH, minimal_cases=3, f_test=1, smoothing=0, threshold=0).fit(
        X, y
    )
    fired = Counter(model.annotate(X).drop_duplicates("protein")["rule"])
    rules = model.model_.parts["hmc"].rules()
    assert fired == {f"r{number}": rule.size for number, rule in enumerate(rules, 1)}


def test_a_set_of_names_is_one_test():
    X = pd.DataFrame({"chromosome": list("ABCDEFGH") * 10})
    y = ["x" if name in "BEG" else "y" for name in X["chromosome"]]
    model = HmcClassifier(f_test=0.05, smoothing=0).fit(X, y)
    assert "value(P, chromosome, A), memberchk(A, ['B', 'E', 'G'])." in model.rules_
    assert model.score(X, y) == 1


def test_zeros_of_a_sparse_matrix_are_values(swipl, tmp_path):
    X = csr_array(
        random_array((200, 6), density=0.3, rng=0) - random_array((200, 6), density=0.2, rng=1)
    )
    dense = X.toarray()
    y = np.column_stack([dense[:, 0] < 0, dense[:, 1] > 0.5, dense[:, 2] == 0, np.ones(200)])
    model = HmcClassifier(minimal_cases=1, f_test=1, smoothing=0).fit(X, y)
    assert (model.predict(X).to_numpy() == y).all()
    assert (model.predict(dense).to_numpy() == y).all()
    ours = {(key, str(name)): value for (key, name), value in own_scores(model, X).items()}
    assert stock_scores(swipl, model, table_of_array(X).facts(), tmp_path) == ours


def test_tuning_finds_a_small_tree_in_noise_and_a_large_one_in_signal():
    X, y = examples(3, size=600, missing=0)
    shuffled = random.Random(0).sample(y, len(y))
    sizes = [
        HmcClassifier(hierarchy=GRAPH).fit(X, each).rules_.count("\nrule(")
        for each in (shuffled, y)
    ]
    assert 2 * sizes[0] < sizes[1]


@pytest.mark.parametrize("kind", ["random-forest", "extra-trees"])
def test_an_ensemble_depends_on_its_seed_and_not_on_its_workers(kind, monkeypatch):
    monkeypatch.setattr("protlog.learners.ensembles._WORTH_PROCESSES", 0)
    X, y = examples(4)
    one, two, other = (
        HmcClassifier(hierarchy=GRAPH, ensemble=kind, trees=5, n_jobs=jobs, random_state=seed).fit(
            X, y
        )
        for jobs, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert one.rules_ == two.rules_
    assert own_scores(one, X) != own_scores(other, X)


def test_an_ensembles_proof_shows_the_vote_and_what_carried_it(toy):
    kb = load_facts(toy / "train.pl")
    proof = HmcClassifier(ensemble="extra-trees", trees=9, max_features=1).fit(kb).explain(kb, "p2")
    assert "9 of 9 trees vote for 2.1\n  9 by interpro(p2, porin)" in proof.text
    assert [(vote["for"], vote["trees"]) for vote in proof.json["votes"]] == [(9, 9)]
    assert len(proof.json["decisions"]) == 9
    assert "failed" in {each["kind"] for each in proof.json["votes"][0]["carriers"]}


def test_the_variance_criterion_takes_first_order_tests(write):
    facts = "subclass(a1, a). subclass(a2, a). subclass(b1, b).\n"
    for n in range(60):
        kind = ["a1", "a2", "b1"][n % 3]
        facts += f"protein(p{n}). class(p{n}, {kind}). next(p{n}, n{n}). colour(n{n}, of_{kind}).\n"
    bias = write("b.s", "rmode(next(+P, -N)). lookahead(next(P, N), colour(N, #)).")
    kb = load_facts(write("f.pl", facts))
    model = HmcClassifier(bias=bias).fit(kb)
    assert "[b-20, b1-20], 20) :-\n    next(P, A), colour(A, of_b1)." in model.rules_
    assert model.score(kb) == 1


def test_new_rows_must_have_the_training_columns():
    X, y = examples(6)
    model = HmcClassifier(hierarchy=GRAPH).fit(X, y)
    with pytest.raises(InputError, match="X lacks the column 'x'"):
        model.predict(X.drop(columns="x"))
    with pytest.raises(InputError, match="x held numbers in training"):
        model.predict(X.astype({"x": str}))
    with pytest.raises(InputError, match="strand held names in training"):
        model.predict(X.assign(strand=1))


def test_the_same_values_in_another_container_get_the_same_calls():
    frame = pd.DataFrame({"x": [0, 5] * 20, "y": ["a", "b"] * 20}).sample(frac=1, random_state=0)
    X = frame[["x"]].to_numpy()
    model = HmcClassifier().fit(X.astype(object), frame["y"])
    assert [model.score(each, list(frame["y"])) for each in (X, csr_array(X), X * 1.1)] == [1, 1, 1]


def test_grid_search_on_a_frame():
    X, y = examples(5)
    search = GridSearchCV(HmcClassifier(hierarchy=GRAPH), {"minimal_cases": [70, 4]}, cv=KFold(2))
    assert search.fit(X, pd.Series(y, index=X.index)).best_params_ == {"minimal_cases": 4}


@pytest.mark.parametrize(
    ("hierarchy", "y", "message"),
    [
        ({"a": "b", "b": "a"}, ["a", "b"], "has a cycle: . > . > ."),
        ({"a1": "a"}, ["a1", "a11"], "the class a11 is not in the hierarchy. Did you mean a1"),
        ({"A": "top", "B": "top"}, ["a", "b"], "the class a is not in the hierarchy"),
        (None, ["a", "a"], "every training example has the class a"),
    ],
)
def test_faults_are_named(hierarchy, y, message):
    with pytest.raises(InputError, match=message):
        HmcClassifier(hierarchy=hierarchy).fit([[0], [1]], y)


@pytest.mark.parametrize("first", ["hmc", "tilde"])
def test_a_combined_model_gives_the_first_learners_calls_or_else_the_seconds(
    first, demo, swipl, tmp_path
):
    train, new = load_facts(demo / "l_innocua.pl"), load_facts(demo / "l_lactis.pl")
    learners = {"hmc": HmcClassifier(), "tilde": TildeClassifier()}
    own = {
        name: {
            pair: value for pair, value in own_scores(each.fit(train), new).items() if value >= 0.75
        }
        for name, each in learners.items()
    }
    leading, (following,) = own.pop(first), own.values()
    answered = {key for key, _ in leading}
    later = {pair: value for pair, value in following.items() if pair[0] not in answered}
    model = CombinedClassifier(first=first).fit(train)
    stock = stock_scores(swipl, model, new, tmp_path)
    assert {pair: value for pair, value in stock.items() if value >= 0.75} == pytest.approx(
        leading | later
    )
    proof = model.explain(new, next(iter(later))[0])
    assert f"  {first} made no call, as " in proof.text
    assert [each["standing"] for each in proof.json["learners"]] == ["declined", "answered"]
