"""The coding sequences in a GFF3 file, translated if the contigs follow the features."""

import re
from io import StringIO
from typing import NamedTuple
from urllib.parse import unquote

lazy from Bio.Seq import Seq
lazy from Bio.SeqIO.FastaIO import SimpleFastaParser

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.genes import Gene, gene_ids, translated
from protlog.kb.formats.table import read_lines

_ID_ATTRIBUTES = ("protein_id", "locus_tag", "ID", "old_locus_tag", "Parent")


class Feature(NamedTuple):
    seqid: str
    source: str
    start: int
    end: int
    strand: str
    frame: str
    attributes: dict[str, list[str]]


def read_gff(path: FilePath) -> list[Gene]:
    lines = read_lines(path)
    end = next((n for n, line in enumerate(lines) if line.startswith(("##FASTA", ">"))), len(lines))
    records = SimpleFastaParser(StringIO("\n".join(lines[end:]).removeprefix("##FASTA").lstrip()))  # type: ignore[no-untyped-call]
    contigs = {title.split()[0]: Seq(bases) for title, bases in records if title}
    parts: dict[tuple[str, ...], list[tuple[int, Feature]]] = {}
    parents: dict[str, Feature] = {}
    for number, line in enumerate(map(str.strip, lines[:end]), 1):
        region = re.fullmatch(r"##sequence-region\s+(\S+)\s+1\s+(\d+)", line)
        if region and contigs and len(contigs.get(region[1], "")) < int(region[2]):
            message = f"the sequence of {region[1]} is shorter than this. The file is cut short."
            raise InputError(message, path, number)
        if not line or line.startswith("#"):
            continue
        cells = line.split("\t")
        if len(cells) != 9 or not (cells[3].isdecimal() and cells[4].isdecimal()):
            message = "this is not a whole GFF3 line, which has nine cells with tabs between them."
            raise InputError(f"{message} Check that the file was not cut or edited.", path, number)
        if cells[2] == "CDS":
            feature = _feature(cells)
            if '"' in cells[8] and "=" not in cells[8]:
                raise InputError("this is GTF, not GFF3. Give the GFF3 file.", path, number)
            if feature.strand not in ("+", "-"):
                raise InputError("this CDS has no strand. Write + or -.", path, number)
            key = _values(feature, "protein_id", "ID") or _values(feature, "Parent", "locus_tag")
            # One protein may be encoded at several loci, each with its own parent.
            place = (feature.seqid, *key, *_values(feature, "Parent"))
            parts.setdefault(place if key else (str(number),), []).append((number, feature))
        elif cells[2] == "gene":
            feature = _feature(cells)
            parents |= dict.fromkeys(_values(feature, "ID"), feature)
    if not parts:
        raise InputError("there are no CDS features here. Give an annotated genome.", path)
    return [_gene(each, parents, contigs, path) for each in parts.values()]


def _feature(cells: list[str]) -> Feature:
    """Done here because gffutils, the library for it, would bring in an LGPL package."""
    seqid, source, _, start, end, _, strand, frame, listed = cells
    attributes: dict[str, list[str]] = {}
    for name, _, values in (pair.partition("=") for pair in listed.split(";")):
        attributes.setdefault(name.strip(), []).extend(
            map(unquote, filter(None, values.split(",")))
        )
    return Feature(unquote(seqid), source, int(start), int(end), strand, frame, attributes)


def _values(feature: Feature, *names: str) -> list[str]:
    return [value for name in names for value in feature.attributes.get(name, ())]


def _gene(
    parts: list[tuple[int, Feature]],
    parents: dict[str, Feature],
    contigs: dict[str, Seq],
    path: FilePath,
) -> Gene:
    line, first = parts[0]
    exons = sorted((feature for _, feature in parts), key=lambda feature: feature.start)
    names = _values(first, *_ID_ATTRIBUTES)
    for parent in parents.keys() & _values(first, "Parent"):
        names += _values(parents[parent], "locus_tag", "old_locus_tag")
    # Prodigal calls a gene 1_7 here, but contig_7 among its proteins.
    if first.source.startswith("Prodigal_v") and len(names) == 1:
        names.insert(0, f"{first.seqid}_{names[0].rpartition('_')[2]}")
    ids = gene_ids(names or _values(first, "Name")) or (f"{first.seqid}_{first.start}",)
    residues = ""
    if contigs:
        try:
            residues = _protein(exons, contigs)
        except InputError as error:
            raise error.at(path, line) from None
    product = " ".join(",".join(_values(first, "product")).split())
    later = tuple(number for number, _ in parts[1:])
    return Gene(ids, first.seqid, exons[0].start, first.strand, product, residues, line, later)


def _protein(exons: list[Feature], contigs: dict[str, Seq]) -> str:
    first = exons[0]
    contig = contigs.get(first.seqid, Seq(""))
    if exons[-1].start > len(contig):
        raise InputError(f"the sequence of {first.seqid} stops before this CDS. Is the file whole?")
    if exons[-1].end > len(contig):  # across the origin of a circular contig
        contig += contig
    coding = Seq("").join([contig[exon.start - 1 : exon.end] for exon in exons])  # type: ignore[no-untyped-call]
    if first.strand == "-":
        coding, first = coding.reverse_complement(), exons[-1]
    phase = int(first.frame) if first.frame in ("1", "2") else 0
    residues = translated(coding, phase, [*_values(first, "transl_table"), "11"][0])
    # Bakta also says `pseudo` of a gene that is only cut off by the end of its contig.
    broken = _values(first, "pseudogene") or (_values(first, "pseudo") and "*" in residues[:-1])
    return "" if broken else residues
