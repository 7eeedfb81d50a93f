"""The formats, and what some of them need to be told. Light enough for `--help`."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

BY_CURATOR = "curator"
"""Stands for the rule of a class that was accepted though no rule called it."""


class Format(StrEnum):
    TSV = "tsv"
    PARQUET = "parquet"
    JSONL = "jsonl"
    GFF3 = "gff3"
    GENBANK = "genbank"
    GAF = "gaf"
    CAFA = "cafa"
    LABELS = "labels"
    FACTS = "facts"


BY_SUFFIX = {f".{each}": each for each in (Format.JSONL, Format.GFF3, Format.GAF)} | {
    ".gff": Format.GFF3,
    **dict.fromkeys((".gb", ".gbk", ".gbff"), Format.GENBANK),
}


class ExportSettings(NamedTuple):
    """`into` is the GFF3 or GenBank file that gets the calls. The others fill columns of a GAF."""

    into: Path | None = None
    taxon: int | None = None
    assigned_by: str = "protlog"
    gaf_reference: str | None = None
