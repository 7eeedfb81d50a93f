"""The `protlog` command. Each command imports what it needs when run, so that help is instant."""

import logging
import sys

import typer

from protlog.cli.evaluate import evaluate
from protlog.cli.facts import facts
from protlog.kb.errors import InputError

app = typer.Typer(
    help="Learn readable Prolog rules that annotate proteins, and explain every call.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def options() -> None:
    pass


app.command()(facts)
app.command()(evaluate)


def run() -> None:
    log = logging.getLogger("protlog")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        sys.exit(f"error: {error}")
