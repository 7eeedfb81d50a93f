"""`protlog annotate`: run a rules file on a genome, or on its facts."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
from protlog.report.exports.settings import ExportSettings, Format

log = logging.getLogger(__name__)


@inputs.with_evidence_options
def annotate(
    rules: options.RulesFile,
    files: inputs.Genomes,
    threshold: options.Threshold = None,
    precision: options.Precision = None,
    format_: Annotated[Format, Option("--format", help="The output's format.")] = Format.TSV,
    review: Annotated[
        Path | None, Option(help="Write only what was accepted in this review by `protlog serve`.")
    ] = None,
    into: Annotated[
        Path | None,
        Option(help="gff3, genbank: the file to add calls to. [default: the genome, or --genes]"),
    ] = None,
    taxon: Annotated[int | None, Option(min=1, help="gaf: the NCBI taxon id.")] = None,
    assigned_by: Annotated[str, Option(help="gaf: your group's name with GO.")] = "protlog",
    gaf_reference: Annotated[
        str | None, Option(metavar="ID", help="gaf: a GO_REF, PMID or DOI. [default: the rules]")
    ] = None,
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
    from protlog.engine.survey import Survey
    from protlog.kb.files import writing
    from protlog.report.exports.export import checked, export, open_review

    for each in (output, save_facts):
        options.refuse_overwriting(each, [review, into])
    given = ExportSettings(into, taxon, assigned_by, gaf_reference)
    wanted = checked(format_, given, review is not None, [*files, known["genes"]])
    if into and not wanted.into:
        raise InputError("--into names a genome to add calls to. Give --format gff3 or genbank.")
    settings = Settings(threshold, any_evidence, trust, time_limit, precision)
    with open_annotator(rules, files, known, settings, save_facts, output) as annotator:
        survey = Survey(annotator)
        decisions = open_review(review, survey) if review else None
        with writing(output) as out:
            count = export(survey, format_, out, wanted, review=decisions, least=threshold or 0)
    verb = "Accepted classes for" if review else "Scored" if format_ is Format.CAFA else "Called"
    log.info(f"{verb} {count} of {len(annotator.examples)}.")
