"""Work that runs beside the server, where it can neither slow it down nor bring it down."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any


def spawn(work: Callable[..., None], *args: Any) -> tuple[BaseProcess, Connection]:
    """Run `work(pipe, *args)` in a new process, which ends with this one however that ends."""
    context = multiprocessing.get_context("spawn")  # SWI-Prolog does not survive a fork
    ours, theirs = context.Pipe()
    process = context.Process(target=_child, args=(work, theirs, *args), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _child(work: Callable[..., None], *args: Any) -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        work(*args)
    except KeyboardInterrupt, EOFError:
        return
