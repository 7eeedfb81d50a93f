"""Annotating up to a million proteins: in one process, on all cores and on Dask."""

import filecmp
import lzma
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.common import public_data, repeated
from protlog.engine.facts import load_facts
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import write_parts
from protlog.report.predictions import read_predictions

_PROTLOG = str(Path(sys.executable).with_name("protlog"))
_ALL_CALLS = "forall(predict(P, C, F), format('~w ~w ~4f~n', [P, C, F]))"
_ANNOTATE = _PROTLOG, "annotate", "rules.pl"


class Cost(NamedTuple):
    """Of a process and its workers together."""

    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s  {self.cpu:6.1f} s CPU  {self.megabytes:5.0f} MB"


def measured(folder: Path, *command: str, midway: Callable[[int], object] | None = None) -> Cost:
    """`midway` is called with the process's id once a shard is finished."""
    environment = {**os.environ, "PROTLOG_CACHE": str(folder / "cache")}
    start, before, peak, interfered = time.perf_counter(), os.times(), 0, midway is not None
    with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as errors:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=out, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            if midway and any(folder.glob("cache/shards/*")):
                midway(process.pid)
                midway = None
            time.sleep(0.1)
    if midway or (process.returncode and not interfered):
        raise RuntimeError((folder / "stderr").read_text())
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - start, cpu, peak / 2**20)


def prepare(folder: Path, source: Path) -> None:
    (folder / "cog63.pl").write_bytes(lzma.decompress(source.read_bytes()))
    measured(folder, _PROTLOG, "learn", "cog63.pl", "--learner", "tilde", "-o", "rules.pl")
    kb = load_facts(folder / "cog63.pl")
    kb.write(folder / "cog63.parquet")
    for name in ("million.parquet", "million.pl"):
        write_parts(repeated(kb, 10), folder / name)


def annotate(folder: Path, name: str, *options: str, output: str = "out.tsv") -> Cost:
    cost = measured(folder, *_ANNOTATE, name, *options, "-o", output)
    proteins = int((folder / "stderr").read_text().split()[-1].rstrip("."))
    label = " ".join([name, *options])
    print(
        f"{label:28}{cost}  {proteins:9,} proteins, {proteins / cost.seconds:6,.0f}/s", flush=True
    )
    return cost


def compare(folder: Path, what: str, expected: str = "whole.tsv") -> None:
    same = filecmp.cmp(folder / expected, folder / "out.tsv", shallow=False)
    print(f"  {what}: {'the same bytes' if same else 'DIFFERENT'}", flush=True)
    (folder / "out.tsv").unlink()


def against_swipl(folder: Path) -> None:
    ours = annotate(folder, "cog63.pl", output="whole.tsv")
    theirs = measured(folder, "swipl", "-g", _ALL_CALLS, "-t", "halt", "rules.pl", "cog63.pl")
    answers = map(str.split, (folder / "stdout").read_text().splitlines())
    stock = {(protein, name): float(value) for protein, name, value in answers}
    parents = Hierarchy.of(load_facts(folder / "cog63.parquet/subclass")).parents
    above = {(protein, parent) for protein, name in stock for parent in parents(name)}
    table = read_predictions(folder / "whole.tsv")[["protein", "class", "confidence"]]
    calls = {(p, name): float(value) for p, name, value in table.to_numpy() if name}
    same = calls.keys() == stock.keys() - above and all(
        abs(value - stock[pair]) < 1.5e-4 for pair, value in calls.items()
    )
    verdict = "the same calls" if same else "DIFFERENT CALLS"
    print(f"{'stock swipl':28}{theirs}  {theirs.seconds / ours.seconds:.1f}x ours, {verdict}")


def every_way(folder: Path) -> None:
    annotate(folder, "cog63.parquet")
    compare(folder, "all cores")
    annotate(folder, "cog63.parquet", "--jobs", "1")
    compare(folder, "one process")
    command = *_ANNOTATE, "cog63.parquet", "-o", "out.tsv"
    measured(folder, *command, midway=lambda process: os.kill(process, signal.SIGINT))
    measured(folder, *command)
    compare(folder, f"after Ctrl-C ({(folder / 'stderr').read_text().splitlines()[-2]})")

    from distributed import Client, LocalCluster

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster,
        Client(cluster) as dask,
    ):
        victim = min(dask.run(os.getpid).values())
        on_dask = *command, "--scheduler", cluster.scheduler_address
        measured(folder, *on_dask, midway=lambda _: os.kill(victim, signal.SIGKILL))
    compare(folder, "Dask, with one of two workers killed")


def a_million(folder: Path) -> None:
    annotate(folder, "million.parquet", output="million.tsv")
    annotate(folder, "million.pl")
    compare(folder, "text and Parquet", "million.tsv")


def run() -> None:
    if source := public_data("cog63/cog63.pl.xz"):
        with TemporaryDirectory() as folder:
            prepare(Path(folder), source)
            for part in (against_swipl, every_way, a_million):
                part(Path(folder))
