import json

import pytest
from typer.testing import CliRunner

from protlog.cli.main import app
from protlog.kb.errors import InputError

KEYS = ("hP", "hR", "hF", "prediction_rate", "proteins")


def run(*args):
    """In this process, which saves the second that each start takes."""
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def families(write):
    """Twelve families of four, whose class follows only from a domain of the family's own."""

    def facts(twins):
        members = [(f"p{n}", n // 4) for n in range(48)]
        lines = (
            f"protein({p}). class({p}, c{family % 3}). interpro({p}, d{family}). "
            f"sequence({p}, '{'M' * (1 + (family if twins else int(p[1:])))}')."
            for p, family in members
        )
        write("groups.csv", "protein,cluster\n" + "".join(f"{p},{f}\n" for p, f in members))
        return write("families.pl", "\n".join(lines))

    return facts


def test_by_file_is_learn_annotate_and_evaluate(demo, tmp_path):
    train, test = demo / "h_pylori.pl", demo / "l_lactis.pl"
    options = ["--require", "interpro", "--exclude-class", "info"]
    settings = ["--learner", "tilde", "--threshold", 0.6]
    run("learn", train, *options, *settings, "-o", tmp_path / "rules.pl")
    run("annotate", tmp_path / "rules.pl", test, "-o", tmp_path / "calls.tsv")
    alone = json.loads(run("evaluate", tmp_path / "calls.tsv", test, *options, "--json"))
    pooled = json.loads(run("crossval", train, test, "--by-file", *options, *settings, "--json"))
    first, second = pooled["folds"]
    assert (first["fold"], second["fold"]) == ("h_pylori.pl", "l_lactis.pl")
    assert [second[key] for key in KEYS] == [alone[key] for key in KEYS]
    assert alone["hP"] > 0.6 and alone.keys() <= pooled.keys()
    assert pooled["correct"] == first["correct"] + second["correct"]


def test_families_are_kept_together_by_a_table_or_by_their_sequences(families, tmp_path):
    def recall(twins, *options):
        arguments = families(twins), "--learner", "tilde", "--minimal-cases", 1, "--json", *options
        return json.loads(run("crossval", *arguments))["hR"]

    assert recall(False) > 0.9
    # What is left is the one class that the last leaf names.
    assert recall(False, "--groups", tmp_path / "groups.csv") <= 1 / 3
    assert recall(True) <= 1 / 3


def test_tables_and_plot(protlog, toy, tmp_path):
    options = "--folds 5 --per-class --sweep --plot sweep.svg".split()
    result = protlog("crossval", toy / "train.pl", *options, cwd=tmp_path)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[1][:5] == ["all", "1.000", "1.000", "1.000", "1.000"]
    assert ["5", "32", "8", *["1.000"] * 6] in rows
    assert ["1.10", "1.000", "1.000", "1.000", "10", "10", "10", "2", "Sugars"] in rows
    assert ["0.950", *["1.000"] * 4] in rows
    assert ">hierarchical recall<" in (tmp_path / "sweep.svg").read_text()


def test_files_of_examples_that_are_not_proteins(write):
    bias = write("b.s", "predict(state(-class, +machine)).\nrmode(worn(+M)).\n")
    files = [
        write(name, "".join(f"state(fix, {n}). worn({n}). state(ok, {n + 100}).\n" for n in keys))
        for name, keys in (("a.kb", range(4)), ("b.kb", range(4, 10)))
    ]
    result = json.loads(run("crossval", *files, "--bias", bias, "--by-file", "--json"))
    assert [(fold["proteins"], fold["hF"]) for fold in result["folds"]] == [(8, 1), (12, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--by-file --folds 3", "Leave out --folds"),
        ("--by-file", "needs two fact files"),
        ("--plot sweep.doc", "sweep.doc: end the picture's name in one of .svg, .png, .pdf"),
    ],
)
def test_refusals(toy, options, message):
    with pytest.raises(InputError, match=message):
        run("crossval", toy / "train.pl", *options.split())
