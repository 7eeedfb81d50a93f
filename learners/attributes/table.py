"""A table of examples by attributes, from facts, a frame or a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, sparray, spmatrix

from protlog.engine import rows
from protlog.engine.coverage import Indices
from protlog.engine.templates import KEY
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, plain_text

VALUE = Var("Value")

# The descriptors of Azé et al. Each has the protein, then perhaps a term, then perhaps a number.
_SHARES = (Predicate("blastmatchGo", 3), Predicate("blastmatchSw", 3))
_MEASURES = (Predicate("tm", 2), Predicate("pI", 2), Predicate("mm", 2), contract.VALUE)
DESCRIPTORS = (*_SHARES, contract.INTERPRO, *_MEASURES)


class Attribute(NamedTuple):
    goal: Compound
    """Gives an example's value as VALUE; or, if it has no VALUE, is simply true or false."""
    absent_is_zero: bool
    """Otherwise an absent value is unknown."""


@dataclass
class Table:
    keys: list[Term]
    attributes: list[Attribute] = field(default_factory=list)
    examples: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    columns: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    values: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """With `examples` and `columns`, an entry for each number. Facts may give one cell several."""
    nominal: dict[Compound, tuple[Indices, list[Term]]] = field(default_factory=dict)
    """For attributes whose values are names: the examples that have one, and those values."""

    def add(
        self, attributes: Sequence[Attribute], examples: Any, columns: Any, values: Any
    ) -> None:
        """`columns` count from the first of the added attributes."""
        self.columns = np.concatenate(
            [self.columns, columns + len(self.attributes)], dtype=np.int32
        )
        self.examples = np.concatenate([self.examples, examples], dtype=np.int32)
        self.values = np.concatenate([self.values, values], dtype=np.float64)
        self.attributes += attributes

    def take(self, positions: Indices) -> Table:
        """These examples only."""
        new = np.full(len(self.keys), -1, dtype=np.int32)
        new[positions] = np.arange(len(positions))
        kept, nominal = new[self.examples] >= 0, {}
        for goal, (examples, names) in self.nominal.items():
            chosen = np.flatnonzero(new[examples] >= 0)
            nominal[goal] = new[examples[chosen]], [names[each] for each in chosen.tolist()]
        keys = [self.keys[each] for each in positions.tolist()]
        entries = new[self.examples[kept]], self.columns[kept], self.values[kept]
        return Table(keys, self.attributes, *entries, nominal)

    def facts(self) -> KnowledgeBase:
        """The `value/3` facts of a table that came from a frame or a matrix."""
        kb = KnowledgeBase()
        keys = kb.symbols.encode(self.keys)
        kb.add_rows(contract.PROTEIN, keys.reshape(-1, 1))
        names = kb.symbols.encode(each.goal.args[1] for each in self.attributes)
        values = kb.symbols.encode(self.values.tolist())
        kb.add_rows(
            contract.VALUE, np.column_stack([keys[self.examples], names[self.columns], values])
        )
        for goal, (examples, held) in self.nominal.items():
            kb.add(goal.name, kb.symbols.decode(keys[examples]), [goal.args[1]] * len(held), held)
        return kb.select(self.keys)


def table_of_facts(kb: KnowledgeBase, keys: Sequence[Term]) -> Table:
    """The descriptors of some examples, each of which is named once."""
    table, codes = Table(list(keys)), kb.symbols.encode(keys)
    example_of = np.full(len(kb.symbols.terms), -1, dtype=np.int32)
    example_of[codes] = np.arange(len(codes))
    for predicate in DESCRIPTORS:
        facts = kb.rows(predicate)
        if len(facts := rows.distinct(facts[example_of[facts[:, 0]] >= 0])):
            _add_facts(table, kb, predicate, example_of[facts[:, 0]], facts)
    return table


def _add_facts(
    table: Table, kb: KnowledgeBase, predicate: Predicate, examples: Indices, facts: Codes
) -> None:
    is_flag = predicate == contract.INTERPRO
    terms, columns, _ = rows.group(facts[:, 1 : predicate.arity - (not is_flag)].copy())
    named = [tuple(kb.symbols.decode(each)) for each in terms]
    # Sorted, so that ties between attributes do not depend on the order of the facts.
    order = sorted(
        range(len(named)), key=lambda column: order_key(named[column][0]) if named[0] else ()
    )
    columns = np.argsort(order).astype(np.int32)[columns]
    goals = [
        Compound(predicate.name, (KEY, *named[each], VALUE)[: predicate.arity]) for each in order
    ]
    values = np.ones(len(facts)) if is_flag else kb.symbols.numbers[facts[:, -1]]
    nominal = np.unique(columns[np.isnan(values)])
    if len(nominal) and predicate != contract.VALUE:
        protein, *_, value = map(plain_text, kb.symbols.decode(facts[np.isnan(values)][0]))
        raise InputError(f"the {predicate.name} of {protein} is {value}, not a number. Remove it.")
    for column in nominal.tolist():
        own = columns == column
        table.nominal[goals[column]] = examples[own], kb.symbols.decode(facts[own, -1])
    numeric = ~np.isin(columns, nominal)
    attributes = [Attribute(goal, predicate not in _MEASURES) for goal in goals]
    table.add(attributes, examples[numeric], columns[numeric], values[numeric])


def table_of_array(data: Any) -> Table:
    """NaN is an unknown value. In a frame, columns that are not numbers are nominal."""
    if isinstance(data, sparray | spmatrix):
        matrix = csr_array(cast(Any, data)).tocoo()
        known = ~np.isnan(matrix.data)
        table = Table(list(range(matrix.shape[0])))
        attributes = [_attribute(column, True) for column in range(matrix.shape[1])]
        table.add(attributes, matrix.row[known], matrix.col[known], matrix.data[known])
    else:
        table = _table_of_frame(data)
    if np.isinf(table.values).any():
        raise InputError("X holds an infinite value. Use NaN for a value that is unknown.")
    return table


def _table_of_frame(data: Any) -> Table:
    import pandas as pd

    frame = pd.DataFrame(data)
    if not frame.columns.is_unique:
        raise InputError("two columns of X have the same name. Rename one.")
    table = Table(list(map(_term, frame.index if frame.index.is_unique else range(len(frame)))))
    numbers = frame.select_dtypes(["number", "bool"])
    matrix = numbers.to_numpy(dtype=float, na_value=np.nan)
    examples, columns = np.nonzero(~np.isnan(matrix))
    attributes = [_attribute(name, False) for name in numbers.columns]
    table.add(attributes, examples, columns, matrix[examples, columns])
    for name in frame.columns.difference(numbers.columns, sort=False):
        known = np.flatnonzero(frame[name].notna()).astype(np.int32)
        table.nominal[_attribute(name, False).goal] = known, list(map(str, frame[name].dropna()))
    return table


def _attribute(name: object, absent_is_zero: bool) -> Attribute:
    return Attribute(compound(contract.VALUE.name, KEY, _term(name), VALUE), absent_is_zero)


def _term(name: object) -> Term:
    return int(name) if isinstance(name, int | np.integer) else str(name)
