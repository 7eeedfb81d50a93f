"""The `protlog` command. The commands import lazily, so that help is instant."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from protlog.cli import bias, db
from protlog.cli.annotate import annotate
from protlog.cli.audit import audit
from protlog.cli.crossval import crossval
from protlog.cli.demo import demo
from protlog.cli.draw import draw
from protlog.cli.evaluate import evaluate
from protlog.cli.experiment import experiment
from protlog.cli.explain import explain
from protlog.cli.facts import facts
from protlog.cli.funat import funat
from protlog.cli.learn import learn
from protlog.cli.query import query
from protlog.cli.report import report
from protlog.cli.rules import rules
from protlog.cli.serve import serve
from protlog.kb import crashes
from protlog.kb.errors import InputError, located

_STOPPED: dict[object, str] = {128 + signal.SIGINT: "Interrupted", 128 + signal.SIGTERM: "Stopped"}

app = typer.Typer(
    help="Learn readable Prolog rules that annotate proteins, and explain every call.",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"protlog {version('protlog')}")
        raise typer.Exit


@app.callback()
def global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for command in (demo, facts, learn, annotate, explain, query, draw, evaluate, crossval, experiment):
    app.command()(command)
app.command()(audit)
app.command()(rules)
app.command()(funat)
app.command()(report)
app.command()(serve)
app.add_typer(bias.app, name="bias")
app.add_typer(db.app, name="db")


def _terminate(number: int, _: object) -> None:
    """Leave as on Ctrl-C, so that drafts are removed and workers are stopped."""
    raise SystemExit(128 + number)


def run() -> None:
    gc.set_threshold(100_000)  # facts are many small objects, and seldom garbage
    atexit.register(gc.freeze)  # or Python would look through them all once more
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    log = logging.getLogger("protlog")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    if sys.platform != "win32" and "--help" not in sys.argv:
        crashes.watch()
    signal.signal(signal.SIGTERM, _terminate)
    try:
        app()
    except SystemExit as stop:
        if stop.code in _STOPPED:
            print(f"\n{_STOPPED[stop.code]}: no unfinished file was kept.", file=sys.stderr)
        raise
    except MemoryError:
        sys.exit("error: out of memory. Close other programs, or give less input at a time.")
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would retry the write at exit
        sys.exit(f"error: {located(error.strerror or str(error), error.filename)}")
