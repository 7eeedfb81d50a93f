"""Running tasks here, in worker processes or on Dask, and keeping what is finished."""

import gc
import os
import signal
import sys
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from pathlib import Path
from threading import RLock, Thread
from typing import Any, NamedTuple

lazy from joblib import Parallel
lazy from joblib.externals.loky import ProcessPoolExecutor
lazy from tqdm import tqdm

from protlog.kb.cache import cache_folder, scratch_folder, store
from protlog.kb.errors import InputError
from protlog.kb.files import LENT_FOLDERS, temporary_folder

_CONNECT_SECONDS = 10
_RESUME = "Run the same command again to go on from the finished shards"
_LOST_WORKER = "a worker process died, perhaps for lack of memory."
_DIED = f"{_LOST_WORKER} {_RESUME}, or give fewer --jobs."


class Workers(NamedTuple):
    submit: Callable[[Callable[[], Any]], Callable[[], Any]]
    """Starts a task, and gives the function that waits for its result."""
    size: Callable[[], int]


@contextmanager
def open_workers(jobs: int, scheduler: str | None = None) -> Iterator[Workers]:
    """One job means this process."""
    if scheduler:
        with _on_dask(scheduler) as workers:
            yield workers
    elif jobs == 1:
        yield Workers(lambda task: task, lambda: 0)
    else:
        with ExitStack() as folders:  # a worker that is killed cannot remove its own files
            folder = folders.enter_context(temporary_folder())
            lent: dict[Path | None, Path] = {}
            with suppress(InputError):  # not every task needs the cache
                lent[cache_folder()] = Path(folders.enter_context(scratch_folder()))
            # The parent reports a crash, and a worker has one core.
            env = {"TMPDIR": folder, "PYTHONFAULTHANDLER": "", "OPENBLAS_NUM_THREADS": "1"}
            pool = ProcessPoolExecutor(jobs, initializer=partial(follow_parent, lent), env=env)
            try:
                with _holding_ctrl_c():
                    pool.submit(int)  # which starts them all
                yield Workers(lambda task: pool.submit(task).result, lambda: jobs)
            except BrokenExecutor:
                raise InputError(_DIED) from None
            finally:
                pool.shutdown(kill_workers=True)


def in_processes(count: int | None, calls: Iterable[Any]) -> list[Any]:
    """The results of joblib's `delayed` calls, from workers that end with this process."""
    try:
        # Mapped files would reach the workers read-only, for which Numba would compile anew.
        return list(Parallel(count, max_nbytes=None, initializer=follow_parent)(calls))
    except BrokenExecutor:
        raise InputError(f"{_LOST_WORKER} Try --set n_jobs=1.") from None


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Processes that start meanwhile hold it too, and so print no traceback as they import."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # whose start would end the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent(lent: dict[Path | None, Path] | None = None) -> None:
    """Ctrl-C reaches every process of a terminal, and the parent answers for them all."""

    def end_with(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    LENT_FOLDERS.update(lent or {})
    tqdm.set_lock(RLock())  # its own is a semaphore, which a killed worker would leak
    gc.set_threshold(100_000)  # facts are many small objects, and seldom garbage
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with, args=[os.getppid()], daemon=True).start()


@contextmanager
def _on_dask(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'protlog[dask]'.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}).") from None
    with client:
        try:
            yield Workers(
                lambda task: client.submit(task, pure=False).result,
                lambda: max(1, sum(client.nthreads().values())),
            )
        except KilledWorker:
            raise InputError(_DIED) from None
        except CancelledError:
            raise InputError(f"the Dask scheduler at {address} was lost. {_RESUME}.") from None


class Progress:
    """The results of a run's tasks. They stay in the cache until `forget`, so that a run that
    was interrupted goes on from them. A task's name must be a digest of all it depends on."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._kept: list[Path] = []
        self.resumed = 0

    def results(self, tasks: Iterable[tuple[str, Callable[[], bytes]]]) -> Iterator[bytes]:
        """In the order of the tasks, of which only a few for each worker are held at once."""
        started: deque[Callable[[], bytes]] = deque()
        for name, task in tasks:
            started.append(self._start(f"shards/{name}", task))
            while len(started) > 2 * self._workers.size():
                yield started.popleft()()
        while started:
            yield started.popleft()()

    def _start(self, name: str, task: Callable[[], bytes]) -> Callable[[], bytes]:
        self._kept.append(cache_folder() / name)
        with suppress(FileNotFoundError):
            check, _, finished = self._kept[-1].read_bytes().partition(b" ")
            if check == _checksum(finished):  # a power cut can leave part of a file
                self.resumed += 1
                return lambda: finished
        wait = self._workers.submit(task)

        def kept() -> bytes:
            result: bytes = wait()
            store(name, partial(Path.write_bytes, data=b"%s %s" % (_checksum(result), result)))
            return result

        return kept

    def forget(self) -> None:
        for path in self._kept:
            path.unlink(missing_ok=True)


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)
