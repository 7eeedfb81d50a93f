"""Adding calls to the user's own GFF3, GenBank or EMBL file.

The file is edited as text, line by line, since parsing and rewriting it would lose its layout and
whatever the parser does not know. What an earlier run added is replaced.
"""

import logging
import re
from collections.abc import Iterable
from textwrap import wrap
from typing import TextIO
from urllib.parse import quote

from protlog.engine.rules import Prediction
from protlog.engine.survey import Survey
from protlog.kb.descriptors.identifiers import IdIndex
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath, read_text
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.proteins import read_genes

_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,]")
_OURS, _TERMS, _ADDED = "protlog_", "Ontology_term=", "protlog_added_terms="
_MARGIN, _WIDTH = 21, 79
_END = 20
_NOTE = '/note="protlog: '

log = logging.getLogger(__name__)


def write_gff(rows: Iterable[Prediction], out: TextIO, genome: FilePath, survey: Survey) -> None:
    lines = read_text(genome).split("\n")
    for number, calls in _calls_by_line(rows, genome, survey).items():
        *cells, attributes = lines[number - 1].rstrip().split("\t")
        if calls or _OURS in attributes:
            lines[number - 1] = "\t".join([*cells, _attributes(attributes, calls)])
    out.write("\n".join(lines))


def _attributes(text: str, calls: list[Prediction]) -> str:
    pairs = [pair for pair in text.split(";") if pair.strip() not in ("", ".")]
    pairs = [pair.lstrip() if pair.lstrip().startswith(_TERMS) else pair for pair in pairs]

    def values(tag: str) -> list[str]:
        listed = (pair.removeprefix(tag) for pair in pairs if pair.startswith(tag))
        return [value for each in listed for value in each.split(",")]

    theirs = [term for term in values(_TERMS) if term not in values(_ADDED)]
    added = [
        row.class_ for row in calls if GO_ID.fullmatch(row.class_) and row.class_ not in theirs
    ]
    kept = [pair for pair in pairs if not pair.startswith(_OURS)]
    place = next((at for at, pair in enumerate(kept) if pair.startswith(_TERMS)), len(kept))
    kept = [pair for pair in kept if not pair.startswith(_TERMS)]
    kept[place:place] = [_TERMS + ",".join(theirs + added)] if theirs or added else []
    columns = {
        "class": [row.class_ for row in calls],
        "name": [row.name for row in calls],
        "confidence": ["" if row.confidence is None else f"{row.confidence:.4g}" for row in calls],
        "rule": [row.rule for row in calls],
        "added_terms": added,
    }
    for tag, texts in columns.items():
        if any(texts):
            escaped = (_RESERVED.sub(lambda match: quote(match[0]), each or ".") for each in texts)
            kept.append(f"{_OURS}{tag}={','.join(escaped)}")
    return ";".join(kept) or "."


def write_genbank(
    rows: Iterable[Prediction], out: TextIO, genome: FilePath, survey: Survey
) -> None:
    lines, done = read_text(genome).split("\n"), 0
    for start, calls in sorted(_calls_by_line(rows, genome, survey).items()):
        margin = lines[start - 1][:2].ljust(_MARGIN)  # EMBL's lines start with FT
        end = start
        while lines[end].startswith(margin) or not lines[end].strip():
            end += 1
        kept = _without_our_notes(lines[start:end])
        theirs = {line[_MARGIN:].rstrip() for line in kept}
        ours = [margin + line for row in calls for line in _qualifiers(row, theirs)]
        out.writelines(f"{line}\n" for line in (*lines[done:start], *kept, *ours))
        done = end
    out.write("\n".join(lines[done:]))


def _qualifiers(row: Prediction, theirs: set[str]) -> list[str]:
    parts = [f"{row.class_} ({row.name})" if row.name else row.class_]
    parts += [] if row.confidence is None else [f"confidence {row.confidence:.4g}"]
    parts += [f"rule {row.rule}"] if row.rule else []
    # Parsers take a line that ends in a quote, even a doubled one, for the end of the value; and
    # one that starts with a slash for a new qualifier.
    note = " ".join("; ".join(parts).replace('"', "'").split()).replace(" /", "/")
    lines = wrap(
        f'{_NOTE}{note}"', _WIDTH - _MARGIN, break_long_words=False, break_on_hyphens=False
    )
    link = f'/db_xref="{row.class_}"'
    return [*lines, link] if GO_ID.fullmatch(row.class_) and link not in theirs else lines


def _without_our_notes(lines: list[str]) -> list[str]:
    """A link counts as ours only right after our note on the same term."""
    kept, note = [], ""
    for line in lines:
        text = line[_MARGIN:].rstrip()
        if note and not note.endswith('"'):
            note += f" {text}"
        elif text.startswith(_NOTE.rstrip()):
            note = text
        else:
            if not (note and text == f'/db_xref="{note.removeprefix(_NOTE)[:10]}"'):
                kept.append(line)
            note = ""
    return kept


def _calls_by_line(
    rows: Iterable[Prediction], genome: FilePath, survey: Survey
) -> dict[int, list[Prediction]]:
    """The calls for each line that starts a CDS, or a part of one."""
    # Every protein is listed, or the CDS of one without calls might go to another by an old name.
    calls: dict[str, list[Prediction]] = {protein: [] for protein in survey.examples}
    for row in rows:
        calls.setdefault(row.protein, []).extend([row] if row.class_ else [])
    index, placed = IdIndex(calls, "the facts"), set()
    by_line: dict[int, list[Prediction]] = {}
    sequences, agreeing = dict(survey.texts("sequence")), {}
    for gene in read_genes(genome):
        protein = next(filter(None, map(index.find, gene.ids)), "")
        placed.add(protein)
        if gene.sequence and protein in sequences:  # programs differ on where a gene starts
            ends = (
                each.upper().rstrip("*")[-_END:] for each in (gene.sequence, sequences[protein])
            )
            agreeing[protein] = len(set(ends)) == 1
        by_line |= dict.fromkeys((gene.line, *gene.later_lines), calls.get(protein, []))
    if calls and not any(placed):
        message = f"no CDS here has the id of a protein, such as {next(iter(calls))!r}."
        raise InputError(f"{message} Give the genome that was annotated.", genome)
    if 2 * sum(agreeing.values()) < len(agreeing):
        example = min(agreeing, key=agreeing.__getitem__)
        message = f"most proteins, such as {example!r}, have another sequence here."
        raise InputError(f"{message} Give the genome that was annotated.", genome)
    if lost := [protein for protein in calls if calls[protein] and protein not in placed]:
        message = f"{len(lost)} proteins with calls, such as {lost[0]!r}, have no CDS here"
        log.warning(located(message, genome))
    return by_line
