"""Facts as Parquet: one table for each predicate, and one column for each argument."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from protlog.kb import contract, limits
from protlog.kb.contract import SEQUENCE
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, replacing
from protlog.kb.formats.parquet_layout import STATED_PREDICATE, files_in, layout_of
from protlog.kb.store import KnowledgeBase, as_arguments
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Predicate, Term, atom_text, term_text

_ROWS_PER_BATCH = 200_000
_ROWS_AS_TEXT = 30_000  # few enough to stay in the processor's cache
_PROLOG_TEXT = {b"protlog.type": b"term"}
_COUNTS = "segments", "rank"
_NEEDS_CARE = r"[^ -&(-\[\]-~]"  # all but printable ASCII without ' and \
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}


class Table(NamedTuple):
    path: Path
    predicate: Predicate
    columns: list[str]
    constants: dict[str, Any]
    wanted: tuple[str, ...] | None = None
    """If set, rows whose second argument is other text may be left out."""

    def clauses(self, size: int = _ROWS_AS_TEXT) -> Iterator[tuple[Any, Any]]:
        """Batches of two Arrow arrays: each fact's first argument and its line, as Prolog text."""
        opening = f"{atom_text(self.predicate.name)}("
        with _opened(self.path) as file:
            for batch in self._batches(file, size):
                texts = [self._texts(batch, position) for position in range(len(self.columns))]
                parts = [part for each in texts for part in (",", each)][1:]
                yield texts[0], pc.binary_join_element_wise(opening, *parts, ").\n", "")

    def codes(self, symbols: Symbols) -> Iterator[Codes]:
        """Batches of rows of a plain table. New terms are numbered as they come, row by row."""
        with _opened(self.path) as file:
            for batch in self._batches(file, _ROWS_PER_BATCH):
                terms: list[Term] = []
                columns = []
                for position in range(len(self.columns)):
                    own, indices = self._terms(batch, position)
                    columns.append(indices.to_numpy() + len(terms))
                    terms += own
                rows = np.column_stack(columns)
                order = np.argsort(np.unique(rows, return_index=True)[1])
                codes = np.empty(len(terms), np.int32)
                codes[order] = symbols.encode(map(terms.__getitem__, order.tolist()))
                yield codes[rows]

    def is_plain(self) -> bool:
        """Whether it can be read without Prolog."""
        with _opened(self.path) as file:
            return not any(map(_holds_terms, file.schema_arrow))

    def _batches(self, file: Any, size: int) -> Iterator[Any]:
        stored = [each for each in self.columns if each not in self.constants]
        for batch in file.iter_batches(size, columns=stored, use_threads=False):
            for name, value in self.constants.items():
                batch = batch.append_column(name, pa.repeat(value, len(batch)))
            batch = batch.select(self.columns)
            for position, field in enumerate(batch.schema):
                if (column := _as_read(batch.column(position))).type != field.type:
                    batch = batch.set_column(position, field.with_type(column.type), column)
            for name in self.columns:  # a row with a missing value states nothing
                if pc.any(missing := pc.is_null(batch[name], nan_is_null=True)).as_py():
                    batch = batch.filter(pc.invert(missing))
            if self.wanted and _is_text(batch.field(1)):
                wanted = pa.array(self.wanted, batch.field(1).type)
                batch = batch.filter(pc.is_in(batch.column(1), wanted))
            if len(batch):
                yield batch

    def _texts(self, batch: Any, position: int) -> Any:
        column, field = batch.column(position), batch.field(position)
        if _holds_terms(field):
            return column
        if _is_text(field) and not pc.any(pc.match_substring_regex(column, _NEEDS_CARE)).as_py():
            as_arguments(self.predicate, position, [column[0].as_py()])
            return pc.binary_join_element_wise("'", column, "'", "")
        if pa.types.is_integer(field.type) and as_arguments(self.predicate, position, [0]) == [0]:
            return column.cast(pa.string())
        terms, indices = self._terms(batch, position)
        return pa.array(list(map(term_text, terms)), pa.string()).take(indices)

    def _terms(self, batch: Any, position: int) -> tuple[list[Term], Any]:
        """A column's distinct values, and each row's place among them."""
        column = batch.column(position)
        if not (column.type in (*_TYPES.values(), pa.bool_()) or pa.types.is_integer(column.type)):
            raise InputError(
                f"the column {self.columns[position]} holds {column.type}. Give text or numbers, "
                "with one row for each fact."
            )
        coded = column.dictionary_encode()
        terms = as_arguments(self.predicate, position, coded.dictionary.to_pylist())
        arguments = contract.ARGUMENTS.get(self.predicate)
        if arguments and arguments[position] in _COUNTS:  # one gap makes pandas save 2 as 2.0
            terms = [int(each) if each % 1 == 0 else each for each in terms]
        return terms, coded.indices


def read_tables(paths: Iterable[FilePath]) -> KnowledgeBase | None:
    """Straight into columns, which takes a fraction of the memory. None if Prolog is needed."""
    tables = sorted((each for p in paths for each in tables_in(p)), key=lambda t: t.predicate)
    if not all(each.is_plain() for each in tables):
        return None
    kb = KnowledgeBase()
    for predicate, own in groupby(tables, lambda each: each.predicate):
        batches = [rows for each in own for rows in each.codes(kb.symbols)]
        kb.add_rows(predicate, np.concatenate([kb.rows(predicate), *batches]))
    # The loader names an id that has two sequences.
    ids = np.unique(kb.rows(SEQUENCE), axis=0)[:, 0]
    return None if (ids[1:] == ids[:-1]).any() else kb


def tables_in(path: FilePath) -> list[Table]:
    """The one table in a file, or all those in a folder."""
    given = Path(path)
    return [_table(each, given) for each in (files_in(given) if given.is_dir() else [given])]


def parquet_text(path: FilePath) -> Iterator[str]:
    """All the facts as Prolog source, in blocks of many lines."""
    for table in tables_in(path):
        yield from (joined(lines).decode() for _, lines in table.clauses())


def read_frame(path: FilePath, required: list[str]) -> pd.DataFrame:
    with _opened(Path(path)) as file:
        if not set(required) <= set(file.schema_arrow.names):
            raise InputError(f"this table needs the columns {' and '.join(required)}.")
        frame: pd.DataFrame = file.read().to_pandas()
    return frame


def joined(texts: Any) -> bytes:
    """The strings of an Arrow array, end to end."""
    whole = pa.ListArray.from_arrays([0, len(texts)], texts)
    return bytes(pc.binary_join(whole, "")[0].as_buffer())


def write_tables(parts: Iterable[KnowledgeBase], path: FilePath) -> None:
    """A folder with a folder of tables for each predicate. It replaces only one of its like."""
    if Path(path).exists() and not _is_ours(Path(path)):
        raise InputError("this exists, and holds what protlog did not write. Name another.", path)
    folders: dict[Predicate, str] = {each: each.name for each in contract.ARGUMENTS}
    with replacing(path) as draft:
        draft.mkdir()
        for number, kb in enumerate(parts):
            for predicate, rows in kb.relations.items():
                # Other names are numbered, since they may differ only in case or arity.
                other = f"{len(folders)}-{quote(predicate.name, safe='')[:100]}"
                (folder := draft / folders.setdefault(predicate, other)).mkdir(exist_ok=True)
                table, file = _arrow(kb.symbols, predicate, rows), f"part-{number:05}.parquet"
                pq.write_table(table, folder / file, _ROWS_PER_BATCH, compression="zstd")


def _arrow(symbols: Symbols, predicate: Predicate, rows: Codes) -> Any:
    if not predicate.arity:
        raise InputError(f"{predicate} has no arguments, so it cannot be a table. Write .pl.")
    names = contract.ARGUMENTS.get(predicate) or [f"arg{n + 1}" for n in range(predicate.arity)]
    columns = (_column(symbols, predicate, *each) for each in zip(names, rows.T, strict=True))
    fields, arrays = zip(*columns, strict=True)
    return pa.table(
        list(arrays), schema=pa.schema(fields, {STATED_PREDICATE: json.dumps(predicate)})
    )


def _column(symbols: Symbols, predicate: Predicate, name: str, codes: Codes) -> tuple[Any, Any]:
    """A column of mixed or compound terms is kept as their Prolog text."""
    distinct, positions = np.unique(codes, return_inverse=True)
    terms = symbols.decode(distinct)
    kinds = set(map(type, terms))
    kind = _TYPES.get(kinds.pop()) if len(kinds) == 1 else None
    if kind != pa.string() and np.isnan(symbols.numbers[distinct]).any():  # NaN, or too large
        kind = None
    is_number = name in contract.NUMERIC_ARGUMENTS
    if predicate in contract.ARGUMENTS and name != "value" and (kind == pa.string()) == is_number:
        kind = None  # reading would convert or refuse it
    field = pa.field(name, kind or pa.string(), metadata=None if kind else _PROLOG_TEXT)
    values = terms if kind else list(map(term_text, terms))
    return field, pa.array(values, field.type).take(positions)


def _as_read(column: Any) -> Any:
    """One type for all kinds of text, and one for all kinds of fractions."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in (pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()):
        return column.cast(pa.string())
    if pa.types.is_decimal(column.type) and column.type.scale == 0:
        return column.cast(pa.int64())
    if column.type in (pa.float16(), pa.float32()) or pa.types.is_decimal(column.type):
        return column.cast(pa.string()).cast(pa.float64())  # through text, so that 0.1 stays 0.1
    return column


def _is_text(field: Any) -> bool:
    return field.type == pa.string() and not _holds_terms(field)


def _holds_terms(field: Any) -> bool:
    return bool(_PROLOG_TEXT.items() <= (field.metadata or {}).items())


def _is_ours(folder: Path) -> bool:
    def written_here(path: Path) -> bool:
        if not (path.is_file() and path.suffix == ".parquet"):
            return path.is_dir()
        with _opened(path) as file:
            return STATED_PREDICATE in (file.schema_arrow.metadata or {})

    return folder.is_dir() and all(map(written_here, folder.rglob("*")))


def _table(path: Path, given: Path) -> Table:
    with _opened(path) as file:
        about = file.metadata
        groups = map(about.row_group, range(about.num_row_groups))
        size = max(about.num_rows, sum(each.total_byte_size for each in groups))
        if size > max(limits.FREE_EXPANSION, limits.MOST_EXPANSION * path.stat().st_size):
            raise InputError(
                f"this expands to over {limits.MOST_EXPANSION} times its size, which real data "
                "does not. If it is sound, save it as several tables."
            )
        return Table(path, *layout_of(path, file.schema_arrow, given))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # Given a name, Arrow would take it for an address if no such file exists.
        with path.open("rb") as stream:
            yield pq.ParquetFile(stream)
    except InputError as error:
        raise error.at(path) from None
    except (pa.ArrowException, OSError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"cannot read this file: {reason.lower()}.", path) from None
        message = f"cannot read this as Parquet ({str(error).strip()}). Get a whole copy."
        raise InputError(message, path) from None
