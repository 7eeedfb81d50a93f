"""UniProt entries: as proteins with their annotation, or as the reference that hits point into."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, writing
from protlog.kb.formats.fasta import clean_residues
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import MISSING
from protlog.kb.formats.uniprot_fields import EVIDENCE_TAG, MEMBER_DATABASES, Fields, read_fields

_RANK = re.compile(
    r" \((?:no rank|clade|domain|realm|strain|isolate|serotype|serogroup|varietas|forma|"
    r"(?:super|sub|infra|parv)?(?:kingdom|phylum|class|cohort|order|family|tribe|genus|section|"
    r"species)(?: (?:sub)?group)?)\)$"
)


def items(text: str) -> list[str]:
    """The distinct items of a cell that holds a list."""
    names = map(str.strip, EVIDENCE_TAG.sub("", text).replace("\xa0", " ").split(";"))
    return [name for name in dict.fromkeys(names) if name not in MISSING]


def taxa(fields: Fields) -> list[str]:
    lineage = fields["lineage"]
    names = (
        _RANK.sub("", name) for name in items(lineage.replace(",", "," if ";" in lineage else ";"))
    )
    return [name for name in names if name != "cellular organisms"]


def signatures(fields: Fields) -> list[str]:
    """Spelt as InterProScan has them."""
    return [
        f"G3DSA:{name.removeprefix('G3DSA:')}" if database in ("Gene3D", "FunFam") else name
        for database in MEMBER_DATABASES
        for name in items(fields.get(database, ""))
    ]


def read_entries(path: FilePath) -> Iterator[Fields]:
    """Each entry once, checked, from a flat file, XML or TSV."""
    return distinct_entries(checked_entries(path), path)


def checked_entries(path: FilePath) -> Iterator[tuple[int | None, Fields]]:
    for line, fields in read_fields(path):
        name, size, go = fields["accession"], fields.get("length", ""), fields.get("go", "")
        if not name:
            raise InputError("this entry has no accession. Give it one.", path, line)
        if "sequence" in fields:
            fields["sequence"] = clean_residues(fields["sequence"], path, line)
        if size and not size.isdecimal() and not fields.get("sequence"):
            raise InputError(f"{size!r} is not a length. Write digits only.", path, line)
        if go not in MISSING and not GO_ID.search(go):
            message = f"{go!r} holds no id such as GO:0006810. Give GO ids, not names."
            raise InputError(message, path, line)
        yield line, fields


def distinct_entries(
    found: Iterable[tuple[int | None, Fields]], path: FilePath
) -> Iterator[Fields]:
    seen: dict[str, int] = {}
    for line, fields in found:
        name, content = fields["accession"], hash(tuple(fields.values()))
        if name not in seen:
            yield fields
        if seen.setdefault(name, content) != content:
            message = f"{name} is listed twice with different content. Keep one of the entries."
            raise InputError(message, path, line)
    if not seen:
        raise InputError("there are no entries here. Download the file again.", path)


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
        return items(self.keyword_text)


@dataclass(frozen=True)
class Reference:
    path: FilePath
    entries: dict[str, Entry]
    has_go: bool
    has_keywords: bool

    @property
    def sequences(self) -> dict[str, str]:
        return {name: entry.sequence for name, entry in self.entries.items() if entry.sequence}

    def write(self, path: FilePath) -> None:
        """Save it as a TSV download, which is read many times faster than the other formats."""
        wanted = [True, self.has_go, self.has_keywords, True, True]
        header = ("Entry", "Gene Ontology IDs", "Keywords", "Sequence", "Length")
        rows = ((name, *entry) for name, entry in self.entries.items())
        with writing(path) as out:
            for row in chain([header], rows):
                out.write("\t".join(map(str, compress(row, wanted))) + "\n")


def read_reference(path: FilePath) -> Reference:
    """The entries by accession. A sequence that a table lacks is empty, and a length 0."""
    entries: dict[str, Entry] = {}
    for fields in read_entries(path):
        if "go" not in fields and "keywords" not in fields:
            raise InputError(
                "a reference needs a header with Entry, and Gene Ontology IDs or Keywords. "
                "Download it from UniProt as TSV with these columns and Length or Sequence.",
                path,
                1,
            )
        residues = fields.get("sequence", "")
        length = len(residues) or int(fields.get("length") or 0)
        terms = fields.get("go", ""), fields.get("keywords", "")
        entries[fields["accession"]] = Entry(*terms, residues, length)
    return Reference(path, entries, "go" in fields, "keywords" in fields)
