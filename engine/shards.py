"""Cutting facts of any size into shards that rules can judge apart, with the same answers.

A shard is a run of consecutive proteins with their own facts, as Prolog lists in a file. The facts
that rules read of no protein in particular, such as an ontology, go with every shard.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.csv

from protlog.engine import bridge
from protlog.engine.canonical import unescape
from protlog.engine.locality import Plan
from protlog.engine.session import Session, refuse_bottomless
from protlog.kb import contract
from protlog.kb.contract import GENOME
from protlog.kb.files import FilePath, copy_text, is_parquet
from protlog.kb.formats.parquet import Table, joined, tables_in
from protlog.kb.terms import Compound, Predicate, String

_SAMPLE = 1000
_FACTS_IN_A_LIST = 250
_BLOCK_BYTES = 2**24


class Spilled(NamedTuple):
    """One predicate's facts from a Prolog file, as `prolog/spill.pl` writes them."""

    path: Path
    predicate: Predicate

    def clauses(self, size: int = _BLOCK_BYTES) -> Iterator[tuple[Any, Any]]:
        """As `Table.clauses`, but `size` is in bytes."""
        with self.path.open("rb") as stream:
            while block := stream.read(size) + stream.readline():
                table = pyarrow.csv.read_csv(
                    pa.py_buffer(block),
                    pyarrow.csv.ReadOptions(column_names=["key", "line"], block_size=len(block)),
                    pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
                    pyarrow.csv.ConvertOptions(column_types={"key": "string", "line": "string"}),
                )
                keys, lines = (column.combine_chunks() for column in table.columns)
                yield keys, pc.binary_join_element_wise(lines, "", "\n")


class Sources:
    """The facts of some files. Those that every shard needs are loaded into the session.

    So are the first few of the others, which is enough to check them against the rules.
    """

    def __init__(
        self, session: Session, plan: Plan, files: Iterable[FilePath], folder: Path
    ) -> None:
        self._session, self._plan, self._folder = session, plan, folder
        self._parts: list[Table | Spilled] = []
        for path in files:
            (self._add_tables if is_parquet(path) else self._add_text)(path)
        loaded = session.relations()
        # The facts inside ACE's begin(model(_)) blocks are loaded, never spilled.
        self.divisible = plan.own.isdisjoint(loaded)
        shared = tuple(each.as_term() for each in loaded if plan.is_shared(each))
        text: String = session.call("spill", "facts_text", shared)
        self.shared = text.text
        for predicate in sorted(plan.own):
            self._load_first(predicate)

    def _add_tables(self, path: FilePath) -> None:
        for table in tables_in(path):
            if table.predicate in self._plan.own:
                self._parts.append(table)
            elif self._plan.is_shared(table.predicate):
                self._load(table.path, (lines for _, lines in table.clauses()))
            elif first := next(table.clauses(1), None):
                self._load(table.path, [first[1]])

    def _add_text(self, path: FilePath) -> None:
        parts = [
            Spilled(self._folder / f"spilled-{len(self._parts) + number}", predicate)
            for number, predicate in enumerate(sorted(self._plan.own))
        ]
        outlets = tuple(Compound("-", (each.predicate.as_term(), str(each.path))) for each in parts)
        shared = tuple(each.as_term() for each in self._plan.shared)
        others = "all" if self._plan.reads_all else "one"
        copy_text(path, source := self._folder / "source.pl")  # too large for /tmp, perhaps
        refuse_bottomless(source, str(path))
        arguments = str(source), str(path), outlets, shared, others
        bridge.run(self._session.limited("spill", "spill_file", *arguments))
        source.unlink()
        self._parts += parts

    def _load_first(self, predicate: Predicate) -> None:
        wanted = _SAMPLE
        for part in self._parts:
            if part.predicate == predicate:
                for _, lines in part.clauses(_SAMPLE * (100 if isinstance(part, Spilled) else 1)):
                    self._load("", [lines[:wanted]])
                    if (wanted := wanted - len(lines)) <= 0:
                        return

    def _load(self, name: FilePath, batches: Iterable[Any]) -> None:
        self._session.load_text((joined(each).decode() for each in batches), str(name), "facts")

    def clauses(self, predicate: Predicate) -> Iterator[tuple[Any, Any]]:
        return (batch for p in self._parts if p.predicate == predicate for batch in p.clauses())

    def cut(self, size: int, cores: int = 0) -> list[Path]:
        """Write shards of `size` proteins; or of more, so as to keep genomes whole.

        With `cores`, the size is lowered so that each core gets as many shards.
        """
        proteins = Positions(keys for keys, _ in self.clauses(contract.PROTEIN))
        if cores:
            size = ceil(len(proteins) / (cores * ceil(len(proteins) / size / cores)))
        allowed = self._between_genomes(proteins) if self._plan.by_genome else None
        starts = np.array(list(_starts(len(proteins), size, allowed)))
        paths = [self._folder / f"shard-{number}.pl" for number in range(len(starts))]
        for keys, lines in _read_ahead(self._wanted_clauses()):
            # An id that is no protein has position -1, and goes with the first shard.
            shards = np.searchsorted(starts[1:], proteins.of(keys), "right")
            if (shards[1:] < shards[:-1]).any():
                order = np.argsort(shards, kind="stable")
                shards, lines = shards[order], lines.take(order)
            for start, end in pairwise(np.flatnonzero(np.diff(shards, prepend=-1, append=-1))):
                with paths[shards[start]].open("ab") as out:
                    out.write(_in_lists(lines[start:end]))
        return paths

    def _wanted_clauses(self) -> Iterator[tuple[Any, Any]]:
        for part in self._parts:
            if isinstance(part, Table):
                yield from part._replace(wanted=self._plan.tested.get(part.predicate)).clauses()
            else:
                yield from part.clauses()
                part.path.unlink()

    def _between_genomes(self, proteins: Positions) -> NDArray[np.intp]:
        """The positions that no genome lies across. None, unless each protein names its genome."""
        spans: dict[str, tuple[int, int]] = {}
        placed = np.zeros(len(proteins) + 1, bool)  # the last stands for ids that are no protein
        for keys, lines in self.clauses(GENOME):
            positions = proteins.of(keys)
            placed[positions] = True
            for key, line, at in zip(keys.to_pylist(), lines.to_pylist(), positions, strict=True):
                genome = _plain(line[len(f"{GENOME.name}({key},") : -len(").\n")])
                first, last = spans.get(genome, (at, at))
                spans[genome] = min(first, at), max(last, at)
        allowed = np.full(len(proteins), placed[:-1].all() and not placed[-1])
        for first, last in spans.values():
            allowed[first + 1 : last + 1] = False
        return np.flatnonzero(allowed)


class Positions:
    """Where each protein comes among the others. Hashes stand for ids, to save memory."""

    def __init__(self, batches: Iterable[Any]) -> None:
        hashes = [np.empty(0, np.int64), *(hashes_of(_listed(keys)) for keys in batches)]
        self._sorted, firsts = np.unique(np.concatenate(hashes), return_index=True)
        self._positions = np.argsort(np.argsort(firsts))

    def __len__(self) -> int:
        return len(self._sorted)

    def of(self, keys: Any) -> NDArray[np.intp]:
        """-1 for an id that is no protein."""
        coded = keys.dictionary_encode()
        hashes = hashes_of(_listed(coded.dictionary))
        at = np.searchsorted(self._sorted, hashes) % len(self)
        found = np.where(self._sorted[at] == hashes, self._positions[at], -1)
        positions: NDArray[np.intp] = found[coded.indices.to_numpy()]
        return positions


def _read_ahead(batches: Iterator[Any]) -> Iterator[Any]:
    """Arrow makes the next batch on another core while this one is used."""
    context = copy_context()

    def read() -> Any:
        return context.run(next, batches, None)

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read)
        while batch := coming.result():
            coming = reader.submit(read)
            yield batch


def _in_lists(lines: Any) -> bytes:
    facts = pc.binary_slice(lines.view(pa.binary()), 0, -len(".\n")).view(pa.string())
    bounds = [*range(0, len(facts), _FACTS_IN_A_LIST), len(facts)]
    lists = pc.binary_join(pa.ListArray.from_arrays(bounds, facts), ",")
    return joined(pc.binary_join_element_wise("[", lists, "].\n", ""))


def _listed(texts: Any) -> list[str]:
    """Quicker than `to_pylist`."""
    return list(texts.to_numpy(zero_copy_only=False))


def hashes_of(keys: Sequence[str]) -> NDArray[np.int64]:
    text = "\n".join(keys)
    if any(each in text for each in ("\\", " ", "''", "(", "[", "{", '"')):
        return np.fromiter(map(hash, map(_plain, keys)), np.int64, len(keys))
    return np.fromiter(map(hash, text.replace("'", "").split("\n")), np.int64, len(keys))


def _plain(text: str) -> str:
    """The same for a term however it was quoted or spaced."""
    return unescape(text[1:-1]) if text[0] == "'" else text.replace(" ", "")


def _starts(proteins: int, size: int, allowed: NDArray[np.intp] | None) -> Iterator[int]:
    start = 0
    while start < proteins:
        yield start
        start += size
        if allowed is not None:
            start = int(next(iter(allowed[np.searchsorted(allowed, start) :]), proteins))
