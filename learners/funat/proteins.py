"""What is known of each protein of a pair, on the side of the targets or of the prototypes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.special import entr

from protlog.kb import contract
from protlog.kb.search.engines import searchable
from protlog.kb.terms import Compound, Predicate, Term, plain_text
from protlog.learners.funat.arrays import Floats, Indices
from protlog.learners.prototypes import sequences_of

type Reader = Callable[[str, int], Iterable[Any]]
"""Gives the arguments of a predicate's facts."""

WINDOW = 10
"""How many genes on either side are a gene's neighbours."""
OFFSETS = np.array([step for step in range(-WINDOW, WINDOW + 1) if step])
DOMAIN_FACTS = ("interpro", "signature")
PROPERTY_FACTS = ("pI", "tm", "coils", "disorder", "secondary")

_PREDICATES = {each.name: each for each in contract.ARGUMENTS}
# SEG's window, and the entropies in bits below which a segment starts and goes on.
_SEG_WINDOW, _SEG_TRIGGER, _SEG_EXTENSION = 12, 2.2, 2.5
_ENTROPY_PER_RESIDUE = np.array(
    [0, *(entr(n / _SEG_WINDOW) / n / np.log(2) for n in range(1, _SEG_WINDOW + 1))]
)


@dataclass
class Proteins:
    """Parallel lists."""

    ids: list[Term]
    genomes: list[Term]
    sequences: list[str]
    stated: list[Sequence[Compound]]
    """Each protein's facts without their first argument, as `tm(2)`."""

    @classmethod
    def read(cls, read: Reader, ids: Sequence[Term], kinds: Iterable[str]) -> Proteins:
        """`kinds` names the predicates to read."""
        stated: dict[Term, dict[Compound, None]] = {each: {} for each in ids}
        for name in kinds:
            for protein, *values in read(*predicate_named(name)):
                if protein in stated:
                    stated[protein][Compound(name, tuple(values))] = None
        genomes = dict(read("genome", 2))
        return cls(
            list(ids),
            [genomes.get(each, "") for each in ids],
            sequences_of(ids, list(read("sequence", 2))),
            [list(stated[each]) for each in ids],
        )

    @classmethod
    def around(cls, read: Reader, ids: Sequence[Term], kinds: Sequence[str]) -> Proteins:
        """These proteins, followed by the others on their contigs, which synteny needs."""
        genes = {p: contig for p, contig, *_ in read("gene", 4)} if "gene" in kinds else {}
        contigs = {genes[each] for each in ids if each in genes}
        others = (protein for protein, contig in genes.items() if contig in contigs)
        return cls.read(read, list(dict.fromkeys([*ids, *others])), kinds)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def residues(self) -> list[str]:
        """The sequences as aligners take them."""
        names = (f"{plain_text(each)} (protein {n})" for n, each in enumerate(self.ids, 1))
        return searchable(dict(zip(names, self.sequences, strict=True)))

    @cached_property
    def lengths(self) -> Floats:
        return np.array(list(map(len, self.sequences)), float)

    @cached_property
    def domains(self) -> list[frozenset[Term]]:
        return [
            frozenset(each.args[0] for each in facts if each.name in DOMAIN_FACTS)
            for facts in self.stated
        ]

    @cached_property
    def genes(self) -> list[tuple[Any, ...] | None]:
        """Contig, rank and strand. A protein with several genes stands at the last."""
        return self._last("gene")

    @cached_property
    def neighbours(self) -> Indices:
        """Proteins by `OFFSETS`: which of these proteins stands there, or -1."""
        places = {
            (genome, *gene[:2]): number
            for number, (genome, gene) in enumerate(zip(self.genomes, self.genes, strict=True))
            if gene
        }
        table, steps = np.full((len(self), len(OFFSETS)), -1), OFFSETS.tolist()
        for (genome, contig, rank), number in places.items():
            table[number] = [places.get((genome, contig, rank + step), -1) for step in steps]
        return table

    def measured(self, name: str) -> Floats:
        """Proteins by the numbers of one of `PROPERTY_FACTS`; NaN where it is not stated."""
        unknown = (np.nan,) * (predicate_named(name).arity - 1)
        return np.array([each or unknown for each in self._last(name)], float)

    def _last(self, name: str) -> list[tuple[Any, ...] | None]:
        return [
            next((each.args for each in reversed(facts) if each.name == name), None)
            for facts in self.stated
        ]


def predicate_named(name: str) -> Predicate:
    return _PREDICATES[name]


def low_complexity(sequence: str) -> float:
    """The share of the residues in the segments that SEG's first stage finds."""
    if len(sequence) < _SEG_WINDOW:
        return 0.0
    codes = np.frombuffer(sequence.encode(), np.uint8)
    count = len(codes) - _SEG_WINDOW + 1
    windows = codes[np.arange(_SEG_WINDOW)[:, None] + np.arange(count)]
    repeats = (windows[:, None] == windows).sum(axis=0, dtype=np.uint8)
    entropies = _ENTROPY_PER_RESIDUE[repeats].sum(axis=0)
    if not (triggers := entropies <= _SEG_TRIGGER).any():
        return 0.0
    runs = np.cumsum(entropies > _SEG_EXTENSION)
    low = (entropies <= _SEG_EXTENSION) & np.isin(runs, runs[triggers])
    return float(np.mean(np.convolve(low, np.ones(_SEG_WINDOW)) > 0))
