"""What InterPro and UniProt say of their own terms: names, parents and member signatures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import pairwise

lazy from Bio.SwissProt import KeyWList

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, opening, read_text
from protlog.kb.formats.interpro_matches import ENTRY
from protlog.kb.formats.table import MISSING, find_header, read_lines, read_rows
from protlog.kb.formats.xml import read_elements

_TREE_LINE = re.compile(r"((?:--)*)(IPR\d{6})::(.*?)::.*")
_HEADINGS = {
    "entry": "ENTRY_AC|interpro|interpro id|entry",
    "name": "ENTRY_NAME|name|description",
    "signature": "signature|pfam|member",
}


@dataclass
class TermList:
    """`entries` gives the InterPro entry that each signature belongs to."""

    path: FilePath
    names: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    entries: dict[str, str] = field(default_factory=dict)


def read_terms(path: FilePath) -> TermList:
    """From interpro.xml, entry.list, ParentChildTreeFile.txt, keywlist.txt or a table."""
    terms, start = TermList(path), opening(path).lstrip()
    if start.startswith("<"):
        _interpro_xml(terms)
    elif _TREE_LINE.match(start):
        _interpro_tree(terms)
    elif re.search(r"keywlist|^AC   KW-", start, re.MULTILINE):
        for child, parent in dict.fromkeys(_keyword_links(path)):
            terms.parents.setdefault(child, []).append(parent)
    else:
        _interpro_table(terms)
    if not (terms.names or terms.parents or terms.entries):
        raise InputError("there are no terms here. Download the file again.", path)
    return terms


def _interpro_xml(terms: TermList) -> None:
    for element in read_elements(terms.path, "interpro"):
        entry = element.get("id", "")
        terms.names[entry] = element.findtext("name", "")
        terms.parents[entry] = [
            each.get("ipr_ref", "") for each in element.iterfind("parent_list/rel_ref")
        ]
        for member in element.iterfind("member_list/db_xref"):
            terms.entries[member.get("dbkey", "")] = entry


def _interpro_tree(terms: TermList) -> None:
    lineage: list[str] = []
    for number, line in enumerate(map(str.strip, read_lines(terms.path)), 1):
        if not line:
            continue
        if not (match := _TREE_LINE.fullmatch(line)) or len(match[1]) > 2 * len(lineage):
            message = "this line does not read '--IPR000000::name::'. Download the file again."
            raise InputError(message, terms.path, number)
        dashes, entry, terms.names[match[2]] = match.groups()
        lineage[len(dashes) // 2 :] = [entry]
        if dashes and lineage[-2] not in terms.parents.setdefault(entry, []):
            terms.parents[entry].append(lineage[-2])


def _keyword_links(path: FilePath) -> Iterator[tuple[str, str]]:
    """Each keyword under the broader one, or else under its category."""
    text = re.sub(r"\n\s*\n", "\n", read_text(path))
    if re.search(r"^I[DC]   ", text.rpartition("\n//")[2], re.MULTILINE):
        raise InputError("the last keyword has no closing //. The file is cut short.", path)
    for record in KeyWList.parse(StringIO(text)):  # type: ignore[no-untyped-call]
        for line in record["HI"]:
            names = re.split(r": |; ", line.strip().removesuffix("."))
            yield from ((child, parent) for parent, child in pairwise(names))


def _interpro_table(terms: TermList) -> None:
    rows = read_rows(terms.path, from_program=True)
    header, columns, rows = find_header(rows, _HEADINGS, ["entry"])
    if header is None:
        raise InputError(
            "this is not a list of terms. Give interpro.xml, entry.list, ParentChildTreeFile.txt, "
            "keywlist.txt, or a table with the columns signature and interpro.",
            terms.path,
            1,
        )
    for row in rows:
        entry, name, signature = (row.cell(columns.get(column)) for column in _HEADINGS)
        if entry in MISSING:
            continue
        if not ENTRY.fullmatch(entry):
            raise InputError(f"{entry!r} is not an entry such as IPR000023.", terms.path, row.line)
        if name:
            terms.names[entry] = name
        if signature:
            terms.entries[signature] = entry
