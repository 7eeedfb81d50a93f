"""The search that needs only pip: a prefilter, then exact Smith-Waterman alignment by Opal."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
lazy import pyopal

from protlog.kb.progress import progress
from protlog.kb.search.alignments import ALIGNMENT, LARGEST_EVALUE, Alignments, worth_keeping
from protlog.kb.search.identity import identities
from protlog.kb.search.prefilter import FAST, THOROUGH, Prefilter, Sensitivity
from protlog.kb.search.residues import GAP_EXTEND, GAP_OPEN, MATRIX, Integers, pack

# Karlin and Altschul's parameters for BLOSUM62 with these gap costs, as BLAST has them.
_LAMBDA, _K, _ALPHA, _BETA = 0.267, 0.041, 1.9, -30
_CLEAR_EVALUE = 1e-15
_QUERY_RESIDUES_PER_BATCH = 600_000
_SUBJECT_RESIDUES_PER_TASK = 500_000

log = logging.getLogger(__name__)


def align(queries: Sequence[str], subjects: Sequence[str], threads: int) -> Alignments:
    """A fast pass for all, then one with other seeds for those that have no clear relative."""
    search = _Search(queries, subjects)
    # Leaving a pool's map early cancels the rest of it, so an interrupt stops the search at once.
    with ThreadPoolExecutor(threads) as pool:
        search.run_pass(list(range(len(queries))), FAST, pool)
        unsettled = [
            number
            for number, found in enumerate(search.found)
            if not np.any((found["evalue"] < _CLEAR_EVALUE) & (found["identity"] < 100))
        ]
        if unsettled:
            log.info(f"Looking further for {len(unsettled)} that have no clear relative")
            search.run_pass(unsettled, THOROUGH, pool)
    return np.concatenate(search.found)


def _runs(sequences: Sequence[str], residues: int) -> list[range]:
    """Cut the sequences into runs of about equal size, and of about this size at most."""
    ends = np.cumsum([len(sequence) for sequence in sequences])
    limits = np.linspace(0, ends[-1], math.ceil(ends[-1] / residues) + 1)
    cuts = np.unique(np.searchsorted(ends, limits, "right")).tolist()
    return [range(start, stop) for start, stop in pairwise(cuts)]


class _Search:
    def __init__(self, queries: Sequence[str], subjects: Sequence[str]) -> None:
        self.found = [np.empty(0, ALIGNMENT)] * len(queries)
        self._queries = queries
        self._parts = _runs(subjects, _SUBJECT_RESIDUES_PER_TASK)
        self._subjects = pack(subjects)
        self._lengths = np.array([len(subject) for subject in subjects])
        self._residues, self._longest = int(self._lengths.sum()), int(self._lengths.max())
        self._aligner = pyopal.Aligner(MATRIX, gap_open=GAP_OPEN, gap_extend=GAP_EXTEND)
        self._database = pyopal.Database(subjects, self._aligner.alphabet)

    def run_pass(
        self, numbers: list[int], sensitivity: Sensitivity, pool: ThreadPoolExecutor
    ) -> None:
        """Add to what has been found for these queries."""
        sequences = [self._queries[number] for number in numbers]
        with progress("proteins", len(numbers)) as bar:
            for batch in _runs(sequences, _QUERY_RESIDUES_PER_BATCH):
                prefilter = Prefilter(pack(sequences[batch.start : batch.stop]), sensitivity)
                tables = []
                for table in pool.map(partial(prefilter.pairs, self._subjects), self._parts):
                    tables.append(table)
                    # Filtering counts for half of a batch's progress, and aligning for the rest.
                    filtered = len(batch) * len(tables) // len(self._parts)
                    bar.update(batch.start + filtered // 2 - bar.n)
                pairs = np.concatenate(tables)
                pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
                cuts = np.searchsorted(pairs[:, 0], range(1, len(batch)))
                aligned = pool.map(
                    self._alignments, numbers[batch.start : batch.stop], np.split(pairs[:, 1], cuts)
                )
                for position, found in zip(batch, aligned, strict=True):
                    self.found[numbers[position]] = found
                    bar.update((batch.stop + position + 1) // 2 - bar.n)

    def _alignments(self, number: int, candidates: Integers) -> Alignments:
        query, earlier = self._queries[number], self.found[number]
        subjects = np.setdiff1d(candidates, earlier["subject"])
        if not len(subjects):
            return earlier
        # Opal aligns many subjects side by side, so a long one must not be left until last.
        subjects = subjects[np.argsort(-self._lengths[subjects], kind="stable")]
        chosen = self._database.extract(subjects.tolist())
        results = self._aligner.align(query, chosen, mode="end", overflow="simple")
        table = np.array([(each.score, each.query_end, each.target_end) for each in results])
        bits = (_LAMBDA * table[:, 0] - math.log(_K)) / math.log(2)
        found = np.empty(len(subjects), ALIGNMENT)
        found["query"], found["subject"], found["bitscore"] = number, subjects, bits.round(1)
        found["evalue"] = self._search_space(len(query)) * np.exp2(-bits)
        significant = found["evalue"] <= LARGEST_EVALUE
        found, table, packed = found[significant], table[significant], pack([query])
        table[:, 1] += packed.starts[0]
        table[:, 2] += self._subjects.starts[found["subject"]]
        found["identity"], spans = identities(
            packed.residues, self._subjects.residues, table, self._longest
        )
        found["query_span"], found["subject_span"] = spans.T
        return worth_keeping(np.concatenate([earlier, found]))

    def _search_space(self, length: int) -> float:
        """The product of the lengths, each without the edge where no alignment could start."""
        space = float(length * self._residues)
        for _ in range(5):
            edge = _ALPHA / _LAMBDA * math.log(max(_K * space, 1)) + _BETA
            edge = min(max(edge, 0), max(length - 1 / _K, 0))
            space = (length - edge) * max(self._residues - edge * len(self._lengths), 1 / _K)
        return space
