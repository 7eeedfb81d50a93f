"""Class hierarchies: trees, or graphs in which a class has several parents."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.terms import Term, plain_text
lazy from protlog.kb.store import KnowledgeBase


class Hierarchy:
    """Built from (child, parent) pairs. A class that it does not know is a top class."""

    def __init__(self, edges: Iterable[tuple[Term, ...]] = ()) -> None:
        self.edges = [(child, parent) for child, parent in dict.fromkeys(edges)]
        self._parents: dict[Term, list[Term]] = {}
        self._children: dict[Term, list[Term]] = {}
        for child, parent in self.edges:
            self._parents.setdefault(child, []).append(parent)
            self._children.setdefault(parent, []).append(child)
        try:
            self.classes = list(TopologicalSorter(self._parents).static_order())
        except CycleError as error:
            cycle = " > ".join(map(plain_text, error.args[1]))
            message = f"the class hierarchy has a cycle: {cycle}. Remove one of these links."
            raise InputError(message) from None
        self._lineages: dict[Term, frozenset[Term]] = {}
        self._levels: dict[Term, int] = {}
        for name in self.classes:
            parents = self.parents(name)
            self._lineages[name] = self.close(parents) | {name}
            self._levels[name] = 1 + max(map(self.level, parents), default=0)

    @classmethod
    def of(cls, kb: KnowledgeBase) -> Hierarchy:
        return cls(kb.facts(contract.SUBCLASS))

    def __contains__(self, name: Term) -> bool:
        return name in self._levels

    def parents(self, name: Term) -> list[Term]:
        return self._parents.get(name, [])

    def children(self, name: Term) -> list[Term]:
        return self._children.get(name, [])

    def level(self, name: Term) -> int:
        """1 for a top class; otherwise one more than its deepest parent."""
        return self._levels.get(name, 1)

    def lineage(self, name: Term) -> frozenset[Term]:
        """A class and all its ancestors."""
        return self._lineages.get(name) or frozenset({name})

    def close(self, names: Iterable[Term]) -> frozenset[Term]:
        """Classes and all their ancestors."""
        return frozenset().union(*map(self.lineage, names))
