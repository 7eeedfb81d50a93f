import json

import pytest

FACTS = """
protein('001'). protein(b). protein(c).
subclass('1.1', '1'). subclass('1.10', '1').
class('001', '1.10'). class(b, '1.1'). class(c, '2').
interpro('001', x). interpro(c, x). blastmatchGo('001', g, 1.0). blastmatchGo(b, g, 1.0).
"""


@pytest.fixture
def files(write):
    return write("calls.tsv", "protein\tclass\n001\t1.10\nb\t1.10\n"), write("kb.pl", FACTS)


def test_json(protlog, files):
    result = protlog("evaluate", *files, "--json")
    scores = json.loads(result.stdout)
    found = [scores[key] for key in ("hP", "hR", "hF", "prediction_rate")]
    assert found == pytest.approx([3 / 4, 3 / 5, 2 / 3, 2 / 3])
    assert [(level["level"], level["hP"]) for level in scores["levels"]] == [(1, 1), (2, 0.5)]
    assert "1 labelled proteins are not in the predictions" in result.stderr


def test_table(protlog, files):
    assert [line.split()[:5] for line in protlog("evaluate", *files).stdout.splitlines()] == [
        ["level", "hP", "hR", "hF", "prediction_rate"],
        ["all", "0.750", "0.600", "0.667", "0.667"],
        ["1", "1.000", "0.667", "0.800", "0.667"],
        ["2", "0.500", "0.500", "0.500", "0.667"],
    ]


@pytest.mark.parametrize(
    ("options", "proteins", "f_score"),
    [
        ("--require interpro --require blastmatchGo", 1, 1),
        ("--exclude-class 2", 2, 0.75),
        ("--beta 0", 3, 0.75),
    ],
)
def test_options(protlog, files, options, proteins, f_score):
    scores = json.loads(protlog("evaluate", *files, "--json", *options.split()).stdout)
    assert (scores["proteins"], scores["hF"]) == (proteins, f_score)


def test_another_target(protlog, write):
    calls = write("calls.tsv", "protein\tclass\n1\tfix\n2\tfix\n")
    kb = write("machines.pl", "machine(1, fix).\nmachine(2, ok).\n")
    assert "no class/2 facts" in protlog("evaluate", calls, kb, ok=False).stderr
    result = protlog("evaluate", calls, kb, "--target", "machine", "--json")
    assert json.loads(result.stdout)["hP"] == 0.5


def test_per_class(protlog, files):
    lines = protlog("evaluate", *files, "--per-class").stdout.split("\n\n")[1].splitlines()
    assert [line.split() for line in lines] == [
        ["class", "hP", "hR", "hF", "correct", "predicted", "true", "level", "name"],
        ["1", "1.000", "1.000", "1.000", "2", "2", "2", "1"],
        ["1.1", "0.000", "0.000", "0.000", "0", "0", "1", "2"],
        ["1.10", "0.500", "1.000", "0.667", "1", "2", "1", "2"],
        ["2", "0.000", "0.000", "0.000", "0", "0", "1", "1"],
    ]
