"""Each command, the Python API, the prompt and the HTTP API, for each learner, at three sizes."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces import commands, http_api, prompt, python_api
from benchmarks.interfaces.timings import Timings
from benchmarks.interfaces.workload import prepare


def run() -> None:
    timings = Timings()
    with TemporaryDirectory() as name:
        os.environ["PROTLOG_CACHE"] = str(Path(name, "cache"))
        folders = prepare(Path(name))
        commands.first_run(timings, folders["small"])
        for folder in sorted(folders.values()):  # the example first, whose models all sizes use
            for interface in (commands, python_api, prompt, http_api):
                interface.measure(timings, folder)
    timings.print_worst_first()
