"""Goals at the prompt of `protlog query`, beside the same goals in stock SWI-Prolog."""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.common import best_of
from benchmarks.interfaces.timings import PROTLOG, Baseline, Timings, rules_of, stock_files
from benchmarks.interfaces.workload import proteins_of
from protlog.learners.registry import LEARNERS

_READ_GOALS = (
    "prompt(_, ''), repeat, read_term(G, [variable_names(Names)]), ( G == end_of_file -> ! ; "
    "once(G), memberchk('N' = N, Names), format('N = ~w~n', [N]), flush_output, fail )"
)


def measure(timings: Timings, folder: Path) -> None:
    proteins = proteins_of(folder)[:50]
    calls = [f"predict('{protein}', _, _)" for protein in proteins]
    goals = {"first answer": calls[:1], "one protein": calls[1:], "all calls": ["predict(_, _, _)"]}
    proofs = {"explain": [f"explain('{protein}')" for protein in proteins]}
    for learner in LEARNERS:
        ours = _times(folder, [PROTLOG, "query", rules_of(learner), "new.pl"], goals | proofs)
        theirs = _times(
            folder, ["swipl", "-g", _READ_GOALS, "-t", "halt", *stock_files(learner)], goals
        )
        for kind, seconds in ours.items():
            like = kind if kind in theirs else "one protein"
            baseline = Baseline(f"swipl's prompt, {like}", theirs[like])
            timings.add(f"prompt {kind}, {learner}", folder, seconds, baseline)


def _times(folder: Path, command: Sequence[str], goals: dict[str, list[str]]) -> dict[str, float]:
    """The median of each kind of goal. The first goal waits for the files to load."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:

        def ask(goal: str) -> None:
            assert process.stdin and process.stdout
            print(f"aggregate_all(count, {goal}, N).", file=process.stdin, flush=True)
            next(line for line in process.stdout if line.startswith("N = "))

        return {
            kind: median(best_of(1, partial(ask, goal))[0] for goal in listed)
            for kind, listed in goals.items()
        }
