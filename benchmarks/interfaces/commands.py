"""Whole processes, start-up, reading and writing included."""

import sys
from pathlib import Path
from unittest.mock import patch

from benchmarks.interfaces.timings import (
    PROTLOG,
    Baseline,
    Timings,
    all_calls,
    one_call,
    process_seconds,
    rules_of,
    stock_reading,
)
from benchmarks.interfaces.workload import proteins_of
from protlog.kb.search.diamond import settings
from protlog.learners.registry import LEARNERS

_CACHES = "NUMBA_CACHE_DIR", "PROTLOG_CACHE"
_ON_TRAINING = """\
bias init train.pl
bias check default train.pl""".splitlines()
_ON_NEW = """\
facts new.faa --no-search -o made.pl
evaluate tilde.tsv new.pl
crossval new.pl --learner tilde
audit new.pl --learner tilde
crossval new.pl
rules new.pl --family IPR025948
funat new.pl --folds 2""".splitlines()


def first_run(timings: Timings, folder: Path) -> None:
    """With nothing compiled, beside the same command once all is."""
    bare = Baseline("Python starting", process_seconds(folder, sys.executable, "-c", "pass"))
    for arguments in ("--help", "db list"):
        timings.add(arguments, folder, _seconds(folder, arguments), bare)
    for arguments in ("demo -o demo", "learn train.pl --learner tilde -o made.pl"):
        empty = {name: str(folder / arguments.split()[0]) + name for name in _CACHES}
        with patch.dict("os.environ", empty):
            first, second = (_seconds(folder, arguments, once=True) for _ in range(2))
        path = f"{arguments.split()[0]}, first run"
        timings.add(path, folder, first, Baseline("its second run", second))


def measure(timings: Timings, folder: Path) -> None:
    _searches(timings, folder)
    for learner in LEARNERS:
        _learner(timings, folder, learner)
    for commands, source in ((_ON_TRAINING, "train.pl"), (_ON_NEW, "new.pl")):
        for each in commands:
            timings.add(each, folder, _seconds(folder, each), stock_reading(folder, source))
    seconds = _seconds(folder, "experiment new.pl other.pl")
    timings.add("experiment", folder, seconds, stock_reading(folder, "new.pl"))


def _searches(timings: Timings, folder: Path) -> None:
    """Before the cache holds them, beside DIAMOND alone with the same settings."""
    for arguments, queries, subjects in (
        ("learn train.pl -o transfer.pl", "labelled.faa", "labelled.faa"),
        ("annotate ../example/transfer.pl new.pl", "new.faa", "../example/labelled.faa"),
        ("facts new.faa -o made.pl", "new.faa", "../reference.faa"),
    ):
        ours = _seconds(folder, arguments, once=True)
        files = "--query", queries, "--db", subjects, "--out", "hits.tsv"
        options = settings((folder / subjects).stat().st_size)
        theirs = process_seconds(folder, "diamond", "blastp", *files, *options)
        path = f"{arguments.split()[0]}, first search"
        timings.add(path, folder, ours, Baseline("DIAMOND alone", theirs))


def _learner(timings: Timings, folder: Path, learner: str) -> None:
    seconds = _seconds(folder, f"learn train.pl --learner {learner} -o {learner}.pl")
    timings.add(f"learn, {learner}", folder, seconds, stock_reading(folder, "train.pl"))
    given, protein = f"{rules_of(learner)} new.pl", proteins_of(folder)[0]
    _seconds(folder, f"annotate {given} --save-facts {learner}.facts.pl", once=True)
    every, one = all_calls(folder, learner), one_call(folder, learner, protein)
    for arguments, baseline in (
        (f"annotate {given} -o {learner}.tsv", every),
        (f"explain {given} {protein}", one),
        (f"query {given} --goal predict('{protein}',C,F)", one),
        (f"report {given} -o report.html", every),
    ):
        path = f"{arguments.split()[0]}, {learner}"
        timings.add(path, folder, _seconds(folder, arguments), baseline)
    if learner in ("tilde", "hmc", "combined-hmc", "combined-tilde", "transfer"):
        seconds = _seconds(folder, f"draw {learner}.pl")
        timings.add(f"draw, {learner}", folder, seconds, stock_reading(folder, f"{learner}.pl"))


def _seconds(folder: Path, arguments: str, once: bool = False) -> float:
    return process_seconds(folder, PROTLOG, *arguments.split(), once=once)
