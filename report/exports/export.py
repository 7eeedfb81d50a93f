"""Choosing the rows and the writer for a format."""

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import TextIO

from protlog.engine.rules import Annotator, Prediction
from protlog.engine.survey import Survey
from protlog.kb.errors import InputError
from protlog.kb.formats.proteins import format_of
from protlog.kb.terms import plain_text
from protlog.report.exports.settings import BY_CURATOR, ExportSettings, Format
from protlog.report.predictions import write_parquet, write_predictions
from protlog.report.review import Review, Standing
lazy from protlog.report.exports.cafa import write_cafa
lazy from protlog.report.exports.gaf import gaf_lines, write_gaf
lazy from protlog.report.exports.genome import write_genbank, write_gff
lazy from protlog.report.exports.jsonl import write_jsonl
lazy from protlog.report.exports.labels import corrected_labels, write_facts, write_labels

_GENOME_FORMATS = {Format.GFF3: "GFF3", Format.GENBANK: "GenBank or EMBL"}


def open_review(path: Path, survey: Survey, create: bool = False) -> Review:
    """Refuses the review of another genome that uses the same ids, as gene callers make them."""
    review = Review(path, survey.target, survey.digest, create=create)
    standing = review.standing()
    if standing and standing.keys().isdisjoint(survey.examples):
        message = f"none of its proteins, such as {min(standing)}, is in these facts."
        raise InputError(f"{message} Name this genome's own review with --review.", path)
    for protein, now in survey.checksums(standing.keys() & survey.examples).items():
        if now and {each.checksum for each, _ in standing[protein].values()} - {now, ""}:
            message = f"{protein} had another sequence when it was reviewed."
            raise InputError(f"{message} Name this genome's own review with --review.", path)
    return review


def genome_format(path: Path) -> Format | None:
    """The format in which calls can be added to a file."""
    return {"gff": Format.GFF3, "genbank": Format.GENBANK}.get(format_of(path) or "")


def checked(
    format_: Format, settings: ExportSettings, reviewed: bool, inputs: Iterable[Path | None] = ()
) -> ExportSettings:
    """Settings that serve a format. Without `into`, a genome is looked for among the `inputs`."""
    if format_ in (Format.LABELS, Format.FACTS) and not reviewed:
        raise InputError(f"{format_} are made from a curator's decisions. Give --review.")
    if format_ is Format.GAF and not settings.taxon:
        raise InputError("a GAF names the organism. Give its NCBI taxon id with --taxon.")
    if format_ not in _GENOME_FORMATS:
        return settings._replace(into=None)
    candidates = [settings.into] if settings.into else inputs
    found = {path for path in candidates if path and genome_format(path) is format_}
    if len(found) != 1:
        message = (
            f"{format_} output is your own {_GENOME_FORMATS[format_]} file with the calls added."
        )
        raise InputError(f"{message} Name one such file with --into.", settings.into)
    return settings._replace(into=found.pop())


def export(
    survey: Survey,
    format_: Format,
    out: TextIO,
    settings: ExportSettings | None = None,
    *,
    review: Review | None = None,
    least: float = 0,
) -> int:
    """Write the calls, or what a `review` accepted, and count the proteins that have a class.

    CAFA ranks classes, so in place of the calls it gets every score of at `least` so much.
    """
    settings = checked(format_, settings or ExportSettings(), review is not None)
    standing, classified = review.standing() if review else {}, set()

    def counted(rows: Iterable[Prediction]) -> Iterator[Prediction]:
        for row in rows:
            if row.class_:
                classified.add(row.protein)
            yield row

    if review:
        rows = counted(_accepted(standing, survey))
    else:
        rows = counted(calls_or_scores(survey.annotator, format_, least))
    # Each writer is imported alone, since a table must not wait for NumPy and Biopython.
    match format_:
        case Format.TSV:
            write_predictions(rows, out)
        case Format.PARQUET:
            write_parquet(rows, out)
        case Format.JSONL:
            write_jsonl(rows, out, survey)
        case Format.GAF:
            lines = gaf_lines(rows, survey, settings, today := date.today(), standing)
            write_gaf(lines, out, settings, today)
        case Format.CAFA:
            write_cafa((row._replace(confidence=1.0) for row in rows) if review else rows, out)
        case Format.GFF3 | Format.GENBANK if settings.into:
            (write_gff if format_ is Format.GFF3 else write_genbank)(
                rows, out, settings.into, survey
            )
        case _:
            labels = corrected_labels(rows, survey, standing)
            if format_ is Format.FACTS:
                write_facts(labels, out, survey)
            else:
                write_labels(labels, out)
    return len(classified)


def calls_or_scores(annotator: Annotator, format_: Format, least: float) -> list[Prediction]:
    """The rows that a format is written from."""
    if format_ is not Format.CAFA:
        return annotator.rows()
    return [
        Prediction(plain_text(example), plain_text(class_), confidence=confidence)
        for example, class_, confidence, _ in annotator.scores()
        if confidence >= least
    ]


def _accepted(standing: Standing, survey: Survey) -> Iterator[Prediction]:
    """The most specific classes, in the order of the facts, then of any proteins that they lack."""
    close, parents = survey.hierarchy.close, survey.hierarchy.parents
    for protein in dict.fromkeys([*filter(standing.__contains__, survey.examples), *standing]):
        accepted = [pair for pair in standing[protein].values() if pair[0].verdict == "accepted"]
        implied = close(parent for each, _ in accepted for parent in parents(each.class_))
        for each, action in accepted:
            if each.class_ not in implied:
                note = f"accepted by {action.curator} on {action.time[:10]}"
                note += f": {action.comment}" if action.comment else ""
                rule = each.rule or BY_CURATOR
                yield Prediction(protein, each.class_, each.name, each.confidence, rule, note)
