"""The same job at three sizes: genomes to learn from, and proteins to judge."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import repeated
from protlog.kb import contract, example
from protlog.kb.contract import SEQUENCE
from protlog.kb.formats.uniprot import read_reference
from protlog.kb.store import KnowledgeBase, write_parts

SIZES = ("small", "example", "tenfold")

_RESIDUES = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", dtype=np.uint8)
_DESCRIPTORS = ("blastmatchGo", "interpro", "signature")
_SUBSTITUTED, _LOST, _SMALL_SHARE = 0.2, 0.1, 0.05


def prepare(root: Path) -> dict[str, Path]:
    """A folder for each size, with three genomes in `train.pl` and one in `new.pl`.

    `other.pl` has one of the three, and the FASTA files are for searching.
    """
    genomes = example.example_facts([*example.TRAINING_GENOMES, example.TEST_GENOME])
    sides = {"new": genomes.pop(example.TEST_GENOME), "other": genomes["h_pylori"]}
    sides["train"] = KnowledgeBase.joined(genomes.values())
    folders, chance = {size: root / size for size in SIZES}, np.random.default_rng(0)
    for name, kb in sides.items():
        copies = list(_relatives(kb, chance))
        sized = [_some_proteins(copies[0], chance)], copies[:1], copies
        for folder, parts in zip(folders.values(), sized, strict=True):
            folder.mkdir(exist_ok=True)
            write_parts(parts, folder / f"{name}.pl")
            sequences = {p: each for part in parts for p, each in part.facts(SEQUENCE)}
            if name == "new":
                _write_fasta(sequences, folder / "new.faa")
            elif name == "train":
                labelled = (p for part in parts for p, _ in part.facts(contract.CLASS))
                _write_fasta({p: sequences[p] for p in labelled}, folder / "labelled.faa")
    _write_fasta(
        read_reference(example.FOLDER / "reference.tsv.xz").sequences, root / "reference.faa"
    )
    return folders


def _write_fasta(sequences: Mapping[Any, Any], path: Path) -> None:
    path.write_text("".join(f">{name}\n{residues}\n" for name, residues in sequences.items()))


def proteins_of(folder: Path) -> list[str]:
    lines = (folder / "new.faa").read_text().splitlines()
    return [line[1:] for line in lines[::2]]


def _relatives(kb: KnowledgeBase, chance: np.random.Generator) -> Iterator[KnowledgeBase]:
    """The genomes and nine changed copies. Exact ones would flatter every cache and every tree."""
    copies = repeated(kb, 10)
    yield next(copies)
    for copy in copies:
        ids, sequences = zip(*copy.facts(SEQUENCE), strict=True)
        del copy.relations[SEQUENCE]
        copy.add(SEQUENCE.name, ids, (_mutated(str(each), chance) for each in sequences))
        for predicate, rows in copy.relations.items():
            if predicate.name in _DESCRIPTORS:
                copy.relations[predicate] = rows[chance.random(len(rows)) >= _LOST]
        yield copy


def _mutated(sequence: str, chance: np.random.Generator) -> str:
    residues = np.frombuffer(sequence.encode(), dtype=np.uint8)
    changed = chance.random(len(residues)) < _SUBSTITUTED
    return np.where(changed, chance.choice(_RESIDUES, len(residues)), residues).tobytes().decode()


def _some_proteins(kb: KnowledgeBase, chance: np.random.Generator) -> KnowledgeBase:
    kept = chance.choice(kb.example_codes, round(_SMALL_SHARE * len(kb)), replace=False)
    relations = {
        predicate: rows[np.isin(rows[:, 0], kept)]
        if contract.ARGUMENTS[predicate][0] == "protein"
        else rows
        for predicate, rows in kb.relations.items()
    }
    return KnowledgeBase(kb.symbols, relations)
