"""Which prototypes each target is paired with."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.engine.pairs import Search
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.search.alignments import Alignments
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, plain_text
from protlog.learners.funat.arrays import Floats, Indices, best_of_each
from protlog.learners.funat.domains import DomainIndex
from protlog.learners.funat.proteins import OFFSETS, Proteins
from protlog.learners.incidence import incidence
from protlog.learners.prototypes import search_prototypes

_NEAREST_GENES = 3


class Pairing(NamedTuple):
    """The estimator's docstring says what each means."""

    hits: int
    domain_prototypes: int
    neighbours: bool
    same_genome: bool
    genome_groups: Sequence[Sequence[str]]


@dataclass
class Library:
    """The prototypes."""

    proteins: Proteins
    labels: Sequence[frozenset[Term]]
    hierarchy: Hierarchy
    links: Sequence[tuple[Term, ...]]
    """Those above the domains."""

    @cached_property
    def names(self) -> list[Term]:
        """The prototypes' classes and their ancestors."""
        return sorted(self.hierarchy.close(set().union(*self.labels)), key=order_key)

    @cached_property
    def classes(self) -> csr_array:
        """Prototypes by `names`."""
        return self.class_table(self.labels)

    @cached_property
    def domains(self) -> DomainIndex:
        return DomainIndex(self.proteins.domains, self.links)

    def class_table(self, labels: Sequence[frozenset[Term]]) -> csr_array:
        """As `classes`, with further columns for classes that no prototype has."""
        new = self.hierarchy.close(set().union(*labels)).difference(self.names)
        names = [*self.names, *sorted(new, key=order_key)]
        return incidence(list(map(self.hierarchy.close, labels)), names)


class Pairs:
    """The pairs of the first `count` of `targets`, as parallel arrays sorted by target.

    No protein is its own prototype, nor that of another in its group among `groups`.
    """

    def __init__(
        self,
        targets: Proteins,
        count: int,
        library: Library,
        pairing: Pairing,
        search: Search,
        groups: Mapping[Term, int] | None = None,
    ) -> None:
        self.targets, self.library, self.threads = targets, library, search.threads
        prototypes = library.proteins
        self._selves = self._numbered(lambda each: zip(each.ids, each.sequences, strict=True))
        self._barring = [self._selves]
        if not pairing.same_genome:
            names = pairing.genome_groups
            self._barring.append(self._numbered(lambda each: grouped_genomes(each.genomes, names)))
        if groups:
            self._barring.append(
                self._numbered(lambda each: [groups.get(p, (p,)) for p in each.ids])
            )

        found = search_prototypes(targets.residues, prototypes.residues, search)
        self.hits: Alignments = found[self._allowed(found["query"], found["subject"])]
        """Those of the targets' neighbours too."""
        own = self.hits[self.hits["query"] < count]
        keys = [self._best(own["query"], own["subject"], own["bitscore"], pairing.hits)]
        for alike in library.domains.alike(targets.domains[:count]):
            keys.append(self._best(*alike, pairing.domain_prototypes))
        if pairing.neighbours:
            target, prototype, step = self.labelled_neighbours
            keys.append(
                self.key(target, prototype)[(target < count) & (abs(step) <= _NEAREST_GENES)]
            )
        self.keys = np.unique(np.concatenate(keys))
        self.target, self.prototype = np.divmod(self.keys, len(prototypes))

    def __len__(self) -> int:
        return len(self.keys)

    def key(self, target: Indices, prototype: Indices) -> Indices:
        return target.astype(np.int64) * len(self.library.proteins) + prototype

    def values(self, target: Indices, prototype: Indices, given: NDArray[Any]) -> Floats:
        """The value given for each of our pairs, or 0."""
        found, keys = np.zeros(len(self)), self.key(target, prototype)
        ours = np.isin(keys, self.keys)
        found[np.searchsorted(self.keys, keys[ours])] = given[ours]
        return found

    @cached_property
    def labelled_neighbours(self) -> tuple[Indices, Indices, Indices]:
        """Target, prototype and offset, where the prototype itself is a gene near the target's.

        Names of genomes and contigs recur, so the prototype must be among the target's own facts.
        """
        ours, theirs = self._selves
        as_prototype = np.full(len(ours) + len(theirs), -1)
        as_prototype[theirs] = np.arange(len(theirs))
        nearby = np.append(as_prototype[ours], -1)[self.targets.neighbours]
        target, column = np.nonzero(nearby >= 0)
        allowed = self._allowed(target, nearby[target, column])
        return target[allowed], nearby[target, column][allowed], OFFSETS[column[allowed]]

    def _numbered(self, kinds: Callable[[Proteins], Iterable[Hashable]]) -> tuple[Indices, Indices]:
        """For the targets and for the prototypes, numbers that are equal where their kinds are."""
        numbers: dict[Hashable, int] = {}
        ours, theirs = (
            np.array([numbers.setdefault(kind, len(numbers)) for kind in kinds(side)], int)
            for side in (self.targets, self.library.proteins)
        )
        return ours, theirs

    def _allowed(self, target: Indices, prototype: Indices) -> NDArray[np.bool_]:
        differing = [ours[target] != theirs[prototype] for ours, theirs in self._barring]
        return np.asarray(np.all(differing, axis=0))

    def _best(self, target: Indices, prototype: Indices, values: Floats, count: int) -> Indices:
        kept = self._allowed(target, prototype)
        return self.key(target, prototype)[kept][best_of_each(target[kept], values[kept], count)]


def grouped_genomes(genomes: Sequence[Term], groups: Sequence[Sequence[str]]) -> list[str]:
    """Each genome's name, or the first of its group."""
    first = {name: group[0] for group in groups for name in group}
    return [first.get(name, name) for name in map(plain_text, genomes)]
