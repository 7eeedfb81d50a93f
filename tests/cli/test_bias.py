import json

import pytest

FACTS = "shape(1, a). shape(2, b). size(a, 3). t(1, pos). t(2, neg).\n"
START = "predict(t(+key, -class)).\ntyped_language(yes). type(shape(key, obj)).\n"


def test_root_refinements_are_listed_with_their_coverage(protlog, write):
    bias = START + (
        "type(size(obj, num)).\nrmode(shape(+K, -X)).\nrmode(shape(+K, #)).\n"
        "lookahead(shape(K, X), (size(X, S), S > #[1, 5])).\nuse_packs(0)."
    )
    result = protlog("bias", "check", write("b.s", bias), write("f.pl", FACTS))
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "shape(P, A), size(A, B), B > 1 passes 1" in lines
    assert "shape(P, A), size(A, B), B > 5 passes 0" in lines
    assert "line 4 shape(P, _) passes 2" in lines
    assert "shape(P, b) passes 1" in lines
    assert "use_packs" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rmode(shpae(+K, -X)).", "b.s:3:7: there is no predicate shpae/2. Did you mean shape/2?"),
        ("rmode(shape(+K)).", "b.s:3:7: there is no predicate shape/1. Did you mean shape/2?"),
        ("rmode(size(+X, -S)).", "b.s:3:7: this rmode can never apply: size/2 has no type"),
        (
            "rmode(size(+X, -S)). type(size(objct, num)). rmode(shape(+K, -X)).",
            "no test gives a variable of type objct for its input. Did you mean obj?",
        ),
        ("rmode(shape(-K, -X)).", "can never apply: it has no input"),
        (
            "rmode(shape(+K, -X)). lookahead(shap(K, X), shape(K, Y)).",
            "b.s:3:23: this lookahead can never apply: no rmode adds shap/2. Did you mean shape/2?",
        ),
        ("rmode(t(+K, #)).", "b.s:3:7: this goal reads the target, t/2"),
        ("rmode(peek(+K)).\npeek(K) :- \\+ t(K, neg).", "this goal reads the target"),
        (
            "rmode(big(+K)).\nbig(K) :- shape(K, X), sise(X, 3).",
            "b.s:4: there is no predicate sise",
        ),
        ("rmode(big(+K)).\nbig(K) :- shape(K X).", "b.s:4:"),
        ("rmode((shape(+K, -X), X = #Y)).", "#Y needs Y to occur before it"),
        (
            "rmode(#(C: threshold(size(_, S), [S], C), (shape(+K, -X), X > C))).",
            "these thresholds are never computed",
        ),
    ],
)
def test_faults_name_their_place_and_remedy(protlog, write, text, message):
    result = protlog("bias", "check", write("b.s", START + text), write("f.pl", FACTS), ok=False)
    assert message in result.stderr


def test_a_contract_predicate_without_facts_is_skipped_with_a_note(protlog, toy):
    result = protlog("bias", "check", "default", toy / "train.pl")
    assert "there are no blastmatchSw/3 facts, so its modes are skipped" in result.stderr
    assert "interpro(P, kinase)  passes 10" in result.stdout


def test_a_bias_can_be_checked_on_unlabelled_facts(protlog, write):
    bias = write("my.s", protlog("bias", "default").stdout)
    result = protlog("bias", "check", bias, write("f.pl", "protein(a). interpro(a, x)."))
    assert "interpro(P, x)  passes 1" in result.stdout


def test_crossval_on_given_folds_reports_accuracy_and_confusion(protlog, write):
    facts = " ".join(f"t(e{n}, {'ab'[n % 2]}). p(e{n}, {n % 2 * (n < 11)})." for n in range(12))
    folds = write("folds.csv", "id,fold\n" + "".join(f"e{n},{n // 4}\n" for n in range(12)))
    bias = write("b.s", "predict(t(+k, -c)). rmode(p(+K, #)).")
    result = protlog("crossval", write("f.kb", facts), "--bias", bias, "--folds", folds, "--json")
    measures = json.loads(result.stdout)
    assert measures["confusion"] == {"a": {"a": 6, "b": 0}, "b": {"a": 1, "b": 5}}
    assert [each["accuracy"] for each in measures["folds"]] == [1, 1, 0.75]
