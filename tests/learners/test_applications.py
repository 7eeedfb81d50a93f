"""Whole ACE applications: the formats, the kinds of target, and the trees that TILDE recorded."""

import logging
import random
import re

import pytest

from protlog.bias.proposal import proposed_bias
from protlog.bias.reader import parse_bias, read_bias
from protlog.engine.database import Database
from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator, RulesText
from protlog.engine.session import Session
from protlog.evaluation.flat import Agreement, Errors
from protlog.evaluation.given_folds import given_folds
from protlog.kb.errors import InputError
from protlog.kb.terms import Var, substitute, variables
from protlog.learners import methods, tilde
from protlog.learners.estimator import TildeClassifier, TildeRegressor
from protlog.learners.rules_file import rules_text
from protlog.learners.task import open_task
from protlog.report.refinements import root_refinements


def shape(rule):
    names = {v: Var(f"V{n}") for n, v in enumerate(dict.fromkeys(variables(rule.body)))}
    body = ", ".join(str(substitute(each, names)) for each in rule.body)
    return f"{rule.outcome} {rule.size} :- {body}".strip()


@pytest.fixture
def learn(write):
    """The rules in short, and as a file."""

    def run(facts, bias, background=""):
        kb, clauses = load_facts(write("app.kb", facts)), write("app.bg", background)
        with open_task(kb, parse_bias(bias), background=clauses) as task:
            model = methods.learn(task)
        return list(map(shape, model.parts["tilde"].rules())), rules_text(model)

    return run


def calls(text, facts):
    with Annotator(RulesText(text), facts) as annotator:
        return {row.protein: row.class_ for row in annotator.rows()}


def models(*contents):
    return "".join(
        f"begin(model(m{n})).\n{each}\nend(model(m{n})).\n" for n, each in enumerate(contents)
    )


@pytest.mark.parametrize(
    "name",
    [
        "bongard_keys/bongard",
        "bongard_models/bongard",
        "machines_keys/mach",
        "machines_models/mach",
        "mutagenesis/muta",
    ],
)
def test_the_tree_is_the_one_that_tilde_recorded(name, data):
    path = data / "ilp" / name
    background = list(path.parent.glob("*.bg"))
    bias = read_bias(path.with_suffix(".s"))
    with open_task(load_facts(path.with_suffix(".kb")), bias, background=background) as task:
        rules = tilde.learn_rules(task)
    program = path.with_suffix(".out.tilde").read_text().split("Equivalent prolog program:")[1]
    leaf = r"\w+\((?:A,)?\[?(\w+)\]?\)(?: :- (.*), !)?\.\s+% (\d+)[.0]*/(\d+)"
    recorded = re.findall(leaf, program)
    for rule, (outcome, body, right, size) in zip(rules, recorded, strict=True):
        assert (rule.outcome, rule.counts[outcome], rule.size) == (outcome, int(right), int(size))
        ours = ",".join(map(str, rule.body)).replace("Key, " * task.bias.has_models, "")
        ours = ours.replace(" ", "")
        assert numbered(ours) == numbered(body)


def numbered(text):
    names = {}
    return re.sub(r"\b[A-Z]\w*", lambda m: names.setdefault(m[0], f"V{len(names)}"), text)


def test_models_give_the_tree_of_the_same_facts_with_keys(learn, swipl, write):
    rng, blocks, keyed = random.Random(1), [], []
    for n in range(40):
        facts = [("edge", *rng.sample("abcd", 2)) for _ in range(rng.randint(0, 4))]
        facts += [("red", each) for each in "abcd" if rng.random() < 0.4]
        name = rng.choice(["pos", "neg"])
        blocks.append(f"{name}. " + " ".join(f"{p}({', '.join(a)})." for p, *a in facts))
        keyed += [f"t(m{n}, {name}).", *(f"{p}(m{n}, {', '.join(a)})." for p, *a in facts)]
    background = r"""
        :- table path/{2}.
        path(@X, Y) :- edge(@X, Y).
        path(@X, Z) :- path(@X, Y), edge(@Y, Z).
        all_red(@X) :- setof(Y, path(@X, Y), Ys), maplist({red}, Ys), \+ early(X).
        early(a).
    """
    bias = r"""classes([pos, neg]). pruning(none). discretization(bounds(2)).
        rmode(1: path(@-X, +-Y)). rmode(\+ red(@+X)). rmode(all_red(@#[a, b, c])).
        rmode(#(2*1*C: edge(@_, C), edge(@C, _))). constraint(path(@X, Y), X \== Y).
        rmode((aggregate(count, red(@_), _, N), N > #N)).
    """
    types = "typed_language(yes). type(path(@o, o)). type(red(@o)). type(all_red(@o)). "
    types += "type(edge(@o, o))."
    by_model, text = learn(
        models(*blocks),
        (bias + types).replace("@", ""),
        background.replace("@", "").replace("{2}", "2").replace("{red}", "red"),
    )
    by_key, _ = learn(
        "\n".join(keyed),
        "predict(t(+k, -c)). " + bias.replace("@", "+K, ") + types.replace("@", "k, "),
        background.replace("@", "K, ").replace("{2}", "3").replace("{red}", "red(K)"),
    )
    assert by_model == by_key and len(by_key) > 4 and "all_red(TheModel" in text

    facts, saved = write("new.kb", models(*blocks)), write("saved.pl", "")
    load_facts(facts).write(saved)
    stock = swipl("forall(predict(M, C, _), format('~w ~w~n', [M, C]))", write("r.pl", text), saved)
    assert dict(map(str.split, stock.splitlines())) == calls(text, facts)


def test_a_fact_outside_the_models_holds_in_all(learn):
    facts = "part(a).\n" + models(*["pos. worn(a).", "pos. worn(b). part(b).", "neg. worn(c)."] * 2)
    assert learn(facts, "rmode((worn(-X), part(X))).")[0][0].startswith("pos 4")


@pytest.mark.parametrize(
    ("target", "clauses"),
    [
        ("", r"pos :- s(1). neg :- \+ pos."),
        ("predict(t(-c)).", "t(pos) :- s(1), !. t(neg)."),
    ],
)
def test_a_target_that_clauses_define_is_asked_of_one_model_at_a_time(learn, target, clauses):
    facts = models(*["s(1). p(a).", "s(0). p(b)."] * 2)
    assert learn(facts, target + " rmode(p(#)).", clauses)[0] == ["pos 2 :- p(V0, a)", "neg 2 :-"]


def test_an_aggregates_result_may_be_an_open_constant(learn):
    facts = models(*["pos. p(a).", "neg. p(a). p(b)."] * 2)
    rules, _ = learn(facts, "rmode(aggregate(count, p(_), _, #)).")
    assert rules == ["pos 2 :- aggregate(count, p(V0, V1), V2, 1)", "neg 2 :-"]


def test_blocks_whose_facts_hold_their_id_are_in_key_format(learn):
    facts = models(*(f"t(m{n}, {'ab'[n % 2]}). p(m{n}, {n % 2})." for n in range(4)))
    assert learn(facts, "predict(t(+k, -c)). rmode(p(+K, #)).")[0] == ["a 2 :- p(V0, 0)", "b 2 :-"]


@pytest.mark.parametrize(
    ("facts", "bias", "message"),
    [
        ("begin(model(1)).\npos.\nbegin(model(2)).", "", "app.kb:3: the model 1 has not ended"),
        (models("pos.") * 2, "", "there is a model m0 already"),
        (models("yes. p(a)."), "", "no model holds the fact pos or neg"),
        (models("pos. p(a)."), "rmode(pos).", "this goal reads the target"),
        (models("pos. p(a)."), "predict(t(+k, -c)).", "the facts are in models format"),
        ("p(a).", "load(models).", "load(models) needs facts between begin"),
        ("t(1, a). t(2, 3). p(1).", "predict(t(+k, -y)). tilde_mode(regression).", "1 has a"),
        ("t(1, [a]). t(2, [b]). p(1).", "predict(t(+k, -c)).", "[a] cannot be a class"),
        (models("pos. p(a).", "neg."), "rmode((p(_), X > #)).", "this compares a variable"),
        (
            models("pos. p(a).", "neg."),
            r"to_be_discretized(\+ p(X), 1, [X]). rmode(#(C: threshold(\+ p(X), [X], C), p(C))).",
            "this goal gives X no value",
        ),
        (
            "t(1, a). p(1). aggregate(a, b, c, d).",
            "predict(t(+k, -c)). aggcondition(count, p(+K), _, >, [0]).",
            "protlog's own aggregate/4",
        ),
        ("t(1). p(1).", ":- modeh(1, t(+k)).", "it needs negative examples"),
    ],
)
def test_an_application_that_does_not_fit_together_says_why(learn, facts, bias, message):
    with pytest.raises(InputError, match=re.escape(message)):
        learn(facts, f"rmode(p(+-X)). {bias}")


def test_a_target_with_several_keys(learn, tmp_path):
    pairs = [(a, b) for a in range(4) for b in range(4)]
    facts = "".join(f"likes({a}, {'yes' if a > b else 'no'}, {b})." + "\n" for a, b in pairs)
    bias = "predict(likes(+p, -c, +p)). rmode(+X > +Y)."
    rules, text = learn(facts, bias)
    assert len(rules) == 2 and "rule(all, r1, key(A, B), yes, 6/6)" in text.replace("B, A", "A, B")
    expected = {f"key({a}, {b})": "yes" if a > b else "no" for a, b in pairs}
    assert calls(text, tmp_path / "app.kb") == expected


def test_alephs_three_files(write):
    bias = write(
        "east.b", ":- modeh(1, east(+t)). :- modeb(*, car(+t, #c)).\ncar(a, x). car(b, x)."
    )
    files = [write("east.f", "east(a). east(b)."), write("east.n", "east(c). east(d).")]
    kb = load_facts(files)
    model = TildeClassifier(bias=bias).fit(kb)
    assert model.predict(kb.select("abcd")).tolist() == ["true", "true", "false", "false"]
    assert calls(model.rules_, files) == {"a": "true", "b": "true", "c": "false", "d": "false"}
    assert list(load_facts(write("alone.n", "east(c).")).relations) == [("east", 1)]


def test_examples_with_several_keys_are_listed_through_the_targets_clauses(learn, tmp_path):
    facts = "s(a, b, y). s(b, a, y). s(a, c, n). s(c, a, n). f(a, b). f(b, a)."
    _, text = learn(facts, "predict(t(+p, +p, -c)). rmode(f(+X, +Y)).", "t(A, B, C) :- s(A, B, C).")
    assert list(calls(text, tmp_path / "app.kb").values()) == list("yynn")


def test_clauses_among_the_facts_are_background(learn, write, tmp_path):
    facts = """t(K, C) :- s(K, C). s(a, y). s(b, y). s(c, n). s(d, n). w(a, 9). w(c, 1). big(b).
        big(K) :- (w(K, W), \\+ W =< 5), w(K, _), W \\== "it's"."""
    bias = "predict(t(+k, -c)). rmode(big(+K))."
    rules, text = learn(facts, bias)
    assert rules == ["y 2 :- big(V0)", "n 2 :-"]
    assert calls(text, tmp_path / "app.kb") == dict(zip("abcd", "yynn", strict=True))
    with pytest.raises(InputError, match=r"new\.kb:2: the rules use big/1"):
        calls(text, write("new.kb", facts.replace("5", "0")))
    kb = load_facts(tmp_path / "app.kb")
    with pytest.raises(InputError, match=r"app\.kb:1: --trust does not extend"):
        open_task(kb, parse_bias(bias), trust=True).__enter__()
    with pytest.raises(InputError, match=r"app\.kb:3: tell/1 could run programs"):
        learn(facts + "\nbig(K) :- tell(K).", bias)


def test_a_target_named_class_always_answers_outside_protein_annotation(learn, tmp_path):
    facts = "class(1, a). class(2, a). class(3, b). p(1). p(2). p(3)."
    _, text = learn(facts, "predict(class(+k, -c)). rmode(p(+K)).")
    assert calls(text, tmp_path / "app.kb") == dict.fromkeys("123", "a")


def test_a_rules_file_counts_a_repeated_fact_once(learn, tmp_path):
    facts = "t(1, a). t(2, a). t(3, b). t(4, b). p(1, x). p(1, x). p(2, x). "
    facts += "p(3, x). p(3, y). p(4, x). p(4, y)."
    _, text = learn(facts, "predict(t(+k, -c)). aggcondition(count, p(+K, _), _, >=, [2]).")
    assert calls(text, tmp_path / "app.kb") == dict(zip("1234", "aabb", strict=True))


def test_a_generator_samples_each_nodes_own_examples(learn):
    """The no side's first example is 3, so its constant is offered there and not at the root."""
    kinds = "aabbcc"
    facts = " ".join(f"t({n}, {k}). p({n}, {k})." for n, k in enumerate(kinds, 1))
    rules, _ = learn(facts, "predict(t(+k, -c)). rmode(#(1*1*C: p(_, C), p(+K, C))).")
    assert rules == ["a 2 :- p(V0, a)", "b 2 :- p(V0, b)", "c 2 :-"]


def test_constraints_see_the_constants_and_the_query(learn):
    facts = " ".join(f"t({n}, {k}). p({n}, {k}). q({n})." for n, k in enumerate("aabbcc"))
    bias = "predict(t(+k, -c)). rmode(p(+K, #[a, b, c])). "
    assert learn(facts, bias + r"constraint(p(_, C), C \== a).")[0][0] == "b 2 :- p(V0, b)"
    assert learn(facts, bias + "constraint(p(K, _), occurs(q(K))).")[0] == ["c 6 :-"]


def test_an_example_that_fails_the_root_takes_every_no_branch(learn):
    facts = "t(1, a). t(2, a). t(3, b). t(4, b). t(5, b). p(1). p(2). p(3). r(1). r(2). r(4). r(5)."
    rules, _ = learn(facts, "predict(t(+k, -c)). root((t(K, _), r(K))). rmode(p(+K)).")
    assert rules == ["a 2 :- r(V0), p(V0)", "b 3 :-"]


@pytest.mark.parametrize(
    ("setting", "share"),
    [("none", 1), ("laplace", 3 / 4), ("m(4)", (2 + 4 / 3) / 6), ("m(2, [0.1, 0.9])", 2.2 / 4)],
)
def test_an_m_estimate_changes_only_the_confidence(write, setting, share):
    facts = " ".join(f"t({n}, {k})." for n, k in enumerate("aabbbb")) + " p(0). p(1)."
    bias = f"predict(t(+k, -c)). classes([a, b]). rmode(p(+K)). m_estimate({setting})."
    kb = load_facts(write("f.pl", facts))
    model = TildeClassifier(bias=write("b.s", bias)).fit(kb)
    assert model.scores(kb.select([0]))["confidence"].tolist() == pytest.approx([share], abs=1e-6)
    assert model.predict_proba(kb.select([0])).iloc[0].tolist() == pytest.approx(
        [share, 1 - share], abs=1e-6
    )


def test_a_regression_tree_is_scikit_learns(write):
    from sklearn.tree import DecisionTreeRegressor

    rng = random.Random(2)
    rows = [(rng.random(), rng.random()) for _ in range(80)]
    values = [3 * a + (b > 0.5) + rng.gauss(0, 0.2) for a, b in rows]
    facts = (
        f"y({n}, {values[n]}). x({n}, a, {a}). x({n}, b, {b})." for n, (a, b) in enumerate(rows)
    )
    bias = "predict(y(+k, -v)). tilde_mode(regression). ftest(1). minimal_cases(5). "
    kb = load_facts(write("f.pl", "\n".join(facts))).select(range(80))
    model = TildeRegressor(bias=write("b.s", bias + "rmode((x(+K, #, -X), X > #X)).")).fit(kb)
    peer = DecisionTreeRegressor(min_samples_leaf=5).fit(rows, values)
    assert model.predict(kb).tolist() == pytest.approx(peer.predict(rows))
    assert model.score(kb) == pytest.approx(peer.score(rows, values))


def test_euclid_gives_a_model_several_values_and_the_f_test_stops_the_tree(learn, tmp_path):
    rows = [("p.", 1, 10), ("p. q.", 3, 10), ("p.", 2, 10), ("q.", 7, 0), ("", 8, 0), ("q.", 9, 0)]
    facts = models(*(f"{tests} y({y}). z({z})." for tests, y, z in rows))
    bias = "tilde_mode(regression). euclid(y(Y), Y). euclid(z(Y), Y). rmode(p). rmode(q). "
    rules, text = learn(facts, bias + "minimal_cases(1).")
    with Annotator(RulesText(text), tmp_path / "app.kb") as annotator:
        assert annotator.explain("m0").text.startswith("The estimate for m0 is values(2.0,10.0)")
    assert rules == ["values(2.0, 10.0) 3 :- p(V0)", "values(8.0, 0.0) 3 :-"]


def test_flat_measures_by_hand():
    agreement = Agreement.of({1: ["a"], 2: ["a"]}, {1: ["a"], 2: ["b"], 3: ["b"]})
    assert agreement.as_dict() == {
        "accuracy": 1 / 3,
        "confusion": {"a": {"a": 1, "b": 0, "(no call)": 0}, "b": {"a": 1, "b": 0, "(no call)": 1}},
    }
    assert Agreement.of({}, {1: ["a", "b"]}) is None
    assert Errors.of({1: ["1"], 2: ["2"]}, {1: [0], 2: [4]}) == Errors(2, 2.5**0.5, 1.5, 0.375)


@pytest.mark.parametrize(
    "text",
    [
        "id,class,fold\nya_1,p,1\nb,n,2\nc,p,1\n",
        "\ufeffFold;Example\r\n1.0;YA-1\r\n2,0;b\r\n1;c\r\nNA;d\r\n",
        "ya_1\t1\nb\t2\nc\t1\nother\t2\n",
        None,
    ],
)
def test_folds_from_a_table_or_from_facts(write, text):
    kb = load_facts(write("f.pl", "testid(ya_1, 1). testid(b, 2). testid(c, 1)."))
    labels = dict.fromkeys(["ya_1", "b", "c", "d"], frozenset("p"))
    folds = given_folds(str(write("folds.csv", text)) if text else "testid", kb, labels)
    rest = [] if text else ["d"]
    assert folds == [("1", ["b", *rest], ["ya_1", "c"]), ("2", ["ya_1", "c", *rest], ["b"])]


def test_a_fold_table_from_a_spreadsheet(write):
    labels = dict.fromkeys(["é", "b"], frozenset("p"))
    folds = given_folds(str(write("folds.csv", "e\u0301,1.00E+00\nb,2\n")), None, labels)
    assert folds[0] == ("1", ["b"], ["é"])
    with pytest.raises(InputError, match=r"folds\.csv:2: #DIV/0! is a spreadsheet's error"):
        given_folds(str(write("folds.csv", "é,1\nb,#DIV/0!\n")), None, labels)


def test_folds_from_a_folder_must_not_overlap(write, tmp_path):
    labels = dict.fromkeys("abc", frozenset("p"))
    write("test0.txt", "a: +\nb: -\n")
    write("test1.txt", "c\n")
    assert given_folds(str(tmp_path), None, labels)[1] == ("test1", ["a", "b"], ["c"])
    write("test1.txt", "c\na\n")
    with pytest.raises(InputError, match=r"test1\.txt:2: a is in the folds test0 and test1"):
        given_folds(str(tmp_path), None, labels)


MACHINES = "\n".join(
    f"state(m{n}, {'broken' if n % 3 else 'fine'}). part(m{n}, p{n}). part(m{n}, q{n}). "
    f"wear(p{n}, {0.5 + n % 3 + n / 100}). wear(q{n}, 0.25). serial(m{n}, s{n}). "
    + f"returned(m{n})."
    * bool(n % 3)
    for n in range(30)
)


def test_a_proposed_bias_learns_and_leaves_out_what_gives_the_answer(learn, write):
    with Session() as session:
        bias = proposed_bias(Database(load_facts(write("f.pl", MACHINES)), session))
    assert "predict(state(+example, -class))." in bias
    assert "could give the answer away: returned/1." in bias
    first, second = learn(MACHINES, bias)[0]
    assert first.startswith("broken 20 :- part(V0, V1), wear(V1, V2), V2 >= 1.5")
    assert second == "fine 10 :-"


def test_a_check_counts_candidates_and_warns_of_give_aways(write, caplog):
    bias = parse_bias(
        "predict(bad(+k, -c)).\nrmode(returned(+K)).\nrmode(state(+K, #)).\nrmode(serial(+K, #)).\n"
        "rmode(part(+K, -P)).\nbad(K, S) :- state(K, S)."
    )
    with (
        caplog.at_level(logging.WARNING, "protlog.bias"),
        open_task(load_facts(write("f", MACHINES)), bias) as task,
    ):
        lines = [" ".join(each.split()) for each in root_refinements(task)]
    assert "4 30 2# serial(+K, #)" in lines
    assert [each.split(" If ")[0] for each in caplog.messages] == [
        "bias:3:7: warning: this reads state/2, from which the target is worked out.",
        "bias:2:1: warning: one test of this rmode tells the class broken from the rest.",
        "bias:3:1: warning: one test of this rmode tells the class broken from the rest.",
    ]
