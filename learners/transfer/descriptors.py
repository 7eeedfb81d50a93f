"""What a protein's domains and terms say of its classes, by the prototypes that share them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array, hstack

from protlog.evaluation.calibration import wilson_bound
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term
from protlog.learners.incidence import incidence
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import Numbers, Proteins
from protlog.learners.transfer.tables import Table, divided, firsts, spread

_DEVIATIONS = 1.0
_WEAKEST_POINTER = 0.03
_COMMONEST_COMPARED = 0.25  # of the prototypes: commoner descriptors say little and cost much
_LEAST_LIKENESS = 0.15
_DOUBT = 0.01  # the weight of a look-alike with no class, which tempers a vote of poor ones


class Descriptors(NamedTuple):
    """Who has each of the domains, or each of the terms, that occur among the prototypes."""

    names: list[Term]
    of_proteins: csr_array
    of_prototypes: csr_array

    @classmethod
    def both(cls, library: Library, proteins: Proteins) -> dict[str, Descriptors]:
        terms, stored = proteins.terms, library.terms
        if any(terms):
            # The model's own links decide, so that a prototype's terms never depend on the facts.
            known = Hierarchy(library.term_links)
            linked = {child for child, _ in library.term_links}
            further = Hierarchy(each for each in proteins.term_links if each[0] not in linked)
            terms = [set(known.close(further.close(each))) for each in terms]
            stored = [set(known.close(each)) for each in stored]
        return {
            "domain": cls._of(proteins.domains, library.domains),
            "term": cls._of(terms, stored),
        }

    @classmethod
    def _of(cls, ours: Sequence[set[Term]], theirs: Sequence[set[Term]]) -> Descriptors:
        names = sorted(set().union(*theirs), key=order_key) if any(ours) else []
        return cls(names, incidence(ours, names), incidence(theirs, names))


class Pointers:
    """One kind of descriptor, counted among the visible prototypes."""

    def __init__(
        self,
        kind: str,
        descriptors: Descriptors,
        classes: csr_array,
        visible: NDArray[np.bool_],
        analysed: NDArray[np.bool_],
    ) -> None:
        """Only the proteins that are `analysed` are taken to have any."""
        self._kind, self._classes = kind, classes
        self.theirs = _scaled(descriptors.of_prototypes, visible)
        self.seen = self.theirs.sum(axis=0)
        self.ours = _scaled(descriptors.of_proteins, analysed, self.seen > 0)
        self._right = (self.theirs.T @ classes).tocsr()
        self._right.data[self._bounds(self._right, self.seen) < _WEAKEST_POINTER] = 0
        self._right.eliminate_zeros()

    @staticmethod
    def _bounds(right: csr_array, seen: NDArray[np.float64]) -> NDArray[np.float64]:
        return wilson_bound(right.data, np.repeat(seen, np.diff(right.indptr)), _DEVIATIONS)

    def tables(self, rows: Numbers) -> Iterator[Table]:
        counts = np.diff(self.ours.indptr)[rows]
        yield Table(f"known_{self._kind}s", rows, (counts,)).where(counts > 0)
        holders, held = spread(rows, self.ours)
        names = self.ours.indices[held]
        pairs, entries = spread(names, self._right)
        proteins, classes, names = rows[holders[pairs]], self._right.indices[entries], names[pairs]
        right, seen = self._right.data[entries], self.seen[names]
        bound, keys = (
            wilson_bound(right, seen, _DEVIATIONS),
            proteins * self._classes.shape[1] + classes,
        )
        for name, measure, details in (
            ("points", bound, (right, seen, bound)),
            ("share", right / seen, (right / seen,)),
        ):
            order = np.argsort(keys + (1 - measure) / 2, kind="stable")
            best = order[firsts(keys[order])]
            columns = tuple(each[best] for each in (classes, names, *details))
            yield Table(f"{self._kind}_{name}", proteins[best], columns)

    def architectures(self, rows: Numbers) -> Table:
        """The classes of the prototypes that have just the same descriptors."""
        groups: dict[bytes, int] = {}
        ours, theirs = (
            np.array([groups.setdefault(each.tobytes(), len(groups)) for each in _rows(table)])
            for table in (self.ours[rows], self.theirs)
        )
        members = np.flatnonzero(np.diff(self.theirs.indptr))
        shape = len(groups), len(theirs)
        grouped = csr_array((np.ones(len(members)), (theirs[members], members)), shape=shape)
        right = (grouped[ours] @ self._classes).tocoo()
        seen = grouped.sum(axis=1)[ours][right.row]
        details = right.data, seen, wilson_bound(right.data, seen, _DEVIATIONS)
        return Table("architecture_points", rows[right.row], (right.col, *details))


class Lookalikes:
    """Proteins as vectors of their descriptors, in which the rare ones weigh most."""

    def __init__(self, kinds: Sequence[Pointers], classes: csr_array, visible_count: int) -> None:
        self._classes = classes
        ours, theirs = [], []
        for each in kinds:
            common = each.seen > max(_COMMONEST_COMPARED * visible_count, 100)
            rarity = np.log(max(visible_count, 1) / each.seen.clip(1)) * ~common
            ours.append(_unit(_scaled(each.ours, None, rarity)))
            theirs.append(_unit(_scaled(each.theirs, None, rarity)))
        kinds_held = sum(np.diff(each.indptr) > 0 for each in ours)
        self._ours = divided(hstack(ours, format="csr"), np.asarray(kinds_held, dtype=float))
        self._theirs = hstack(theirs).T.tocsr()

    def vote(self, rows: Numbers) -> csr_array:
        """Each class's share of the prototypes, weighted by the cube of their cosine."""
        chosen = np.zeros(self._ours.shape[0], dtype=bool)
        chosen[rows] = True
        likeness = _scaled(self._ours, chosen) @ self._theirs
        likeness.data[likeness.data < _LEAST_LIKENESS] = 0
        likeness.eliminate_zeros()
        likeness.data **= 3
        return divided(likeness @ self._classes, likeness.sum(axis=1) + _DOUBT)


def _scaled(
    matrix: csr_array,
    rows: NDArray[np.bool_] | None,
    columns: NDArray[np.bool_] | NDArray[np.float64] | None = None,
) -> csr_array:
    scaled = matrix.copy()
    if rows is not None:
        scaled.data *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        scaled.data *= columns[matrix.indices]
    scaled.eliminate_zeros()
    return scaled


def _unit(matrix: csr_array) -> csr_array:
    return divided(matrix, np.sqrt(matrix.power(2).sum(axis=1)))


def _rows(matrix: csr_array) -> list[NDArray[np.int32]]:
    return np.split(matrix.indices.astype(np.int32), matrix.indptr[1:-1])
