import json

import pytest

from protlog.engine.rules import Annotator


@pytest.fixture
def explain(protlog, toy):
    return lambda *args, **more: protlog(
        "explain", toy / "rules.pl", toy / "train.pl", *args, **more
    )


def test_the_text_of_a_proof(explain):
    assert explain("p0", "--full").stdout == (
        "p0 is called 1.1, confidence 1.00.\n"
        "\n"
        "Is it 1 (Metabolism)? Yes\n"
        "  by rule r1, right for 20 of 20 training examples (1.00)\n"
        "  because\n"
        "    interpro(p0, enzyme)   % it has the domain enzyme\n"
        "\n"
        "Is it 2? No\n"
        "  by rule r3, right for 20 of 20 training examples (1.00)\n"
        "  because\n"
        "    interpro(p0, enzyme)   % it has the domain enzyme\n"
        "\n"
        "Which kind of 1? 1.1\n"
        "  by rule r6, right for 10 of 10 training examples (1.00)\n"
        "  which applies when no earlier rule does\n"
        "  after these tests failed\n"
        '    it lacks the domain "Sugar kinase" (kinase)\n'
    )


def test_json_and_prolog_hold_the_same_proof(explain, write, swipl):
    proof = json.loads(explain("p0", "--format", "json").stdout)
    assert proof["calls"] == [{"class": "1.1", "name": None, "confidence": 1.0, "rule": "r6"}]
    last = proof["decisions"][-1]
    assert (last["right"], last["seen"], last["failed"][0]["goal"]) == (
        10,
        10,
        "interpro(p0, kinase)",
    )
    term = write("proof.pl", explain("p0", "--format", "prolog").stdout)
    goal = "explanation(p0, called, _, _, Ds, _, _), last(Ds, decision(_, R, _, S, _, F))"
    assert swipl(f"{goal}, print(R-S-F)", term) == "r6-10/10-[failed([],interpro(p0,kinase))]"


def test_why_not_names_the_rule_that_missed(explain):
    text = explain("p0", "--class", "1.10").stdout
    assert text.startswith("p0 is not called 1.10 (Sugars): the rules did not choose it.")
    assert 'r5 for 1.10 (10/10): it lacks the domain "Sugar kinase" (kinase)' in text
    assert "the rules did not choose 2." in explain("p0", "--class", "2.1").stdout
    assert "p0 is called 1 (Metabolism), and within it 1.1" in explain("p0", "--class", "1").stdout


def test_unknown_names_get_a_suggestion(explain):
    assert "no protein P10. Did you mean p10?" in explain("P10", ok=False).stderr
    assert "the rules have no class 7" in explain("p0", "--class", "7", ok=False).stderr


def test_why_no_call_shows_the_value_that_fell_short(toy, write):
    rules = (
        (toy / "rules.pl")
        .read_text("utf-8")
        .replace(
            "% === Is",
            """rule(top('1'), a, P, '1', 9/10) :- blastmatchGo(P, go, F), F > 0.5.
        rule(top('1'), b, P, '1', 9/10) :- blastmatchGo(P, other, _).
        rule(top('1'), c, P, '1', 6/10) :- acidic(P).
        acidic(P) :- pI(P, X), X < 5, \\+ interpro(P, pump).
        %""",
            1,
        )
    )
    facts = "protein(q). interpro(q, enzyme). blastmatchGo(q, go, 0.25). pI(q, 4.5).\n"
    facts += "label(other, lysis)."
    with Annotator(write("rules.pl", rules), write("q.pl", facts)) as annotator:
        text = annotator.explain("q").text
    assert text.startswith("q has no call: 1 (Metabolism) scores 0.60, below the threshold 0.75.")
    assert (
        "    acidic(q)\n"
        "      pI(q, 4.5)   % its isoelectric point is 4.5\n"
        "      4.5 < 5\n"
        "      \\+interpro(q, pump)   % it lacks the domain pump\n"
        "  after these tests failed\n"
        "    25% of the close homologs have go, but 0.25 > 0.5 is false\n"
        '    no close homolog has "lysis" (other)\n'
    ) in text


def test_an_earlier_rule_may_fail_with_a_constrained_variable(toy, write):
    edit = "rule(top('1'), a, P, '1', 9/10) :- dif(D, E), interpro(P, D), D == E.\n"
    rules = (toy / "rules.pl").read_text("utf-8").replace("% === Is", f"{edit}% === Is", 1)
    facts = write("one.pl", "protein(p). interpro(p, enzyme).")
    with Annotator(write("edited.pl", rules), facts, any_evidence=True) as annotator:
        first = annotator.explain("p", full=True).json["decisions"][0]
    assert [each["goal"].replace(" ", "")[:8] for each in first["failed"]] == ["enzyme=="]
