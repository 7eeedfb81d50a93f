"""Protein sequences in FASTA."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.table import read_lines

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.\s]")
_NUCLEOTIDE_CODES = re.compile(r"[ACGTUNRYSWKMBDHV]+")
_SHORTEST_TELLING_LENGTH = 30


class Protein(NamedTuple):
    id: str
    description: str
    sequence: str


def read_fasta(path: FilePath) -> list[Protein]:
    """The proteins in file order. An id that is repeated with the same sequence counts once."""
    proteins: dict[str, Protein] = {}
    lines: dict[str, int] = {}
    for line, title, residues in _records(path):
        protein = _protein(title, residues, path, line)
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


def _records(path: FilePath) -> Iterator[tuple[int, str, str]]:
    start, title = 0, ""
    parts: list[str] = []
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if line.startswith(">"):
            if start:
                yield start, title, "".join(parts)
            start, title, parts = number, line[1:], []
        elif line and line[0] not in ";#":
            if not start:
                message = "this is not FASTA, where a line such as '>id' comes before a sequence."
                raise InputError(f"{message} Give the proteins in that format.", path, number)
            if not (line.isascii() and line.isalpha()) and (odd := _NOT_A_RESIDUE.search(line)):
                message = f"{odd[0]!r} is not an amino acid. Remove it from the sequence."
                raise InputError(message, path, number)
            parts.append(line)
    if start:
        yield start, title, "".join(parts)


def _protein(title: str, residues: str, path: FilePath, line: int) -> Protein:
    words = title.split()
    if not words:
        raise InputError("this sequence has no id. Write one after the '>'.", path, line)
    sequence = "".join(residues.split()).upper().replace(".", "*").rstrip("*")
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
