"""The slips of a first day each get a message that names the cause, before any slow step."""

import re

import pytest
from typer.testing import CliRunner

from protlog.cli.main import app
from protlog.engine.facts import load_facts
from protlog.engine.query import Console
from protlog.kb.errors import InputError


@pytest.fixture
def run(toy, write, tmp_path, monkeypatch):
    for name in ("train.pl", "rules.pl"):
        write(name, (toy / name).read_text("utf-8"))
    write("my.faa", ">p0\nMKVLAAGIVGLDEKRHWY\n")
    write("labels.tsv", "protein\tclass\np0\t1.1\n")
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn my.faa", "my.faa: these are proteins, not facts"),
        ("experiment train.pl my.faa", "my.faa: these are proteins, not facts"),
        ("evaluate labels.tsv my.faa", "my.faa: these are proteins, not facts"),
        ("crossval train.pl labels.tsv", "labels.tsv: this is a table, not facts"),
        ("audit rules.pl train.pl", "rules.pl: this is a rules file"),
        ("rules train.pl rules.pl --protein p0", "rules.pl: this is a rules file"),
        ("learn absent.pl -o new/rules.pl", "there is no such folder"),
        ("crossval absent.pl --plot new/sweep.svg", "there is no such folder"),
        ("learn train.pl --bias contxt", "Did you mean context?"),
        ("learn train.pl --learner TILDE", "Did you mean tilde?"),
        ("learn train.pl --set trust=no", "trust must be true or false"),
        ("learn train.pl --learner hmc --set n_jobs=all", "n_jobs must be a number of cores"),
        ("learn train.pl --set validation=x", "tilde has no setting validation"),
        ("crossval train.pl --set name=x", "tilde has no setting name"),
        ("learn train.pl --set smoothing=5", "use --learner hmc"),
        ("learn train.pl --learner hmc --set heuristic=gain", "use --learner tilde"),
    ],
)
def test_the_cause_is_named(run, line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run(line)


def test_a_fact_file_may_have_any_name(run, write, toy):
    write("facts.tsv", (toy / "train.pl").read_text("utf-8"))
    assert "\nrule(" in run("learn facts.tsv").stdout


def test_a_class_that_no_rule_gives_is_noted(run, caplog):
    caplog.set_level("INFO", "protlog")
    assert run("rules rules.pl train.pl --protein p1 --class 1.100").stdout == ""
    assert "gives the class 1.100. Did you mean 1.10?" in caplog.text


@pytest.mark.parametrize("load", [load_facts, Console])
def test_python_too_tells_proteins_from_facts(write, load):
    with pytest.raises(InputError, match=r"my\.faa: these are proteins, not facts"):
        load([write("my.faa", ">p0\nMKVLAAGIVGLDEKRHWY\n")])
    with pytest.raises(InputError, match=r"slip\.pl:2.*syntax"):
        load([write("slip.pl", "protein(a).\nprotein(b c).\n")])
