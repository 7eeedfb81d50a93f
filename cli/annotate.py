"""`protlog annotate`: run a rules file on a genome, or on its facts."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
from protlog.kb.files import is_named_parquet, unpacked_name
from protlog.report.exports.settings import BY_SUFFIX, ExportSettings, Format
lazy from protlog.cli.shortcut import Settings, annotator_of, as_fact_files, search_of
lazy from protlog.engine.survey import Survey
lazy from protlog.kb.files import writing
lazy from protlog.report.exports.export import checked, export, open_review
lazy from protlog.report.sharded import Sharding, Tally, annotate_in_shards

log = logging.getLogger(__name__)

_WHOLE = (
    "note: these rules or options may need all the facts at once, so this process holds them all. "
    "docs/scale.md says what runs in shards."
)


@inputs.with_evidence_options
def annotate(
    rules: options.RulesFile,
    files: inputs.Genomes,
    threshold: options.Threshold = None,
    precision: options.Precision = None,
    format_: Annotated[
        Format | None, Option("--format", help="[default: by the ending of -o, or else tsv]")
    ] = None,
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
    jobs: Annotated[
        int | None, Option(min=1, help="The cores that run rules. [default: all]")
    ] = None,
    shard_size: Annotated[
        int | None,
        Option(min=1, help="Proteins judged at a time. [default: by the input]"),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the shards on this Dask cluster.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The predictions. [default: standard output]")
    ] = None,
    *,
    known: dict[str, Any],
) -> None:
    """Call classes for each protein, by running the rules."""
    format_ = format_ or _format_of(output)
    for each in (output, save_facts):
        options.refuse_overwriting(each, [review, into])
    given = ExportSettings(into, taxon, assigned_by, gaf_reference)
    wanted = checked(format_, given, review is not None, [*files, known["genes"]])
    if into and not wanted.into:
        raise InputError("--into names a genome to add calls to. Give --format gff3 or genbank.")
    settings = Settings(threshold, any_evidence, trust, time_limit, precision)
    sharding, search = Sharding(jobs, shard_size, scheduler), search_of(known)
    with as_fact_files(rules, files, known, settings, save_facts, output) as facts:
        tally = None
        if sharding.suits(facts):
            if not (review or save_facts or trust):
                shared: dict[str, Any] = {"search": search, "settings": wanted}
                shared |= settings._asdict()
                del shared["trust"]
                tally = annotate_in_shards(rules, facts, output, format_, sharding, **shared)
            if not tally:
                log.warning(_WHOLE)
        if not tally:
            with annotator_of(rules, facts, settings, search, save_facts) as annotator:
                annotator.threads = jobs or annotator.threads
                survey = Survey(annotator)
                decisions = open_review(review, survey) if review else None
                with writing(output) as out:
                    least = threshold or 0
                    count = export(survey, format_, out, wanted, review=decisions, least=least)
            tally = Tally(count, len(annotator.examples))
    verb = "Accepted classes for" if review else "Scored" if format_ is Format.CAFA else "Called"
    log.info(f"{verb} {tally.called} of {tally.proteins}.")


def _format_of(output: Path | None) -> Format:
    if is_named_parquet(output):
        return Format.PARQUET
    ending = unpacked_name(output).suffix.lower() if output else ""
    return BY_SUFFIX.get(ending, Format.TSV)
