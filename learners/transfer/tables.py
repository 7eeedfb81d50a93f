"""Evidence as columns, and its way into facts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import Predicate, Term
from protlog.learners.transfer.proteins import Numbers

# What each argument after the protein is. A share has two decimals, and a count is whole.
ARGUMENTS = {
    "top_hit": ("prototype", "count"),
    "weak_hit_alone": ("count",),
    "ortholog": ("prototype", "share"),
    "homolog": ("class", "prototype", "count", "share", "share"),
    "homolog_vote": ("class", "share"),
    "closest_vote": ("class", "share"),
    "homolog_lead": ("class", "share"),
    "ortholog_class": ("class", "prototype", "share"),
    "known_domains": ("count",),
    "domain_points": ("class", "domain", "count", "count", "share"),
    "domain_share": ("class", "domain", "share"),
    "architecture_points": ("class", "count", "count", "share"),
    "known_terms": ("count",),
    "term_points": ("class", "term", "count", "count", "share"),
    "term_share": ("class", "term", "share"),
    "lookalike_vote": ("class", "share"),
    "known_neighbours": ("count",),
    "neighbour_vote": ("class", "share"),
}
PREDICATES = {name: Predicate(name, 1 + len(kinds)) for name, kinds in ARGUMENTS.items()}
CANDIDATES = Predicate("candidates", 2)


class Table(NamedTuple):
    """The facts of one predicate. Proteins, classes and other names are positions in lists."""

    name: str
    rows: Numbers
    columns: tuple[NDArray[Any], ...]

    @classmethod
    def of_matrix(cls, name: str, matrix: csr_array) -> Table:
        """From a share for each protein and class."""
        cells = matrix.tocoo()
        return cls(name, cells.row.astype(np.intp), (cells.col, cells.data))

    @property
    def has_class(self) -> bool:
        return ARGUMENTS[self.name][0] == "class"

    def keys(self, class_count: int) -> Numbers:
        """One number for each pair of protein and class."""
        return np.asarray(self.rows * class_count + self.columns[0])

    def where(self, kept: NDArray[np.bool_]) -> Table:
        return Table(self.name, self.rows[kept], tuple(each[kept] for each in self.columns))


class Writer:
    """Adds tables to a knowledge base. `names` has the list for each kind of named argument."""

    def __init__(self, kb: KnowledgeBase, names: dict[str, Sequence[Term]]) -> None:
        self._kb, self._names = kb, names
        self._parts: dict[Predicate, list[Codes]] = {}

    def codes(self, kind: str, column: NDArray[Any]) -> Codes:
        whole = np.rint(column * 100 if kind == "share" else column).astype(np.int64)
        lowest = whole.min(initial=0)
        present = np.flatnonzero(np.bincount(whole - lowest))
        values: Any = (present + lowest).tolist()
        if kind == "share":
            values = (each / 100 for each in values)
        elif kind != "count":
            values = map(self._names[kind].__getitem__, values)
        codes = np.zeros(present.max(initial=0) + 1, dtype=np.int32)
        codes[present] = self._kb.symbols.encode(values)
        return np.asarray(codes[whole - lowest])

    def add(self, table: Table, proteins: Codes) -> None:
        """`proteins` has a code for each row number."""
        columns = map(self.codes, ARGUMENTS[table.name], table.columns, strict=True)
        rows = np.column_stack([proteins[table.rows], *columns])
        self._parts.setdefault(PREDICATES[table.name], []).append(rows)

    def finish(self) -> None:
        while self._parts:
            predicate, parts = self._parts.popitem()
            self._kb.add_rows(predicate, np.concatenate(parts))


def spread(items: Numbers, matrix: csr_array) -> tuple[Numbers, Numbers]:
    """For each entry of the matrix's rows `items`: the position in `items`, and the entry's own."""
    sizes = np.diff(matrix.indptr)[items]
    owners = np.repeat(np.arange(len(items)), sizes)
    within = np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return owners, matrix.indptr[items][owners] + within


def firsts(sorted_keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Marks the first of each run of equal keys."""
    return np.asarray(np.diff(sorted_keys, prepend=-1) != 0)


def ranks(sorted_keys: NDArray[Any]) -> Numbers:
    """Each position within its run of equal keys."""
    return np.asarray(np.arange(len(sorted_keys)) - np.searchsorted(sorted_keys, sorted_keys))


def divided(matrix: csr_array, totals: NDArray[np.float64]) -> csr_array:
    """Each row over its total."""
    data = matrix.data / np.repeat(totals, np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
