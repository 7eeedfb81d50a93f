"""The Python API, in a new process for each learner."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.common import best_of
from benchmarks.interfaces.timings import Timings, all_calls, one_call, rules_of, stock_reading
from benchmarks.interfaces.workload import proteins_of
from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator
from protlog.learners.registry import LEARNERS, make_learner


def measure(timings: Timings, folder: Path) -> None:
    protein = proteins_of(folder)[0]
    for learner in LEARNERS:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            fitting, annotating, explaining = fresh.submit(_use, folder, learner, protein).result()
        for call, seconds, baseline in (
            ("load_facts and fit", fitting, stock_reading(folder, "train.pl")),
            ("Annotator and predictions", annotating, all_calls(folder, learner)),
            ("then explain", explaining, one_call(folder, learner, protein)),
        ):
            timings.add(f"Python {call}, {learner}", folder, seconds, baseline)


def _use(folder: Path, learner: str, protein: str) -> tuple[float, float, float]:
    opening, annotator = best_of(
        1, partial(Annotator, folder / rules_of(learner), folder / "new.pl")
    )
    with annotator:
        annotating = opening + best_of(1, annotator.predictions)[0]
        explaining = best_of(1, partial(annotator.explain, protein))[0]
    fitting = best_of(1, lambda: make_learner(learner).fit(load_facts(folder / "train.pl")))[0]
    return fitting, annotating, explaining
