import os
import random
import re

import pytest

from protlog.bias.checks import any_constant
from protlog.bias.reader import DEFAULT_BIAS, parse_bias, read_bias
from protlog.bias.refinement import Refiner
from protlog.kb.errors import InputError
from protlog.kb.terms import Predicate

MODE = "rmode(p(+K, -X)).\n"


def test_the_default_bias_has_the_papers_settings():
    bias = read_bias()
    settings = bias.settings
    assert (settings.minimal_cases, settings.heuristic, settings.pruning) == (8, "gainratio", "c45")
    tested = {each.conjunction.literals[0].name for each in bias.rmodes}
    assert tested == {"blastmatchGo", "blastmatchSw", "interpro", "tm", "pI", "mm"}


def test_constants_are_read_as_prolog_reads_them():
    bias = parse_bias(r"rmode(p(+K, #['it''s', 'a\nb', '1.10', 1.10, -3, 1.0e-3, é, 0'a, +, is])).")
    (choices,) = bias.rmodes[0].conjunction.slots.values()
    assert choices.values == ("it's", "a\nb", "1.10", 1.1, -3, 0.001, "é", 97, "+", "is")


def test_layout_is_free():
    bias = parse_bias("/* a\nb */ predict(t(-class,+key)). rmode(5:(p(+K,-X),X>=#[1,2])).% end")
    assert (bias.target.predicate, bias.target.key_position) == (Predicate("t", 2), 1)
    assert bias.rmodes[0].limit == 5
    assert [each.name for each in bias.rmodes[0].conjunction.literals] == ["p", ">="]


def test_speed_and_report_settings_are_ignored():
    text = "use_packs(0). resume(off). talking(3). warmr_maxdepth(2). load(key). execute(quit).\n"
    assert parse_bias(text + MODE).ignored == [
        "use_packs",
        "resume",
        "talking",
        "warmr_maxdepth",
        "execute",
    ]


def test_clauses_and_the_facts_they_use_are_background_on_their_own_lines():
    text = MODE + "p(K, X) :- q(K, X), X =.. [_|_], small(X).\nminimal_cases(3).\nsmall(a).\n"
    lines = [line.strip() for line in parse_bias(text).background.splitlines()]
    assert lines == ["", "p(K, X) :- q(K, X), X =.. [_|_], small(X).", "", "small(a)."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rmode(p(+K, -X).", "2:16: syntax error: the `rmode(` at line 2, column 1 is not closed"),
        ("rmode(p(+K, -X))).", "2:17: syntax error: this `)` closes nothing"),
        ("rmode(p(+K, -X))\nheuristic(gain).", "2:17: syntax error: the full stop is missing"),
        ("heuristic(gain)", "2:16: syntax error: the file ends without a full stop"),
        ("rmode(p(+K, , X)).", "2:13: syntax error: a term is missing before `,`"),
        ("rmode(p(+K X)).", "2:12: syntax error: `X` cannot follow `K`"),
        ("rmode(p(+K, 'GO)).", "2:13: syntax error: this quote is never closed"),
        ("rmode(+X <= 3).", "2:10: syntax error: Prolog writes these comparisons as =< and >="),
        ("rmode (p(+K)).", "2:7: syntax error: remove the space"),
        ("minimal_case(8).", "2:1: minimal_case is not a setting, and no mode or clause uses it."),
        ("rmdoe(p(+K)).", "Did you mean rmode?"),
        ("heuristic(gainration).", "2:1: heuristic must be one of gainratio, gain, not gainration"),
        ("minimal_cases(0).", "minimal_cases must be a whole number from 1"),
        ("rmode(p(+K), q(+K)).", "2:1: rmode is written rmode(Test)"),
        ("rmode(p(+, -)).", "2:9: a mode goes before a variable, as in +X"),
        ("rmode(p(+K, #[GO1])).", "2:13: after # comes nothing, a variable, or a list"),
        ("rmode((\\+ p(+K, -X), q(X))).", "X has no value outside the negation or aggregate"),
        ("rmode(aggregate(mean, p(+K, -X), X, R)).", "an aggregate starts with one of count"),
        ("rmode(#(0*1*C: p(_, C), q(+K, C))).", "counts are whole numbers from 1 or inf, not 0"),
        ("rmode(#(C: p(D), q(+K, C))).", "C must occur in the goal and in the test"),
        ("rmode(p(#(1, [a]), #(1, [b, c]))).", "the constants of group 1 must be of one kind"),
        ("aggcondition([max], p(+K, X), X, [big], [1]).", "big is not one of <"),
        ("auto_lookahead(p(K, X), [Y]).", "with variables of the pattern"),
        ("root((class(P, C), p(P, C))).", "C is the answer, which no test may read"),
        ("m_estimate(m(-1)).", "m_estimate must be none, laplace, m(M) or m(M, Prior)"),
        ("pruning(vsb).", "pruning must be one of c45"),
        ("tilde_mode(cluster).", "tilde_mode must be one of classify, regression"),
        (":- modeb(1, p(f(+a))).", "an input must be a whole argument"),
        ("rmode(0: p(+K)).", "can never apply: its limit is 0"),
        ("rmode((p(+K) ; q(+K))).", "2:14: `;` is not supported in a mode"),
        ("stopping_criterion(mdl).", "ACE's stopping_criterion setting would change the tree"),
        ("predict(p(+a, b, -c)).", "2:9: the target takes keys and one class"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(InputError) as error:
        parse_bias(MODE + text, "my.s")
    assert str(error.value).startswith("my.s:2:")
    assert message in str(error.value)


def test_every_fault_is_listed_at_once():
    with pytest.raises(InputError) as error:
        parse_bias(MODE + "rmode(p(.\nprunning(c45).\n", "my.s")
    assert [line.split(":")[1] for line in str(error.value).splitlines()] == ["2", "3"]


def test_alephs_modes_are_rmodes_with_types():
    bias = parse_bias(
        ":- modeh(1, t(+key, #class)). :- modeb(*, p(+key, -obj, #kind)). :- modeb(1, q(+obj)).\n"
        ":- determination(t/2, p/3). :- set(i, 3). unused(a)."
    )
    assert (bias.target.predicate, bias.target.key_types) == (Predicate("t", 2), ("key",))
    assert list(map(str, bias.rmodes)) == ["p(+X1, -X2, #)"]
    assert bias.typed and bias.types[Predicate("p", 3)] == [("key", "obj", "kind")]
    assert (bias.ignored, bias.background.strip()) == (["set(i)"], "unused(a).")


CONSTRUCTS = r"""
predict(t(+key, +other, -class)).
root((t(K, O, _), p(K, X))).
rmode(2: (p(+K, +-\X), \+ q(X, #), not((r(X, -Y), Y > #[1, 2.5])))).
rmode(r(#1, #1)).
rmode((r(-X, -Y), r(#(2, X), #(2, Y)), r(#(3, [a, b]), #(3, [c, d])))).
rmode(3: #(5*inf*(A, B): r(A, B), (p(+K, A), q(A, B)))).
rmode(#(r(_, C):[vars=[C], models=no, subst=2, min=1], q(+X, C))).
rmode((aggregate(#[min, avg], (p(+K, -X), r(X, V)), V, R), R >= #R)).
aggcondition([count, mode], p(+K, -X), X, [>=, '=<', =], [1, 2]).
warmode(2: q(+obj, +-obj)).
constraint(r(X, Y), (X \== Y -> not_occurs(p(_, X)) ; user(Q, small(Q)))).
auto_lookahead(p(K, X), [X]).
exhaustive_lookahead(1). max_query_len(4). m_estimate(m(2, [0.5, 0.5])).
load(models). classes([a, b]). tilde_mode(regression). euclid(r(_, Y), Y). ftest(0.1).
:- modeb(*, r(+obj, f(-a, #b))).
:- determination(t/3, p/2).
""".splitlines()
PIECES = [*"()[],.#+-:'\"\\ %X1;|*=_", "", "0'", "\\+", "inf", "[]", "#(", ":-", "1.0e999", "\0"]
TRIALS = int(os.environ.get("PROTLOG_FUZZ", "1500"))
WORD = re.compile(r"\w+|\S|\s")


def test_damaged_text_parses_or_gets_a_located_message():
    """Characters are changed for the syntax's sake, and whole words for that of the settings."""
    rng = random.Random(0)
    lines = [each for each in DEFAULT_BIAS.read_text("utf-8").splitlines() if each[:1].isalpha()]
    words = WORD.findall("".join(CONSTRUCTS))
    alike = {kind: [each for each in words if each[0].isalnum() == kind] for kind in (True, False)}
    refused = 0
    for trial in range(TRIALS):
        whole = "\n".join([rng.choice(lines), *rng.sample(CONSTRUCTS, 2)])
        text = WORD.findall(whole) if trial % 2 else list(whole)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            if trial % 2:
                text[at] = rng.choice(alike[text[at][0].isalnum()])
            else:
                text[at : at + rng.randint(0, 3)] = rng.choice(PIECES)
        try:
            refiner = Refiner(parse_bias(MODE + "".join(text), "my.s"), any_constant)
            refiner.refinements(refiner.root)
        except InputError as error:
            refused += 1
            assert re.match(r"my\.s:\d+:\d+: ", str(error)), "".join(text)
    assert TRIALS / 3 < refused < TRIALS * 0.9


def test_every_construct_of_that_test_parses_undamaged():
    assert len(parse_bias("\n".join(CONSTRUCTS[:-1])).rmodes) == 14
