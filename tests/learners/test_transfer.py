"""The transfer learner, its baselines and the shipped model."""

import csv
import json
import random
import re
import subprocess

import pytest
from made_genomes import RESIDUES, families

from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator
from protlog.evaluation.measures import evaluate
from protlog.kb.contract import SEQUENCE
from protlog.kb.errors import InputError
from protlog.kb.example import TRAINING_GENOMES
from protlog.kb.files import read_text
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.learners.registry import default_learner, make_learner
from protlog.learners.transfer import DEFAULT_MODEL
from protlog.learners.transfer.estimator import TransferClassifier


def test_stock_prolog_gives_the_calls_of_annotate_without_reading_the_target(demo, swipl, write):
    lines = (demo / "l_lactis.pl").read_text("utf-8").splitlines(keepends=True)
    blind = write("blind.pl", "".join(each for each in lines if not each.startswith("class(")))
    goal = "forall(predict(P, C, F), format('~w ~w ~w~n', [P, C, F]))"
    answers = [line.split() for line in swipl(goal, demo / "rules.pl", blind).splitlines()]
    stock = {(protein, name): float(value) for protein, name, value in answers}
    assert len(stock) == len(answers)
    parents = Hierarchy.of(load_facts(blind)).parents
    above = [((p, parent), value) for (p, name), value in stock.items() for parent in parents(name)]
    assert all(stock[parent] >= value for parent, value in above)
    with (demo / "l_lactis.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["class"]]
    called = {(row["protein"], row["class"]): float(row["confidence"]) for row in rows}
    assert called == {pair: stock[pair] for pair in stock.keys() - dict(above).keys()}


def test_stock_prolog_says_what_to_run_if_the_pair_evidence_is_missing(demo):
    files = demo / "rules.pl", demo / "h_pylori.pl"
    command = ["swipl", "-f", "none", "-g", "predict(_, _, _)", "-t", "halt", *files]
    assert "--save-facts" in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_demo_beats_the_best_hit_with_honest_confidences(demo, protlog, tmp_path):
    files, plot = (demo / "l_lactis.tsv", demo / "l_lactis.pl"), tmp_path / "reliability.svg"
    scores = json.loads(protlog("evaluate", *files, "--json", "--plot", plot).stdout)
    assert scores["hF"] > 0.958
    assert scores["calibration_error"] <= 0.03
    assert 0 < scores["unlabelled_call_rate"] < 0.5
    assert "calibration error" in plot.read_text("utf-8")


def test_shuffled_labels_give_chance_accuracy_and_no_confident_call(demo):
    kb = load_facts([demo / f"{name}.pl" for name in TRAINING_GENOMES])
    labels, test = class_labels(kb), load_facts(demo / "l_lactis.pl")
    shuffled = random.Random(0).sample([sorted(each) for each in labels.values()], len(labels))
    model = TransferClassifier(threshold=0.3).fit(kb.select(labels), shuffled)
    calls = model.annotate(test)
    commonest_class = 0.55
    assert calls["confidence"].max() < commonest_class
    assert evaluate(calls, test).hP < commonest_class


def test_no_prototype_is_evidence_for_itself():
    kb = families("a", "b", "c")
    model = TransferClassifier(engine="embedded").fit(kb)
    for protein in ("a0", "b7"):
        proof = model.explain(kb, protein).text
        assert re.search(rf"homolog [abc]{protein[1:]} is", proof)
        assert f"homolog {protein} is" not in proof
        assert int(re.search(r"of (\d+) labelled proteins", proof)[1]) < 30
    new = families("d")
    assert model.score(new) == 1
    assert "no orthologs among themselves" not in model.rules_


def test_one_genome_borrows_the_record_of_orthologs():
    model = TransferClassifier(engine="embedded").fit(families("a"))
    assert set(model.annotate(families("d"))["rule"]) == {"o1"}


def test_a_bias_may_add_a_test_with_its_own_words(write):
    kb, new = families("a", "b"), families("d")
    for facts in (kb, new):
        facts.add("hint", facts.examples, (f"it's {int(each[1:]) % 3}" for each in facts.examples))
        facts.add("signature", facts.examples, ["everywhere"] * len(facts))
    head = "predict(has(+protein, +class, -answer)).\ntyped_language(yes).\n"
    hinted = """type(hinted(protein, class)). rmode(hinted(+P, +C)).
        hinted(P, C) :- hint(P, C).
        wording(hinted(_, C), ['a colleague suggests', C])."""
    bias = write("my.s", head + hinted)
    assert default_learner(kb, bias) == "transfer" and default_learner(kb, "default") == "tilde"
    model = TransferClassifier(bias=bias, engine="embedded").fit(kb)
    assert model.score(new) == 1
    assert "a colleague suggests it's 1" in model.explain(new, "d4").text
    cheat = write("cheat.s", head + "type(class(protein, class)).\nrmode(class(+P, +C)).")
    with pytest.raises(InputError, match=r"cheat.s:4.*reads the target"):
        TransferClassifier(bias=cheat).fit(kb)


def test_with_no_evidence_the_commonest_class_is_scored_but_not_called():
    kb, stranger = families("a", "b"), KnowledgeBase()
    model = TransferClassifier(engine="embedded").fit(
        kb, [["x", "x", "y"][n % 3] for n in range(60)]
    )
    stranger.add("protein", ["p"])
    stranger.add("sequence", ["p"], [RESIDUES * 3])
    assert model.predict_proba(stranger).loc["p"].to_dict() == {"x": 0.3, "y": 0}
    assert "by rule common" in model.explain(stranger, "p").text


def test_the_baselines():
    kb, new = families("a", "b", count=2), families("d", count=2)
    del kb.relations["class", 2]
    kb.add("class", ["a0", "b0", "a1", "b1"], ["x", "y", "z", "z"])
    best, vote = (
        make_learner(name, engine="embedded").fit(kb).predict_proba(new)
        for name in ("best-hit", "diamond-score")
    )
    assert best.loc["d1", "z"] == vote.loc["d1", "z"] == 1
    assert vote.loc["d0", ["x", "y"]].tolist() == pytest.approx([0.5, 0.5], abs=0.1)
    assert sorted(best.loc["d0"]) == [0, 0, 1]
    assert vote.loc["d0", best.loc["d0"].idxmax()] >= 0.5


def test_crossval_compares_with_a_baseline(protlog, tmp_path):
    families("a", "b", "c").write(tmp_path / "kb.pl")
    options = "--folds", 2, "--against", "best-hit", "--set", "engine=embedded", "--json"
    ours, theirs = json.loads(protlog("crossval", tmp_path / "kb.pl", *options).stdout)[
        "comparison"
    ]
    assert (ours["method"], ours["lead"], theirs["method"]) == ("transfer", 0, "best-hit")
    assert theirs["lead"] == pytest.approx(ours["hF"] - theirs["hF"])
    assert theirs["lead_low"] <= theirs["lead"] <= theirs["lead_high"]


@pytest.mark.parametrize("engine", ["diamond", "embedded"])
def test_the_shipped_model_calls_real_sequences_and_no_shuffled_ones(demo, protlog, write, engine):
    real = dict(list(load_facts(demo / "l_lactis.pl").facts(SEQUENCE))[:100])
    chance = random.Random(0)
    decoys = {f"decoy{p}": "".join(chance.sample(each, len(each))) for p, each in real.items()}
    fasta = write("my.faa", "".join(f">{p}\n{each}\n" for p, each in (real | decoys).items()))
    table = protlog("annotate", "default", fasta, "--engine", engine).stdout
    calls = {(row[0], row[1]) for row in csv.reader(table.splitlines(), delimiter="\t") if row[1]}
    assert ("L0002", "G") in calls
    assert not decoys.keys() & dict(calls).keys()


def test_the_shipped_model_is_small_and_states_its_precision():
    assert read_text(DEFAULT_MODEL).count("\nrule(") <= 100
    nothing = KnowledgeBase().select([])
    with pytest.raises(InputError, match="no threshold gave a precision above"):
        Annotator(DEFAULT_MODEL, nothing, precision=1)
    with pytest.raises(InputError, match="only one of them"):
        Annotator(DEFAULT_MODEL, nothing, precision=0.9, threshold=0.5)
