"""What the benchmarks share."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from protlog.kb import contract
from protlog.kb.store import KnowledgeBase


def public_data(name: str) -> Path | None:
    """A data set that is not part of the repository, or None, saying so, where it is absent."""
    default = Path(__file__).parents[2] / "shared" / "data"
    path = Path(os.environ.get("PROTLOG_DATA", default), name)
    if not path.exists():
        print(f"skipped: no {name} in the folder that PROTLOG_DATA names")
        return None
    return path


def best_of[Result](runs: int, work: Callable[[], Result]) -> tuple[float, Result]:
    """The shortest time of several runs, in seconds, and the last result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def repeated(kb: KnowledgeBase, times: int) -> Iterator[KnowledgeBase]:
    """Copies of the proteins under new ids and genomes. Only the first has the shared facts."""
    for number in range(times):
        copy = KnowledgeBase()
        for predicate, rows in kb.relations.items():
            names = contract.ARGUMENTS.get(predicate, ())  # pair evidence is made again
            if names and (number == 0 or names[0] == "protein"):
                columns = [kb.symbols.decode(column) for column in rows.T]
                for position in (at for at, n in enumerate(names) if n in ("protein", "genome")):
                    columns[position] = [f"{number}.{each}" for each in columns[position]]
                copy.add(predicate.name, *columns)
        yield copy
