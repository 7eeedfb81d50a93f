"""The reference's examples give what their comments say."""

import re
from pathlib import Path

import pytest

from protlog.bias.reader import parse_bias
from protlog.engine.facts import load_facts
from protlog.learners import methods
from protlog.learners.rules_file import rules_text
from protlog.learners.task import open_task
from protlog.report.refinements import root_refinements

DOCS = Path(__file__).parents[2] / "docs"
START, *EXAMPLES = re.findall(r"```prolog\n(.*?)```", (DOCS / "bias.md").read_text("utf-8"), re.S)
TRAINS = (DOCS / "bias-tutorial.md").read_text("utf-8").split("EOF")[1].lstrip("'")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda text: text.split("(")[0])
def test_an_example_offers_or_learns_what_it_shows(example, write):
    with open_task(load_facts(write("trains.kb", TRAINS)), parse_bias(START + example)) as task:
        printed = {
            "offers": "\n".join(root_refinements(task, list_all=True)),
            "learns": rules_text(methods.learn(task)),
        }
    promises = re.findall(r"% (offers|learns): (.*)", example)
    assert promises
    for kind, text in promises:
        assert text in printed[kind]
