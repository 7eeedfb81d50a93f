"""UniProt's TSV download, as the reference that hits point into."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import MISSING, find_header, read_rows

_HEADINGS = {
    "accession": "Entry|accession",
    "go": "Gene Ontology IDs|go_id|Gene Ontology (GO)|go",
    "keywords": "Keywords|keyword",
    "sequence": "Sequence",
    "length": "Length",
}
_EVIDENCE_TAG = re.compile(r"\{[^}]*\}")


class Entry(NamedTuple):
    """Lists stay as text until asked for, since few entries of a large reference are hit."""

    go_text: str
    keyword_text: str
    sequence: str
    length: int

    @property
    def go_terms(self) -> list[str]:
        return GO_ID.findall(self.go_text)

    @property
    def keywords(self) -> list[str]:
        names = map(str.strip, _EVIDENCE_TAG.sub("", self.keyword_text).split(";"))
        return [name for name in names if name not in MISSING]


@dataclass(frozen=True)
class Reference:
    path: FilePath
    entries: dict[str, Entry]
    has_go: bool
    has_keywords: bool


def read_reference(path: FilePath) -> Reference:
    """The entries by accession. A sequence that the table lacks is empty, and a length 0."""
    header, columns, rows = find_header(
        read_rows(path, from_program=True), _HEADINGS, ["accession"]
    )
    if header is None or not columns.keys() & {"go", "keywords"}:
        raise InputError(
            "a reference needs a header with Entry, and Gene Ontology IDs or Keywords. "
            "Download it from UniProt as TSV with these columns and Length or Sequence.",
            path,
            header.line if header else 1,
        )
    accession, go, keywords, sequence, length = map(columns.get, _HEADINGS)
    # Every entry has a sequence and a length, so a row that stops before them was cut.
    shortest = 1 + max(position or 0 for position in (accession, sequence, length))
    entries: dict[str, Entry] = {}
    for row in rows:
        if not shortest <= len(row.cells) or row.width > header.width:
            message = f"this row has {row.width} cells but the header names {header.width}."
            raise InputError(f"{message} Download the file again.", path, row.line)
        name, residues, size = row.cell(accession), row.cell(sequence).upper(), row.cell(length)
        if size and not residues and not size.isdecimal():
            raise InputError(f"{size!r} is not a length. Write digits only.", path, row.line)
        entry = Entry(row.cell(go), row.cell(keywords), residues, len(residues) or int(size or 0))
        if entry.go_text not in MISSING and not GO_ID.search(entry.go_text):
            message = f"{entry.go_text!r} holds no id such as GO:0006810. Give GO ids, not names."
            raise InputError(message, path, row.line)
        if entries.setdefault(name, entry) != entry:
            message = f"{name} is listed twice with different content. Keep one of the rows."
            raise InputError(message, path, row.line)
    if not entries:
        raise InputError("there are no entries below the header. Download it again.", path)
    return Reference(path, entries, go is not None, keywords is not None)
