"""Protein sequences in FASTA."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.table import read_lines
from protlog.kb.limits import LONGEST_SEQUENCE

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.\s]")
_NUCLEOTIDE_CODES = re.compile(r"[ACGTUNRYSWKMBDHV]+")
_SHORTEST_TELLING_LENGTH = 30


class Protein(NamedTuple):
    id: str
    description: str
    sequence: str


def read_fasta(path: FilePath) -> list[Protein]:
    """The proteins in file order. An id that is repeated with the same sequence counts once."""
    return distinct_proteins(fasta_proteins(read_lines(path), path), path)


def fasta_proteins(lines: Iterable[str], path: FilePath) -> Iterator[tuple[int, Protein]]:
    """Each record as a protein, after its first line."""
    remedy = "Give FASTA, GenBank, EMBL, GFF3 or UniProt entries."
    for start, title, parts in fasta_records(lines, path, remedy):
        residues = "".join([line for _, line in parts])
        if len(residues) > LONGEST_SEQUENCE or not residues.rstrip("*").encode().isalpha():
            for number, line in parts:  # to name the one at fault
                clean_residues(line, path, number)
        yield start, _protein(title, residues, path, start)


def clean_residues(text: str, path: FilePath, line: int | None) -> str:
    """In upper case, without spaces or a final stop."""
    if len(text) > LONGEST_SEQUENCE:
        message = f"this sequence is over the limit of {LONGEST_SEQUENCE:,} residues."
        raise InputError(f"{message} If it is DNA, give the translated proteins.", path, line)
    if text.isascii() and text.encode().isalpha():
        return text.upper()
    if odd := _NOT_A_RESIDUE.search(text):
        raise InputError(
            f"{odd[0]!r} is not an amino acid. Remove it from the sequence.", path, line
        )
    return "".join(text.split()).upper().replace(".", "*").rstrip("*")


def distinct_proteins(found: Iterable[tuple[int, Protein]], path: FilePath) -> list[Protein]:
    """Each protein once, given with its line. Refuses DNA, and an id with two sequences."""
    proteins: dict[str, Protein] = {}
    lines: dict[str, int] = {}
    for line, protein in found:
        first = lines.setdefault(protein.id, line)
        if proteins.setdefault(protein.id, protein).sequence != protein.sequence:
            message = f"{protein.id} has another sequence on line {first}. Give each its own id."
            raise InputError(message, path, line)
    if not proteins:
        raise InputError("there are no sequences here. Give proteins in FASTA format.", path)
    # A short peptide can look like DNA, so it is only suspect in a file of its like.
    suspects = [protein for protein in proteins.values() if _looks_like_dna(protein.sequence)]
    for suspect in suspects:
        if len(suspect.sequence) >= _SHORTEST_TELLING_LENGTH or len(suspects) == len(proteins):
            message = f"{suspect.id} is DNA or RNA, not protein. Give the translated sequences."
            raise InputError(message, path, lines[suspect.id])
    return list(proteins.values())


def fasta_records(
    lines: Iterable[str], path: FilePath, remedy: str
) -> Iterator[tuple[int, str, list[tuple[int, str]]]]:
    """Each record's first line, its title, and its further lines with their numbers."""
    start, title = 0, ""
    parts: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith(">"):
            if start:
                yield start, title, parts
            start, title, parts = number, line[1:], []
        elif line and line[0] not in ";#":
            if not start:
                message = "this is not FASTA, where a line such as '>id' comes before a sequence."
                raise InputError(f"{message} {remedy}", path, number)
            parts.append((number, line))
    if start:
        yield start, title, parts


def _protein(title: str, residues: str, path: FilePath, line: int) -> Protein:
    words = title.split()
    if not words:
        raise InputError("this sequence has no id. Write one after the '>'.", path, line)
    sequence = clean_residues(residues, path, line)
    if not sequence:
        message = f"{words[0]} has no sequence. Remove it, or check that the file is whole."
        raise InputError(message, path, line)
    return Protein(words[0], " ".join(words[1:]), sequence)


def _looks_like_dna(sequence: str) -> bool:
    return (
        _NUCLEOTIDE_CODES.fullmatch(sequence) is not None
        and sum(map(sequence.count, "ACGTUN")) >= 0.9 * len(sequence)
        and len(set(sequence) & set("ACGTU")) > 2
    )
