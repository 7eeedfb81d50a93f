"""Classes that other programs and databases gave: GAF, eggNOG-mapper and UniProt entries."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.classes import without_blanks
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import MISSING, Row, column_named, heading_key
from protlog.kb.formats.uniprot import items, read_entries

_GAF_COLUMNS = 15  # the two after these are optional, and editors drop them when empty
_UNKNOWN_COG_FUNCTION = "RS"


class Annotation(NamedTuple):
    line: int | None
    protein: str
    classes: list[str]


def is_gaf(rows: list[Row]) -> bool:
    return any(row.cells[0].startswith("!gaf-version") or _is_gaf_row(row) for row in rows[:50])


def _is_gaf_row(row: Row) -> bool:
    whole = len(row.cells) >= _GAF_COLUMNS
    return whole and bool(GO_ID.fullmatch(row.cells[4])) and row.cells[8] in ("F", "P", "C")


def gaf_annotations(
    rows: list[Row], path: FilePath, is_protein: Callable[[str], object]
) -> Iterator[Annotation]:
    """Leaves out rows that deny a term (NOT) or say that nothing is known (ND)."""
    for row in rows:
        if row.cells[0].startswith("!"):
            continue
        if not _is_gaf_row(row):
            message = "this is not a whole GAF row, which has 17 columns and a GO id in the 5th."
            raise InputError(f"{message} Check that the file was not cut.", path, row.line)
        ids = gaf_ids(row)
        denied = "NOT" in re.split(r"[|\s]", row.cells[3].upper()) or row.cells[6] == "ND"
        protein = next(filter(is_protein, ids), ids[0])
        yield Annotation(row.line, protein, [] if denied else [row.cells[4]])


def gaf_ids(row: Row) -> list[str]:
    """The best first. Locus tags are among the synonyms."""
    return [row.cells[1], *row.cells[10].split("|"), row.cells[2]] if _is_gaf_row(row) else []


def eggnog_header(rows: list[Row]) -> Row | None:
    return next(
        (
            row
            for row in rows[:50]
            if heading_key(row.cell(1)).startswith("seed") and "query" in row.cells[0].lower()
        ),
        None,
    )


def eggnog_annotations(
    rows: list[Row], header: Row, path: FilePath, column: str | None
) -> Iterator[Annotation]:
    """By default the COG categories, without the two that say the function is not known."""
    position = column_named(column or "COG_category", header, path)
    letters = heading_key(header.cells[position]).startswith("cog")
    for row in rows:
        if row.line <= header.line or row.cells[0].startswith("#") or row.cells == header.cells:
            continue
        if len(row.cells) <= position or row.width > header.width:
            message = f"this row has {row.width} cells but the header names {header.width}."
            raise InputError(f"{message} Check that the file was not cut.", path, row.line)
        cell = "" if row.cells[position] in MISSING else row.cells[position]
        names = re.findall("[A-Z]" if letters else r"[^,\s]+", cell)
        known = [name for name in names if not (letters and name in _UNKNOWN_COG_FUNCTION)]
        yield Annotation(row.line, row.cells[0], list(map(without_blanks, known)))


def uniprot_annotations(path: FilePath, column: str | None) -> Iterator[Annotation]:
    fields = {"ec": "ec", "ecnumber": "ec", "go": "go", "keywords": "keywords"}
    if not (field := fields.get(heading_key(column or ""))):
        raise InputError("say which are the classes: --label-column ec, go or keywords.", path)
    for entry in read_entries(path):
        yield Annotation(None, entry["accession"], list(map(without_blanks, items(entry[field]))))
