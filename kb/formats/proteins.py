"""A genome's proteins, from any format that holds them. Content decides, not the file's name."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, field

from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath, opening
from protlog.kb.formats.fasta import Protein, clean_residues, distinct_proteins, read_fasta
from protlog.kb.formats.uniprot import read_entries
from protlog.kb.formats.uniprot_fields import Fields, is_uniprot
lazy from protlog.kb.formats.genbank import read_genbank
lazy from protlog.kb.formats.genes import Gene
lazy from protlog.kb.formats.gff import read_gff

_OPENINGS = {
    "facts": r"\s*(?::-|%|/\*|[a-z]\w*\()",
    "fasta": r"(?:\s|[;#].*\n)*+>",
    "genbank": r"(?m)(?:.*\n)*?(?:LOCUS +\S|ID   \S.*;.* BP\.)",
    "gff": r"\s*##gff-version|(?:\s|#.*\n)*+(?:[^\t\n]*\t){3}\d+\t\d+\t[^\t]*\t[-+.?]\t",
}

log = logging.getLogger(__name__)


@dataclass
class Proteome:
    """`aliases` leads from a protein's other ids to its own. Only UniProt files have `entries`."""

    path: FilePath
    proteins: list[Protein]
    aliases: dict[str, str] = field(default_factory=dict)
    genes: list[Gene] = field(default_factory=list)
    entries: list[Fields] = field(default_factory=list)
    whole_digest: str = ""
    """Set in a part of a file, whose ids were matched with other files' beforehand."""
    strangers: frozenset[str] = frozenset()
    """Ids that are not of this part, however like one of its own."""


def format_of(path: FilePath) -> str | None:
    """`facts`, `fasta`, `genbank` (EMBL too), `gff` or `uniprot`, if the file's start tells."""
    start = opening(path)
    known = (name for name, pattern in _OPENINGS.items() if re.match(pattern, start))
    return next(known, "uniprot" if is_uniprot(start) else None)


def refuse_as_facts(path: FilePath) -> None:
    """Say that a file holds proteins, where Prolog would only find a syntax error."""
    if format_of(path) not in (None, "facts"):
        message = "these are proteins, not facts. Make facts of them with `protlog facts`."
        raise InputError(message, path) from None


def read_proteins(path: FilePath) -> Proteome:
    match format_of(path):
        case "genbank" | "gff":
            return _from_genes(read_genes(path), path)
        case "uniprot":
            return from_uniprot(list(read_entries(path)), path)
    return Proteome(path, read_fasta(path))


def read_genes(path: FilePath) -> list[Gene]:
    """The coding sequences in a GenBank, EMBL or GFF3 file."""
    if format_of(path) == "genbank":
        return read_genbank(path)

    return read_gff(path)


def _from_genes(genes: list[Gene], path: FilePath) -> Proteome:
    coding = [gene for gene in genes if gene.sequence]
    if not coding:
        message = "there are genes here but no sequences. Give proteins, with this file as --genes."
        raise InputError(message, path)
    if len(coding) < len(genes):
        log.info(located(f"{len(genes) - len(coding)} pseudogenes have no protein", path))
    proteins = (
        (
            gene.line,
            Protein(gene.ids[0], gene.description, clean_residues(gene.sequence, path, gene.line)),
        )
        for gene in coding
    )
    aliases = _unambiguous({(alias, gene.ids[0]) for gene in coding for alias in gene.ids[1:]})
    return Proteome(path, distinct_proteins(proteins, path), aliases, genes)


def from_uniprot(entries: list[Fields], path: FilePath) -> Proteome:
    proteins = [
        Protein(each["accession"], each.get("description", ""), each.get("sequence", ""))
        for each in entries
    ]
    aliases = {(alias, each["accession"]) for each in entries for alias in other_names(each)}
    return Proteome(path, proteins, _unambiguous(aliases), entries=entries)


def other_names(entry: Fields) -> list[str]:
    return re.findall(r"[^\s,;]+", f"{entry.get('name', '')} {entry.get('loci', '')}")


def _unambiguous(pairs: set[tuple[str, str]]) -> dict[str, str]:
    counts = Counter(alias for alias, _ in pairs)
    return {alias: protein for alias, protein in pairs if counts[alias] == 1}
