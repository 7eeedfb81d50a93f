"""Dealing the rows of a file about proteins to the parts that hold those proteins.

Readers tell a file's layout by its first rows and by the kinds of row in it. So every part also
gets those, and one row of each kind, and thus reads its excerpt as it would the whole file.
"""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from protlog.kb.descriptors.identifiers import accession
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath, opening
from protlog.kb.formats.annotations import gaf_ids, is_gaf
from protlog.kb.formats.blast import query_column
from protlog.kb.formats.interpro_matches import is_match, xml_matches
from protlog.kb.formats.labels import is_from_program
from protlog.kb.formats.parts import Part, hashes_of
from protlog.kb.formats.table import (
    OPENING_ROWS,
    Excerpt,
    Row,
    copied_lines,
    original_text,
    rows_in,
)
from protlog.kb.formats.uniprot_fields import is_uniprot_entries, read_fields
from protlog.kb.shelf import Pile

_ROWS_AT_ONCE = 20_000
_NOWHERE, _AMBIGUOUS = -1, -2

Ids = Callable[[Any], Sequence[str]]

log = logging.getLogger(__name__)


class _Reading(NamedTuple):
    rows: Iterator[Any]
    kind_of: Callable[[Any], Hashable]
    ids_for: Callable[[list[Any]], Ids]
    """From the rows that all parts get, what gives the cells of a row that may be its id."""


class Directory:
    """The part in which each id is, by the rules of `IdIndex`."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.path, self.size = parts[0].path, len(parts)
        hashed = [
            (hashes_of(ids), hashes_of(map(accession, ids)), hashes_of(aliases))
            for ids, aliases in map(Part.names, parts)
        ]
        self._ids, self._accessions, self._aliases = map(_indexed, zip(*hashed, strict=True))

    def parts_of(self, ids: Iterable[str]) -> dict[str, int]:
        """For those that are ours."""
        ids = list(dict.fromkeys(ids))
        found = _looked_up(self._ids, ids)
        others = np.flatnonzero(found < 0)
        plain = [accession(original_text(ids[at])) for at in others.tolist()]
        found[others] = by_accession = _looked_up(self._accessions, plain)
        for at in others[by_accession == _AMBIGUOUS]:
            message = f"{ids[at]} could be either of two proteins. Use full ids in every file."
            raise InputError(message, self.path)
        found[others] = np.where(by_accession < 0, _looked_up(self._aliases, plain), by_accession)
        return {each: part for each, part in zip(ids, found.tolist(), strict=True) if part >= 0}


class Dealt(NamedTuple):
    """One file's rows, each after its number."""

    path: FilePath
    common: list[tuple[int, Any]]
    common_ids: dict[str, int]
    piles: list[Pile[list[tuple[int, Any]]]]

    def excerpt(self, part: int) -> Excerpt:
        return Excerpt(self.path, self.common, self.piles[part].detached())

    def strangers(self, part: int) -> set[str]:
        """The ids in the common rows that a part must not take for its own."""
        return {each for each, owner in self.common_ids.items() if owner != part}


def can_deal(option: str, path: FilePath) -> bool:
    is_json = opening(path).lstrip().startswith(("{", "["))
    return option in ("hits", "labels") or (option == "interpro" and not is_json)


def deal(
    option: str, path: FilePath, hit_columns: str | None, directory: Directory, shelf: IO[bytes]
) -> Dealt:
    rows, kind_of, ids_for = _reading(option, path, hit_columns)
    dealt = Dealt(path, [], {}, [Pile(shelf) for _ in range(directory.size)])
    numbered, kinds, matched, unmatched, stranger = enumerate(rows), set(), 0, 0, ""
    while batch := list(islice(numbered, _ROWS_AT_ONCE)):
        common = {n: row for n, row in batch[:OPENING_ROWS] if n < OPENING_ROWS}
        for number, row in batch:
            if (kind := kind_of(row)) not in kinds:
                kinds.add(kind)
                common[number] = row
        dealt.common.extend(common.items())
        ids_of = ids_for([row for _, row in dealt.common])
        listed = [ids_of(row) for _, row in batch]
        part_of = directory.parts_of(chain(*listed))
        shares: dict[int, list[tuple[int, Any]]] = {}
        for entry, ids in zip(batch, listed, strict=True):
            owners = [part_of[each] for each in ids if each in part_of]
            if entry[0] in common:
                dealt.common_ids.update({each: part_of.get(each, _NOWHERE) for each in ids})
            for owner in owners[:1] if ids_of is gaf_ids else set(owners):
                shares.setdefault(owner, []).append(entry)
            if owners:
                matched += 1
            elif ids:
                unmatched, stranger = unmatched + 1, ids[0]
        for owner, share in shares.items():
            dealt.piles[owner].append(share)
    if unmatched and not matched:
        raise InputError(
            f"none of its ids, such as {stranger!r}, is in {directory.path}. "
            "Check that the two files belong together.",
            path,
        )
    message = f"{matched} of {matched + unmatched} rows are about proteins in {directory.path}"
    if unmatched > 1:  # one may be a header
        log.warning(located(f"{message}; the others, such as {stranger!r}, are left out", path))
    else:
        log.info(located(message, path))
    return dealt


def _reading(option: str, path: FilePath, hit_columns: str | None) -> _Reading:
    start = opening(path)
    if option == "labels" and is_uniprot_entries(start):
        return _Reading(read_fields(path), len, lambda _: lambda row: [row[1]["accession"]])
    if option == "interpro" and start.lstrip().startswith("<"):
        return _Reading(
            xml_matches(path),
            lambda match: (match.analysis, match.entry[:3]),
            lambda _: lambda match: [match.protein],
        )

    def kind_of(row: Row) -> Hashable:
        if row.cells[0].startswith("# Fields:"):
            return tuple(row.cells)
        return len(row.cells), option == "interpro" and is_match(row) and row.cells[3]

    def ids_for(common: list[Row]) -> Ids:
        if option == "labels" and is_gaf(common):
            return gaf_ids
        cells = slice(1 if option == "interpro" and any(map(is_match, common)) else None)
        if option == "hits":
            at = query_column(Excerpt(path, list(enumerate(common))), hit_columns)
            cells = slice(at, at + 1)
        return lambda row: () if row.cells[0][:2] in ("#", "# ", "##") else row.cells[cells]

    rows = rows_in(copied_lines(path), path, option != "labels" or is_from_program(start))
    return _Reading(rows, kind_of, ids_for)


def _indexed(hashed: Sequence[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Sorted hashes, and the part of each."""
    hashes = np.concatenate(hashed)
    order = np.argsort(hashes)
    parts = np.repeat(np.arange(len(hashed), dtype=np.int32), list(map(len, hashed)))[order]
    hashes = hashes[order]
    shared = hashes[1:][(hashes[1:] == hashes[:-1]) & (parts[1:] != parts[:-1])]
    parts[np.searchsorted(hashes, shared)] = _AMBIGUOUS
    return hashes, parts


def _looked_up(
    index: tuple[NDArray[np.int64], NDArray[np.int32]], names: Sequence[str]
) -> NDArray[np.int32]:
    (known, parts), hashes = index, hashes_of(names)
    if not len(known):
        return np.full(len(names), _NOWHERE, np.int32)
    at = np.searchsorted(known, hashes) % len(known)
    return np.where(known[at] == hashes, parts[at], _NOWHERE)
