"""Which classes exclude each other, as far as the labels show."""

from collections import defaultdict

from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels
from protlog.kb.terms import Term

# Rivals share fewer proteins than this part of what chance would give them.
_MOST_OF_CHANCE = 0.25


class Rivals:
    """Two rare classes say little of each other, and are judged like the typical pair.

    So where proteins have one class each, any two are rivals; among keywords, only common ones.
    """

    def __init__(self, labels: Labels, hierarchy: Hierarchy) -> None:
        self._proteins = len(labels)
        self._having: dict[Term, set[Term]] = defaultdict(set)
        stated: dict[Term, int] = defaultdict(int)
        pairs = 0
        for protein, names in labels.items():
            for name in hierarchy.close(names):
                self._having[name].add(protein)
            specific = most_specific(names, hierarchy)
            pairs += len(specific) * (len(specific) - 1)
            for name in specific:
                stated[name] += 1
        by_chance = sum(stated.values()) ** 2 - sum(count**2 for count in stated.values())
        self._typical = pairs * self._proteins / by_chance if by_chance else 1.0

    def __call__(self, first: Term, second: Term) -> bool:
        one, other = self._having[first], self._having[second]
        by_chance = len(one) * len(other) / self._proteins
        return len(one & other) + self._typical < _MOST_OF_CHANCE * (by_chance + 1)


def most_specific(names: frozenset[Term], hierarchy: Hierarchy) -> frozenset[Term]:
    return names - hierarchy.close(parent for name in names for parent in hierarchy.parents(name))
