"""Rules files as each format version wrote them. Never change the files in `stored`."""

import io
from pathlib import Path

import pytest

from protlog.engine.rules import RULES_FORMAT, Annotator
from protlog.kb.errors import InputError
from protlog.report.predictions import write_predictions
from protlog.report.sharded import Sharding, annotate_in_shards

STORED = Path(__file__).with_name("stored")
FACTS, CALLS = STORED / "facts.pl", (STORED / "calls.tsv").read_text("utf-8")


@pytest.mark.parametrize("version", range(1, RULES_FORMAT + 1))
def test_rules_of_every_format_give_the_calls_that_they_gave(version, tmp_path):
    rules, out = STORED / f"rules_format_{version}.pl", io.StringIO()
    assert f"rules_format({version})." in rules.read_text("utf-8")
    with Annotator(rules, FACTS) as annotator:
        write_predictions(annotator.rows(), out)
        assert "interpro(p1, kinase)" in annotator.explain("p1").text
    assert out.getvalue() == CALLS
    assert annotate_in_shards(rules, [FACTS], tmp_path / "out", sharding=Sharding(1, 7))
    assert (tmp_path / "out").read_text("utf-8") == CALLS


def test_a_newer_format_is_refused_by_name_whatever_else_it_holds(write):
    newer = write("new.pl", f"rules_format({RULES_FORMAT + 1}).\n:- new_directive.\nrule(<<).\n")
    with pytest.raises(InputError, match=rf"new.pl: these rules are in format {RULES_FORMAT + 1}"):
        Annotator(newer, FACTS)
