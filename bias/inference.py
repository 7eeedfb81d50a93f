"""Guessing from the facts alone what the examples are, and what kind each argument is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, count
from typing import Literal

import numpy as np
lazy from scipy.cluster.hierarchy import DisjointSet

from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Predicate

Tables = dict[Predicate, Codes]
Kind = Literal["name", "whole", "real", "structure"]

KEY_TYPE = "example"
FEW = 12
"""A column with no more distinct values than this may well be a category."""


@dataclass(eq=False)
class Column:
    predicate: Predicate
    position: int
    values: set[int]
    kind: Kind
    facts: int
    type: str = ""
    is_link: bool = False
    """Whether other columns hold the same things, so that a variable can join them."""
    is_input: bool = False
    """Whether it is the one by which a test reaches its predicate."""

    @property
    def repeats(self) -> bool:
        """Whether a constant here would hold for several facts."""
        return 2 * len(self.values) <= self.facts or len(self.values) <= FEW


def class_candidates(tables: Tables, symbols: Symbols) -> Iterator[Predicate]:
    """Predicates that give each of many things one of a few names, the likeliest first."""
    ranked = []
    for predicate, rows in tables.items():
        if predicate.arity == 2:
            keys, classes = (len(np.unique(column)) for column in rows.T)
            named = _kind(rows[:, 1], symbols) == "name" or classes == 2
            if keys == len(np.unique(rows, axis=0)) and 1 < classes <= min(FEW, keys - 1) and named:
                hinted = any(word in predicate.name for word in ("class", "label", "target"))
                ranked.append((not hinted, -keys, classes, predicate))
    yield from (predicate for *_, predicate in sorted(ranked))


def typed_columns(
    tables: Tables, symbols: Symbols, keys: set[int]
) -> dict[Predicate, list[Column]]:
    """Columns get one type if they largely hold the same values."""
    columns = {
        predicate: [
            Column(predicate, position, set(codes.tolist()), _kind(codes, symbols), len(rows))
            for position, codes in enumerate(rows.T)
        ]
        for predicate, rows in tables.items()
    }
    for own in columns.values():
        for column in own:
            # Small whole numbers pass for ids by chance, so only one column of them is the key.
            taken = column.kind == "whole" and any(each.type for each in own)
            if not taken and _is_key(column, keys):
                column.type, column.is_link = KEY_TYPE, True
    # Things of the examples' kind may occur that are not examples themselves.
    named = [each.values for own in columns.values() for each in own if each.type]
    kindred = keys.union(*named)
    for column in (each for own in columns.values() for each in own):
        if column.kind == "name" and _is_key(column, kindred):
            column.type, column.is_link = KEY_TYPE, True
    others = [each for own in columns.values() for each in own if not each.type]
    alike = DisjointSet(others)
    for pair in combinations(others, 2):
        if _overlap(*pair):
            alike.merge(*pair)
    things = (f"thing{number or ''}" for number in chain([0], count(2)))
    for members in alike.subsets():
        # A thing has facts about it. A value only ever ends a fact about something else.
        is_link = len(members) > 1 and any(
            each.position < max(each.predicate.arity - 1, 1) for each in members
        )
        first = min(members, key=lambda each: (each.predicate, each.position))
        name = next(things) if is_link else f"{first.predicate.name}_{first.position + 1}"
        for column in members:
            column.type, column.is_link = name, is_link
    return columns


def _kind(codes: Codes, symbols: Symbols) -> Kind:
    kinds = set(map(type, symbols.decode(np.unique(codes))))
    if kinds <= {int, float}:
        return "real" if float in kinds else "whole"
    return "name" if kinds <= {str, int, float} else "structure"


def _is_key(column: Column, keys: set[int]) -> bool:
    shared = len(column.values & keys)
    if column.kind == "whole" and column.position:
        return shared >= 0.9 * max(len(keys), len(column.values))
    return column.kind != "real" and shared >= 0.5 * min(len(keys), len(column.values))


def _overlap(one: Column, other: Column) -> bool:
    smaller, larger = sorted((len(one.values), len(other.values)))
    if one.kind != other.kind or one.kind in ("real", "structure"):
        return False
    shared = len(one.values & other.values)
    if one.kind == "whole":
        return smaller > FEW and shared >= max(0.9 * smaller, 0.5 * larger)
    return shared >= 0.5 * smaller
