import json
import math
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.model_selection import GridSearchCV, KFold
from typer.testing import CliRunner

from protlog.cli.main import app
from protlog.evaluation.audit import audit
from protlog.evaluation.digits import digit_folds
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.learners.spearmint import induction
from protlog.learners.spearmint.confidence import least_right, wilson
from protlog.learners.spearmint.criterion import Growth
from protlog.learners.spearmint.estimator import SpearmintClassifier
from protlog.learners.spearmint.induction import Tables, positive_leaves
from protlog.learners.spearmint.tables import named_tables
from protlog.learners.spearmint.trial import proposals
from protlog.learners.tree.pruning import estimated_errors


def entries(**proteins):
    """Each protein's facts as `predicate:value` words; a bare word is a flag."""
    kb = KnowledgeBase()
    for protein, words in proteins.items():
        for word in ["protein", *words.split()]:
            name, _, value = word.partition(":")
            kb.add(name, [protein], *([[value.replace("_", " ")]] if value else []))
    return kb


def several(prefix, count, words):
    return {f"{prefix}{number}": words for number in range(count)}


def learned(kb, **settings):
    rules = SpearmintClassifier(**settings).fit(kb).model_.parts["spearmint"].rules()
    return [(r.outcome, [goal.args[-1] for goal in r.body], r.size, r.confidence) for r in rules]


def random_entries(seed, count=150):
    """Classes follow from families and taxa, with some noise."""
    random, proteins = Random(seed), {}
    for number in range(count):
        family, taxon = int(random.expovariate(0.25)), random.choice("ab")
        words = [f"interpro:f{family}", f"interpro:super{family % 3}", f"taxon:{taxon}"]
        words += [f"signature:s{random.randrange(4)}", "keyword:Reference_proteome"]
        usual = [f"k{family % 4}", f"wide{family % 3}", *["local"] * (taxon == "a")]
        words += [f"keyword:{name}" for name in usual if random.random() < 0.95]
        proteins[f"p{seed}x{number}"] = " ".join(words)
    return entries(**proteins)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_papers_confidences():
    assert (round(wilson(4, 4), 3), round(wilson(10, 11), 3)) == (0.510, 0.623)
    for confidence in (0, 0.3, 0.5, 0.5101, 0.9):
        n = least_right(confidence)
        assert wilson(n, n) >= confidence and (n == 1 or wilson(n - 1, n - 1) < confidence)


def test_the_fad_example_gives_the_compact_tree_which_the_cut_off_then_drops():
    """Figure 2 shows who is who. C4.5 must find the tree of figure 3 instead."""
    family = "interpro:IPR003009 keyword:Complete_proteome"
    kb = entries(
        **several("mammal", 5, f"{family} taxon:Mammalia"),
        **several("fad", 3, f"{family} signature:PF01493 keyword:FAD"),
        other=f"{family} signature:PS00487",
    )
    for minimal_cases in (1, 2):
        assert learned(kb, least_confidence=0, veto=False, minimal_cases=minimal_cases) == [
            ("FAD", ["IPR003009", "PF01493"], 3, 0.4385)
        ]
    assert learned(kb) == []


def textbook_c45(rows, average_gain=True):
    """(errors, expected errors, leaves), straight from the definitions, with no shortcut."""

    def entropy(*counts):
        return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts if n)

    def impurity(part):
        return len(part) * entropy(sum(y for _, y in part), sum(not y for _, y in part))

    right = sum(y for _, y in rows)
    errors = min(right, len(rows) - right)
    leaf = errors, estimated_errors(len(rows), errors, 0.25), [((), right, len(rows))]
    tests = []
    for column in range(len(rows[0][0])):
        yes, no = [r for r in rows if r[0][column]], [r for r in rows if not r[0][column]]
        if min(len(yes), len(no)) >= 2:
            gain = (impurity(rows) - impurity(yes) - impurity(no)) / len(rows)
            tests.append((gain, gain / entropy(len(yes), len(no)), column, yes, no))
    least = np.mean([t[0] for t in tests]) - 1e-3 if tests and average_gain else 0
    tests = [t for t in tests if t[0] >= least and t[1] > 1e-6]
    if not tests:
        return leaf
    _, _, column, *sides = max(tests, key=lambda t: (round(t[1], 9), -t[2]))
    yes, no = (textbook_c45(side, average_gain) for side in sides)
    if yes[0] + no[0] >= errors or yes[1] + no[1] + 0.1 >= leaf[1]:
        return leaf
    paths = [((t, *p), r, s) for t, side in ((column, yes), (~column, no)) for p, r, s in side[2]]
    return yes[0] + no[0], yes[1] + no[1], paths


def random_tables(seed):
    random = np.random.default_rng(seed)
    features = random.random((60, 6)) < [0.5, 0.5, 0.4, 0.2, 0.06, 0.06]
    classes = (features[:, :4] & features[:, 1:5] | features[:, 2:]) ^ (
        random.random((60, 4)) < 0.1
    )
    families = random.random((60, 4)) < [1, 0.7, 0.3, 0.1]
    return families, features, classes


def test_trees_are_those_of_textbook_c45_and_the_average_gain_rule_matters():
    differing = 0
    for seed in range(15):
        families, features, classes = dense = random_tables(seed)
        expected = []
        for family, name in np.ndindex(4, 4):
            members = families[:, family]
            if rows := list(zip(features[members], classes[members, name], strict=True)):
                leaves = textbook_c45(rows)[2]
                expected += [(family, name, *leaf) for leaf in leaves if 2 * leaf[1] > leaf[2]]
                differing += leaves != textbook_c45(rows, average_gain=False)[2]
        tables = Tables(*(csr_array(each.astype(np.int32)) for each in dense))
        assert positive_leaves([tables], Growth()) == expected
    assert differing


def test_batches_and_processes_change_nothing(monkeypatch):
    tables = Tables(*(csr_array(each.astype(np.int32)) for each in random_tables(0)))
    whole = positive_leaves([tables], Growth())
    monkeypatch.setattr(induction, "_BATCH_MEMBERS", 5)
    assert positive_leaves([tables], Growth(), n_jobs=2) == whole


@pytest.mark.parametrize("settings", [{}, {"veto": False}, {"error_rate": 0.1}])
def test_stock_prolog_scores_as_the_tables_do(settings, swipl, tmp_path):
    kb, model = random_entries(1, 200), SpearmintClassifier(**settings)
    model.fit(kb[:150]).save(tmp_path / "rules.pl")
    kb.write(tmp_path / "facts.pl")
    goal = "forall(score(P, C, S), format('~w ~w ~w~n', [P, C, S]))"
    lines = swipl(goal, tmp_path / "rules.pl", tmp_path / "facts.pl").splitlines()
    scores = {(p, name): float(score) for p, name, score in map(str.split, lines)}
    assert len(scores) == len(lines) > 100
    assert scores == {(p, name): s for p, name, s in model.scores(kb).itertuples(index=False)}

    with model.task(kb) as task:
        named = named_tables(task, task.labels, *model._predicates(task))
    trained = named.tables.of(np.arange(150))
    calls = proposals(model._leaves([trained]), trained, named.tables, model.veto)
    if model.weights_:
        assert named.classes == model.classes_.tolist()
    confidences = model.weights_.confidences(calls) if model.weights_ else calls["wilson"]
    keys = [(kb.examples[c.protein], named.classes[c.class_]) for c in calls.itertuples()]
    assert scores == pytest.approx(dict(zip(keys, confidences, strict=True)), abs=1.1e-4)


def test_a_stated_error_rate_holds_on_new_proteins():
    model = SpearmintClassifier(error_rate=0.08).fit(random_entries(2, 400))
    new = random_entries(3, 400)
    true = set(new.frame("keyword").itertuples(index=False, name=None))
    calls = model.annotate(new).query("`class` != ''")
    wrong = sum(pair not in true for pair in zip(calls["protein"], calls["class"], strict=True))
    assert len(calls) > 700 and wrong / len(calls) < 0.1
    assert "of such calls were right" in model.explain(new, calls["protein"].iloc[0]).text


VETOED = several("a", 10, "interpro:wide keyword:ATP") | {
    "known": "interpro:dead keyword:Other",
    "alive": "interpro:wide interpro:unseen",
    "doubtful": "interpro:wide interpro:dead",
}


def test_a_family_that_never_has_the_class_withholds_the_call_and_the_proof_says_so():
    kb = entries(**VETOED)
    model = SpearmintClassifier().fit(kb)
    assert "10 of 10" in model.explain(kb, "alive").text
    refusal = model.explain(kb, "doubtful", "ATP").text
    assert "it is also in dead where no training protein has ATP" in refusal
    assert SpearmintClassifier(veto=False).fit(kb).predict(kb).loc["doubtful", "ATP"] == 1


@pytest.mark.parametrize(
    ("flaw", "switch"),
    [
        ("reviewed fragment", "fragments"),
        ("reviewed description:Uncharacterized_protein", "hypothetical"),
        ("reviewed keyword:Hypothetical_protein", "hypothetical"),
        ("", "unreviewed"),
    ],
)
def test_unfit_entries_and_technical_keywords_are_not_learned(flaw, switch):
    good = several("a", 4, "reviewed interpro:f keyword:FAD keyword:3D-structure")
    kb = entries(**good, odd=f"interpro:f keyword:FAD {flaw}")
    assert learned(kb, veto=False) == [("FAD", ["f"], 4, wilson(4, 4))]
    assert learned(kb, veto=False, **{switch: True}) == [("FAD", ["f"], 5, wilson(5, 5))]


def test_classes_of_a_hierarchy_grouped_by_background_knowledge(write):
    kb = entries(
        **several("a", 8, "signature:PF1 class:1.1"), **several("b", 4, "signature:PF2 class:1.2")
    )
    kb.add("subclass", ["1.1", "1.2"], ["1", "1"])
    clans = write("clans.pl", "clan(P, both) :- signature(P, _).\n")
    model = SpearmintClassifier(group="clan", background=clans).fit(kb)
    assert model.predict_proba(kb).loc["b0"].to_dict() == {
        "1": wilson(12, 12),
        "1.1": 0,
        "1.2": wilson(4, 4),
    }


def test_proteins_without_a_class_can_count_against_it():
    kb = entries(**several("a", 9, "interpro:f class:1.1.1.1"), inactive="interpro:f")
    assert learned(kb, veto=False) == [("1.1.1.1", ["f"], 9, wilson(9, 9))]
    assert learned(kb, veto=False, unlabelled=True) == [("1.1.1.1", ["f"], 10, wilson(9, 10))]


def test_the_order_of_the_facts_changes_nothing():
    kb = random_entries(4)
    backwards = KnowledgeBase(kb.symbols, {name: rows[::-1] for name, rows in kb.relations.items()})
    model = SpearmintClassifier(error_rate=0.1)
    assert model.fit(kb).rules_ == model.fit(backwards).rules_


def test_a_grid_search_prefers_the_threshold_that_makes_calls():
    search = GridSearchCV(SpearmintClassifier(), {"threshold": [1.0, 0.5]}, cv=KFold(2))
    assert search.fit(random_entries(5)).best_params_ == {"threshold": 0.5}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": "keyword"}, "give the answer away"),
        ({"tests": "taxon,keyword"}, "give the answer away"),
        ({"group": "interpo"}, "Did you mean interpro"),
        ({"group": "taxon/3"}, "cannot be grouped or tested by"),
        ({"error_rate": 5}, "a share from 0"),
        ({"veto": "no"}, "true or false"),
        ({"error_rate": 0.1}, "too few proteins share a family"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    kb = entries(a="interpro:f taxon:t keyword:x", b="interpro:g keyword:y")
    with pytest.raises(InputError, match=message):
        SpearmintClassifier(**settings).fit(kb)


def test_the_audit_finds_a_forgotten_keyword_and_a_stray_one():
    usual = "interpro:f keyword:FAD keyword:Complete_proteome"
    kb = entries(
        **several("a", 20, usual),
        **several("b", 20, "interpro:g keyword:Zinc keyword:Lyase"),
        bare="interpro:f keyword:Complete_proteome",
        stray=f"{usual} keyword:Zinc",
    )
    suspects = audit(SpearmintClassifier(), kb, folds=3)
    assert {(each.protein, each.kind, each.class_) for each in suspects} == {
        ("bare", "forgotten", "FAD"),
        ("stray", "contradicted", "Zinc"),
    }


def test_digit_folds_keep_twins_out_of_training():
    labels = dict.fromkeys(["P10", "P20", "sp|P31|X_ECOLI", "P42"], frozenset("k"))
    folds = digit_folds(labels, [["P10", "P42"]])
    assert [fold.name for fold in folds] == ["0", "1", "2"]
    assert folds[0][1:] == (["sp|P31|X_ECOLI"], ["P10", "P20"])
    with pytest.raises(InputError, match="yaaA does not end in a digit"):
        digit_folds({"yaaA": frozenset("k")})


def test_the_papers_table_by_hand(tmp_path):
    """Each fold learns 16 of 16 or 15 of 16, which lie between 0.67 and 0.90."""
    proteins = {f"P{n}x{n % 3}": "interpro:f keyword:FAD keyword:Plasmid" for n in range(23)}
    entries(**proteins, Q2="interpro:f keyword:Zinc").write(tmp_path / "kb.pl")
    printed = run("crossval", tmp_path / "kb.pl", "--learner", "spearmint", "--by-digit", "--json")
    strict, lenient = (table[-1] for table in json.loads(printed)["coverage"].values())
    assert (strict["calls"], strict["error"]) == (0, 0)
    counts = {"digit": "all", "classes": 24, "calls": 24, "wrong": 1}
    assert lenient == counts | {"coverage": 23 / 24, "error": 1 / 24}


def test_the_rules_of_a_family_or_a_set(tmp_path, write):
    kb = entries(**VETOED, **several("b", 5, "interpro:zf keyword:Zinc"))
    kb.write(facts := tmp_path / "kb.pl")
    SpearmintClassifier().fit(kb).save(rules := tmp_path / "rules.pl")
    of_family = run("rules", rules, "--family", "zf")
    assert "'Zinc'" in of_family and "ATP" not in of_family
    table = write("set.csv", "Name,Entry\nx,a1\ny,b1\nz,b2\n")
    assert run("rules", rules, facts, "--proteins", table).startswith("% Decides for 2: b1, b2\n")
    assert run("rules", rules, facts, "--protein", "a1", "--class", "Zinc") == ""
    assert "'Other', record(1/1, 0.2065)" in run("rules", facts, "--family", "dead")
    assert "record(2/3, 0.2077)) :-\n    in_set(P, chosen)." in run(
        "rules", facts, "--proteins", table
    )
    with pytest.raises(InputError, match="no rule here is about nothing"):
        run("rules", rules, "--family", "nothing")


def test_the_rules_of_another_learner_are_listed_too(toy):
    assert "Decides for 1: p2" in run(
        "rules", toy / "rules.pl", toy / "train.pl", "--protein", "p2"
    )
    assert "interpro(P, porin)" in run("rules", toy / "rules.pl", "--family", "porin")


def test_many_trees_are_drawn_by_family(tmp_path):
    words = " ".join(f"interpro:f{number}" for number in range(101))
    kb = entries(**several("a", 4, f"{words} keyword:FAD"))
    SpearmintClassifier().fit(kb).save(rules := tmp_path / "rules.pl")
    assert run("draw", rules, "--family", "f7").count("Tree ") == 1
    assert run("draw", rules, "-o", "-").count("Tree ") == 101
    with pytest.raises(InputError, match=r"101 trees here\. Choose a family"):
        run("draw", rules)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("target=5", "no '5'/2 facts"),
        ("group=5", "no '5'/2 facts"),
        ("background=5", "cannot read"),
        ("threshold=high", "must be a number"),
        ("threads=-1", "whole number from 1"),
    ],
)
def test_a_setting_of_the_wrong_type_gets_a_message(setting, message, tmp_path):
    entries(**VETOED).write(facts := tmp_path / "kb.pl")
    with pytest.raises(InputError, match=message):
        run("learn", facts, "--learner", "spearmint", "--set", setting, "-o", tmp_path / "r.pl")


def test_the_audit_learns_as_learn_would_from_facts_without_sequences(tmp_path):
    kb = entries(
        **several("a", 20, "interpro:f class:x"),
        **several("b", 20, "interpro:g class:y"),
        slip="interpro:f class:y",
    )
    kb.write(facts := tmp_path / "kb.pl")
    assert run("audit", facts, "--folds", 2, "--top", 1).startswith("1. slip, contradicted")
