"""`protlog bias`: help with writing bias files."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
lazy from protlog.bias.proposal import proposed_bias
lazy from protlog.bias.reader import DEFAULT_BIAS, read_bias
lazy from protlog.engine.database import Database
lazy from protlog.engine.facts import load_background, load_facts
lazy from protlog.engine.session import Session
lazy from protlog.kb.files import writing
lazy from protlog.learners.registry import is_over_pairs, make_learner
lazy from protlog.learners.task import open_task
lazy from protlog.report.refinements import root_refinements

app = Typer(help="Write or check a bias: the tests that rules may use.", no_args_is_help=True)


@app.command()
def init(
    fact_files: options.FactFiles,
    background: options.Background = None,
    target: Annotated[
        str | None, Option(metavar="PRED", help="The predicate to learn. [default: a guess]")
    ] = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new bias file. [default: standard output]")
    ] = None,
) -> None:
    """Write a first bias, guessed from the facts."""
    if output and output.is_file() and output.stat().st_size:
        raise InputError("this file exists, and may hold your work. Write to a new name.", output)
    kb = load_facts(fact_files)
    with Session(trust, time_limit) as session:
        load_background(session, kb, background or [])
        session.declare(kb.relations)
        text = proposed_bias(Database(kb, session), target)
    with writing(output) as out:
        out.write(text)


@app.command()
def check(
    bias: Annotated[
        Path, Argument(metavar="BIAS", help="A bias file; or default, context or transfer.")
    ],
    fact_files: options.FactFiles,
    background: options.Background = None,
    target: options.Target = None,
    list_all: Annotated[bool, Option("--all", help="List every test, however many.")] = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Find a bias's faults, and list the tests that it allows."""
    language = read_bias(bias)
    if is_over_pairs(language):
        learner: Any = make_learner(
            "transfer", bias=bias, background=background, target=target, trust=trust
        )
        rmodes = learner.check_bias(load_facts(fact_files)).rmodes
        print(f"{len(rmodes)} rmodes for transfer, and no fault. Learning finds their thresholds.")
        return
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
    """Print TILDE's default bias, as a start for your own."""
    _print_shipped("default")


@app.command()
def context() -> None:
    """Print the bias that adds gene neighbours and broader terms."""
    _print_shipped("context")


@app.command()
def transfer() -> None:
    """Print the bias of the transfer learner."""
    _print_shipped("transfer")


def _print_shipped(name: str) -> None:
    print(DEFAULT_BIAS.with_stem(name).read_text(encoding="utf-8"), end="")
