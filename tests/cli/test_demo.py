"""The main job on the embedded genomes."""

import csv
import json
import re

import pytest

from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator
from protlog.kb.example import TRAINING_GENOMES
from protlog.kb.hierarchy import Hierarchy
from protlog.learners.estimator import TildeClassifier

ALL_CALLS = "forall(predict(P, C, F), format('~w ~w ~4f~n', [P, C, F]))"


@pytest.fixture(scope="module")
def stock(demo, swipl):
    return swipl(ALL_CALLS, demo / "tilde.pl", demo / "l_lactis.pl").splitlines()


def test_stock_prolog_annotate_and_the_estimator_agree(demo, protlog, stock):
    kb = load_facts(demo / "l_lactis.pl")
    hierarchy, answers = Hierarchy.of(kb), [line.split() for line in stock]
    assert len(stock) == len(set(stock)) > 1000
    parents = {(p, parent) for p, name, _ in answers for parent in hierarchy.parents(name)}
    assert parents <= {(p, name) for p, name, _ in answers}
    specific = {(p, name): float(value) for p, name, value in answers if (p, name) not in parents}

    table = protlog("annotate", demo / "tilde.pl", demo / "l_lactis.pl").stdout
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
    assert [row["protein"] for row in rows] == kb.examples
    assert all(row["note"] for row in rows if not row["class"])
    calls = {
        (row["protein"], row["class"]): float(row["confidence"]) for row in rows if row["class"]
    }
    assert calls == pytest.approx(specific, abs=1.1e-4)

    model = TildeClassifier().fit(load_facts([demo / f"{name}.pl" for name in TRAINING_GENOMES]))
    assert {pair for pair in model.predict(kb).items() if pair[1]} == set(specific)


def test_the_rules_never_read_the_target(demo, swipl, stock, write):
    lines = (demo / "l_lactis.pl").read_text("utf-8").splitlines(keepends=True)
    blind = write(
        "blind.pl", "".join(each for each in lines if not re.match(r"(sub)?class\(", each))
    )
    assert swipl(ALL_CALLS, blind, demo / "tilde.pl").splitlines() == stock


def test_a_given_class_or_protein_selects_among_the_same_answers(demo, swipl, stock):
    files = demo / "tilde.pl", demo / "l_lactis.pl"
    for given, keep in (("C = 'G'", " G "), ("C = info", " info "), ("P = 'L0002'", "L0002 ")):
        answers = swipl(f"{given}, {ALL_CALLS}", *files).splitlines()
        assert answers == [line for line in stock if keep in line] != []


def test_accuracy_on_the_papers_subset(demo, protlog):
    subset = "--require", "blastmatchGo", "--require", "interpro"
    result = protlog("evaluate", demo / "l_lactis.tsv", demo / "l_lactis.pl", "--json", *subset)
    scores = json.loads(result.stdout)
    assert scores["hP"] >= 0.85
    assert scores["hF"] >= 0.72


def test_proofs_reach_the_calls_that_were_made(demo):
    with Annotator(demo / "tilde.pl", demo / "l_lactis.pl") as annotator:
        for row in annotator.rows()[::25]:
            proof = annotator.explain(row.protein).json
            assert [call["class"] for call in proof["calls"]] == [row.class_][: bool(row.class_)]
            assert row.rule in ["", *(each["rule"] for each in proof["decisions"])]


def test_the_demo_does_not_overwrite_files_of_the_user(protlog, write, tmp_path):
    mine = write("rules.pl", "% mine")
    assert "would overwrite" in protlog("demo", "-o", tmp_path, ok=False).stderr
    assert mine.read_text() == "% mine"
