"""The search that needs only pip: a prefilter, then exact Smith-Waterman alignment by Opal."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import pyopal

from protlog.kb.progress import progress
from protlog.kb.search.alignments import ALIGNMENT, LARGEST_EVALUE, Alignments, worth_keeping
from protlog.kb.search.identity import identities
from protlog.kb.search.prefilter import Prefilter
from protlog.kb.search.residues import GAP_EXTEND, GAP_OPEN, MATRIX, Integers, pack

# Karlin and Altschul's parameters for BLOSUM62 with these gap costs, as BLAST has them.
_LAMBDA, _K, _ALPHA, _BETA = 0.267, 0.041, 1.9, -30
_QUERY_RESIDUES_PER_BATCH = 600_000
_SUBJECT_RESIDUES_PER_TASK = 500_000


def align(queries: Sequence[str], subjects: Sequence[str], threads: int) -> Alignments:
    search, found = _Search(queries, subjects), []
    parts = _runs(subjects, _SUBJECT_RESIDUES_PER_TASK)
    # Leaving a pool's map early cancels the rest of it, so an interrupt stops the search at once.
    with ThreadPoolExecutor(threads) as pool, progress("proteins", len(queries)) as bar:
        for batch in _runs(queries, _QUERY_RESIDUES_PER_BATCH):
            prefilter = Prefilter(pack(queries[batch.start : batch.stop]))
            tables = []
            for table in pool.map(partial(prefilter.pairs, search.subjects), parts):
                tables.append(table)
                # Filtering counts for half of a batch's progress, and aligning for the rest.
                bar.update(batch.start + len(batch) * len(tables) // len(parts) // 2 - bar.n)
            pairs = np.concatenate(tables)
            pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
            candidates = np.split(pairs[:, 1], np.searchsorted(pairs[:, 0], range(1, len(batch))))
            for alignments in pool.map(search.alignments, batch, candidates):
                found.append(alignments)
                bar.update((batch.stop + len(found)) // 2 - bar.n)
    return np.concatenate(found)


def _runs(sequences: Sequence[str], residues: int) -> list[range]:
    """Cut the sequences into runs of about equal size, and of about this size at most."""
    ends = np.cumsum([len(sequence) for sequence in sequences])
    limits = np.linspace(0, ends[-1], math.ceil(ends[-1] / residues) + 1)
    cuts = np.unique(np.searchsorted(ends, limits, "right")).tolist()
    return [range(start, stop) for start, stop in pairwise(cuts)]


class _Search:
    def __init__(self, queries: Sequence[str], subjects: Sequence[str]) -> None:
        self._queries = queries
        self.subjects = pack(subjects)
        self._lengths = np.array([len(subject) for subject in subjects])
        self._residues, self._longest = int(self._lengths.sum()), int(self._lengths.max())
        self._aligner = pyopal.Aligner(MATRIX, gap_open=GAP_OPEN, gap_extend=GAP_EXTEND)
        self._database = pyopal.Database(subjects, self._aligner.alphabet)

    def alignments(self, number: int, subjects: Integers) -> Alignments:
        query = self._queries[number]
        if not len(subjects):
            return np.empty(0, ALIGNMENT)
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
        table[:, 2] += self.subjects.starts[found["subject"]]
        found["identity"] = identities(
            packed.residues, self.subjects.residues, table, self._longest
        )
        return worth_keeping(found)

    def _search_space(self, length: int) -> float:
        """The product of the lengths, each without the edge where no alignment could start."""
        space = float(length * self._residues)
        for _ in range(5):
            edge = _ALPHA / _LAMBDA * math.log(max(_K * space, 1)) + _BETA
            edge = min(max(edge, 0), max(length - 1 / _K, 0))
            space = (length - edge) * max(self._residues - edge * len(self._lengths), 1 / _K)
        return space
