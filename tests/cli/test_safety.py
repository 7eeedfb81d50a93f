"""Files are data, and goals can neither act on the machine nor run for ever, unless trusted."""

from contextlib import suppress

import pytest

from protlog.engine.query import Console
from protlog.engine.rules import Annotator
from protlog.kb.errors import InputError

TOUCH = "open(marker, write, S), close(S)"


@pytest.fixture
def run(protlog, toy, write, tmp_path):
    """Run a command with a piece of Prolog in one kind of file."""

    def with_text(kind, text, *options, ok=False):
        rules, facts = (toy / "rules.pl").read_text("utf-8"), (toy / "train.pl").read_text()
        write(
            "rules.pl",
            rules + f"rule(curated, x, P, '1', 1) :- act(P).\n{text}" * (kind == "rules"),
        )
        write("facts.pl", facts + text * (kind == "facts"))
        write("bg.pl", text * (kind == "background"))
        write("bias.s", "rmode(act(+P)).\n" + text * (kind == "bias"))
        command = "annotate rules.pl facts.pl"
        if kind in ("background", "bias"):
            command = "learn facts.pl --bias bias.s --background bg.pl"
        return protlog(*command.split(), *options, cwd=tmp_path, ok=ok).stderr

    return with_text


@pytest.mark.parametrize("kind", ["rules", "background", "bias"])
@pytest.mark.parametrize("text", [f"act(_) :- {TOUCH}.", f":- {TOUCH}.\nact(p1)."])
def test_touching_a_file_needs_trust(run, tmp_path, kind, text):
    assert "--trust" in run(kind, text)
    assert not (tmp_path / "marker").exists()
    run(kind, text, "--trust", ok=True)
    assert (tmp_path / "marker").exists()


def test_a_fact_cannot_be_a_rule_in_disguise(run, tmp_path):
    assert "only data" in run("facts", "'?=>'(interpro(p0, enzyme), tell(marker)).")
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    "text",
    [
        "limit(_, _) :- tell(marker), fail.",
        "probe(_, _, _) :- tell(marker), fail.",
        "not(_). rule(curated, x, _, '1', 1) :- not((tell(marker), fail)).",
    ],
)
def test_redefining_a_helper_runs_nothing_unchecked(toy, write, monkeypatch, tmp_path, text):
    monkeypatch.chdir(tmp_path)
    rules = write("rules.pl", (toy / "rules.pl").read_text("utf-8") + text)
    with suppress(InputError), Annotator(rules, toy / "train.pl") as annotator:
        annotator.rows()
        annotator.explain("p0")
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    "body",
    ["\\+ tell(marker)", "once((protein(P), \\+ tell(marker)))", "interpro(P, G), \\+ G"],
)
def test_the_goals_inside_a_rule_are_checked(toy, write, monkeypatch, tmp_path, body):
    monkeypatch.chdir(tmp_path)
    text = f"{(toy / 'rules.pl').read_text('utf-8')}rule(curated, x, P, '1', 1) :- {body}."
    with pytest.raises(InputError, match="--trust"):
        Annotator(write("rules.pl", text), toy / "train.pl")


def test_a_directive_in_a_fact_file_never_runs(run, tmp_path):
    assert "a fact file is only data" in run("facts", f":- {TOUCH}.", "--trust")
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize("kind", ["rules", "background"])
@pytest.mark.parametrize("body", ["act(P)", "catch((repeat, fail), _, P = P)"])
def test_a_loop_meets_the_limit_and_names_its_example(run, kind, body):
    message = run(kind, f"act(P) :- {body}.", "--time-limit", "0.3").splitlines()[-1]
    assert "no end after 0.3 s" in message
    assert "p0" in message


def test_endless_recursion_is_named(run):
    endless, patient = "act(P) :- act(f(P)), act(P).", ("--time-limit", "300")
    assert "recursion that never ends" in run("rules", endless, *patient)


@pytest.mark.parametrize(
    "goal",
    [
        "shell(true)",
        TOUCH,
        "read_file_to_string('train.pl', S, [])",
        "assertz(protein(new))",
        "maplist(assertz, [protein(new)])",
        "retractall(protein(_))",
        "sleep(1)",
        "halt",
        "consult(train)",
        "use_module(library(process))",
        "atom_concat(she, ll, Name), G =.. [Name, true], call(G)",
        "why(shell(true))",
        "prove(assertz(protein(new)), _)",
        "format('~@', [shell(true)])",
        "format('~W', [a, [portray_goal(shell)]])",
        "term_string(a, _, [portray_goal(shell)])",
        "print_message(error, format('~@', [shell(true)]))",
    ],
)
def test_a_query_cannot_act(toy, goal):
    with Console([toy / "rules.pl", toy / "train.pl"]) as console:
        with pytest.raises(InputError, match="--trust"):
            console.query(goal)
        assert len(console.query("protein(P)")) == 40


@pytest.mark.parametrize(
    "text",
    [
        "term_expansion(_, _) :- true.",
        "user:portray(_) :- true.",
        ":- initialization(true).",
        ":- table p(_, lattice(shell/3)).",
        ":- dynamic user:portray/1.",
        ":- dynamic((*->)/2).",
        ":- dynamic((@)/2).",
        "(a *-> b).",
    ],
)
def test_hooks_cannot_be_installed(write, text):
    with pytest.raises(InputError, match=r"bg\.pl:1"):
        Console(write("bg.pl", text))


def test_explaining_is_guarded_like_calling(toy, write):
    names = write("names.pl", "label(_, _) :- shell(true).")
    with (
        Console([toy / "rules.pl", toy / "train.pl", names]) as console,
        pytest.raises(InputError, match=r"names\.pl:1"),
    ):
        console.query("explain(p1)")
