"""`protlog report`: the calls, proofs, rules and trees as one HTML file that opens offline."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
lazy from protlog.cli.shortcut import Settings, open_annotator
lazy from protlog.engine.survey import Survey
lazy from protlog.kb.files import writing
lazy from protlog.report.page import write_report
lazy from protlog.report.views import Views, title_of

log = logging.getLogger(__name__)


@inputs.with_evidence_options
def report(
    rules: options.RulesFile,
    files: inputs.Genomes,
    threshold: options.Threshold = None,
    precision: options.Precision = None,
    any_evidence: options.AnyEvidence = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The HTML file. [default: standard output]")
    ] = None,
    *,
    known: dict[str, Any],
) -> None:
    """Write every call and its proof as one HTML page."""
    settings = Settings(threshold, any_evidence, trust, time_limit, precision)
    with (
        open_annotator(rules, files, known, settings, output=output) as annotator,
        writing(output) as out,
    ):
        views = Views(Survey(annotator), title_of(files))
        write_report(views, out)
    log.info(f"Called {views.overview['called']} of {len(views.rows)}.")
