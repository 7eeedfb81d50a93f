"""Which examples pass each test that a template stands for, from one search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from protlog.engine import rows
from protlog.engine.bindings import Bindings
from protlog.engine.database import Database
from protlog.engine.forms import Candidate, Form
from protlog.engine.jobs import Batch, Job, NotNumbersError
from protlog.engine.templates import Template
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, substitute

type Indices = NDArray[np.int32]

_FEW = 4  # candidates, of which one is too much of the table to be worth copying
_NO_SLOT = ({0: 0},)  # the order for a column that a candidate does not use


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
    first_feature: int
    """The number of its first feature in the table that it came from."""

    def test(self, feature: int, level: int) -> tuple[Compound, ...]:
        terms, threshold = self.database.kb.symbols.terms, self.template.threshold
        codes = dict(zip(self.template.constant_slots, self.constants[feature], strict=True))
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
            for level in levels if self.template.ascending else reversed(levels):
                yield self.test(feature, level), self.keys[entries[self.levels[entries] >= level]]


class Coverages:
    """The coverages of several candidates in one table, with features numbered across them."""

    def __init__(self, database: Database, candidates: Sequence[Candidate], batch: Batch) -> None:
        self.candidates = candidates
        self._database = database
        self._thresholds: dict[int, Codes] = {}
        self._parts: dict[int, Coverage] = {}
        self.failures: dict[int, NotNumbersError] = {}
        """Why some of the candidates could not run. They have no entries."""
        for index, job in enumerate(batch.jobs):
            if not job.failure and candidates[index].form.threshold:
                try:
                    self._thresholds[index] = _level(
                        database, candidates[index].form, batch.rows(index)
                    )
                except NotNumbersError as error:
                    job.failure = error
            if job.failure:
                self.failures[index] = job.failure
        widths = np.array([job.plan.width for job in batch.jobs], dtype=np.int32)
        slots = np.array([len(each.form.orders) for each in candidates], dtype=np.int32)
        if self.failures:
            widths[list(self.failures)] = 0
        bounds = np.array(batch.bounds, dtype=np.int32)
        tabulated = _tabulate(batch.cells, bounds, widths, slots, int(slots.max()))
        self.keys, self.features, self.levels, self._starts, constants = tabulated
        self.owners: Indices = constants[:, 0].copy()
        """The candidate that each feature belongs to."""
        self._constants = constants[:, 1:]
        if self._constants.size:
            order = np.lexsort([*map(np.array, self._ranks()[::-1]), self.owners])
            self._constants = self._constants[order]
            self.features = order.argsort().astype(np.int32).take(self.features)

    def part(self, index: int) -> Coverage:
        """Copied out, so that a tree's tests do not keep the whole table in memory."""
        if index not in self._parts:
            candidate, entries = self.candidates[index], slice(*self._starts[index : index + 2])
            first, end = self.owners.searchsorted(np.array([index, index + 1], np.int32)).tolist()
            copy = len(self.candidates) > _FEW
            self._parts[index] = Coverage(
                candidate.template,
                self._database,
                self._constants[first:end, : len(candidate.form.orders)],
                self._thresholds.get(index, self.keys[:0].copy()),
                np.array(self.keys[entries], copy=copy),
                self.features[entries] - first,
                np.array(self.levels[entries], copy=copy),
                first,
            )
        return self._parts[index]

    def _ranks(self) -> list[list[int]]:
        """Listed constants are tried in the order of their list, others in the standard order."""
        terms, owners, columns = self._database.kb.symbols.terms, self.owners.tolist(), []
        for slot, codes in enumerate(self._constants.T.tolist()):
            orders = [each.form.orders[slot : slot + 1] or _NO_SLOT for each in self.candidates]
            pairs = [(orders[owner][0], code) for owner, code in zip(owners, codes, strict=True)]
            unlisted = {code for order, code in pairs if order is None}
            ordered = sorted(unlisted, key=lambda code: order_key(terms[code]))
            standard = {code: rank for rank, code in enumerate(ordered)}
            columns.append([(order or standard)[code] for order, code in pairs])
        return columns


def cover(
    database: Database, candidates: Sequence[Candidate], starts: Sequence[Bindings]
) -> Iterator[Coverages]:
    """Apply each candidate to the solutions of the query that it extends."""
    jobs = [
        Job(each.form.plan, start, each.account) if each.form.plan else each.job(database, start)
        for each, start in zip(candidates, starts, strict=True)
    ]
    for batch in database.runner.run(jobs):
        yield Coverages(database, candidates[batch.first : batch.first + len(batch.jobs)], batch)


def _level(database: Database, form: Form, results: Codes) -> Codes:
    """Replace each result's value by the strictest threshold that it passes, or else -1.

    Gives the thresholds, from the loosest.
    """
    assert form.threshold
    column, sign = 1 + len(form.orders), 1 if form.ascending else -1
    distinct, groups, _ = rows.group(results[:, column : column + 1].copy())
    values = sign * database.numbers(distinct[:, 0])
    if form.listed:
        codes = database.codes(form.listed)
    elif results.shape[1] == column + 1:
        codes = distinct[:, 0]
    else:
        codes = rows.distinct(results[:, -1:].copy())[:, 0]
    bounds, firsts = np.unique(sign * database.numbers(codes), return_index=True)
    passed = (
        bounds.searchsorted(values, side="left" if form.threshold in ("<", ">") else "right") - 1
    )
    results[:, column] = passed.astype(np.int32).take(groups)
    return codes[firsts]


@njit(cache=True, nogil=True)
def _tabulate(
    cells: Codes, bounds: Indices, widths: Indices, slots: Indices, most_slots: int
) -> tuple[Codes, Indices, Indices, Indices, Codes]:
    """From each job's rows of example, constants and perhaps level; a width of 0 skips a job.

    Gives the entries' keys, features and levels, where each job's start, and for each feature
    its job and constants.
    """
    size = 0
    for job in range(len(widths)):
        size += (bounds[job + 1] - bounds[job]) // widths[job] if widths[job] else 0
    keys, features = np.empty(size, np.int32), np.empty(size, np.int32)
    levels, starts = np.empty(size, np.int32), np.empty(len(widths) + 1, np.int32)
    constants = np.empty((size, 1 + most_slots), np.int32)
    entries = feature_count = starts[0] = 0
    for job in range(len(widths)):
        width, count, end = widths[job], slots[job], entries
        if width and bounds[job + 1] > bounds[job]:
            table = np.empty(((bounds[job + 1] - bounds[job]) // width, count), np.int32)
            for cell in range(bounds[job], bounds[job + 1], width):
                keys[end], levels[end] = (
                    cells[cell],
                    cells[cell + 1 + count] if width > 1 + count else 0,
                )
                for column in range(count):
                    table[end - entries, column] = cells[cell + 1 + column]
                end += levels[end] >= 0
            distinct, groups, _ = rows.group(table[: end - entries])
            latest, first = np.full(len(distinct), -1, np.int32), entries
            for row in range(first, end):
                group = groups[row - first]
                if latest[group] >= 0 and keys[latest[group]] == keys[row]:
                    levels[latest[group]] = max(levels[latest[group]], levels[row])
                else:
                    keys[entries], levels[entries] = keys[row], levels[row]
                    features[entries], latest[group] = feature_count + group, entries
                    entries += 1
            for group in range(len(distinct)):
                constants[feature_count, 0] = job
                for column in range(most_slots):
                    constants[feature_count, 1 + column] = (
                        distinct[group, column] if column < count else 0
                    )
                feature_count += 1
        starts[job + 1] = entries
    return keys[:entries], features[:entries], levels[:entries], starts, constants[:feature_count]
