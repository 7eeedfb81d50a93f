import re
from itertools import product

import pytest

from protlog.bias.reader import parse_bias, read_bias
from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator, RulesText
from protlog.kb.errors import InputError
from protlog.kb.terms import compound
from protlog.learners import methods
from protlog.learners.rules_file import rules_text
from protlog.learners.task import open_task
from protlog.learners.tree.pruning import estimated_errors


@pytest.fixture
def learn(write):
    def run(facts, bias, **options):
        with open_task(load_facts(write("f.pl", facts)), parse_bias(bias), **options) as task:
            model = methods.learn(task)
            return model.parts["tilde"].rules(), rules_text(model)

    return run


def errors(rules):
    return sum(rule.size - rule.counts[rule.outcome] for rule in rules)


@pytest.mark.parametrize(
    ("folder", "stem", "target"),
    [
        ("machines_keys", "mach", "machine"),
        ("bongard_keys", "bongard", "bongard"),
        ("mutagenesis", "muta", "dmuta"),
    ],
)
def test_classifies_as_tildes_recorded_tree(data, write, swipl, folder, stem, target):
    app = data / "ilp" / folder / stem
    facts, background = app.with_suffix(".kb"), list(app.parent.glob("*.bg"))
    with open_task(load_facts(facts), read_bias(f"{app}.s"), background=background) as task:
        learned = methods.learn(task)
    rules, model = learned.parts["tilde"].rules(), RulesText(rules_text(learned))
    with Annotator(model, facts) as annotator:
        ours = {row.protein: row.class_ for row in annotator.rows()}

    recorded = app.with_suffix(".out.tilde").read_text()
    program = recorded.split("Equivalent prolog program:")[1].replace(f"{target}(", "recorded(")
    texts = [each.read_text() for each in (facts, *background)]
    quiet = ":- style_check(-discontiguous), style_check(-singleton).\n"
    whole = write("tilde.pl", "\n".join([quiet, *texts, program]))
    goal = f"forall({target}(K, _), (recorded(K, C), format('~w ~w~n', [K, C])))"
    assert ours == dict(line.split() for line in swipl(goal, whole).splitlines())

    leaves = re.findall(r"^% ([\d.]+)/([\d.]+)=", program, re.MULTILINE)
    assert [(rule.counts[rule.outcome], rule.size) for rule in rules] == [
        (float(right), float(size)) for right, size in leaves
    ]
    estimate = re.search(r"pruned_C4.5_error_estimation : ([\d.]+)", recorded)[1]
    total = sum(estimated_errors(r.size, r.size - r.counts[r.outcome], 0.25) for r in rules)
    assert total == pytest.approx(float(estimate))


def test_only_lookahead_finds_a_property_of_a_related_object(learn):
    # Every gene has a neighbour, so `next` alone gains nothing; yet `mobile` needs its output.
    facts = "".join(
        f"t(g{n}, {'pos' if n % 2 else 'neg'}). next(g{n}, n{n}). {f'mobile(n{n}).' * (n % 2)}\n"
        for n in range(20)
    )
    bias = """predict(t(+gene, -class)). typed_language(yes).
        type(next(gene, other)). type(mobile(other)). rmode(next(+G, -N)). rmode(mobile(+N)). """
    assert len(learn(facts, bias)[0]) == 1
    rules, text = learn(facts, bias + "lookahead(next(G, N), mobile(N)).")
    assert errors(rules) == 0
    assert "rule(all, r1, P, pos, 10/10) :-\n    next(P, A), mobile(A).\n" in text


def test_a_test_shares_variables_with_the_tests_above_it(learn):
    # Whenever there is a box, there is also something red: only the box's own colour matters.
    kinds = ["t(#, pos). box(#, a). red(#, a).", "t(#, neg). box(#, a). red(#, b)."]
    kinds.append("t(#, neg). red(#, b).")
    facts = "\n".join(kind.replace("#", str(n)) for n, kind in enumerate(kinds * 5))
    rules, text = learn(facts, "predict(t(+, -)). rmode(box(+K, -X)). rmode(red(+K, +-X)).")
    assert errors(rules) == 0
    assert "box(P, A), red(P, A)." in text


def test_gain_ratio_and_gain_choose_differently(learn):
    # Of 10 pos and 10 neg: `wide` passes 8 and 2 (gain 0.278, ratio 0.278),
    # and `narrow` 4 and 0 (gain 0.236, ratio 0.328).
    facts = "".join(f"t({n}, {'pos' if n < 10 else 'neg'}).\n" for n in range(20))
    facts += "".join(f"has({n}, wide).\n" for n in [*range(8), 10, 11])
    facts += "".join(f"has({n}, narrow).\n" for n in range(4))
    bias = "predict(t(+, -)). rmode(has(+K, #)). tilde_maxdepth(1). "
    assert learn(facts, bias + "heuristic(gain).")[0][0].body[0].args[1] == "wide"
    assert learn(facts, bias)[0][0].body[0].args[1] == "narrow"


def test_exclusive_or_gives_one_leaf_of_the_last_tied_class(learn):
    facts = "".join(
        f"t(e{a}{b}{n}, {'pos' if a != b else 'neg'}). a(e{a}{b}{n}, {a}). b(e{a}{b}{n}, {b}).\n"
        for a, b, n in product(range(2), range(2), range(3))
    )
    bias = "predict(t(+, -)). rmode(a(+K, #)). rmode(b(+K, #)). classes([pos, neg])."
    assert [rule.outcome for rule in learn(facts, bias)[0]] == ["neg"]


def test_discretization_finds_the_largest_value_on_the_low_side(learn):
    facts = "".join(f"t(e{n}, {'pos' if n > 6 else 'neg'}). v(e{n}, {n}.5).\n" for n in range(12))
    bias = """predict(t(+, -)). discretization(bounds(2)). to_be_discretized(v(_, X), [X]).
        rmode(#(C: threshold(v(_, X), [X], C), (v(+K, -V), V > C)))."""
    assert "v(P, A), A > 6.5." in learn(facts, bias)[1]


def test_an_untyped_comparison_skips_variables_that_are_not_numbers(learn):
    facts = "".join(f"t(e{n}, {'pos' if n > 7 else 'neg'}). v(e{n}, {n}).\n" for n in range(12))
    facts += "t(x, neg). t(y, neg). t(z, neg).\n"
    rules, _ = learn(facts, "predict(t(+, -)). rmode(v(+K, -V)). rmode(+V > #[7]).")
    assert errors(rules) == 0


def test_the_hierarchy_gets_a_tree_for_each_top_class_and_one_under_each_inner_class(toy, learn):
    rules, _ = learn((toy / "train.pl").read_text(), "rmode(interpro(+P, #)).")
    outcomes = {}
    for rule in rules:
        outcomes.setdefault(str(rule.tree), set()).add(rule.outcome)
    assert outcomes == {
        "top('1')": {"1", compound("not", "1")},
        "top('2')": {"2", compound("not", "2")},
        "under('1')": {"1.1", "1.10"},
        "under('2')": {"2.1", compound("only", "2")},
    }


def test_a_protein_with_two_classes_is_one_case_that_is_right_for_both(learn):
    facts = "subclass(a, top). subclass(b, top). subclass(c, other).\n"
    facts += "".join(f"protein(p{n}). class(p{n}, a). interpro(p{n}, x).\n" for n in range(10))
    facts += "".join(f"class(p{n}, b).\n" for n in range(4))
    facts += "".join(f"protein(q{n}). class(q{n}, c).\n" for n in range(10))
    rules, text = learn(facts, "rmode(interpro(+P, #)).")
    (rule,) = [each for each in rules if each.tree == compound("under", "top")]
    assert (rule.size, rule.counts) == (10, {"a": 10, "b": 4})
    assert "_, a, 10/10)." in text


def test_training_can_be_narrowed(toy, learn):
    facts, bias = (toy / "train.pl").read_text(), "rmode(interpro(+P, #))."
    rules, text = learn(facts, bias, exclude_classes=["2"])
    assert {rule.outcome for rule in rules} == {"1", "1.1", "1.10"}
    assert "learned_with(examples, 20)" in text
    weighed = facts + "".join(f"mm(p{n}, 1).\n" for n in range(30))
    assert "learned_with(examples, 30)" in learn(weighed, bias, require=["mm"])[1]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("class(a, x). class(b, x). interpro(a, i).", "every training example has the class x"),
        ("protein(a). interpro(a, i).", "there are no class/2 facts to learn from"),
        ("class(a, x). interpro(a, i). subclass(x, y). subclass(y, x).", "has a cycle"),
        (
            "class(a, x). class(b, y). interpro(a, i). subclass(x, y). subclass(x, z).",
            "both y and z",
        ),
        ("class(a, x). class(b, w). interpro(a, i). subclass(x, y).", "w is not in the hierarchy"),
        ("class(a, x). class(b, y). protein(a).", "no rmode has facts to test"),
        ("class(a, x). class(b, y). interpro(a, i). score(a, b, c).", "define score/3 themselves"),
    ],
)
def test_a_task_that_cannot_be_learned_says_why(learn, facts, message):
    with pytest.raises(InputError, match=re.escape(message)):
        learn(facts, "rmode(interpro(+P, #)).")
