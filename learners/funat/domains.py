"""Comparing two proteins' domains, given how common each is among the prototypes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from math import fsum, log
from operator import and_
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from protlog.kb.formats.obo import reachable
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term
from protlog.learners.funat.arrays import Columns, Floats, Indices, row_sums, share
from protlog.learners.incidence import incidence

Domains = frozenset[Term]

MEASURES = (
    "distinct_domains",
    "common_domains",
    "domain_ratio",
    "domain_log_score",
    "domain_tree_score",
    "domain_information",
    "domain_ancestry",
)
# A commoner domain proposes no prototypes, or the work would grow with the square of their number.
_MOST_HOLDERS = 1000
_TARGETS_AT_ONCE = 2000


class DomainIndex:
    """`links` are the (child, parent) pairs of InterPro's and GO's hierarchies."""

    def __init__(self, prototypes: Sequence[Domains], links: Iterable[tuple[Term, ...]]) -> None:
        parents: dict[Any, list[Any]] = {}
        for child, parent in links:
            parents.setdefault(child, []).append(parent)
        self.closed = cache(lambda domains: frozenset(reachable(domains, parents)))
        self._prototypes = prototypes
        # One bit for each prototype that has the term or one below it.
        self._holders: dict[Term, int] = {}
        for number, domains in enumerate(prototypes):
            for term in self.closed(domains):
                self._holders[term] = self._holders.get(term, 0) | 1 << number
        self._information = {term: self._rarity(bits) for term, bits in self._holders.items()}

    def alike(self, targets: Sequence[Domains]) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Targets and prototypes that share a domain, and the weighted share of what they have."""
        stated = sorted(frozenset().union(*self._prototypes), key=order_key)
        terms = [each for each in stated if self._holders[each].bit_count() <= _MOST_HOLDERS]
        weights = np.array([1 + self._information[term] for term in terms])
        theirs = csr_array(incidence(self._prototypes, terms).multiply(weights))
        sizes = row_sums(theirs)
        for start in range(0, len(targets), _TARGETS_AT_ONCE):
            ours = incidence(targets[start : start + _TARGETS_AT_ONCE], terms)
            common = (ours @ theirs.T).sorted_indices().tocoo()
            either = (ours @ weights)[common.row] + sizes[common.col] - common.data
            yield common.row + start, common.col, share(common.data, either).round(9)

    def measures(self, pairs: Iterable[tuple[Domains, Domains]]) -> Columns:
        compare = cache(self._compare)
        table = np.array([compare(*pair) for pair in pairs], float).reshape(-1, len(MEASURES))
        return dict(zip(MEASURES, table.T, strict=True))

    def _compare(self, ours: Domains, theirs: Domains) -> tuple[float, ...]:
        distinct, common = len(ours | theirs), ours & theirs
        above_ours, above_theirs = self.closed(ours), self.closed(theirs)
        if not (ancestors := above_ours & above_theirs):
            return (distinct, *[0] * (len(MEASURES) - 1))
        information, rarest = self._information, self._rarity(1)
        tops = sum(max(information.get(term, rarest) for term in side) for side in (ours, theirs))
        return (
            distinct,
            len(common),
            len(common) / distinct,
            fsum(information[term] for term in common),
            len(ancestors) / (len(above_ours) + len(above_theirs) - len(ancestors)),
            2 * max(information[term] for term in ancestors) / (tops or 1),
            2 * self._rarity(reduce(and_, map(self._holders.__getitem__, ancestors))),
        )

    def _rarity(self, holders: int) -> float:
        return log(len(self._prototypes) / holders.bit_count())
