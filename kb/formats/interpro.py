"""Domains: InterProScan 5 and 6 TSV, or a table of protein and accession."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import MISSING, PROTEIN_HEADINGS, Row, find_header, read_rows

_HEADINGS = {
    "protein": PROTEIN_HEADINGS,
    "domains": "interpro|interpro id|interpro ids|interpro accession|interpro entry|ipr"
    "|domain|domains|signature|signatures|pfam",
}
_ENTRY = re.compile(r"IPR\d{6}")
_SIGNATURE = re.compile(r"(?!IPR|GO:)[A-Za-z][\w:.]*\d[\w:.]*\d")
_FEWEST_COLUMNS = 11
_LENGTH_START_END = (2, 6, 7)


@dataclass
class Domains:
    """(protein, accession) pairs. A kind that the file cannot speak of is `None`, not empty."""

    entries: list[tuple[str, str]] | None
    signatures: list[tuple[str, str]] | None
    names: dict[str, str] = field(default_factory=dict)


def read_domains(path: FilePath) -> Domains:
    rows = [row for row in read_rows(path, from_program=True) if not _is_comment(row)]
    if not any(map(_is_match, rows)):
        return _from_table(rows, path)
    # Titles and a header that someone added hold no length or coordinates.
    return _from_interproscan(list(dropwhile(lambda row: not any(_numbers(row)), rows)), path)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and (row.width == 1 or row.cells[0][1:2] in ("", " "))


def _numbers(row: Row) -> list[bool]:
    return [row.cell(position).isdecimal() for position in _LENGTH_START_END]


def _is_match(row: Row) -> bool:
    return len(row.cells) >= _FEWEST_COLUMNS and all(_numbers(row))


def _from_interproscan(rows: list[Row], path: FilePath) -> Domains:
    entries, signatures, names = [], [], {}
    for row in rows:
        protein, entry = row.cell(0), row.cell(11)
        if not _is_match(row) or not (entry in MISSING or _ENTRY.fullmatch(entry)):
            raise InputError(
                "this is not a whole InterProScan row, which has 11 to 15 columns and the "
                "InterPro entry in the 12th. Check that the file was not cut or edited.",
                path,
                row.line,
            )
        signatures.append((protein, row.cells[4]))
        if entry not in MISSING:
            entries.append((protein, entry))
            if row.cell(12) not in MISSING:
                names[entry] = row.cell(12)
    # Without its look-up option, InterProScan 5 stops every row before the entry.
    looked_up = any(len(row.cells) > _FEWEST_COLUMNS for row in rows)
    return Domains(entries if looked_up else None, signatures, names)


def _from_table(rows: list[Row], path: FilePath) -> Domains:
    header, columns, body = find_header(rows, _HEADINGS, ["domains"])
    protein_at, domains_at = columns.get("protein", 0), columns.get("domains", 1)
    entries: list[tuple[str, str]] = []
    signatures: list[tuple[str, str]] = []
    titles: list[InputError] = []
    for row in body:
        protein = row.cell(protein_at)
        # Where the list is the last column, its commas may have spread it over further cells.
        spread = header is None or domains_at == header.width - 1
        cells = row.cells[domains_at + 1 :] if spread else []
        further = [cell for cell in cells if _ENTRY.match(cell) or _SIGNATURE.fullmatch(cell)]
        for accession in re.findall(r"[^\s;,|]+", " ".join([row.cell(domains_at), *further])):
            if _ENTRY.fullmatch(accession) or GO_ID.fullmatch(accession):
                entries.append((protein, accession))
            elif _SIGNATURE.fullmatch(accession):
                signatures.append((protein, accession))
            elif accession not in MISSING:
                titles.append(_not_an_accession(accession, path, row.line))
                if header or entries or signatures:
                    raise titles[-1]
    if not (header or entries or signatures):
        raise titles[-1] if titles else _not_an_accession("", path, 1)
    return Domains(None if signatures and not entries else entries, signatures or None)


def _not_an_accession(text: str, path: FilePath, line: int) -> InputError:
    return InputError(
        f"{text!r} is not an accession such as IPR000023 or PF00365. "
        "Give InterProScan's TSV, or a table with the columns protein and interpro.",
        path,
        line,
    )
