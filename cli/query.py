"""`protlog query`: Prolog goals on rules and facts, one at a time or at a prompt."""

import logging
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.crashes import die_quietly_of
from protlog.kb.errors import InputError
lazy from protlog.engine.query import Console

log = logging.getLogger(__name__)

_ENDS_GOAL = re.compile(r"\.(\s+%.*)?$")
_WELCOME = """\
End a goal with a full stop. After an answer, ; gives the next and Enter stops. halt. leaves.
Try  predict(P, Class, Confidence).   explain(P).   explain(P, Class).   why(Goal)."""


def query(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", parser=options.rules_path, help="Rules, facts and background."),
    ],
    goal: Annotated[str | None, Option(help="Print this goal's answers and leave.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Stop after this many answers.")] = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Ask Prolog goals of rules and facts. Without --goal, open a prompt."""
    if hasattr(signal, "SIGPIPE"):  # Prolog writes the answers, so `| head` must simply end it
        die_quietly_of(signal.SIGPIPE)
    with Console(files, trust, time_limit) as console:
        if goal is not None:
            console.print_answers(goal, most=limit)
            return
        interactive, faultless = sys.stdin.isatty(), True
        if interactive:
            with suppress(ImportError):  # line editing and history, where Python has them
                import readline  # noqa: F401
            log.info(_WELCOME)
        for text in _goals(interactive):
            try:
                console.print_answers(text, interactive, limit)
            except InputError as error:
                log.error(f"error: {error}")
                faultless = False
            except KeyboardInterrupt:
                if not interactive:
                    raise
                log.error("\nStopped.")
    raise Exit(0 if interactive or faultless else 1)


def _goals(interactive: bool) -> Iterator[str]:
    lines: list[str] = []
    while True:
        try:
            line = input(("|  " if lines else "?- ") if interactive else "").strip()
        except EOFError:
            break
        except KeyboardInterrupt:
            if not interactive:
                raise
            print()
            lines = []
            continue
        if line and not line.startswith("%"):
            lines.append(line)
        if lines == ["halt."]:
            return
        if lines and _ENDS_GOAL.search(line):
            yield "\n".join(lines)
            lines = []
    if lines:
        yield "\n".join(lines)
