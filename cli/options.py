"""Arguments and options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from protlog.kb.errors import InputError

RulesFile = Annotated[Path, Argument(metavar="RULES.pl", help="A model from `protlog learn`.")]
FactFiles = Annotated[
    list[Path], Argument(metavar="KB...", help="Fact files, plain or compressed.")
]
Background = Annotated[
    list[Path] | None, Option(help="Prolog clauses that the bias may call. Repeatable.")
]
Target = Annotated[
    str | None, Option(metavar="PRED", help="The predicate to learn. [default: the bias's own]")
]
Threshold = Annotated[
    float | None, Option(help="The confidence that a call needs. [default: the rules' own]")
]
AnyEvidence = Annotated[
    bool, Option("--any-evidence", help="Accept facts that lack evidence which the rules test.")
]
Trust = Annotated[bool, Option("--trust", help="Let Prolog goals run programs and touch files.")]
TimeLimit = Annotated[
    float, Option(metavar="SECONDS", min=0.1, help="Stop a Prolog goal that takes longer.")
]


def refuse_overwriting(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if (
        output
        and output.is_file()
        and output.resolve() in {each.resolve() for each in inputs if each}
    ):
        raise InputError("this is one of the input files. Give -o another name.", output)
