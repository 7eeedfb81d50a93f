"""A table of examples by attributes, from facts, a frame or a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array, sparray, spmatrix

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


class Names(NamedTuple):
    """The values of a nominal attribute: the examples that have one, and its place in `names`."""

    examples: Indices
    codes: Indices
    names: list[Term]

    @classmethod
    def of(cls, examples: Indices, values: list[Term]) -> Names:
        names = sorted(set(values), key=order_key)
        code_of = {name: code for code, name in enumerate(names)}
        return cls(examples, np.fromiter(map(code_of.__getitem__, values), np.int32), names)


@dataclass
class Table:
    keys: list[Term]
    attributes: list[Attribute] = field(default_factory=list)
    examples: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    columns: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    values: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """With `examples` and `columns`, an entry for each number."""
    nominal: dict[Compound, Names] = field(default_factory=dict)
    repeats: bool = False
    """Whether some cell has several entries, as facts allow."""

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
        for goal, (examples, codes, names) in self.nominal.items():
            chosen = new[examples] >= 0
            nominal[goal] = Names(new[examples[chosen]], codes[chosen], names)
        keys = [self.keys[each] for each in positions.tolist()]
        entries = new[self.examples[kept]], self.columns[kept], self.values[kept]
        return Table(keys, self.attributes, *entries, nominal, self.repeats)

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
        for goal, (examples, codes, listed) in self.nominal.items():
            held = [listed[code] for code in codes.tolist()]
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
    table.repeats |= len(rows.distinct(np.column_stack([examples, columns]))) < len(facts)
    values = np.ones(len(facts)) if is_flag else kb.symbols.numbers[facts[:, -1]]
    nominal = np.unique(columns[np.isnan(values)])
    if len(nominal) and predicate != contract.VALUE:
        protein, *_, value = map(plain_text, kb.symbols.decode(facts[np.isnan(values)][0]))
        raise InputError(f"the {predicate.name} of {protein} is {value}, not a number. Remove it.")
    for column in nominal.tolist():
        own = columns == column
        table.nominal[goals[column]] = Names.of(examples[own], kb.symbols.decode(facts[own, -1]))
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
    frame = pd.DataFrame(data)
    if not frame.columns.is_unique:
        raise InputError("two columns of X have the same name. Rename one.")
    untyped = [name for name, kind in frame.dtypes.items() if kind == np.dtype(object)]
    frame = frame.astype(
        frame[untyped].convert_dtypes().dtypes.to_dict()
    )  # numbers held as objects
    table = Table(list(map(_term, frame.index if frame.index.is_unique else range(len(frame)))))
    numbers = frame.select_dtypes(["number", "bool"])
    matrix = numbers.to_numpy(dtype=float, na_value=np.nan)
    examples, columns = np.nonzero(~np.isnan(matrix))
    attributes = [_attribute(name, False) for name in numbers.columns]
    table.add(attributes, examples, columns, matrix[examples, columns])
    for name in frame.columns.difference(numbers.columns, sort=False):
        known = np.flatnonzero(frame[name].notna()).astype(np.int32)
        values: list[Term] = list(map(str, frame[name].dropna()))
        table.nominal[_attribute(name, False).goal] = Names.of(known, values)
    return table


def _attribute(name: object, absent_is_zero: bool) -> Attribute:
    return Attribute(compound(contract.VALUE.name, KEY, _term(name), VALUE), absent_is_zero)


def _term(name: object) -> Term:
    return int(name) if isinstance(name, int | np.integer) else str(name)
