"""UniProt's three formats, streamed, with each entry as the cells of a TSV download."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain

lazy from Bio import SwissProt

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, opening, streaming
from protlog.kb.formats.table import Excerpt, find_header, read_rows
from protlog.kb.formats.xml import read_elements

type Fields = dict[str, str]
"""Text by field, with `;` between the items of a list. A field that a table lacks has no key."""

MEMBER_DATABASES = (
    "CDD FunFam Gene3D HAMAP NCBIfam PANTHER Pfam PIRSF PRINTS ProDom PROSITE SFLD SMART SUPFAM "
    "TIGRFAMs"
).split()
EVIDENCE_TAG = re.compile(r"\s*\{[^}]*\}")

_CROSS_REFERENCES = {"GO": "go", "InterPro": "interpro"} | {name: name for name in MEMBER_DATABASES}
_HEADINGS = {
    "accession": "Entry|accession",
    "name": "Entry Name",
    "loci": "Gene Names (ordered locus)|gene_oln",
    "description": "Protein names|protein_name",
    "reviewed": "Reviewed|Status",
    "fragment": "Fragment",
    "lineage": "Taxonomic lineage|Taxonomic lineage (ALL)|lineage",
    "go": "Gene Ontology IDs|go_id|Gene Ontology (GO)|go",
    "keywords": "Keywords|keyword",
    "ec": "EC number|ec",
    "transmembrane": "Transmembrane|ft_transmem",
    "sequence": "Sequence",
    "length": "Length",
} | {
    field: f"{name}|Cross-reference ({name})|xref_{name}"
    for name, field in _CROSS_REFERENCES.items()
    if name != "GO"
}
_FLAT_ID = re.compile(r"^ID +\S+ +(?:Reviewed|Unreviewed|STANDARD|PRELIMINARY);", re.MULTILINE)
_TSV_HEADER = re.compile(
    r'(?:^|[\t,;])[ "]*(?:Entry|accession)[ "]*(?:[\t,;]|$)', re.I | re.MULTILINE
)
_LINES_IN_USE = frozenset({"ID", "AC", "DE", "OC", "SQ", "  ", "//"})


def is_uniprot_entries(start: str) -> bool:
    """Whether a file that starts like this is a flat file or XML."""
    return "<uniprot" in start or bool(_FLAT_ID.search(start))


def is_uniprot(start: str) -> bool:
    return is_uniprot_entries(start) or bool(_TSV_HEADER.search(start))


def read_fields(path: FilePath) -> Iterator[tuple[int | None, Fields]]:
    """Each entry with its line, where the format has lines."""
    if isinstance(path, Excerpt):
        return iter(path)
    start = opening(path)
    if not is_uniprot_entries(start):
        return _table(path)
    return _xml(path) if "<uniprot" in start else _flat_file(path)


def _table(path: FilePath) -> Iterator[tuple[int, Fields]]:
    rows = read_rows(path, from_program=True, streamed=True)
    header, columns, rows = find_header(rows, _HEADINGS, ["accession"])
    if header is None:
        message = "there is no header with Entry. Give a UniProt flat file, XML or TSV download."
        raise InputError(message, path, 1)
    # Every entry has a sequence and a length, so a row that stops before them was cut.
    shortest = 1 + max(columns.get(field, 0) for field in ("accession", "sequence", "length"))
    width = header.width
    for row in rows:
        if len(row.cells) < shortest or row.width > width:
            message = f"this row has {row.width} cells but the header names {width}."
            raise InputError(f"{message} Download the file again.", path, row.line)
        cells = row.cells + [""] * (width - len(row.cells))
        yield row.line, {field: cells[position] for field, position in columns.items()}


def _flat_file(path: FilePath) -> Iterator[tuple[int, Fields]]:
    start = 0
    lines: list[str] = []
    with streaming(path) as stream:
        # The last entry may lack its //, since its stated length shows whether it is whole.
        for number, line in enumerate(chain(stream, ["//"]), 1):
            if line.startswith("//") and lines:
                try:
                    yield start, _flat_entry([*lines, "//\n"])
                except (ValueError, AssertionError, IndexError) as error:
                    message = f"this entry is damaged or cut short ({error}). Get a whole copy."
                    raise InputError(message, path, start) from None
                lines = []
            elif not (line.isspace() or line.startswith("//")):
                start = start if lines else number
                lines.append(line.rstrip() + "\n")


def _flat_entry(lines: list[str]) -> Fields:
    """Biopython gets only the lines in use, which is several times faster."""

    def joined(code: str) -> str:
        # Evidence tags and names wrap across lines, which Biopython would take one at a time.
        return EVIDENCE_TAG.sub(
            "", " ".join(line[5:].strip() for line in lines if line[:2] == code)
        )

    in_use = (
        line
        for line in lines
        if line[:2] in _LINES_IN_USE
        or (line[:2] == "DR" and line[5:].partition(";")[0] in _CROSS_REFERENCES)
    )
    record = SwissProt.read(StringIO("".join(in_use)))  # type: ignore[no-untyped-call]
    if len(record.sequence) != record.sequence_length:
        raise ValueError(f"it has {len(record.sequence)} of its {record.sequence_length} residues")
    names = EVIDENCE_TAG.sub("", record.description)
    return _with_references([reference[:2] for reference in record.cross_references]) | {
        "accession": record.accessions[0],
        "name": record.entry_name,
        "loci": " ".join(re.findall("OrderedLocusNames=([^;]+)", joined("GN"))),
        "description": next(iter(re.findall("Full=([^;]+)", names)), names),
        "reviewed": "reviewed" * (record.data_class in ("Reviewed", "STANDARD")),
        "fragment": "fragment" * bool(re.search(r"Flags:.*Fragment|\(Fragments?\)", names)),
        "lineage": joined("OC").removesuffix("."),
        "keywords": joined("KW").removesuffix("."),
        "ec": ";".join(re.findall(r"\bEC[= ](\d[\dn.-]+)", names)),
        "transmembrane": "TRANSMEM;" * sum(line.startswith("FT   TRANSMEM") for line in lines),
        "sequence": record.sequence,
    }


def _xml(path: FilePath) -> Iterator[tuple[None, Fields]]:
    for entry in read_elements(path, "entry"):
        texts = {
            field: ";".join(element.text or "" for element in entry.iterfind(place))
            for field, place in {
                "loci": "gene/name[@type='ordered locus']",
                "lineage": "organism/lineage/taxon",
                "keywords": "keyword",
                "ec": "protein//ecNumber",
            }.items()
        }
        links = [
            (each.get("type", ""), each.get("id", "")) for each in entry.findall("dbReference")
        ]
        segments = entry.findall("feature[@type='transmembrane region']")
        texts |= {
            "accession": entry.findtext("accession", ""),
            "name": entry.findtext("name", ""),
            "description": entry.findtext("protein/*/fullName", ""),
            "reviewed": "reviewed" * (entry.get("dataset") == "Swiss-Prot"),
            "fragment": "fragment" * len(entry.findall("sequence[@fragment]")),
            "transmembrane": "TRANSMEM;" * len(segments),
            "sequence": "".join(entry.findtext("sequence", "").split()),
        }
        yield None, _with_references(links) | texts


def _with_references(references: list[tuple[str, str]]) -> Fields:
    fields = dict.fromkeys(_CROSS_REFERENCES.values(), "")
    for database, accession in references:
        if database in _CROSS_REFERENCES:
            fields[_CROSS_REFERENCES[database]] += f"{accession};"
    return fields
