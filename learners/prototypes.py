"""Prototypes: the labelled proteins that a model carries, to compare new proteins with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from protlog.engine.pairs import Inputs, Search
from protlog.kb.contract import GENOME, SEQUENCE
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.search.alignments import Alignments
from protlog.kb.search.engines import alignments
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, compound, plain_text

# Searching all against all grows with the square, and a small model gains nothing from it.
_MOST_PAIRS, _FEWEST_SAMPLED = 150_000_000, 5000


@dataclass
class Prototypes:
    """Parallel lists. A protein with no sequence has an empty one, and so has no homolog."""

    ids: list[Term]
    genomes: list[Term]
    classes: list[frozenset[Term]]
    """As they were stated, without their ancestors."""
    sequences: list[str]

    @classmethod
    def of(cls, kb: KnowledgeBase, labels: Labels) -> Prototypes:
        genomes = {fact[0]: fact[1] for fact in kb.facts(GENOME)}
        ids = list(labels)
        return cls(
            ids,
            [genomes.get(each, "") for each in ids],
            list(labels.values()),
            sequences_of(ids, list(kb.facts(SEQUENCE))),
        )

    @classmethod
    def read(cls, inputs: Inputs) -> Prototypes:
        """From the data section of a running model."""
        rows = inputs.facts("prototype", 4)
        if not rows:
            raise InputError("these rules have lost their prototype/4 facts. Learn them again.")
        for name, _, classes, _ in rows:
            if not (isinstance(classes, tuple) and classes):
                raise InputError(f"the prototype {name} needs a list of classes, such as ['G'].")
        return cls(
            [row[0] for row in rows],
            [row[1] for row in rows],
            [frozenset(row[2]) for row in rows],
            [_residues(row[3]) for row in rows],
        )

    def __len__(self) -> int:
        return len(self.ids)

    def text(self) -> str:
        classes = (tuple(sorted(each, key=order_key)) for each in self.classes)
        rows = zip(self.ids, self.genomes, classes, self.sequences, strict=True)
        facts = "".join(f"{compound('prototype', *row)}.\n" for row in rows)
        return f"% prototype(Id, Genome, Classes, Sequence)\n{facts}"


def sequences_of(proteins: Sequence[Term], facts: Sequence[tuple[Term, ...]]) -> list[str]:
    """Each protein's residues in the `sequence/2` facts, or "" where it has none."""
    stated = {fact[0]: fact[1] for fact in facts}
    return [_residues(stated.get(each, "")) for each in proteins]


def sample_size(count: int) -> int:
    """How many of so many prototypes are compared with all of them in learning."""
    return min(count, max(_FEWEST_SAMPLED, _MOST_PAIRS // max(count, 1)))


def sample(genomes: Sequence[Term], random: np.random.Generator) -> NDArray[np.intp]:
    """Those prototypes, shuffled. Genomes stay whole, since orthologs and neighbours need that."""
    order, size = random.permutation(len(genomes)), sample_size(len(genomes))
    if size < len(order):
        turns: dict[Term, int] = {}
        own = [turns.setdefault(genomes[each], len(turns)) for each in order]
        order = order[np.argsort(own, kind="stable")[:size]]
    return np.asarray(order)


def search_prototypes(
    ours: Sequence[str], theirs: Sequence[str], search: Search, wanted: Iterable[int] | None = None
) -> Alignments:
    """The hits of `searchable` sequences. With `wanted`, only those of `ours` are searched for."""
    # Sorted, so that a search in the cache serves again whichever proteins are the examples.
    order = np.array(sorted(range(len(ours)) if wanted is None else wanted, key=ours.__getitem__))
    hits = alignments([ours[each] for each in order], theirs, *search)
    hits["query"] = order[hits["query"]]
    return hits


def _residues(term: Term) -> str:
    return str(getattr(term, "text", None) or plain_text(term)).upper().rstrip("*")
