"""Running plans in batches, within limits, with the answers that they need fetched first."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from protlog.engine import limits, search
from protlog.engine.bindings import Bindings
from protlog.engine.lookups import AskedLookup
from protlog.engine.plans import Plan
from protlog.engine.session import Place
from protlog.kb.errors import InputError
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Term, term_text

_BATCH_CELLS = 4_000_000
_STEPS_PER_SECOND = 100_000_000
_STEPS_PER_JOB = 500  # what a job costs beside its search


class NotNumbersError(InputError):
    """A comparison met something that is not a number."""

    def __init__(self, value: Term, among_numbers: bool) -> None:
        super().__init__(
            f"the facts hold {term_text(value)} where this mode compares numbers. "
            "If it stands for an unknown value, remove those facts."
        )
        self.among_numbers = among_numbers


def numbers_of(codes: Codes, symbols: Symbols) -> NDArray[np.float64]:
    values = symbols.numbers.take(codes)
    others = np.isnan(values)
    if others.any():
        raise NotNumbersError(symbols.terms[codes[others][0]], not others.all())
    return values


@dataclass(eq=False, slots=True)
class Account:
    """Who is blamed for a job's errors, and charged with its time."""

    place: Place = (None, None, None)
    seconds: float = 0.0

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except NotNumbersError:
            raise
        except InputError as error:
            raise error.at(*self.place) from None
        except MemoryError:
            raise self.too_large() from None

    def too_large(self) -> InputError:
        return InputError(
            "this rmode gives a query too many solutions to hold. "
            "Limit its uses, as in rmode(2: ...), or make its variables fewer.",
            *self.place,
        )


@dataclass(eq=False, slots=True)
class Job:
    plan: Plan
    bindings: Bindings
    account: Account
    failure: NotNumbersError | None = None
    """Once it has run: why its results mean nothing."""


class Batch(NamedTuple):
    """The results of some jobs that follow each other, from the one numbered `first`."""

    first: int
    jobs: Sequence[Job]
    cells: Codes
    bounds: list[int]

    def rows(self, index: int) -> Codes:
        cells = self.cells[self.bounds[index] : self.bounds[index + 1]]
        return cells.reshape(-1, self.jobs[index].plan.width)


class Runner:
    """`time_limit` bounds the steps for one example, as it does the time of a Prolog goal."""

    def __init__(self, symbols: Symbols, time_limit: float) -> None:
        self._symbols = symbols
        self._most_steps = int(min(time_limit * _STEPS_PER_SECOND or np.inf, 2**62))

    def run(self, jobs: Sequence[Job]) -> Iterator[Batch]:
        """The time until the next batch is asked for is shared among the jobs of this one."""
        self._fill_lookups(jobs)
        table = np.zeros((len(jobs), search.COMPARED + 1), dtype=np.int64)
        table[:, search.PROGRAM] = [job.plan.address for job in jobs]
        table[:, search.TABLE] = [job.bindings.address for job in jobs]
        table[:, search.LENGTH] = [len(job.bindings.table) for job in jobs]
        table[:, search.ODD_CODE] = -1
        first, total = 0, 0
        while first < len(jobs):
            start = time.perf_counter()
            end, cells = self._search(jobs, table, first)
            done, report = jobs[first:end], table[first:end]
            total += len(cells)
            if total > limits.MOST_CELLS:
                largest = np.diff(report[:, search.END], prepend=0).argmax()
                raise done[int(largest)].account.too_large()
            ends, work, odd_codes, compared = report[:, search.END :].T.tolist()
            if max(odd_codes) >= 0:
                for job, code, any_number in zip(done, odd_codes, compared, strict=True):
                    if code >= 0:
                        job.failure = NotNumbersError(self._symbols.terms[code], bool(any_number))
            yield Batch(first, done, cells, [0, *ends])
            rate = (time.perf_counter() - start) / (sum(work) + _STEPS_PER_JOB * len(done))
            for job, steps in zip(done, work, strict=True):
                job.account.seconds += rate * (steps + _STEPS_PER_JOB)
            first = end

    def _search(self, jobs: Sequence[Job], table: search.Longs, index: int) -> tuple[int, Codes]:
        """One batch, for which room is made as it proves to be needed."""
        results, room, row, written = np.empty(1 << 14, dtype=np.int32), 1 << 10, 0, 0
        while True:
            slots, seen = np.zeros(room, dtype=np.int64), np.empty(room // 2, dtype=np.int32)
            outcome, index, row, written = search.search(
                table,
                index,
                row,
                results,
                written,
                _BATCH_CELLS,
                slots,
                seen,
                self._symbols.numbers,
                self._most_steps,
            )
            if outcome == search.FINISHED:
                return index, results[:written]
            account = jobs[index].account
            if outcome == search.ENDLESS:
                raise InputError(
                    f"this rmode's search has no end after {self._most_steps:,} steps on one "
                    "example. Make its variables fewer, or raise --time-limit.",
                    *account.place,
                )
            if outcome == search.RESULTS_FULL:
                if len(results) >= limits.MOST_CELLS:
                    raise account.too_large()
                before, size = results, min(8 * len(results), limits.MOST_CELLS)
                results = np.empty(size, dtype=np.int32)
                results[:written] = before[:written]
            if outcome == search.SEEN_FULL:
                room *= 4
                if 3 * room > limits.MOST_CELLS:
                    raise account.too_large()

    def _fill_lookups(self, jobs: Sequence[Job]) -> None:
        """Find the inputs with which the jobs will reach each asked lookup, and ask for all."""
        asking = [(job, *job.plan.asks) for job in jobs if job.plan.asks]
        if not asking:
            return
        earlier = [Job(plan, job.bindings, job.account) for job, _, plan in asking]
        for batch in self.run(earlier):
            wanted: dict[AskedLookup, list[tuple[Job, Codes]]] = defaultdict(list)
            for index, before in enumerate(batch.jobs):
                job, lookup, _ = asking[batch.first + index]
                job.failure = before.failure
                if not job.failure:
                    wanted[lookup].append((job, batch.rows(index)[:, 1:]))
            for lookup, questions in wanted.items():
                _fill(lookup, questions)


def _fill(lookup: AskedLookup, questions: list[tuple[Job, Codes]]) -> None:
    job = questions[0][0]
    try:
        with job.account.blamed():
            lookup.fill(np.ascontiguousarray(np.concatenate([rows for _, rows in questions])))
    except NotNumbersError as error:
        if len(questions) == 1:
            job.failure = error
        else:
            for question in questions:
                _fill(lookup, [question])
