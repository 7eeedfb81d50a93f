"""Fact files of any size as a small knowledge base, with each protein's own facts on disk.

Proteins are of one kind if they are alike in all that decides whether they are learned from. One
example stands in for each kind, and has every fact of its proteins. A task on the stand-ins thus
chooses the same proteins, names the same columns and meets the same faults as one on all the facts.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from protlog.engine.canonical import parse
from protlog.engine.facts import QUOTED_CLAUSE, Importer
from protlog.engine.locality import Plan
from protlog.engine.session import Session, is_arff
from protlog.engine.shards import Positions, Sources, hashes_of
from protlog.kb import contract, curation
from protlog.kb.cache import scratch_folder
from protlog.kb.contract import SEQUENCE
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, is_parquet
from protlog.kb.formats.parquet import tables_in
from protlog.kb.labels import group_labels
from protlog.kb.shelf import Pile, open_shelf
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import Predicate, Term

Block = tuple[int, dict[Predicate, Codes]]
"""A number of proteins, and for each predicate the pairs of a protein's row and a value's code."""

_PROTEINS_AT_ONCE = 25_000
_SHARED = frozenset({contract.SUBCLASS, contract.LABEL, contract.EVIDENCE})


class StandIns(KnowledgeBase):
    """Only the first two arguments of a predicate about proteins are kept."""

    def __init__(self, shelf: IO[bytes]) -> None:
        super().__init__()
        self.shelf = shelf
        self._pairs: dict[tuple[int, Predicate], Pile[Codes]] = defaultdict(lambda: Pile(shelf))
        self._kinds: Pile[Codes] = Pile(shelf)
        self._sizes: Counter[Term] = Counter()

    def count(self, examples: Iterable[Term]) -> int:
        """The proteins that some examples stand for."""
        return sum(map(self._sizes.__getitem__, examples))

    def blocks(
        self, examples: Iterable[Term], predicates: Collection[Predicate]
    ) -> Iterator[Block]:
        """The facts of the proteins that some examples stand for."""
        wanted = self.symbols.encode(examples)
        for number, kinds in enumerate(self._kinds):
            chosen = np.isin(kinds, wanted)
            row_of, found = np.cumsum(chosen, dtype=np.int32) - 1, {}
            for predicate in predicates:
                pairs = self._block(number, predicate)
                found[predicate] = pairs = pairs[chosen[pairs[:, 0]]]
                pairs[:, 0] = row_of[pairs[:, 0]]
            yield int(chosen.sum()), found

    def shelve(self, predicate: Predicate, positions: NDArray[np.intp], values: Codes) -> None:
        numbers, rows = np.divmod(positions, _PROTEINS_AT_ONCE)
        pairs = np.column_stack([rows.astype(np.int32), values])
        for number in np.unique(numbers).tolist():
            self._pairs[number, predicate].append(pairs[numbers == number])

    def sort_into_kinds(self, size: int, marks: list[tuple[Predicate, Codes | None]]) -> None:
        """A mark is a fact of a predicate: any, or one with a listed value."""
        distinct: dict[Predicate, NDArray[np.int64]] = {
            predicate: np.empty(0, np.int64) for _, predicate in self._pairs
        }
        for number, start in enumerate(range(0, size, _PROTEINS_AT_ONCE)):
            bits = np.zeros(min(size - start, _PROTEINS_AT_ONCE), np.int64)
            for bit, (predicate, values) in enumerate(marks):
                rows, codes = self._block(number, predicate).T
                bits[rows if values is None else rows[np.isin(codes, values)]] |= 1 << bit
            names = [f"kind {each}" for each in bits.tolist()]
            self._sizes.update(names)
            self._kinds.append(kinds := self.symbols.encode(names))
            for predicate, known in distinct.items():
                pairs = self._block(number, predicate)
                pairs[:, 0] = kinds[pairs[:, 0]]
                distinct[predicate] = np.union1d(known, pairs.view(np.int64))
        for predicate, known in distinct.items():
            pairs = known.view(np.int32).reshape(-1, 2)
            self.add_rows(predicate, pairs[:, np.minimum(range(predicate.arity), 1)])

    def _block(self, number: int, predicate: Predicate) -> Codes:
        piled = self._pairs.get((number, predicate), ())
        return np.concatenate([np.empty((0, 2), np.int32), *piled])


@contextmanager
def stand_ins(
    files: Sequence[FilePath],
    targets: Sequence[Predicate],
    tested: Iterable[Predicate],
    require: Iterable[str],
    exclude: Iterable[str],
) -> Iterator[StandIns | None]:
    """The first of the `targets` that has facts is learned. None if the facts must be held."""
    about_proteins = [each for each, names in contract.ARGUMENTS.items() if names[0] == "protein"]
    named = {name: each for each in (*about_proteins, *tested) for name in (each.name, str(each))}
    required = [named[name] for name in require if name in named]
    deciding = {contract.PROTEIN, *targets, *curation.READ, *required}
    own = {*deciding, *tested}
    if {*require} - named.keys() or own & _SHARED or not all(_can_wait(f, own) for f in files):
        yield None
        return
    with open_shelf() as shelf:
        kb = StandIns(shelf)
        with scratch_folder() as folder, Session() as session:
            plan = Plan(frozenset({*own, SEQUENCE}), _SHARED, False, False, {})
            sources = Sources(session, plan, files, Path(folder))
            found, importer = session.relations(), Importer(session, kb.symbols)
            for predicate in (each for each in found if each not in own):
                kb.add_rows(predicate, importer.relation(predicate))
            target = next((each for each in targets if each in found), targets[-1])
            own &= {*found}
            usable = sources.divisible and QUOTED_CLAUSE not in found and target in own
            if usable:
                size, values = _shelve_all(kb, sources, own, {target, *tested}, target)
        if usable:
            # A protein whose classes are all excluded counts as having none.
            classes = kb.symbols.decode(np.array(list(values[target])))
            kept = group_labels(kb, zip(classes, classes, strict=True), exclude)
            marks: list[tuple[Predicate, Codes | None]] = [(target, kb.symbols.encode(kept))]
            for predicate in sorted(deciding & own):
                terms = map(kb.symbols.terms.__getitem__, values[predicate])
                telling = (each for each in terms if curation.says_hypothetical(predicate, each))
                marks += (predicate, None), (predicate, kb.symbols.encode(list(telling)))
            kb.sort_into_kinds(size, marks)
        yield kb if usable else None


def _can_wait(path: FilePath, own: set[Predicate]) -> bool:
    """Not so a pipe, which might have to be read again, nor tables of terms in users' syntax."""
    if is_parquet(path):
        return all(each.is_plain() for each in tables_in(path) if each.predicate in own)
    return Path(path).is_file() and not is_arff(path)


def _shelve_all(
    kb: StandIns, sources: Sources, own: set[Predicate], read: set[Predicate], target: Predicate
) -> tuple[int, dict[Predicate, set[int]]]:
    """The number of proteins, and each predicate's values. Unless they are `read`, any will do."""
    listing = (batch for each in (contract.PROTEIN, target) for batch in sources.clauses(each))
    proteins = Positions(pc.unique(keys) for keys, _ in listing)
    _refuse_shared_ids(sources, proteins)
    values: dict[Predicate, set[int]] = defaultdict(set)
    for predicate in sorted(own):
        for keys, lines in sources.clauses(predicate):
            codes = np.full(len(keys), kb.symbols.code(""), np.int32)
            if predicate in (*read, curation.KEYWORD, curation.DESCRIPTION):
                coded = _second_arguments(keys, lines).dictionary_encode()
                terms = map(parse, coded.dictionary.to_pylist())
                if predicate not in read:
                    telling = (curation.says_hypothetical(predicate, each) for each in terms)
                    terms = map(("", curation.HYPOTHETICAL).__getitem__, telling)
                codes = kb.symbols.encode(terms)[coded.indices.to_numpy()]
            values[predicate].update(np.unique(codes).tolist())
            # Ids that are neither proteins nor labelled share the last position.
            kb.shelve(predicate, proteins.of(keys) % (len(proteins) + 1), codes)
    return len(proteins) + 1, values


def _refuse_shared_ids(sources: Sources, proteins: Positions) -> None:
    digests = np.zeros(len(proteins) + 1, np.int64)
    for keys, lines in sources.clauses(SEQUENCE):
        at = proteins.of(keys)
        stated = hashes_of(_second_arguments(keys, lines).to_pylist())
        digests[at] = np.where(digests[at], digests[at], stated)
        for row in np.flatnonzero((digests[at] != stated) & (at >= 0)):
            raise InputError(
                f"the id {parse(keys[row].as_py())} has two different sequences. Give each protein "
                "an id of its own, for example with the genome's name in front."
            )


def _second_arguments(keys: Any, lines: Any) -> Any:
    """What stands between `name(Key,` and `).` in each line, cut out without a look at it."""
    name = len(lines[0].as_py().partition(f"({keys[0].as_py()},")[0].encode())
    bounds = np.frombuffer(lines.buffers()[1], np.int32)[lines.offset :][: len(lines) + 1]
    starts = bounds[:-1] + pc.binary_length(keys).to_numpy() + name + len("(,")
    offsets = np.column_stack([starts, bounds[1:] - len(").\n")]).ravel()
    pieces = pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), lines.buffers()[2]
    )
    return pieces.take(np.arange(0, len(pieces), 2))
