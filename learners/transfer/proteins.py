"""What the facts say of some proteins, as far as it can point to a class."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from protlog.kb.errors import InputError
from protlog.kb.terms import Term
from protlog.learners.prototypes import sequences_of

type Facts = Callable[[str, int], list[tuple[Any, ...]]]
"""The arguments of each fact of a predicate, given its name and arity."""
type Numbers = NDArray[np.signedinteger[Any]]

DESCRIPTORS = {"signature": 2, "interpro": 2, "blastmatchGo": 3, "blastmatchSw": 3}
NEIGHBOURS_EACH_SIDE = 5

_FADING = 0.6  # with each gene further away
_OTHER_STRAND = 0.2  # beyond a change of strand, where an operon has surely ended


@dataclass
class Proteins:
    """Parallel lists, and the links between terms."""

    ids: list[Term]
    genomes: list[Term]
    sequences: list[str]
    domains: list[set[Term]]
    terms: list[set[Term]]
    """GO terms and keywords, from domains and from homologs in the reference."""
    term_links: list[tuple[Term, Term]]
    neighbours: tuple[Numbers, Numbers, NDArray[np.float64]]
    """Each protein with a gene near it, that gene's protein, and how much it counts."""

    @classmethod
    def read(cls, facts: Facts, examples: list[Term], others: Collection[Term]) -> Proteins:
        """The examples come first, and then the rest of their genomes where those matter.

        `others` are the genomes of the prototypes.
        """
        genome_of = {fact[0]: fact[1] for fact in facts("genome", 2)}
        genes, own = facts("gene", 4), {genome_of.get(each, "") for each in examples}
        for protein, _, rank, _ in genes:
            if not isinstance(rank, int | float):
                raise InputError(f"gene/4 gives {protein} the rank {rank!r}. It must be a number.")
        ids = list(dict.fromkeys(examples))
        if genes or len(own.union(others)) > 1:
            mates = (each for (each,) in facts("protein", 1) if genome_of.get(each, "") in own)
            ids = list(dict.fromkeys([*ids, *mates]))
        row_of = {each: row for row, each in enumerate(ids)}
        domains: list[set[Term]] = [set() for _ in ids]
        terms: list[set[Term]] = [set() for _ in ids]
        for name, arity in DESCRIPTORS.items():
            for protein, term, *_ in facts(name, arity):
                if protein in row_of:
                    is_domain = arity == 2 and not str(term).startswith("GO:")
                    (domains if is_domain else terms)[row_of[protein]].add(term)
        genomes = [genome_of.get(each, "") for each in ids]
        return cls(
            ids,
            genomes,
            sequences_of(ids, facts("sequence", 2)),
            domains,
            terms,
            [(fact[0], fact[1]) for fact in facts("is_a", 2)] if any(terms) else [],
            _neighbours(((row_of[p], *rest) for p, *rest in genes if p in row_of), genomes),
        )

    def __len__(self) -> int:
        return len(self.ids)


def _neighbours(
    genes: Iterable[tuple[Any, ...]], genomes: list[Term]
) -> tuple[Numbers, Numbers, NDArray[np.float64]]:
    placed = {(genomes[row], contig, rank): (row, strand) for row, contig, rank, strand in genes}
    weights: dict[tuple[int, int], float] = {}
    for (genome, contig, rank), (row, strand) in placed.items():
        for direction in (-1, 1):
            share = 1.0
            for step in range(NEIGHBOURS_EACH_SIDE):
                other, its_strand = placed.get(
                    (genome, contig, rank + direction * (step + 1)), (row, strand)
                )
                share = share if its_strand == strand else _OTHER_STRAND
                if other != row:
                    weights[row, other] = max(share * _FADING**step, weights.get((row, other), 0))
    pairs = np.array(list(weights), dtype=np.intp).reshape(-1, 2)
    return pairs[:, 0], pairs[:, 1], np.array(list(weights.values()))
