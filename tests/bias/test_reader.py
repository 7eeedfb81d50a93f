import random

import pytest

from protlog.bias.reader import DEFAULT_BIAS, parse_bias, read_bias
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


def test_damaged_text_parses_or_gets_a_located_message():
    rng = random.Random(0)
    lines = [each for each in DEFAULT_BIAS.read_text("utf-8").splitlines() if each[:1].isalpha()]
    refused = 0
    for _ in range(1500):
        text = list("\n".join([MODE, *rng.sample(lines, 3)]))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 3)] = rng.choice([*"()[],.#+-:'\"\\ %X1;|", "", "0'"])
        try:
            parse_bias("".join(text), "my.s")
        except InputError as error:
            refused += 1
            assert str(error).startswith("my.s")
    assert 500 < refused < 1500
