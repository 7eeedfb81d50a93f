"""Coding sequences and their order, whichever format they came from."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

lazy from Bio.Data.CodonTable import TranslationError, unambiguous_dna_by_id
lazy from Bio.Seq import Seq

from protlog.kb.errors import InputError


class Gene(NamedTuple):
    """`ids` are all that it goes by, its protein's own first. The sequence may be empty."""

    ids: tuple[str, ...]
    contig: str
    start: int
    strand: str
    description: str
    sequence: str
    line: int
    later_lines: tuple[int, ...] = ()
    """Those of its further parts, in GFF3."""


def gene_ids(candidates: Iterable[str]) -> tuple[str, ...]:
    """Bakta and Prokka write `gnl|centre|locus` here, but only `locus` in their FASTA files."""
    words = (each.split()[0] for each in candidates if each.strip())
    bare = (word.rpartition("|")[2] if word.startswith("gnl|") else word for word in words)
    return tuple(dict.fromkeys(bare))


def ranked(genes: Iterable[Gene]) -> Iterator[tuple[Gene, int]]:
    """Each gene with its place on its contig, from 1. Isoforms with one start share a place."""
    ordered = sorted(genes, key=lambda gene: (gene.contig, gene.start, gene.strand, gene.ids))
    for _, on_contig in groupby(ordered, lambda gene: gene.contig):
        places = groupby(on_contig, lambda gene: (gene.start, gene.strand))
        for rank, (_, here) in enumerate(places, 1):
            yield from ((gene, rank) for gene in here)


def translated(coding: Seq, phase: int, table: str) -> str:
    """The protein of a coding sequence, whose start codon is read as methionine."""
    bases = coding[phase:].upper()  # type: ignore[no-untyped-call]
    try:
        code = unambiguous_dna_by_id[int(table)]
        residues = str(bases[: len(bases) // 3 * 3].translate(int(table)))
    except (KeyError, ValueError, TranslationError) as error:
        raise InputError(f"this CDS cannot be translated ({error}). Correct it.") from None
    return "M" + residues[1:] if not phase and str(bases[:3]) in code.start_codons else residues
