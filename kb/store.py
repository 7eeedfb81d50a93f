"""The knowledge base: facts held as integer-coded columns."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

import numpy as np
lazy import pandas as pd

from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, is_named_parquet, writing
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Predicate, Term, atom_text
lazy from protlog.kb.formats.parquet import write_tables

_FACTS_PER_BLOCK = 100_000


class KnowledgeBase:
    """Ground facts, one table of codes for each predicate.

    It is also a sequence of examples, by default its proteins. Indexing it gives the same facts
    with fewer examples, which is how scikit-learn's splitters make folds of it.
    """

    def __init__(
        self,
        symbols: Symbols | None = None,
        relations: dict[Predicate, Codes] | None = None,
        selection: Codes | None = None,
    ) -> None:
        self.symbols = symbols or Symbols()
        self.relations = {} if relations is None else relations
        self.selection = selection

    @classmethod
    def from_frames(cls, frames: Mapping[str, pd.DataFrame]) -> KnowledgeBase:
        """One predicate for each frame and one argument for each of its columns.

        A row with a missing value states nothing and is left out.
        """
        kb = cls()
        for name, frame in frames.items():
            predicate = Predicate(name, frame.shape[1])
            columns = (column.tolist() for _, column in frame.dropna().items())
            kb.add(name, *(as_arguments(predicate, *column) for column in enumerate(columns)))
        return kb

    @classmethod
    def joined(cls, parts: Iterable[KnowledgeBase]) -> KnowledgeBase:
        """All the facts of several knowledge bases."""
        kb = cls()
        for part in parts:
            kb.extend(part)
        return kb

    def add(self, name: str, *columns: Iterable[Term]) -> None:
        """Append facts, given as one column for each argument."""
        rows = np.column_stack([self.symbols.encode(column) for column in columns])
        self.add_rows(Predicate(name, len(columns)), rows)

    def add_rows(self, predicate: Predicate, rows: Codes) -> None:
        if len(rows):
            self.relations[predicate] = np.concatenate([self.rows(predicate), rows])

    def extend(self, other: KnowledgeBase) -> None:
        """Append all the facts of another knowledge base."""
        ours = self.symbols.encode(other.symbols.terms)
        for predicate, rows in other.relations.items():
            self.add_rows(predicate, ours[rows])

    def rows(self, predicate: Predicate) -> Codes:
        return self.relations.get(predicate, np.empty((0, predicate.arity), dtype=np.int32))

    def facts(self, predicate: Predicate) -> Iterator[tuple[Term, ...]]:
        """The arguments of each fact of a predicate."""
        return zip(*map(self.symbols.decode, self.rows(predicate).T), strict=True)

    def frame(self, name: str, arity: int | None = None) -> pd.DataFrame:
        """The facts of a predicate. `arity` is needed only where two predicates share the name."""
        known = {*self.relations, *contract.ARGUMENTS}
        matches = [each for each in known if each.name == name and arity in (None, each.arity)]
        if len(matches) != 1:
            found = ", ".join(sorted(map(str, matches))) or "no predicate"
            raise InputError(f"{name!r} names {found} in this knowledge base.")
        columns = contract.ARGUMENTS.get(matches[0], range(matches[0].arity))
        return pd.DataFrame(list(self.facts(matches[0])), columns=list(columns))

    def select(self, examples: Iterable[Term]) -> KnowledgeBase:
        """The same facts, with these examples only."""
        return KnowledgeBase(self.symbols, self.relations, self.symbols.encode(examples))

    @property
    def example_codes(self) -> Codes:
        if self.selection is not None:
            return self.selection
        proteins = self.rows(contract.PROTEIN)[:, 0]
        return proteins[np.sort(np.unique(proteins, return_index=True)[1])]

    @property
    def examples(self) -> list[Term]:
        return self.symbols.decode(self.example_codes)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self.example_codes)

    def __getitem__(self, positions: Any) -> KnowledgeBase:
        chosen = np.atleast_1d(self.example_codes[positions])
        return KnowledgeBase(self.symbols, self.relations, chosen)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(rows)}" for name, rows in self.relations.items())
        return f"KnowledgeBase({sizes})"

    def clauses(self, predicate: Predicate) -> Iterator[str]:
        """The facts of a predicate as Prolog source, in blocks of many lines."""
        name, rows = atom_text(predicate.name), self.rows(predicate)
        if not predicate.arity:
            yield f"{name}.\n" * len(rows)
            return
        for start in range(0, len(rows), _FACTS_PER_BLOCK):
            columns = map(self.symbols.texts, rows[start : start + _FACTS_PER_BLOCK].T)
            arguments = map(", ".join, zip(*columns, strict=True))
            yield f"{name}(" + f").\n{name}(".join(arguments) + ").\n"

    def write(self, path: FilePath | None) -> None:
        """Save a fact file that loads beside any other, or a folder of tables named `.parquet`."""
        write_parts([self], path)

    def write_to(self, out: TextIO) -> None:
        predicates = list(dict.fromkeys([*contract.ARGUMENTS, *self.relations]))
        out.write(":- encoding(utf8).\n" + declarations(predicates))
        for predicate in predicates:
            out.writelines(self.clauses(predicate))


def write_parts(parts: Iterable[KnowledgeBase], path: FilePath | None) -> None:
    """Save several knowledge bases as one, holding only one at a time."""
    if path and is_named_parquet(path):
        write_tables(parts, path)
        return
    with writing(path) as out:
        for part in parts:
            part.write_to(out)


def declarations(predicates: Iterable[Predicate]) -> str:
    """Without these, loading a second file would wipe the facts of the first."""
    listed = ", ".join(map(str, predicates))
    kinds = ("multifile", "dynamic", "discontiguous") if listed else ()
    return "".join(f":- {kind}(({listed})).\n" for kind in kinds)


def as_arguments(predicate: Predicate, position: int, values: list[Any]) -> list[Any]:
    """Make ids atoms and measurements numbers, wherever the contract says which is which."""
    if predicate not in contract.ARGUMENTS or (predicate == contract.VALUE and position):
        return [str(value).lower() if isinstance(value, bool) else value for value in values]
    argument = contract.ARGUMENTS[predicate][position]
    numeric = argument in contract.NUMERIC_ARGUMENTS
    for value in values:
        if not isinstance(value, (int, float) if numeric else (str, int)):
            wanted = "numbers" if numeric else "text (read it with dtype=str, or 1.10 becomes 1.1)"
            raise InputError(f"the {argument} column of {predicate} holds {value!r}, not {wanted}.")
    return values if numeric else list(map(str, values))
