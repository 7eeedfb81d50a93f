"""A process that outlives this one, to say why it died and to remove what it left unfinished.

A crash in SWI-Prolog, or the kill that follows a lack of memory, runs none of our code. The
watcher is this file run as a script. It starts with every command, so it imports little.
"""

import os
import sys
lazy import atexit
lazy import faulthandler
lazy import signal
lazy from contextlib import suppress

_pipes: list[int] = []


def watch() -> None:
    theirs, ours = os.pipe()
    # A fork would be slower: each page of our memory would be copied at its next use.
    watcher = os.posix_spawn(
        sys.executable,
        [sys.executable, "-I", "-S", __file__],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, 0)],
        setsigmask=[signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT],
    )
    os.close(theirs)
    _pipes.append(ours)
    faulthandler.enable(ours)
    atexit.register(os.waitpid, watcher, 0)  # these two run last first
    atexit.register(os.kill, watcher, signal.SIGKILL)


def die_quietly_of(number: int) -> None:
    """Let a signal end this process at once, with no message."""
    signal.signal(number, signal.SIG_DFL)
    for pipe in _pipes:
        faulthandler.register(number, pipe, chain=True)  # a dump without a fault's heading


def remove_after_a_crash(folder: str) -> None:
    """For a folder whose name nothing else will ever have."""
    for pipe in _pipes:
        with suppress(BrokenPipeError):
            os.write(pipe, b"\0%s\0" % os.fsencode(folder))


def _outlive() -> None:
    parts = os.fsdecode(sys.stdin.buffer.read()).split("\0")
    dump = "".join(parts[::2])
    try:
        if not dump or dump.startswith("Fatal"):
            print(f"\nerror: {_cause(dump)}", file=sys.stderr)
    finally:  # the terminal may be gone
        import shutil

        for folder in parts[1::2]:
            shutil.rmtree(folder, ignore_errors=True)


def _cause(dump: str) -> str:
    """From what `faulthandler` wrote, which is nothing after a kill."""
    if not dump:
        return "protlog was killed. If not by you, memory ran out: give less input at a time."
    heading, *lines = dump.splitlines()
    fault = heading.rpartition(": ")[2]
    if "bridge.py" in dump:
        return f"SWI-Prolog crashed ({fault}). Try a newer one, and report it if it recurs."
    place = next((line for line in lines if line.startswith("  File")), "")
    return f"protlog crashed ({fault}). Please report it.\n{place}".strip()


if __name__ == "__main__":
    _outlive()
