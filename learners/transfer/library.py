"""The labelled proteins that a model carries, with their descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from protlog.engine.pairs import Inputs
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, compound
from protlog.learners.incidence import incidence
from protlog.learners.prototypes import Prototypes
from protlog.learners.transfer.proteins import Numbers, Proteins


@dataclass
class Library:
    prototypes: Prototypes
    hierarchy: Hierarchy
    paralog_scores: NDArray[np.float64]
    """Each prototype's best bit score against another of its own genome."""
    domains: list[set[Term]]
    terms: list[set[Term]]
    term_links: list[tuple[Term, Term]]

    @classmethod
    def read(cls, inputs: Inputs, prototypes: Prototypes, described: bool) -> Library:
        """From the data section of a running model. Descriptors serve only `described` proteins."""
        scores = {row[0]: row[1] for row in inputs.facts("prototype_paralog", 2)}
        stated = {row[0]: row[1:] for row in inputs.facts("prototype_has", 3)} if described else {}
        descriptors = [stated.get(each, ((), ())) for each in prototypes.ids]
        links = inputs.facts("prototype_term_parent", 2) if described else []
        return cls(
            prototypes,
            Hierarchy(inputs.facts("class_parent", 2)),
            np.array([scores.get(each, 0) for each in prototypes.ids], dtype=float),
            [set(each[0]) for each in descriptors],
            [set(each[1]) for each in descriptors],
            [(row[0], row[1]) for row in links],
        )

    def text(self) -> str:
        ids = self.prototypes.ids
        paralogs = (
            compound("prototype_paralog", protein, round(score))
            for protein, score in zip(ids, self.paralog_scores, strict=True)
            if score
        )
        descriptors = (
            compound("prototype_has", protein, _in_order(domains), _in_order(terms))
            for protein, domains, terms in zip(ids, self.domains, self.terms, strict=True)
            if domains or terms
        )
        known = Hierarchy(self.term_links).close(set().union(*self.terms))
        links = (
            compound("prototype_term_parent", *link)
            for link in dict.fromkeys(self.term_links)
            if link[0] in known
        )
        return "".join(
            [
                self.prototypes.text(),
                "\n% The best bit score of a prototype against another of its own genome.\n",
                *(f"{fact}.\n" for fact in paralogs),
                "\n% prototype_has(Id, Domains, Terms), and the links between those terms.\n",
                *(f"{fact}.\n" for fact in chain(descriptors, links)),
            ]
        )

    def __len__(self) -> int:
        return len(self.prototypes)

    @cached_property
    def classes(self) -> list[Term]:
        """Each comes after its parents."""
        closed = self.hierarchy.close(frozenset().union(*set(self.prototypes.classes)))
        return sorted(closed, key=lambda each: (self.hierarchy.level(each), order_key(each)))

    @cached_property
    def membership(self) -> csr_array:
        """Prototypes by classes, ancestors included."""
        closed = {each: self.hierarchy.close(each) for each in set(self.prototypes.classes)}
        return incidence([closed[each] for each in self.prototypes.classes], self.classes)

    def positions(self, proteins: Proteins) -> Numbers:
        """Which prototype each protein is, or -1. A shared id alone may be a coincidence."""
        own = zip(self.prototypes.ids, self.prototypes.sequences, strict=True)
        known = {each: position for position, each in enumerate(own)}
        theirs = zip(proteins.ids, proteins.sequences, strict=True)
        return np.array([known.get(each, -1) for each in theirs], dtype=np.intp)


def _in_order(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(sorted(terms, key=order_key))
