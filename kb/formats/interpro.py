"""Domains: InterProScan's output, or a table of protein and accession."""

import re
from dataclasses import dataclass, field

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.interpro_matches import ENTRY, Scan, read_scan
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.structure import regions_in
from protlog.kb.formats.table import MISSING, PROTEIN_HEADINGS, Row, find_header
from protlog.kb.formats.transmembrane import Helices, helices_in

_HEADINGS = {
    "protein": PROTEIN_HEADINGS,
    "domains": "interpro|interpro id|interpro ids|interpro accession|interpro entry|ipr"
    "|domain|domains|signature|signatures|pfam",
}
_SIGNATURE = re.compile(r"(?!IPR|GO:)[A-Za-z][\w:.]*\d[\w:.]*\d")


@dataclass
class Domains:
    """(protein, accession) pairs. A kind that the file cannot speak of is `None`, not empty."""

    entries: list[tuple[str, str]] | None
    signatures: list[tuple[str, str]] | None
    names: dict[str, str] = field(default_factory=dict)
    helices: Helices | None = None
    lengths: dict[str, int] = field(default_factory=dict)
    regions: dict[str, dict[str, int]] = field(default_factory=dict)


def read_domains(path: FilePath) -> Domains:
    scan = read_scan(path)
    if not isinstance(scan, Scan):
        return _from_table(scan, path)
    entries = [(each.protein, each.entry) for each in scan.matches if each.entry]
    return Domains(
        entries if scan.looked_up else None,
        [(each.protein, each.signature) for each in scan.matches],
        {each.entry: each.entry_name for each in scan.matches if each.entry and each.entry_name},
        helices_in(scan),
        {each.protein: each.length for each in scan.matches},
        regions_in(scan),
    )


def _from_table(rows: list[Row], path: FilePath) -> Domains:
    header, columns, body = find_header(rows, _HEADINGS, ["domains"])
    protein_at, domains_at = columns.get("protein", 0), columns.get("domains", 1)
    entries: list[tuple[str, str]] = []
    signatures: list[tuple[str, str]] = []
    titles: list[InputError] = []
    for row in body:
        protein = row.cell(protein_at)
        # Where the list is the last column, its commas may have spread it over further cells.
        spread = header is None or domains_at == header.width - 1
        cells = row.cells[domains_at + 1 :] if spread else []
        further = [cell for cell in cells if ENTRY.match(cell) or _SIGNATURE.fullmatch(cell)]
        for accession in re.findall(r"[^\s;,|]+", " ".join([row.cell(domains_at), *further])):
            if ENTRY.fullmatch(accession) or GO_ID.fullmatch(accession):
                entries.append((protein, accession))
            elif _SIGNATURE.fullmatch(accession):
                signatures.append((protein, accession))
            elif accession not in MISSING:
                titles.append(_not_an_accession(accession, path, row.line))
                if header or entries or signatures:
                    raise titles[-1]
    if not (header or entries or signatures):
        raise titles[-1] if titles else _not_an_accession("", path, 1)
    return Domains(None if signatures and not entries else entries, signatures or None)


def _not_an_accession(text: str, path: FilePath, line: int) -> InputError:
    return InputError(
        f"{text!r} is not an accession such as IPR000023 or PF00365. "
        "Give InterProScan's output, or a table with the columns protein and interpro.",
        path,
        line,
    )
