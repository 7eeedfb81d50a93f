"""The coding sequences in a GenBank or EMBL file."""

import re
import warnings
from collections.abc import Iterator
from io import StringIO
from typing import Any

lazy from Bio import BiopythonParserWarning, SeqIO

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, streaming
from protlog.kb.formats.genes import Gene, gene_ids, translated

_CDS_LINE = re.compile(r"(?:FT|  )   CDS ")


def read_genbank(path: FilePath) -> list[Gene]:
    genes = []
    for lines in _records(path):
        record = _parse(lines, path)
        features = [feature for feature in record.features if feature.type == "CDS"]
        numbers = [number for number, line in lines.items() if _CDS_LINE.match(line)]
        if len(numbers) != len(features):
            message = (
                "the features of this record are not laid out as they should be. Export it again."
            )
            raise InputError(message, path, min(lines))
        for feature, number in zip(features, numbers, strict=True):
            try:
                genes.append(_gene(feature, record, number))
            except InputError as error:
                raise error.at(path, number) from None
    if not genes:
        message = "there are no CDS features here. Annotate the genome first, with Bakta or Prokka."
        raise InputError(message, path)
    return genes


def _records(path: FilePath) -> Iterator[dict[int, str]]:
    lines: dict[int, str] = {}
    with streaming(path) as stream:
        for number, line in enumerate(stream, 1):
            if (lines and not line.isspace()) or line.startswith(("LOCUS ", "ID   ")):
                lines[number] = line
            if lines and line.startswith("//"):
                yield lines
                lines = {}
    if lines:
        raise InputError("this record has no closing //. The file is cut short.", path, min(lines))


def _parse(lines: dict[int, str], path: FilePath) -> Any:
    first, *rest = lines.values()
    words = first.split()
    if words[0] == "LOCUS":
        if "aa" in words[2:]:
            message = "this record is a protein, not a genome. Give such records as FASTA."
            raise InputError(message, path, min(lines))
        # Prokka runs a long contig name into the length, which matters only across an origin.
        length = next((word for word in words[2:3] if word.isdecimal()), "0")
        shape = "circular" if "circular" in words else "linear"
        first = f"LOCUS       {''.join(words[1:2])} {length} bp DNA {shape} UNK 01-JAN-1980\n"
    with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
        try:
            kind = "genbank" if words[0] == "LOCUS" else "embl"
            return SeqIO.read(StringIO("".join([first, *rest])), kind)  # type: ignore[no-untyped-call]
        except (ValueError, AssertionError, IndexError) as error:
            reason = " ".join(str(error).split())[:200]
            message = f"this record is damaged ({reason}). Export it again."
            raise InputError(message, path, min(lines)) from None


def _gene(feature: Any, record: Any, line: int) -> Gene:
    def value(name: str, default: str = "") -> str:
        return str(feature.qualifiers.get(name, [default])[0])

    if feature.location is None:
        raise InputError("the location of this CDS cannot be read. Correct it.")
    forward = feature.location.strand != -1
    # Parts are in the gene's own order, so this is right across a circular contig's origin too.
    start = int(feature.location.parts[0 if forward else -1].start) + 1
    residues = value("translation")
    if not (residues or {"pseudo", "pseudogene"} & feature.qualifiers.keys()):
        if not record.seq.defined or any(part.ref for part in feature.location.parts):
            raise InputError("this CDS has no translation and no bases. Download the full record.")
        phase = {"2": 1, "3": 2}.get(value("codon_start"), 0)
        residues = translated(feature.extract(record.seq), phase, value("transl_table", "1"))
    names = [value("protein_id"), value("locus_tag"), *feature.qualifiers.get("old_locus_tag", ())]
    ids = gene_ids(names) or (f"{record.id}_{start}",)
    return Gene(ids, record.id, start, "+" if forward else "-", value("product"), residues, line)
