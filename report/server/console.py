"""A Prolog console in a process of its own, which is killed when a goal takes too much.

Prolog's own limits do not cover atoms, huge integers or output.
"""

import os
import threading
import time
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import psutil

from protlog.engine.query import Console
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.report.server.processes import spawn

MOST_MEMORY = 512 * 2**20
"""The bytes that goals may add to those of the rules and facts."""
MOST_OUTPUT = 2**20
_POLL_SECONDS = 0.01


class RemoteConsole:
    """Answers one goal at a time. The files are loaded at the first goal, and never trusted."""

    def __init__(self, files: list[FilePath], threshold: float, time_limit: float) -> None:
        self._files, self._threshold, self._time_limit = files, threshold, time_limit
        self._folder = TemporaryDirectory(prefix="protlog-")
        self._output = Path(self._folder.name, "answers.txt")
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._loaded_size = 0
        self._lock = threading.Lock()

    def ask(self, goal: str, most: int) -> str:
        """What `protlog query --goal` would print."""
        with self._lock:
            try:
                process, pipe = self._worker or self._start()
                self._output.write_bytes(b"")
                pipe.send((goal, most))
                deadline, watched = time.monotonic() + self._time_limit, psutil.Process(process.pid)
                while not pipe.poll(_POLL_SECONDS):
                    self._check_limits(watched, deadline)
                self._check_limits(watched, deadline + 1)
                problem = pipe.recv()
            except EOFError, OSError, psutil.Error:
                self._stop()
                raise InputError("Prolog stopped on this goal. Ask a smaller one.") from None
            if problem:
                raise InputError(problem)
            return self._output.read_text("utf-8", "replace")

    def close(self) -> None:
        self._stop()
        self._folder.cleanup()

    def _start(self) -> tuple[BaseProcess, Connection]:
        self._worker = process, pipe = spawn(_answer, self._files, self._threshold, self._output)
        if problem := pipe.recv():
            self._stop()
            raise InputError(problem)
        self._loaded_size = psutil.Process(process.pid).memory_info().rss
        return process, pipe

    def _check_limits(self, process: psutil.Process, deadline: float) -> None:
        if time.monotonic() > deadline:
            excess = f"took more than {self._time_limit:g} s"
        elif process.memory_info().rss > self._loaded_size + MOST_MEMORY:
            excess = f"needed more than {MOST_MEMORY >> 20} MB of memory"
        elif self._output.stat().st_size > MOST_OUTPUT:
            excess = f"printed more than {MOST_OUTPUT >> 20} MB"
        else:
            return
        self._stop()
        raise InputError(f"the goal {excess}, and was stopped. Ask a smaller one.")

    def _stop(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker[0].kill()
            worker[0].join()


def _answer(pipe: Connection, files: list[FilePath], threshold: float, output: Path) -> None:
    """Send None once loaded and after each goal, or else what went wrong."""
    with output.open("ab") as stream:
        os.dup2(stream.fileno(), 1)
    try:
        console = Console(files)
        console.call("calls", "set_threshold", threshold)
    except InputError as error:
        return pipe.send(str(error))
    console.time_limit = 0  # the parent keeps the time
    os.dup2(1, 2)
    pipe.send(None)
    while True:
        goal, most = pipe.recv()
        try:
            console.print_answers(goal, most=most)
            pipe.send(None)
        except InputError as error:
            pipe.send(str(error).partition(", or pass --trust")[0].removesuffix(".") + ".")
