"""Counts of membrane-spanning helices from TMHMM, Phobius, DeepTMHMM and InterProScan."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.interpro_matches import Scan, read_scan
from protlog.kb.formats.table import PROTEIN_HEADINGS, Row, find_header, heading_key, read_lines

_ANALYSES = ("deeptmhmm", "phobius", "tmhmm")  # best first
_HELIX = re.compile(r"transmembrane|tmhelix|transmembranealphahelix")
_HEADINGS = {"protein": PROTEIN_HEADINGS, "segments": "PredHel|tm|segments|helices"}
_REGIONS = "TMhelix|inside|outside|signal|periplasm|Beta sheet"

_REGION_LINE = re.compile(rf"(\S+)\s+(?:TMHMM\S+\s+)?({_REGIONS})\s+\d+\s+(\d+)")
_LENGTH_LINE = re.compile(r"# (\S+) Length: +(\d+)")
_SHORT_LINE = re.compile(r"(\S+)\s+len=.*\sPredHel=(\d+)\s.*|(\S+)\s+(\d+)\s+[0Y]\s+[ionc\d/-]+")
_PHOBIUS_HEADER = re.compile(r"SEQU?ENCE ID\s.*")
_REMEDY = "Give the whole output of TMHMM, Phobius, DeepTMHMM or InterProScan."


@dataclass(frozen=True)
class Helices:
    counts: dict[str, int]
    lists_all: bool
    """False for InterProScan, which leaves out the proteins that have no helix."""


def helices_in(scan: Scan) -> Helices | None:
    """By the best predictor in a scan, if it ran any."""
    ran = set(map(heading_key, {match.analysis for match in scan.matches}))
    if not (best := next((name for name in _ANALYSES if name in ran), None)):
        return None
    counts = Counter(
        match.protein
        for match in set(scan.matches)
        if heading_key(match.analysis) == best and _HELIX.fullmatch(heading_key(match.signature))
    )
    return Helices({match.protein: counts[match.protein] for match in scan.matches}, False)


def read_helices(path: FilePath) -> Helices:
    lines = {n: text for n, line in enumerate(read_lines(path), 1) if (text := line.strip())}
    if any(line.startswith("FT   ") for line in lines.values()):
        found = _phobius_long(lines, path)
    elif any(map(_REGION_LINE.fullmatch, lines.values())):
        found = _regions(lines, path)
    elif any(map(_SHORT_LINE.fullmatch, lines.values())):
        found = _short(lines, path)
    elif next(iter(lines.values())).startswith(">"):
        found = _three_lines(lines, path)
    elif not isinstance(scan := read_scan(path), Scan):
        found = _table(scan, path)
    elif helices := helices_in(scan):
        return helices
    else:
        raise InputError("this scan ran none of TMHMM, Phobius and DeepTMHMM. Add one.", path)
    counts: dict[str, int] = {}
    for line, protein, count in found:
        if counts.setdefault(protein, count) != count:
            raise InputError(
                f"{protein} is listed twice with different counts. Keep one.", path, line
            )
    if not counts:
        raise InputError(f"there are no predictions here. {_REMEDY}", path)
    return Helices(counts, True)


def _unknown(path: FilePath, line: int) -> InputError:
    return InputError(f"this is not a whole prediction. {_REMEDY}", path, line)


def _phobius_long(lines: dict[int, str], path: FilePath) -> Iterator[tuple[int, str, int]]:
    start, protein, count = 0, "", 0
    for number, line in lines.items():
        if line.startswith("ID ") and not start:
            start, protein, count = number, line.split()[1], 0
        elif line == "//" and start:
            yield start, protein, count
            start = 0
        elif line.startswith("FT") and start:
            count += line.split()[1:2] == ["TRANSMEM"]
        elif start or line.startswith("FT"):
            raise _unknown(path, number)
    if start:
        raise _unknown(path, start)


def _regions(lines: dict[int, str], path: FilePath) -> Iterator[tuple[int, str, int]]:
    """TMHMM's long form and DeepTMHMM's GFF3."""
    lengths: dict[str, str] = {}
    regions: dict[str, dict[str, tuple[int, str]]] = {}
    for number, line in lines.items():
        if region := _REGION_LINE.fullmatch(line):
            regions.setdefault(region[1], {})[region[3]] = number, region[2]
        elif stated := _LENGTH_LINE.fullmatch(line):
            lengths[stated[1]] = stated[2]
        elif regions and not line.startswith(("#", "//")):
            raise _unknown(path, number)
    for protein, by_end in regions.items():
        number, _ = max(by_end.values())
        if protein in lengths and lengths[protein] not in by_end:
            raise _unknown(path, number)
        yield number, protein, sum(kind == "TMhelix" for _, kind in by_end.values())


def _short(lines: dict[int, str], path: FilePath) -> Iterator[tuple[int, str, int]]:
    """One line a protein, from TMHMM or Phobius."""
    for number, line in lines.items():
        if match := _SHORT_LINE.fullmatch(line):
            yield number, match[1] or match[3], int(match[2] or match[4])
        elif not (line.startswith("#") or _PHOBIUS_HEADER.fullmatch(line)):
            raise _unknown(path, number)


def _three_lines(lines: dict[int, str], path: FilePath) -> Iterator[tuple[int, str, int]]:
    """DeepTMHMM's title, sequence and topology."""
    texts = [*lines.values(), "", ""]
    for position, number in list(enumerate(lines))[::3]:
        title, sequence, topology = texts[position : position + 3]
        name = re.match(r">\s*(\S+)", title)
        if not (name and re.fullmatch("[SIOMBP]+", topology) and len(sequence) == len(topology)):
            raise _unknown(path, number)
        yield number, name[1], len(re.findall("M+", topology))


def _table(rows: list[Row], path: FilePath) -> Iterator[tuple[int, str, int]]:
    header, columns, body = find_header(rows, _HEADINGS, ["segments"])
    if header is None:
        raise InputError(f"there is no column PredHel or tm here. {_REMEDY}", path, 1)
    for row in body:
        if not (count := row.cell(columns["segments"])).isdecimal():
            raise InputError(f"{count!r} is not a number of helices. Write digits.", path, row.line)
        yield row.line, row.cell(columns.get("protein", 0)), int(count)
