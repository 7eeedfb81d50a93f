"""BLAST and DIAMOND tabular output: formats 6 and 7, with or without a header."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.table import Row, heading_key, read_rows

STANDARD_COLUMNS = (
    "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore".split()
)

# The other names that BLAST, DIAMOND and MMseqs2 have for the columns that we read.
_OTHER_NAMES = {
    "qseqid": "qacc|qaccver|query|query id|query acc.|query acc.ver|query seq id",
    "sseqid": "sacc|saccver|target|subject|subject id|subject acc.|subject acc.ver|subject seq id",
    "pident": "% identity|percentage of identical matches",
    "evalue": "expected value|expect value",
    "qlen": "query length|query sequence length",
    "slen": "tlen|subject length|subject sequence length",
    "bitscore": "bits",
}
_COLUMN_OF = {
    heading_key(other): name for name, others in _OTHER_NAMES.items() for other in others.split("|")
}
_NAME_THEM = "Name the columns with --hit-columns, as they were given to --outfmt."


class Hit(NamedTuple):
    """One alignment. Identity is a percentage; a length or score that the table lacks is 0."""

    query: str
    subject: str
    identity: float
    evalue: float
    bitscore: float
    query_length: int
    subject_length: int


def read_hits(path: FilePath, columns: str | None = None) -> list[Hit]:
    """Every alignment. `columns` overrides a header; with neither, they must be standard."""
    header, rows = _header_and_rows(path)
    if not rows:
        return []
    given = _given_columns(columns) if columns else header
    names = given or _standard_columns(rows, path)
    identity_name = "fident" if "fident" in names and "pident" not in names else "pident"
    for name in ("qseqid", "sseqid", identity_name, "evalue"):
        if name not in names:
            raise InputError(f"there is no {name} column. Search again with it in --outfmt.", path)
    query, subject = names.index("qseqid"), names.index("sseqid")
    for row in rows:
        if len(row.cells) < len(names) or row.width > len(names) or not row.cells[query]:
            message = f"this row has {row.width} cells, not {len(names)}. Is the file whole?"
            raise InputError(f"{message} {_NAME_THEM}", path, row.line)
    rows = [row for row in rows if row.cells[subject] != "*"]  # DIAMOND's unaligned queries

    def numbers(name: str, most: float = math.inf) -> list[float]:
        if name not in names:
            return [0.0] * len(rows)
        position = names.index(name)
        return [_number(row, position, name, most, path) for row in rows]

    if identity_name == "fident":
        identities = [round(100 * fraction, 6) for fraction in numbers("fident", 1)]
    else:
        identities = numbers("pident", 100)
    if rows and max(identities) <= 1:
        message = "identities are fractions, not percentages. Call them fident in --hit-columns."
        raise InputError(message, path, rows[0].line)
    return list(
        map(
            Hit,
            (row.cells[query] for row in rows),
            (row.cells[subject] for row in rows),
            identities,
            numbers("evalue"),
            numbers("bitscore"),
            map(int, numbers("qlen")),
            map(int, numbers("slen")),
            strict=True,
        )
    )


def query_column(path: FilePath, columns: str | None) -> int:
    names = _given_columns(columns) if columns else _header_and_rows(path)[0]
    return names.index("qseqid") if "qseqid" in names else 0


def _header_and_rows(path: FilePath) -> tuple[list[str], list[Row]]:
    header: list[str] = []
    rows: list[Row] = []
    searched = False
    for row in read_rows(path, from_program=True):
        first, names = row.cells[0], []
        if first == "#" or first.startswith("# "):
            searched = True
            _, marker, fields = ",".join(row.cells).partition("Fields:")
            names = _column_names(re.findall(r"[^,]+", fields)) if marker else []
        elif (not rows or _column_names([first]) == header[:1]) and _is_header(row):
            names = _column_names(row.cells[: row.width])
        elif rows or row.width > 1:  # a lone cell above the table is a title
            rows.append(row)
        if names and header and names != header:
            message = "the columns change here. Search again with one --outfmt throughout."
            raise InputError(message, path, row.line)
        header = names or header
    if not (rows or header or searched):
        raise InputError("this is not a table of hits. Search with --outfmt 6.", path)
    return header, rows


def _is_header(row: Row) -> bool:
    return "evalue" in _column_names(row.cells)


def _column_names(headings: Sequence[str]) -> list[str]:
    return [_COLUMN_OF.get(key, key) for key in map(heading_key, headings)]


def _given_columns(text: str) -> list[str]:
    words = [word for word in re.findall(r"[^\s,]+", text) if not word.isdigit()]
    expanded = (STANDARD_COLUMNS if word == "std" else [word] for word in words)
    return _column_names([name for names in expanded for name in names])


def _standard_columns(rows: list[Row], path: FilePath) -> list[str]:
    aligned = [row for row in rows if row.cell(1) != "*"]
    for row in aligned:
        counts, bits = "".join(row.cells[3:10]), row.cell(11)
        # No reported alignment scores under one bit, whereas most e-values are under one.
        if not (counts.isdecimal() and 1 <= _as_float(bits) < math.inf):
            message = "this row does not start with BLAST's 12 standard columns. Is the file whole?"
            raise InputError(f"{message} {_NAME_THEM}", path, row.line)
    extra = rows[0].width - len(STANDARD_COLUMNS)
    if extra == 2 and _are_lengths(aligned, 0, 7, 12) and _are_lengths(aligned, 1, 9, 13):
        return [*STANDARD_COLUMNS, "qlen", "slen"]
    return [*STANDARD_COLUMNS, *[""] * extra]


def _are_lengths(rows: list[Row], owner: int, end: int, column: int) -> bool:
    """Does a column hold one whole number for each sequence, which no alignment runs past?"""
    seen: dict[str, str] = {}
    return all(
        (length := row.cell(column)).isdecimal()
        and int(length) >= _as_float(row.cells[end])
        and seen.setdefault(row.cells[owner], length) == length
        for row in rows
    )


def _as_float(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _number(row: Row, position: int, name: str, most: float, path: FilePath) -> float:
    text = row.cells[position]
    value = _as_float(text)
    # A length written 1,024 or 1.024 must not pass as 1.
    if not (0 <= value <= most and (text.isdecimal() or name not in ("qlen", "slen"))):
        message = f"{text!r} in column {position + 1} cannot be {name}. {_NAME_THEM}"
        raise InputError(message, path, row.line)
    return value
