"""What a protein's labelled homologs say of its classes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.kb.search.alignments import Alignments
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import Numbers, Proteins
from protlog.learners.transfer.tables import Table, divided, firsts, ranks, spread

_MOST_HITS = 100
_SHARPNESS = 6  # a hit with 0.89 of the best score then counts half
_ORTHOLOG_COVERAGE = 0.5
_HALF_TRUSTED_BITS = 60


class Homologs:
    """The hits of proteins among the prototypes, by protein and best first."""

    def __init__(self, library: Library, proteins: Proteins, hits: Alignments) -> None:
        self._classes = library.membership
        self.hits = hits = hits[ranks(hits["query"]) < _MOST_HITS]
        self.queries, self.subjects = (hits[each].astype(np.intp) for each in ("query", "subject"))
        self.bits, self.identity = hits["bitscore"], hits["identity"] / 100
        lengths = [
            np.array(list(map(len, each.sequences))) for each in (proteins, library.prototypes)
        ]
        self.coverage = np.minimum(
            hits["query_span"] / lengths[0][self.queries],
            hits["subject_span"] / lengths[1][self.subjects],
        )
        self.is_top = firsts(self.queries)
        self.top_bits = np.zeros(len(proteins))
        self.top_bits[self.queries[self.is_top]] = self.bits[self.is_top]
        self.is_ortholog = self._orthologs(library, proteins)

    def _orthologs(self, library: Library, proteins: Proteins) -> NDArray[np.bool_]:
        """Reciprocal best hits in another genome.

        A protein given alone is any prototype's best hit, so it must also beat its paralogs.
        """
        numbers: dict[object, int] = {}
        ours, theirs = (
            np.array([numbers.setdefault(name, len(numbers)) for name in side.genomes])[rows]
            for side, rows in ((proteins, self.queries), (library.prototypes, self.subjects))
        )
        _, contest = np.unique(self.subjects * len(numbers) + ours, return_inverse=True)
        best = np.zeros(len(contest))
        np.maximum.at(best, contest, self.bits)
        return np.asarray(
            self.is_top
            & (ours != theirs)
            & (self.bits >= best[contest])
            & (self.bits > library.paralog_scores[self.subjects])
            & (self.coverage >= _ORTHOLOG_COVERAGE)
        )

    def trust(self) -> NDArray[np.float64]:
        """From 0 to 1 for each protein: how much its best hit is worth."""
        return self.top_bits / (self.top_bits + _HALF_TRUSTED_BITS)

    def vote(self, rows: Numbers, sharpness: int = _SHARPNESS) -> csr_array:
        """Each class's share of these proteins' homologs, weighted by a power of the score."""
        at = self._of(rows)
        weights = (self.bits[at] / self.top_bits[self.queries[at]]) ** sharpness
        shape = len(self.top_bits), self._classes.shape[0]
        weighted = csr_array((weights, (self.queries[at], self.subjects[at])), shape=shape)
        return divided(weighted @ self._classes, weighted.sum(axis=1))

    def tables(self, rows: Numbers, orthologs: NDArray[np.bool_]) -> Iterator[Table]:
        """`orthologs` says for which proteins those are looked for."""
        at = self._of(rows)
        top = at[self.is_top[at]]
        yield Table("top_hit", self.queries[top], (self.subjects[top], self.bits[top]))
        yield Table.of_matrix("homolog_vote", self.vote(rows, 1))
        yield Table.of_matrix("closest_vote", self.vote(rows))

        hit, classes, rival_bits = self._best_with_each_class(at)
        queries, subjects, bits = self.queries[hit], self.subjects[hit], self.bits[hit]
        details = subjects, bits, self.identity[hit], self.coverage[hit]
        yield Table("homolog", queries, (classes, *details))
        yield Table(
            "homolog_lead", queries, (classes, (bits - rival_bits) / self.top_bits[queries])
        )

        mutual = at[self.is_ortholog[at] & orthologs[self.queries[at]]]
        yield Table(
            "ortholog", self.queries[mutual], (self.subjects[mutual], self.identity[mutual])
        )
        yield Table("ortholog_class", queries, (classes, subjects, self.identity[hit])).where(
            self.is_ortholog[hit] & orthologs[queries]
        )

    def _of(self, rows: Numbers) -> Numbers:
        return np.flatnonzero(np.isin(self.queries, rows, kind="table"))

    def _best_with_each_class(self, at: Numbers) -> tuple[Numbers, Numbers, NDArray[np.float64]]:
        """For each protein and class: the best hit with it, and the best score of one without."""
        owners, entries = spread(self.subjects[at], self._classes)
        hits, classes = at[owners], self._classes.indices[entries].astype(np.intp)
        keys = self.queries[hits] * self._classes.shape[1] + classes
        order = np.argsort(keys, kind="stable")
        hits, classes, keys = hits[order], classes[order], keys[order]
        starts = np.flatnonzero(firsts(keys))
        # The hits that have a class, from the top down, end where their two rankings first differ.
        unbroken = ranks(keys) == ranks(self.queries)[hits]
        queries = self.queries[hits[starts]]
        rivals = np.searchsorted(self.queries, queries) + np.add.reduceat(
            unbroken, starts, dtype=int
        )
        exists = np.append(self.queries, -1)[rivals] == queries
        return hits[starts], classes[starts], np.append(self.bits, 0)[rivals] * exists
