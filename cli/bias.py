"""`protlog bias`: help with writing bias files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT

app = Typer(help="Check a bias file, or print a shipped one.", no_args_is_help=True)


@app.command()
def check(
    bias: Annotated[Path, Argument(metavar="BIAS", help="A bias file, `default` or `context`.")],
    fact_files: options.FactFiles,
    background: options.Background = None,
    target: options.Target = None,
    list_all: Annotated[bool, Option("--all", help="List every test, however many.")] = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Find the faults in a bias file, and list the tests that it allows at the root."""
    from protlog.bias.reader import read_bias
    from protlog.engine.facts import load_facts
    from protlog.learners.task import open_task
    from protlog.report.refinements import root_refinements

    language = read_bias(bias)
    with open_task(
        load_facts(fact_files),
        language,
        background=background or [],
        target=target,
        labels_needed=False,
        trust=trust,
        time_limit=time_limit,
    ) as task:
        for line in root_refinements(task, list_all):
            print(line)


@app.command()
def default() -> None:
    """Print the default bias, as a start for your own."""
    from protlog.bias.reader import DEFAULT_BIAS

    print(DEFAULT_BIAS.read_text(encoding="utf-8"), end="")


@app.command()
def context() -> None:
    """Print the bias that also tests neighbouring genes and the ancestors of terms."""
    from protlog.bias.reader import DEFAULT_BIAS

    print(DEFAULT_BIAS.with_stem("context").read_text(encoding="utf-8"), end="")
