"""Rows of cells, from a program's tab-separated output or from a spreadsheet."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from protlog.kb.cache import scratch_folder
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, copy_text, read_text, streaming

PROTEIN_HEADINGS = (
    "protein|protein id|protein accession|entry|accession|locus tag|locus|gene id|id|query|gene"
)
CLASS_HEADINGS = "class|classes|class id|category|categories|code"
MISSING = frozenset({"", "-", "None", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null"})

OPENING_ROWS = 50
_EMPTY = "this file is empty. Check the step that made it."
_AFTER_FIRST_CELL = re.compile(r'\s*(?:"[^"]*"|[^,;]*)\s*([,;])')
# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, position: int | None) -> str:
        """Empty where the column is absent, since editors drop empty cells at the end of a line."""
        return "" if position is None or position >= len(self.cells) else self.cells[position]

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width

    def __reduce__(self) -> tuple[Any, ...]:
        """One string is packed several times faster than many. No text file holds a NUL."""
        return _unpacked, (self.line, "\0".join(self.cells))


def _unpacked(line: int, cells: str) -> Row:
    return Row(line, cells.split("\0"))


class Table(NamedTuple):
    """`columns` gives the position of each heading that was found; it is empty with no header."""

    header: Row | None
    columns: dict[str, int]
    rows: Iterator[Row]


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some of a file's rows or entries, each after its number. Readers take it for the file."""

    path: FilePath
    numbered: list[tuple[int, Any]]
    further: Iterable[list[tuple[int, Any]]] = ()

    def __iter__(self) -> Iterator[Any]:
        rows = dict(chain(self.numbered, *self.further))
        return map(rows.__getitem__, sorted(rows))

    def __str__(self) -> str:
        return os.fspath(self.path)

    __fspath__ = __str__


def copied_lines(path: FilePath) -> Iterator[str]:
    """As `read_lines`, from a copy on disk, so that a file in UTF-8 is never held whole."""
    if not Path(path).is_file():
        yield from read_lines(path)
        return
    with scratch_folder() as folder:
        copy_text(path, copy := Path(folder, "text"))
        stream = copy.open(encoding="utf-8", newline="\n")
    with stream:  # which outlives its name, and so leaves nothing behind
        yield from (line.removesuffix("\n") for line in stream)


def read_lines(path: FilePath) -> list[str]:
    text = read_text(path)
    if not text or text.isspace():
        raise InputError(_EMPTY, path)
    return text.split("\n")


def read_rows(
    path: FilePath, *, from_program: bool = False, streamed: bool = False
) -> Iterator[Row]:
    """The rows that are not blank, without spaces around their cells.

    Programs do not quote tab-separated cells, so in their output a stray quote is only text.
    """
    if isinstance(path, Excerpt):
        return iter(path)
    return rows_in(_stream_lines(path) if streamed else read_lines(path), path, from_program)


def rows_in(lines: Iterable[str], path: FilePath, from_program: bool) -> Iterator[Row]:
    source, ahead = tee(lines)
    separator = _separator(ahead, path)
    del ahead  # or every line would be kept for it
    plain = separator == "\t" and from_program
    for number, cells in _split(source) if plain else _parse(source, separator, path):
        stripped = list(map(str.strip, cells))
        if any(stripped):
            yield Row(number, stripped)


def _stream_lines(path: FilePath) -> Iterator[str]:
    with streaming(path) as stream:
        for line in stream:
            yield line.removesuffix("\n")


def _separator(lines: Iterable[str], path: FilePath) -> str:
    """Tab, or else the mark that follows the first cell: later cells may hold lists."""
    filled = (line.strip(" ") for line in lines if line.strip())
    if (first := next(filled, None)) is None:
        raise InputError(_EMPTY, path)
    data = (line for line in chain([first], filled) if not line.startswith(("#", "!")))
    opening = list(islice(data, OPENING_ROWS))
    marks = Counter(
        "\t" if "\t" in line else match[1] if (match := _AFTER_FIRST_CELL.match(line)) else " "
        for line in opening
    )
    return max("\t;,", key=marks.__getitem__) if set(marks) != {" "} else " "


def _split(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        yield number, list(map(_unquoted, cells)) if '"' in line else cells


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _parse(lines: Iterable[str], separator: str, path: FilePath) -> Iterator[tuple[int, list[str]]]:
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        remedy = "Put the whole cell in double quotes, and double those inside it."
        raise InputError(f"a quote here is not closed ({error}). {remedy}", path, start) from None


def heading_key(text: str) -> str:
    """What is left of a heading once case, spaces and punctuation are set aside."""
    return re.sub(r"[\W_]+", "", text.lower())


def find_header(rows: Iterable[Row], headings: Mapping[str, str], needs: Iterable[str]) -> Table:
    """Start after the first row that names one of the `needs` columns, skipping titles above it.

    `headings` gives each column's usual names, best first, with `|` between them.
    """
    rows = iter(rows)
    opening = list(islice(rows, OPENING_ROWS))
    for position, row in enumerate(opening):
        keys = list(map(heading_key, row.cells))
        columns = {
            column: found[0]
            for column, names in headings.items()
            if (found := [keys.index(k) for k in map(heading_key, names.split("|")) if k in keys])
        }
        if row.width > 1 and columns.keys() & needs:
            return Table(row, columns, chain(opening[position + 1 :], rows))
    return Table(None, {}, chain(opening, rows))


def column_named(name: str, header: Row, path: FilePath) -> int:
    keys = list(map(heading_key, header.cells))
    if heading_key(name) not in keys:
        hint = did_you_mean(name, header.cells) or f" There are: {', '.join(header.cells)}."
        raise InputError(f"there is no column {name}.{hint}", path, header.line)
    return keys.index(heading_key(name))


def check_width(row: Row, header: Row, path: FilePath) -> None:
    if row.width > header.width:
        raise InputError(
            f"this row has {row.width} cells but the header names {header.width}. "
            "Name every column, and put quotes around a cell that holds the separator.",
            path,
            row.line,
        )


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def original_text(cell: str) -> str:
    """The inverse of `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
