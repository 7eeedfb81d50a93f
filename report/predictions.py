"""The table of predictions: one row for each most specific class, or one row for no call."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import TextIO

lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from protlog.engine.rules import COLUMNS
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, is_parquet
from protlog.kb.formats.table import (
    check_width,
    find_header,
    original_text,
    read_rows,
    spreadsheet_text,
)
lazy from protlog.kb.formats.parquet import read_frame

_ROWS_PER_GROUP = 100_000
# The csv module would also quote a cell with a quote in the middle, which `cut` then shows changed.
_NEEDS_QUOTES = re.compile(r'^ *"|[\t\n\r]')


def write_predictions(rows: Iterable[Sequence[object]], out: TextIO) -> None:
    """Write rows of `COLUMNS` as TSV. With no call, the class is empty and the confidence None."""
    write_table(COLUMNS, rows, out)


def write_table(columns: Sequence[str], rows: Iterable[Sequence[object]], out: TextIO) -> None:
    out.write("\t".join(columns) + "\n")
    write_rows(rows, out)


def write_rows(rows: Iterable[Sequence[object]], out: TextIO) -> None:
    out.writelines("\t".join(map(_cell, row)) + "\n" for row in rows)


def write_parquet(rows: Iterable[Sequence[object]], out: TextIO) -> None:
    """The same table as Parquet, with confidences unrounded and no cell altered."""
    if out.isatty() or not hasattr(out, "buffer"):
        raise InputError("Parquet is not text. Write it with `protlog annotate -o FILE`.")
    schema = pa.schema([(c, pa.float64() if c == "confidence" else pa.string()) for c in COLUMNS])
    rows = iter(rows)
    with pq.ParquetWriter(out.buffer, schema) as writer:
        while batch := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.table(list(zip(*batch, strict=True)), schema=schema))


@lru_cache(maxsize=2**15, typed=True)
def _cell(value: object) -> str:
    if value is None:
        return ""
    text = spreadsheet_text(str(round(value, 4) if isinstance(value, float) else value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def read_predictions(path: FilePath) -> pd.DataFrame:
    """A frame of `COLUMNS`, all text. Only protein and class must be in the file."""
    if is_parquet(path):
        frame = read_frame(path, ["protein", "class"])
        return frame.reindex(columns=list(COLUMNS)).astype(object).fillna("").astype(str)
    header, columns, rows = find_header(read_rows(path), {c: c for c in COLUMNS}, ["protein"])
    if header is None or "class" not in columns:
        raise InputError(
            "there is no header with the columns protein and class. "
            "Give the table that `protlog annotate` writes.",
            path,
            header.line if header else 1,
        )
    positions = [columns.get(column) for column in COLUMNS]
    table = []
    for row in rows:
        check_width(row, header, path)
        if not row.cell(columns["protein"]):
            raise InputError("this row has no protein. Name it on every row.", path, row.line)
        if row.cells != header.cells:  # tables that were joined end to end repeat their header
            table.append([original_text(row.cell(position)) for position in positions])
    return pd.DataFrame(table, columns=list(COLUMNS), dtype=str)
