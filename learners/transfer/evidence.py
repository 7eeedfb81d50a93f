"""All the evidence on proteins' candidate classes, from a library with some prototypes hidden."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array, diags_array

from protlog.kb.search.alignments import Alignments
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term, plain_text
from protlog.learners.transfer.descriptors import Descriptors, Lookalikes, Pointers
from protlog.learners.transfer.homologs import Homologs
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import Numbers, Proteins
from protlog.learners.transfer.tables import CANDIDATES, Table, Writer, divided, firsts, ranks

FOLDS = 10
KINDS = ("domain", "term", "neighbour", "ortholog")
"""The evidence that a protein can go without. There are always its homologs."""

_MOST_CANDIDATES = 2000
_BATCH = 1000
_CLEAR_EVALUE = 1e-4  # at the search's own limit, a genome of random sequences has a few hits
# The least that the last argument of some piece of evidence must be, to make a class a candidate.
_NOMINATES = {
    "homolog_vote": 0.005,
    "closest_vote": 0.005,
    "domain_points": 0.05,
    "term_points": 0.2,
    "neighbour_vote": 0.08,
}
_LOOKALIKE_TRUST = 0.7
_NEIGHBOUR_DOUBT = 0.5


class Batch(NamedTuple):
    """Candidate pairs, by protein and with parents first, and the evidence on them."""

    rows: Numbers
    classes: Numbers
    tables: list[Table]


class Comparison:
    """Some proteins beside a library."""

    def __init__(self, library: Library, proteins: Proteins, hits: Alignments) -> None:
        self.library, self.proteins, self.hits = library, proteins, hits
        self.positions = library.positions(proteins)
        self._descriptors = Descriptors.both(library, proteins)

    def writer(self, kb: KnowledgeBase) -> Writer:
        names: dict[str, list[Term]] = {k: each.names for k, each in self._descriptors.items()}
        names |= {"class": self.library.classes, "prototype": self.library.prototypes.ids}
        return Writer(kb, dict(names))

    def batches(
        self,
        rows: Numbers,
        visible: NDArray[np.bool_],
        analysed: dict[str, NDArray[np.bool_]] | None = None,
    ) -> Iterator[Batch]:
        """`analysed` may withhold any of the `KINDS` from some proteins."""
        has = dict.fromkeys(KINDS, np.ones(len(self.proteins), dtype=bool)) | (analysed or {})
        classes = self.library.membership
        pointers = {
            kind: Pointers(kind, each, classes, visible, has[kind])
            for kind, each in self._descriptors.items()
        }
        hits = self.hits[visible[self.hits["subject"]]]
        backed = np.any([np.diff(each.ours.indptr) for each in pointers.values()], axis=0)
        backed[hits["query"][hits["evalue"] <= _CLEAR_EVALUE]] = True
        backed[self.proteins.neighbours[0]] = True
        homologs = Homologs(self.library, self.proteins, hits)
        lookalikes = Lookalikes(list(pointers.values()), classes, int(visible.sum()))
        for start in range(0, len(rows), _BATCH):
            some = rows[start : start + _BATCH]
            tables = list(homologs.tables(some, has["ortholog"]))
            weak = some[~backed[some] & (homologs.top_bits[some] > 0)]
            tables.append(Table("weak_hit_alone", weak, (homologs.top_bits[weak],)))
            for each in pointers.values():
                tables += each.tables(some)
            if pointers["domain"].ours.nnz:
                tables.append(pointers["domain"].architectures(some))
            tables.append(Table.of_matrix("lookalike_vote", lookalikes.vote(some)))
            placed = some[has["neighbour"][some]]
            tables += self._neighbours(placed, visible, homologs, lookalikes)
            yield _on_candidates(tables, classes.shape[1])

    def _neighbours(
        self, rows: Numbers, visible: NDArray[np.bool_], homologs: Homologs, lookalikes: Lookalikes
    ) -> Iterator[Table]:
        """A neighbour gives its classes if it is a prototype, and else those of its likes."""
        ours, theirs, weights = self.proteins.neighbours
        kept, count = np.isin(ours, rows), len(self.proteins)
        near = csr_array((weights[kept], (ours[kept], theirs[kept])), shape=(count, count))
        neighbours = np.unique(theirs[kept])
        is_curated = np.append(visible, False)[self.positions[neighbours]]
        curated, others = neighbours[is_curated], neighbours[~is_curated]
        shape = count, len(self.library)
        stated = csr_array((np.ones(len(curated)), (curated, self.positions[curated])), shape=shape)
        by_sequence = diags_array(homologs.trust()) @ homologs.vote(others)
        guessed = (lookalikes.vote(others) * _LOOKALIKE_TRUST).maximum(by_sequence)
        classes = csr_array(stated @ self.library.membership + guessed)
        voters = near @ classes.max(axis=1).toarray().ravel()
        counts = np.diff(near.indptr)[rows]
        yield Table("known_neighbours", rows, (counts,)).where(counts > 0)
        yield Table.of_matrix("neighbour_vote", divided(near @ classes, voters + _NEIGHBOUR_DOUBT))


def _on_candidates(tables: list[Table], class_count: int) -> Batch:
    """All evidence is at least as strong for a class's parents, so they are candidates too."""
    nominated = [
        each.where(each.columns[-1] >= _NOMINATES[each.name])
        for each in tables
        if each.name in _NOMINATES
    ]
    keys = np.concatenate([each.keys(class_count) for each in nominated])
    strength = np.concatenate([each.columns[-1] for each in nominated]).round(9)
    order = np.lexsort((-strength, keys))
    best = order[firsts(keys[order])]
    best = best[np.lexsort((-strength[best], keys[best] // class_count))]
    keys = np.sort(keys[best][ranks(keys[best] // class_count) < _MOST_CANDIDATES])
    kept = [
        each.where(np.isin(each.keys(class_count), keys)) if each.has_class else each
        for each in tables
    ]
    return Batch(keys // class_count, keys % class_count, kept)


def evidence_facts(
    library: Library, proteins: Proteins, hits: Alignments, count: int, wanted: set[str]
) -> KnowledgeBase:
    """On the first `count` proteins. A prototype is judged without its tenth of them."""
    prototypes = library.prototypes
    comparison = Comparison(library, proteins, hits)
    kb = KnowledgeBase()
    writer, codes = comparison.writer(kb), kb.symbols.encode(proteins.ids)
    positions = comparison.positions[:count]
    # By sequence, so that twins under other ids are hidden together.
    texts = zip(prototypes.sequences, map(plain_text, prototypes.ids), strict=True)
    tenths = np.array([crc32((residues or name).encode()) % FOLDS for residues, name in texts])
    folds = np.append(tenths, -1)[positions]
    judged, candidates = [], []
    for fold in np.unique(folds):
        for batch in comparison.batches(np.flatnonzero(folds == fold), tenths != fold):
            for table in batch.tables:
                if table.name in wanted:
                    writer.add(table, codes)
            starts = np.flatnonzero(firsts(batch.rows))
            judged += [proteins.ids[row] for row in batch.rows[starts]]
            for listed in np.split(batch.classes, starts)[1:]:
                candidates.append(tuple(map(library.classes.__getitem__, listed.tolist())))
    writer.finish()
    kb.add(CANDIDATES.name, judged, candidates)
    return kb
