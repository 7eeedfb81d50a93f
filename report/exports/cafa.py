"""CAFA's submission format: target, term and score, with no header."""

from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

from protlog.engine.rules import Prediction
from protlog.kb.errors import InputError
from protlog.kb.formats.table import spreadsheet_text

_MOST_TERMS = 1500


def write_cafa(rows: Iterable[Prediction], out: TextIO) -> None:
    """Each protein's rows must come together. The best go first, as evaluators keep the first."""
    for protein, own in groupby(rows, lambda row: row.protein):
        for row in sorted(own, key=lambda row: -(row.confidence or 0))[:_MOST_TERMS]:
            if score := round(row.confidence or 0, 3):
                out.write(f"{one_word(protein)}\t{one_word(row.class_)}\t{score:.3f}\n")


def one_word(identifier: str) -> str:
    if identifier.split() != [identifier]:
        raise InputError(f"this format allows no blank in an id, as in {identifier!r}. Use tsv.")
    return spreadsheet_text(identifier)
