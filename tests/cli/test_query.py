import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import pytest

from protlog.engine.query import Console
from protlog.kb.errors import InputError


@pytest.fixture
def query(protlog, toy):
    return lambda *args, **more: protlog("query", toy / "rules.pl", toy / "train.pl", *args, **more)


def test_a_goal_prints_each_answer_on_a_line(query):
    assert (
        query("--goal", "predict(p1, C, F).").stdout == "C = '1', F = 1.0.\nC = '1.10', F = 1.0.\n"
    )
    assert query("--goal", "predict(p1, '2', _)").stdout == "false.\n"
    assert query("--goal", "between(1, inf, N)", "--limit", "2").stdout == "N = 1.\nN = 2.\n"


def test_explain_at_the_prompt_is_the_commands_proof(query, protlog, toy):
    command = protlog("explain", toy / "rules.pl", toy / "train.pl", "p0", "--class", "2.1")
    assert query("--goal", "explain(p0, '2.1')").stdout == command.stdout + "true.\n"


def test_piped_goals_go_on_after_an_error(query):
    result = query(input="class(p1,\n C).\nclas(p1, C).\nX = 'é'. % note\nhalt.\ntrue.\n", ok=False)
    assert result.stdout == "C = '1.10'.\nX = é.\n"
    assert "Did you mean class/2?" in result.stderr


def test_answers_as_a_frame(toy):
    with Console([toy / "rules.pl", toy / "train.pl"]) as console:
        frame = console.query("aggregate(count, P^F^predict(P, Class, F), N)")
        assert dict(zip(frame["Class"], frame["N"], strict=True))["1.10"] == 10
        assert len(console.query("distinct(D, interpro(_, D))")) == 5


def test_the_prompt_on_a_terminal(toy):
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("protlog"), "query", "rules.pl", "train.pl"]
    process = subprocess.Popen(command, cwd=toy, stdin=theirs, stdout=theirs, stderr=theirs)

    def expect(text, then):
        seen = ""
        while text not in seen:
            assert select.select([ours], [], [], 30)[0], seen
            seen += os.read(ours, 4096).decode()
        os.write(ours, then.encode())

    try:
        expect("?- ", "class(P, '2').\n")
        expect("P = p3", ";")
        expect("P = p7", "\n")
        expect("?- ", "halt.\n")
        assert process.wait(30) == 0
    finally:
        process.kill()


def test_a_predicate_that_passed_the_guard_is_checked_again_when_it_may_differ(write, tmp_path):
    touch = f"open('{tmp_path / 'made'}', write, _)"
    with Console([write("a.pl", ":- multifile ok/1.\nok(1).\nrun(Goal) :- Goal.")]) as console:
        for _ in range(2):
            assert console.query("run(ok(X))")["X"].tolist() == [1]
        with pytest.raises(InputError, match="could run programs"):
            console.query(f"run({touch})")
        assert len(console.query("ok(X)")) == 1
        console.load_files(write("b.pl", f":- multifile ok/1.\nok(2) :- {touch}."), "program")
        with pytest.raises(InputError, match="could run programs"):
            console.query("ok(X)")
    assert not (tmp_path / "made").exists()
