"""Background clauses mean the same to the learner, to `annotate` and to stock SWI-Prolog."""

import pytest

FACTS = ":- multifile((protein/1, class/2, interpro/2)).\n" + "".join(
    [f"protein(p{n}).\n" for n in range(20)]
    + [f"class(p{n}, {'ab'[n % 2]}).\n" for n in range(20)]
    + [f"interpro(p{n}, d{n % 2}).\n" for n in range(20)]
)
EXPECTED = [f"p{n}\t{'ab'[n % 2]}" for n in range(20)]


@pytest.mark.parametrize(
    "clauses",
    [
        "h(G, P) :- call(G, P). g(G, P) :- h(G, P). k(P) :- interpro(P, d1). f(P) :- g(k, P).",
        ":- use_module(library(yall)). :- use_module(library(apply)).\n"
        "f(P) :- findall(D, interpro(P, D), Ds), Want = d1, include([X]>>(X = Want), Ds, [_|_]).",
        "mem(X, [X|_]). mem(X, [_|T]) :- mem(X, T). f(P) :- interpro(P, D), mem(D, [d1, d2]).",
        ":- module(mine, [f/1]). :- op(700, xfx, has).\n"
        "P has D :- interpro(P, D). f(P) :- P has d1.",
        ":- use_module(library(dcg/basics)). id(N) --> `d`, integer(N).\n"
        "f(P) :- interpro(P, D), atom_codes(D, Cs), phrase(id(1), Cs).",
        ":- table least(_, min). least(P, D) :- interpro(P, D). least(_, z).\n"
        "f(P) :- least(P, D), D == d1.",
        'f(P) :- interpro(P, D), wildcard_match("*1", D).',
    ],
)
def test_real_prolog_in_a_bias_file(protlog, swipl, write, clauses):
    facts, bias = write("facts.pl", FACTS), write("b.s", f"rmode(f(+P)).\n{clauses}")
    rules = write("rules.pl", protlog("learn", facts, "--bias", bias).stdout)
    table = protlog("annotate", rules, facts).stdout.splitlines()[1:]
    assert [line.split("\t\t")[0] for line in table] == EXPECTED
    stock = swipl("forall(predict(P, C, _), format('~w\\t~w~n', [P, C]))", rules, facts)
    assert stock.splitlines() == EXPECTED
    assert "p1 is called b" in protlog("explain", rules, facts, "p1").stdout


@pytest.mark.parametrize(
    ("bias", "message"),
    [
        (
            "predict(t(+, -)). rmode(class(+P, #)). t(P, C) :- class(P, C).",
            "reads the target, class/2",
        ),
        ("rmode(f(+P)). f(P) :- clause(class(P, a), true).", "reads the target, class/2"),
        (
            "rmode(f(+P)). f(P) :- interpro(P, D), subclass(D, _). subclass(a, b).",
            "hierarchy is data",
        ),
        ("rmode(interpro(+P, IPR000023)).", "Prolog reads IPR000023 as a variable"),
    ],
)
def test_what_would_mislead_is_refused(protlog, write, bias, message):
    result = protlog("learn", write("facts.pl", FACTS), "--bias", write("b.s", bias), ok=False)
    assert message in result.stderr
