"""`protlog annotate`: run a rules file on a genome, or on its facts."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT

log = logging.getLogger(__name__)


class Format(StrEnum):
    TSV = "tsv"


@inputs.with_evidence_options
def annotate(
    rules: options.RulesFile,
    files: inputs.Genomes,
    threshold: options.Threshold = None,
    format_: Annotated[Format, Option("--format", help="The output's format.")] = Format.TSV,
    save_facts: Annotated[
        Path | None, Option(help="Keep the facts that were used, as a file for stock swipl.")
    ] = None,
    any_evidence: options.AnyEvidence = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The predictions. [default: standard output]")
    ] = None,
    *,
    known: dict[str, Any],
) -> None:
    """Call a class for each protein, by running the rules in SWI-Prolog."""
    from protlog.cli.shortcut import Settings, open_annotator
    from protlog.kb.files import writing
    from protlog.report.predictions import write_predictions

    settings = Settings(threshold, any_evidence, trust, time_limit)
    with open_annotator(rules, files, known, settings, save_facts, output) as annotator:
        rows = annotator.rows()
    with writing(output) as out:
        write_predictions(rows, out)
    called = {row.protein for row in rows if row.confidence is not None}
    log.info(f"Called {len(called)} of {len(annotator.examples)}.")
