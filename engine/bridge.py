"""The only module that touches pyswip.

pyswip is slow per answer and lossy on compound terms, so each request is one goal as text and
each reply is one string. The work happens in Prolog threads; see `prolog/jobs.pl`.
"""

import atexit
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from protlog.engine.canonical import parse
from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, Term, atom_text

_LIBRARY = Path(__file__).with_name("prolog")
_POLL_SECONDS = 0.05
_MISSING = """\
SWI-Prolog 9 or later is needed and was not found. Install it with one of
  sudo apt-get install swi-prolog-nox        (Debian, Ubuntu)
  brew install swi-prolog                    (macOS)
  conda install -c conda-forge swi-prolog
or from https://www.swi-prolog.org/download/stable, and make sure that `swipl` is on the PATH."""

_lock = threading.RLock()


@dataclass
class Job:
    """A call of `goal`, with one more argument for its result, from a file in `prolog/`."""

    library: str
    goal: Compound
    time_limit: float | None = None
    """The longest that one item may take, in seconds."""
    describe: Callable[[int], str] | None = None
    """Words for the item with a given index, to say where an error or a loop arose."""


@dataclass
class Reply:
    result: Any
    codes: str


def start() -> None:
    """Start SWI-Prolog now rather than at its first use, to learn early if it is missing."""
    _load("jobs")


def run(job: Job) -> Reply:
    return run_together([job])[0]


def run_together(jobs: Sequence[Job]) -> list[Reply]:
    """Run jobs at the same time, one thread each."""
    names = [f"protlog_job_{threading.get_ident()}_{index}" for index in range(len(jobs))]
    for job in jobs:
        _load(job.library)
    start()
    try:
        for name, job in zip(names, jobs, strict=True):
            # Failing afterwards keeps pyswip from converting the goal's variables.
            _ask(f"protlog_jobs:start_job({name}, protlog_{job.library}:{job.goal}), fail")
        return [_wait(name, job) for name, job in zip(names, jobs, strict=True)]
    except BaseException:
        for name in names:
            _ask(f"protlog_jobs:stop_job({name})")
        raise


def place_of(term: Any) -> tuple[str | None, int | None, int | None]:
    """File, line and column from Prolog's `at/3` or `nowhere`."""
    return (None, None, None) if term == "nowhere" else (term.args[0], term.args[1], term.args[2])


def _wait(name: str, job: Job) -> Reply:
    last_item: Term | None = None
    while True:
        reply = _ask(f"protlog_jobs:poll_job({name}, {_POLL_SECONDS}, Reply)")["Reply"]
        head, _, codes = reply.decode().partition("\n")
        parsed: Any = parse(head)
        outcome, item = parsed.args
        if outcome != "running":
            break
        if item != last_item or item == "paused":
            last_item, since = item, time.monotonic()
        elif job.time_limit and time.monotonic() - since > job.time_limit:
            raise InputError(
                f"{_context(job, item)}no end after {job.time_limit:g} s, so the goal was "
                "stopped. Look for a clause that loops, or raise --time-limit."
            )
    if outcome == "failed":
        raise RuntimeError(f"the Prolog goal {job.goal.predicate} failed")
    if outcome.name == "problem":
        place, message = outcome.args
        raise InputError(_context(job, item) + message.text, *place_of(place))
    return Reply(outcome.args[0], codes)


def _context(job: Job, item: Term) -> str:
    return f"{job.describe(item)}: " if job.describe and isinstance(item, int) and item >= 0 else ""


@cache
def _load(library: str) -> None:
    _ask(f"use_module({atom_text(str(_LIBRARY / library))}, [])")


def _ask(goal: str) -> dict[str, bytes]:
    with _lock:
        answers: list[dict[str, bytes]] = list(_prolog().query(goal, maxresult=1))
    return answers[0] if answers else {}


@cache
def _prolog() -> Any:
    real_exit = sys.exit
    try:
        import pyswip
    except Exception as error:  # pyswip's own error class is lost with the failed import
        raise InputError(_MISSING) from error
    # pyswip replaces sys.exit, and at exit frees every clause; both only cost time here.
    sys.exit = real_exit
    atexit.unregister(pyswip.core.cleanupProlog)
    return pyswip.Prolog
