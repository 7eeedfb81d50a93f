"""Run the command in a fork of a process that has imported the libraries.

Importing them anew for each of hundreds of commands would take most of the tests' time. The docs'
commands and the tests of faults start the executable itself.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, "preloaded"])


def run_forked(command, cwd=None, input=""):
    """As `subprocess.run`, with the output captured as text."""
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(input, "utf-8")
        given = command, streams, cwd or Path.cwd(), dict(os.environ)
        process = _forks.Process(target=_run, args=given)
        process.start()
        process.join()
        printed = (each.read_text("utf-8") for each in streams[1:])
        return CompletedProcess(command, process.exitcode, *printed)


def _run(command, streams, folder, environment):
    from protlog.cli.main import run

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = command, os.fdopen(0, encoding="utf-8")
    run()
