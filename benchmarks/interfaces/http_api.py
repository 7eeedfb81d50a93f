"""The review server, from its start to each kind of request."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import best_of
from benchmarks.interfaces.timings import Baseline, Timings, all_calls, rules_of
from benchmarks.interfaces.workload import proteins_of
from benchmarks.server import Ask, serving
from protlog.learners.registry import LEARNERS

_REQUESTS, _PASTED = 20, 10


def measure(timings: Timings, folder: Path) -> None:
    for learner in LEARNERS:
        start, stock = time.perf_counter(), all_calls(folder, learner)
        with serving(folder, rules_of(learner), Path("new.pl")) as (ask, _):
            first_class = next(iter(ask("overview")["classes"]))
            timings.add(f"HTTP start, {learner}", folder, time.perf_counter() - start, stock)
            bare = Baseline("the cheapest request", best_of(_REQUESTS, partial(ask, "history"))[0])
            for kind, request in _repeated(ask, first_class).items():
                times = (
                    best_of(1, partial(request, p))[0] for p in proteins_of(folder)[:_REQUESTS]
                )
                timings.add(f"HTTP {kind}, {learner}", folder, median(times), bare)
            for kind, request in _once(ask, folder).items():
                timings.add(f"HTTP {kind}, {learner}", folder, best_of(1, request)[0], stock)


def _repeated(ask: Ask, class_: str) -> dict[str, Callable[[str], Any]]:
    return {
        "list": lambda protein: ask("proteins", search=protein[:-1], sort="uncertainty"),
        "proof": lambda protein: ask("proof", protein=protein),
        "decide": lambda protein: ask("decide", {"protein": protein, "accept": [class_]}),
        "console": lambda protein: ask("console", {"goal": f"predict('{protein}', C, F)"}),
    }


def _once(ask: Ask, folder: Path) -> dict[str, Callable[[], Any]]:
    def job() -> None:
        pasted = "\n".join((folder / "new.faa").read_text().splitlines()[: 2 * _PASTED])
        name = ask("jobs", {"sequences": pasted, "any_evidence": True})["id"]
        while (state := ask(f"jobs/{name}"))["state"] != "done":
            assert state["state"] != "failed", state["problem"]
            time.sleep(0.05)

    return {
        "rules, trees, evaluation": lambda: [ask(n) for n in ("rules", "trees", "evaluation")],
        "export": partial(ask, "export/tsv", reviewed=False),
        "job": job,
    }
