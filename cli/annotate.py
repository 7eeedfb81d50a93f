"""`protlog annotate`: run a rules file on a genome's facts."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT

log = logging.getLogger(__name__)


class Format(StrEnum):
    TSV = "tsv"


def annotate(
    rules: options.RulesFile,
    fact_files: options.FactFiles,
    threshold: options.Threshold = None,
    format_: Annotated[Format, Option("--format", help="The output's format.")] = Format.TSV,
    any_evidence: options.AnyEvidence = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The predictions. [default: standard output]")
    ] = None,
) -> None:
    """Call a class for each protein, by running the rules in SWI-Prolog."""
    from protlog.engine.rules import Annotator
    from protlog.kb.files import writing
    from protlog.report.predictions import write_predictions

    options.refuse_overwriting(output, [rules, *fact_files])
    with Annotator(
        rules,
        fact_files,
        threshold=threshold,
        any_evidence=any_evidence,
        trust=trust,
        time_limit=time_limit,
    ) as annotator:
        rows = annotator.rows()
    with writing(output) as out:
        write_predictions(rows, out)
    called = {row.protein for row in rows if row.confidence is not None}
    log.info(f"Called {len(called)} of {len(annotator.examples)}.")
