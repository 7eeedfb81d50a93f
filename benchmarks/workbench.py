"""The size and opening time of a report, and how fast the server answers on 105,846 proteins."""

import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.common import best_of, public_data
from benchmarks.server import serving

_PROTLOG = str(Path(sys.executable).with_name("protlog"))
_QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
_LEARNERS = ("transfer", "tilde")
_REQUESTS = 300


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        _protlog(folder, "demo -o .")
        for learner in _LEARNERS:
            _protlog(folder, f"learn l_innocua.pl h_pylori.pl --learner {learner} -o {learner}.pl")
            _report(folder, learner)
        if genomes := public_data("cog63/cog63.pl.xz"):
            _protlog(folder, "learn --learner tilde -o large.pl", genomes)
            for rules in ("large.pl", "transfer.pl"):
                _server(folder, rules, genomes)


def _protlog(folder: Path, arguments: str, *more: Path) -> None:
    subprocess.run(
        [_PROTLOG, *arguments.split(), *more], cwd=folder, check=True, capture_output=True
    )


def _report(folder: Path, learner: str) -> None:
    command = f"report {learner}.pl b_subtilis.pl l_lactis.pl -o report.html"
    seconds, _ = best_of(1, lambda: _protlog(folder, command))
    path = folder / "report.html"
    print(f"report, {learner}: {path.stat().st_size / 1e6:.1f} MB, written in {seconds:.0f} s")
    if not (chromium := shutil.which("chromium")):
        print("skipped: no chromium to open it")
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET.split())
        times = []
        for _ in range(5):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(f"{path.as_uri()}#/proteins")
            page.wait_for_selector(".proof")
            times.append(time.perf_counter() - start)
            total = page.locator(".pager span").inner_text().split()[-1]
            page.close()
    print(
        f"  {total} proteins; table and first proof shown within {max(times):.2f} s in 5 openings"
    )


def _server(folder: Path, rules: str, genomes: Path) -> None:
    start = time.perf_counter()
    with serving(folder, rules, genomes) as (ask, pid):
        overview = ask("overview")
        total, classes = overview["proteins"], list(overview["classes"])
        print(f"server, {rules}: {total:,} proteins, ready in {time.perf_counter() - start:.0f} s")
        chance = random.Random(0)
        rows = [ask("proteins", offset=chance.randrange(total), limit=1) for _ in range(_REQUESTS)]
        proteins = [each["rows"][0]["protein"] for each in rows]
        # A review well under way makes the lists slower.
        busiest = sorted(ask("rules"), key=lambda rule: -rule["calls"])[:10]
        accepted = [ask("accept-rule", {"rule": rule["id"]}) for rule in busiest if rule["calls"]]
        print(f"  after accepting {sum(each['count'] for each in accepted):,} calls")

        def listing(protein: str) -> None:
            ask(
                "proteins",
                search=chance.choice(["", "", protein, "kinase", "transport binding", "a"]),
                sort=chance.choice([None, "protein", "call", "confidence", "uncertainty"]),
                status=chance.choice([None, "open", "decided"]),
                descending=chance.choice([True, False]),
                offset=chance.choice([0, 0, 50, 5000]),
                **{"class": chance.choice([None, chance.choice(classes)])},
            )

        kinds: dict[str, Callable[[str], Any]] = {
            "list": listing,
            "proof": lambda protein: ask("proof", protein=protein),
            "decide": lambda protein: ask("decide", {"protein": protein, "accept": classes[:1]}),
        }
        for kind, request in kinds.items():
            times = [best_of(1, partial(request, each))[0] for each in proteins]
            median, high, worst = 1000 * np.percentile(times, [50, 95, 100])
            print(f"  {kind:7} median {median:4.0f} ms, 95% {high:4.0f} ms, worst {worst:5.0f} ms")
        print(f"  memory {psutil.Process(pid).memory_info().rss / 1e9:.1f} GB", flush=True)
