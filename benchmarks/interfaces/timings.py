"""Times beside their baselines, by path and size."""

import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import best_of
from benchmarks.interfaces.workload import SIZES

PROTLOG = str(Path(sys.executable).with_name("protlog"))

_SHORT_SECONDS = 1.0


class Baseline(NamedTuple):
    name: str
    seconds: float


class Timings:
    def __init__(self) -> None:
        self._paths: dict[str, dict[str, tuple[float, Baseline]]] = defaultdict(dict)

    def add(self, path: str, folder: Path, seconds: float, baseline: Baseline) -> None:
        self._paths[path][folder.name] = seconds, baseline
        print(f"{folder.name:8}{path:44}{seconds:9.4f} s {baseline.seconds:9.4f} s", flush=True)

    def print_worst_first(self) -> None:
        """A ratio is the baseline's time over ours, and growth the tenfold over the example."""
        print(f"\n{'seconds (ratio)':44}{''.join(f'{size:>20}' for size in SIZES)}  growth")
        rows = []
        for path, sizes in self._paths.items():
            ratios = {size: baseline.seconds / ours for size, (ours, baseline) in sizes.items()}
            cells = (f"{sizes[n][0]:.3g} ({ratios[n]:.2g}x)" if n in sizes else "" for n in SIZES)
            growth = f"{sizes['tenfold'][0] / sizes['example'][0]:.1f}x" if len(sizes) > 2 else ""
            against = next(iter(sizes.values()))[1].name
            line = f"{path:44}{''.join(f'{cell:>20}' for cell in cells)}{growth:>8}  {against}"
            rows.append((min(ratios.values()), line))
        print(*(line for _, line in sorted(rows)), sep="\n")


def process_seconds(folder: Path, *command: str, once: bool = False) -> float:
    """Of a whole process. A short one is run twice, since noise weighs more."""

    def run() -> None:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)}\n{done.stderr}")

    first = best_of(1, run)[0]
    return first if once or first > _SHORT_SECONDS else min(first, best_of(1, run)[0])


@cache
def stock(name: str, folder: Path, goal: str, *files: str) -> Baseline:
    """Stock SWI-Prolog consulting some files and running a goal."""
    return Baseline(name, process_seconds(folder, "swipl", "-g", goal, "-t", "halt", *files))


def stock_reading(folder: Path, file: str) -> Baseline:
    return stock("swipl reading the input", folder, "true", file)


def stock_files(learner: str) -> tuple[str, str]:
    """The facts hold the pair evidence that protlog works out afresh."""
    return rules_of(learner), f"{learner}.facts.pl"


def all_calls(folder: Path, learner: str) -> Baseline:
    goal = "forall(predict(P, C, F), format('~w ~w ~w~n', [P, C, F]))"
    return stock("swipl, all calls", folder, goal, *stock_files(learner))


def one_call(folder: Path, learner: str, protein: str) -> Baseline:
    goal = f"forall(predict('{protein}', C, F), format('~w ~w~n', [C, F]))"
    return stock("swipl, one protein's calls", folder, goal, *stock_files(learner))


def rules_of(learner: str) -> str:
    return f"../example/{learner}.pl"
