import bz2
import gzip
import json
import lzma
import os

import pytest

from protlog.kb.terms import atom_text

ALL_CALLS = "forall(predict(P, C, F), format('~w ~w ~w~n', [P, C, F]))"


def genome(**domains):
    facts = [f"protein({atom_text(p)}).\n" for p in domains]
    facts += [f"interpro({atom_text(p)}, {d}).\n" for p in domains for d in domains[p].split()]
    return ":- encoding(utf8).\n:- multifile((protein/1, interpro/2)).\n" + "".join(facts)


@pytest.fixture
def annotate(protlog, toy, write):
    def run(facts, *options, edit=lambda text: text, ok=True):
        rules = write("rules.pl", edit((toy / "rules.pl").read_text("utf-8")))
        result = protlog("annotate", rules, write("new.pl", facts), *options, ok=ok)
        return [line.split("\t") for line in result.stdout.splitlines()] if ok else result.stderr

    return run


def test_each_protein_gets_its_most_specific_class(annotate):
    assert annotate(genome(a="enzyme kinase", b="pump")) == [
        ["protein", "class", "name", "confidence", "rule", "note"],
        ["a", "1.10", "Sugars", "1.0", "r5", ""],
        ["b", "2", "", "1.0", "r4", ""],
    ]


def test_any_id_survives(annotate, swipl, tmp_path):
    ids = [
        "it's",
        'a"b',
        "sp|P1|X_Y",
        "007",
        "1.10",
        "Ünï",
        "a\\b",
        "x y",
        "[]",
        "%c",
        "end_of_file",
    ]
    rows = annotate(genome(**dict.fromkeys(ids, "porin")))
    assert [row[:2] for row in rows[1:]] == [[name, "2.1"] for name in ids]
    stock = swipl(ALL_CALLS, tmp_path / "rules.pl", tmp_path / "new.pl").splitlines()
    assert stock[1::2] == [f"{name} 2.1 1.0" for name in ids]


def test_trees_that_disagree_give_no_call(annotate):
    claim = "rule(top('2'), mine, P, '2', 0.9) :- interpro(P, kinase).\n"
    rows = annotate(
        genome(a="enzyme kinase"), edit=lambda text: text.replace("% === Is", claim + "%", 1)
    )
    assert rows[1] == ["a", "", "", "", "", "the trees disagree: 1 (Metabolism) against 2"]


def test_an_unsure_subclass_falls_back_to_its_parent(annotate):
    def weaken(text):
        return text.replace("'1.10', 10/10", "'1.10', 6/10")

    facts = genome(a="enzyme kinase")
    note = "1.10 (Sugars) scores 0.60, below the threshold 0.75"
    assert annotate(facts, edit=weaken)[1] == ["a", "1", "Metabolism", "1.0", "r1", note]
    assert annotate(facts, "--threshold", "0.6", edit=weaken)[1][1:4] == ["1.10", "Sugars", "0.6"]


@pytest.mark.parametrize(
    "addition",
    [
        "rule(curated, mine, P, '1.1', 0.8) :- interpro(P, porin).",
        "rule(curated, mine, a, '1.1', 0.8).",
        "rule(curated, mine, P, '1.1', 0.8) :- once(rule(under('2'), _, P, C, _)), C == '2.1'.",
        "rule(curated, mine, P, '1.1', 0.8) :- signature(P, x) ; interpro(P, porin).",
        "rule(curated, mine, P, '1.1', 0.8) :- \\+ interpro(P, pump), !.",
        "rule(curated, mine, P, '1.1', 0.8) :- outer(P).\nouter(P) :- interpro(P, porin).",
    ],
)
def test_a_hand_edit_takes_effect_as_in_stock_prolog(annotate, swipl, tmp_path, addition):
    rows = annotate(genome(a="porin", b="pump"), edit=lambda text: f"{text}\n{addition}\n")
    assert [row[:2] for row in rows[1:]] == [["a", "1.1"], ["b", "2"]]
    stock = swipl(ALL_CALLS, tmp_path / "rules.pl", tmp_path / "new.pl")
    assert stock.splitlines() == ["a 1 0.8", "a 1.1 0.8", "b 2 1.0"]


def test_several_files_load_together_and_a_repeated_id_counts_once(protlog, toy, write, swipl):
    first, second = write("a.pl", genome(a="pump")), write("b.pl", genome(a="pump", b="pump"))
    packed = second.with_suffix(".pl.gz")
    packed.write_bytes(gzip.compress(second.read_bytes()))
    table = protlog("annotate", toy / "rules.pl", first, packed).stdout
    assert [line[:3] for line in table.splitlines()[1:]] == ["a\t2", "b\t2"]
    assert swipl(ALL_CALLS, toy / "rules.pl", first, second) == "a 2 1.0\nb 2 1.0\n"


def test_a_predicate_with_no_facts_is_false_in_stock_prolog(toy, write, swipl):
    assert swipl(ALL_CALLS, toy / "rules.pl", write("bare.pl", genome(a=""))) == "a 2 1.0\n"


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("protein(a).\nprotein(b)\nprotein(c).", "new.pl:2:"),
        ("protein(a).\ninterpro(a, IPR1).", "new.pl:2: this fact holds a variable"),
        ("protein(a).\ninterpro(P, x) :- protein(P).", "new.pl:2: a fact file is only data"),
        (
            "protein(a). sequence(a, 'MK'). sequence(a, 'MA').",
            "the id a has two different sequences",
        ),
        ("protein(a). call_threshold(0.1).", "the facts hold call_threshold/1"),
        ("", "the facts name nothing to annotate"),
    ],
)
def test_bad_facts_are_refused_and_the_earlier_output_is_kept(annotate, write, facts, message):
    output = write("calls.tsv", "earlier")
    assert message in annotate(facts, "-o", output, ok=False)
    assert output.read_text() == "earlier"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace("rules_format(2)", "rules_format(9)"), "are in format 9"),
        (
            lambda text: text.replace("interpro(P, kinase)", "intrepro(P, kinase)"),
            "mean interpro/2?",
        ),
        (
            lambda text: text + "rule(curated, x, P, a, 1) :- interpro(P, PF1).",
            "reads PF1 as a var",
        ),
        (lambda text: text + "rule(curated, P, a, 1) :- protein(P).", "a rule has five arguments"),
        (lambda text: text + "rule(curated, x, _, a, 95).", "95 is not a number from 0 to 1"),
        (lambda text: text + "rule(curated, x, _, not(a), 1).", "must name one class"),
        (lambda text: text + "call_threshold(0.5).", "there is a call_threshold already"),
        (lambda text: "protein(a).", "this is not a rules file"),
        (
            lambda text: text + "rule(curated, x, P, a, 1) :- P > 1.",
            "on a: in (>)/2, a is not a number",
        ),
    ],
)
def test_bad_rules_are_refused(annotate, edit, message):
    assert message in annotate(genome(a="pump"), edit=edit, ok=False)


def test_without_swi_prolog_the_message_says_how_to_get_it(protlog, toy):
    broken = {**os.environ, "LIBSWIPL_PATH": "/nowhere/libswipl.so", "SWI_HOME_DIR": "/nowhere"}
    result = protlog("annotate", toy / "rules.pl", toy / "train.pl", ok=False, env=broken)
    assert "apt-get install swi-prolog" in result.stderr


@pytest.mark.parametrize(("ending", "codec"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_output_has_the_format_of_its_name(protlog, toy, tmp_path, ending, codec):
    output = tmp_path / f"calls.jsonl.{ending}"
    protlog("annotate", toy / "rules.pl", toy / "train.pl", "-o", output)
    first = json.loads(codec.decompress(output.read_bytes()).splitlines()[0])
    assert first["protein"] == "p0"
