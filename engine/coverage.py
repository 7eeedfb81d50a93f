"""Which examples pass each test that a template stands for, from one join."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from protlog.engine import rows
from protlog.engine.database import Bindings, Database
from protlog.engine.templates import KEY, Choices, Slot, Template, Threshold
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, Var, substitute

Indices: TypeAlias = NDArray[np.int32]


@dataclass(eq=False)
class Coverage:
    """A sparse table of examples by features.

    A feature is one combination of constants. Thresholds are numbered from the loosest, and
    an entry's level is the strictest that its example passes; without thresholds it is 0.
    """

    template: Template
    database: Database
    constants: Codes
    """A row for each feature, in the order in which tests are tried."""
    thresholds: Codes
    keys: Codes
    features: Indices
    levels: Indices

    @property
    def ascending(self) -> bool:
        """Whether stricter thresholds are larger numbers."""
        threshold = self.template.threshold
        return threshold is None or threshold.operator in (">", ">=")

    def test(self, feature: int, level: int) -> tuple[Compound, ...]:
        terms, threshold = self.database.kb.symbols.terms, self.template.threshold
        codes = dict(zip(_constant_slots(self.template), self.constants[feature], strict=True))
        if threshold:
            codes[threshold.slot] = self.thresholds[level]
        values = {slot: terms[code] for slot, code in codes.items()}
        return tuple(substitute(literal, values) for literal in self.template.literals)

    def passing(self, feature: int, level: int) -> Codes:
        """The keys of the examples that pass a test."""
        return self.keys.compress((self.features == feature) & (self.levels >= level))

    def __len__(self) -> int:
        return len(self.constants) * (len(self.thresholds) if self.template.threshold else 1)

    def tests(self) -> Iterator[tuple[tuple[Compound, ...], Codes]]:
        """Every test in turn, with the keys of the examples that pass it."""
        order = np.argsort(self.features, kind="stable")
        bounds = np.searchsorted(self.features[order], np.arange(len(self.constants) + 1))
        levels = range(len(self.thresholds) if self.template.threshold else 1)
        for feature in range(len(self.constants)):
            entries = order[bounds[feature] : bounds[feature + 1]]
            for level in levels if self.ascending else reversed(levels):
                yield self.test(feature, level), self.keys[entries[self.levels[entries] >= level]]


def cover(database: Database, template: Template, bindings: Bindings) -> Coverage:
    """Apply a template to the solutions of the query that it extends."""
    threshold, slots = template.threshold, _constant_slots(template)
    wanted = set(slots)
    if threshold:
        source = dict(template.slots)[threshold.slot]
        wanted |= {threshold.variable, source} if isinstance(source, Var) else {threshold.variable}
    literals = template.literals[:-1] if threshold else template.literals
    solved = database.solve(bindings, literals, wanted, dict(template.slots))
    entries = solved.columns((KEY, *slots))
    if threshold:
        thresholds, passed = _thresholds(database, solved, threshold, source)
        entries, groups, _ = rows.group(entries[passed >= 0])
        levels = np.zeros(len(entries), dtype=np.int32)
        np.maximum.at(levels, groups, passed[passed >= 0])
    else:
        thresholds, levels = np.empty(0, dtype=np.int32), np.zeros(len(entries), dtype=np.int32)
    constants, features, _ = rows.group(entries[:, 1:].copy())
    if len(constants) > 1:
        ranks = [_ranks(database, *pair) for pair in zip(slots.values(), constants.T, strict=True)]
        order = np.lexsort(ranks[::-1])
        constants, features = constants[order], np.argsort(order).astype(np.int32)[features]
    return Coverage(template, database, constants, thresholds, entries[:, 0], features, levels)


def _constant_slots(template: Template) -> dict[Var, Slot]:
    threshold = template.threshold
    return {var: slot for var, slot in template.slots if not threshold or var != threshold.slot}


def _thresholds(
    database: Database, solved: Bindings, threshold: Threshold, slot: Slot
) -> tuple[Codes, Indices]:
    """The thresholds from the loosest, and the strictest that each solution passes (or -1)."""
    if isinstance(slot, Choices):
        codes = database.codes(slot)
    else:
        codes = rows.distinct(solved.columns([slot or threshold.variable]))[:, 0]
    sign = 1 if threshold.operator in (">", ">=") else -1
    bounds, firsts = np.unique(sign * database.numbers(codes), return_index=True)
    values = sign * database.numbers(solved.column(threshold.variable))
    strict = threshold.operator in (">", "<")
    passed = np.searchsorted(bounds, values, side="left" if strict else "right") - 1
    return codes[firsts], passed.astype(np.int32)


def _ranks(database: Database, slot: Slot, codes: Codes) -> list[int]:
    """Listed constants are tried in the order of their list, others in Prolog's standard order."""
    if isinstance(slot, Choices):
        ordered = database.codes(slot).tolist()
    else:
        terms = database.kb.symbols.terms
        ordered = sorted(set(codes.tolist()), key=lambda code: order_key(terms[code]))
    rank = {code: position for position, code in enumerate(dict.fromkeys(ordered))}
    return [rank[code] for code in codes.tolist()]
