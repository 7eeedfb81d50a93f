"""`protlog explain`: the proof behind a call, or the reason for its absence."""

import json
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
lazy from protlog.cli.shortcut import Settings, open_annotator


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    PROLOG = "prolog"


@inputs.with_evidence_options
def explain(
    rules: options.RulesFile,
    files: inputs.Genomes,
    protein: Annotated[str, Argument(metavar="PROTEIN", help="The protein's id.")],
    class_: Annotated[
        str | None, Option("--class", metavar="C", help="Ask why this class, or why not.")
    ] = None,
    format_: Annotated[Format, Option("--format", help="The output's format.")] = Format.TEXT,
    full: Annotated[bool, Option("--full", help="List every test that failed.")] = False,
    threshold: options.Threshold = None,
    precision: options.Precision = None,
    any_evidence: options.AnyEvidence = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    *,
    known: dict[str, Any],
) -> None:
    """Show why a protein has or lacks a call."""
    settings = Settings(threshold, any_evidence, trust, time_limit, precision)
    with open_annotator(rules, files, known, settings, only=protein) as annotator:
        explanation = annotator.explain(protein, class_, full)
    if format_ is Format.JSON:
        print(json.dumps(explanation.json, indent=2, ensure_ascii=False))
    else:
        print(explanation.text if format_ is Format.TEXT else explanation.prolog, end="")
