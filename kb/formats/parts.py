"""A FASTA or UniProt file of any size, cut into parts that wait on disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from protlog.kb.cache import text_digest
from protlog.kb.files import FilePath
from protlog.kb.formats.fasta import distinct_proteins, fasta_proteins
from protlog.kb.formats.proteins import Proteome, from_uniprot, other_names
from protlog.kb.formats.table import copied_lines
from protlog.kb.formats.uniprot import checked_entries, distinct_entries
from protlog.kb.shelf import Pile

PROTEINS_AT_ONCE = 20_000

Record = tuple[Any, Any]
"""A protein or a UniProt entry, after its line."""


class Part(NamedTuple):
    path: FilePath
    is_uniprot: bool
    batches: Pile[list[Record]]
    repeats: NDArray[np.intp] = np.empty(0, np.intp)
    """The places of the records that came earlier in the file too."""
    digest: str = ""
    """Of the whole file, unless that is all here."""

    def detached(self) -> Part:
        return self._replace(batches=self.batches.detached())

    def records(self) -> list[Record]:
        repeats = set(self.repeats.tolist())
        return [each for at, each in enumerate(chain(*self.batches)) if at not in repeats]

    def proteome(self) -> Proteome:
        found = _proteome(self.records(), self.path, self.is_uniprot)
        return replace(found, whole_digest=self.digest)

    def names(self) -> tuple[list[str], list[str]]:
        """The ids, and the other names."""
        if not self.is_uniprot:
            return [protein.id for _, protein in self.records()], []
        entries = [entry for _, entry in self.records()]
        return [each["accession"] for each in entries], [*chain(*map(other_names, entries))]


def cut_into_parts(path: FilePath, is_uniprot: bool, shelf: IO[bytes]) -> list[Part]:
    """The last part takes what is left over, so that none is too small to judge a file by."""
    records: Iterator[Record] = (
        checked_entries(path) if is_uniprot else fasta_proteins(copied_lines(path), path)
    )
    piles: list[Pile[list[Record]]] = [Pile(shelf)]
    digests: list[str] = []
    hashed = [np.empty((0, 2), np.int64)]
    while batch := list(islice(records, PROTEINS_AT_ONCE)):
        if not digests:  # so that DNA is refused at once
            _proteome(batch, path, is_uniprot)
        elif len(batch) == PROTEINS_AT_ONCE:
            piles.append(Pile(shelf))
        piles[-1].append(batch)
        texts = [
            (each["accession"], "\t".join(each.values()))
            if is_uniprot
            else (each.id, each.sequence)
            for _, each in batch
        ]
        digests.append(text_digest(chain(*texts)))
        hashed.append(hashes_of(chain(*texts)).reshape(-1, 2))
    if len(piles) < 2:
        return [Part(path, is_uniprot, piles[0])]
    parts = [Part(path, is_uniprot, each, digest=text_digest(digests)) for each in piles]
    return list(_without_repeats(parts, *np.concatenate(hashed).T))


def hashes_of(texts: Iterable[str]) -> NDArray[np.int64]:
    """They stand for texts in this process alone."""
    return np.fromiter(map(hash, texts), np.int64)


def _proteome(records: list[Record], path: FilePath, is_uniprot: bool) -> Proteome:
    if is_uniprot:
        return from_uniprot(list(distinct_entries(records, path)), path)
    return Proteome(path, distinct_proteins(records, path))


def _without_repeats(
    parts: Sequence[Part], ids: NDArray[np.int64], contents: NDArray[np.int64]
) -> Iterator[Part]:
    def record(position: int) -> Record:
        number = min(position // PROTEINS_AT_ONCE, len(parts) - 1)
        return parts[number].records()[position - number * PROTEINS_AT_ONCE]

    order = np.argsort(ids, kind="stable")
    again = np.flatnonzero(np.diff(ids[order]) == 0)
    earlier, later = order[again], order[again + 1]
    same = contents[earlier] == contents[later]
    for pair in zip(earlier[~same].tolist(), later[~same].tolist(), strict=True):
        # The reader refuses these, unless only the hashes of their ids are alike.
        _proteome(list(map(record, pair)), parts[0].path, parts[0].is_uniprot)
    starts = np.arange(len(parts)) * PROTEINS_AT_ONCE
    repeats = np.sort(later[same])
    groups = np.split(repeats, np.searchsorted(repeats, starts[1:]))
    for part, start, end, own in zip(parts, starts, [*starts[1:], len(ids)], groups, strict=True):
        if len(own) < end - start:
            yield part._replace(repeats=own - start)
