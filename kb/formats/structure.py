"""Predicted structure: InterProScan's coiled coils and disorder, and secondary structure."""

from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.fasta import fasta_records
from protlog.kb.formats.interpro_matches import Scan
from protlog.kb.formats.table import heading_key, read_lines

# The signatures keep their names, unlike the analyses.
_REGION_KINDS = {"coil": "coils", "mobidblite": "disorder"}
_HELICAL, _EXTENDED, _COIL = "HGI", "EB", "CLTSP-"
_STATES = _HELICAL + _EXTENDED + _COIL
_REMEDY = "Give a line '>id' for each protein, then one letter for each residue: H, E or C."


class Secondary(NamedTuple):
    length: int
    helical: float
    extended: float


def regions_in(scan: Scan) -> dict[str, dict[str, int]]:
    """For each kind that a scan found, every protein's count. Regions that overlap count once."""
    found = {
        (kind, match.protein, int(match.start), int(match.end))
        for match in scan.matches
        if (match.start + match.end).isdecimal() and match.end
        if (kind := _REGION_KINDS.get(heading_key(match.signature)))
    }
    counts: dict[str, dict[str, int]] = {}
    reached: dict[tuple[str, str], int] = {}
    for kind, protein, start, end in sorted(found):
        last, own = reached.get((kind, protein), -1), counts.setdefault(kind, {})
        own[protein] = own.get(protein, 0) + (start > last)
        reached[kind, protein] = max(last, end)
    return counts


def read_secondary(path: FilePath) -> dict[str, Secondary]:
    """States in the layout of FASTA. Each protein's sequence may come before its states."""
    found: dict[str, Secondary] = {}
    for line, title, lines in fasta_records(read_lines(path), path, _REMEDY):
        states = "".join("".join(text for _, text in lines).split()).upper()
        if states.strip(_STATES) and len(states) % 2 == 0:
            states = states[len(states) // 2 :]
        if not (title.split() and states) or states.strip(_STATES):
            raise InputError(f"this is not a whole secondary structure. {_REMEDY}", path, line)
        shares = (sum(map(states.count, kind)) / len(states) for kind in (_HELICAL, _EXTENDED))
        protein, own = title.split()[0], Secondary(len(states), *(round(s, 3) for s in shares))
        if found.setdefault(protein, own) != own:
            raise InputError(f"{protein} is listed twice with other states. Keep one.", path, line)
    if not found:
        raise InputError(f"there are no predictions here. {_REMEDY}", path)
    return found
