"""InterProScan 5 and 6 output, as TSV, XML or JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, opening, read_text
from protlog.kb.formats.table import MISSING, Excerpt, Row, read_rows
from protlog.kb.formats.xml import read_elements

ENTRY = re.compile(r"IPR\d{6}")

_FEWEST_COLUMNS = 11
_LENGTH_START_END = (2, 6, 7)


class Match(NamedTuple):
    """One location of a signature. The entry and its name may be empty, and the length 0."""

    protein: str
    length: int
    analysis: str
    signature: str
    start: str
    end: str
    entry: str
    entry_name: str


@dataclass(frozen=True)
class Scan:
    matches: list[Match]
    looked_up: bool
    """Whether InterPro entries were looked up for the signatures."""


def read_scan(path: FilePath) -> Scan | list[Row]:
    """The matches; or, from a table that is not InterProScan's, its rows."""
    match opening(path).lstrip()[:1]:
        case "<":
            return _structured(list(xml_matches(path)), path)
        case "{" | "[":
            return _structured(_from_json(path), path)
    rows = [row for row in read_rows(path, from_program=True) if not _is_comment(row)]
    if not any(map(is_match, rows)):
        return rows
    # Titles and a header that someone added hold no length or coordinates.
    rows = list(dropwhile(lambda row: not any(_numbers(row)), rows))
    # Without its look-up option, InterProScan 5 stops every row before the entry.
    looked_up = any(len(row.cells) > _FEWEST_COLUMNS for row in rows)
    return Scan([_from_row(row, path) for row in rows], looked_up)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and (row.width == 1 or row.cells[0][1:2] in ("", " "))


def _numbers(row: Row) -> list[bool]:
    return [row.cell(position).isdecimal() for position in _LENGTH_START_END]


def is_match(row: Row) -> bool:
    return len(row.cells) >= _FEWEST_COLUMNS and all(_numbers(row))


def _from_row(row: Row, path: FilePath) -> Match:
    entry, name = ("" if cell in MISSING else cell for cell in (row.cell(11), row.cell(12)))
    if not is_match(row) or (entry and not ENTRY.fullmatch(entry)):
        raise InputError(
            "this is not a whole InterProScan row, which has 11 to 15 columns and the "
            "InterPro entry in the 12th. Check that the file was not cut or edited.",
            path,
            row.line,
        )
    protein, _, length, analysis, signature, _, start, end = row.cells[:8]
    return Match(protein, int(length), analysis, signature, start, end, entry, name)


def _structured(matches: list[Match], path: FilePath) -> Scan:
    if not matches:
        raise InputError(
            "there are no matches here. Give InterProScan's output for proteins.", path
        )
    if not all(each.protein and each.signature for each in matches):
        raise InputError("a match has no protein id or no signature. Was the file edited?", path)
    matches = [each._replace(entry="") if each.entry in MISSING else each for each in matches]
    return Scan(matches, any(each.entry for each in matches))


def xml_matches(path: FilePath) -> Iterator[Match]:
    if isinstance(path, Excerpt):
        yield from path
        return
    for protein in read_elements(path, "protein"):
        ids = [each.get("id", "") for each in protein.findall("xref")] or [""]
        length = len("".join(protein.findtext("sequence", "").split()))
        for match in protein.iterfind("matches/*"):
            signature, entry, library = (
                {} if (element := match.find(f"signature{child}")) is None else element.attrib
                for child in ("", "/entry", "/signature-library-release")
            )
            yield from (
                Match(
                    name,
                    length,
                    library.get("library", ""),
                    signature.get("ac", ""),
                    location.get("start", str(number)),
                    location.get("end", ""),
                    entry.get("ac", ""),
                    entry.get("desc", ""),
                )
                for name in ids
                for number, location in enumerate(match.iterfind("locations/*"))
            )


def _from_json(path: FilePath) -> list[Match]:
    try:
        document = json.loads(read_text(path))
        return [
            Match(
                str(xref.get("id") or xref["identifier"]),
                len(result.get("sequence") or ""),
                str(signature["signatureLibraryRelease"]["library"]),
                str(signature["accession"]),
                str(location["start"]),
                str(location.get("end", "")),
                str(entry.get("accession") or ""),
                str(entry.get("description") or ""),
            )
            for result in (document if isinstance(document, list) else document["results"])
            for match in result["matches"]
            for signature in [match["signature"]]
            for entry in [signature.get("entry") or {}]
            for xref in result["xref"]
            for location in match["locations"]
        ]
    except json.JSONDecodeError as error:
        message = f"this JSON is damaged or cut short ({error.msg}). Get a whole copy."
        raise InputError(message, path, error.lineno) from None
    except (KeyError, TypeError, AttributeError) as error:
        message = (
            f"this is not InterProScan's JSON for proteins (at {error}). Give that, or its TSV."
        )
        raise InputError(message, path) from None
