"""GO's mappings from other vocabularies: interpro2go, pfam2go, uniprotkb_kw2go and their like."""

import re
from dataclasses import dataclass, field

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.table import read_lines

_LINE = re.compile(r"([^\s:]+):(\S+)\s*(.*?)\s*>\s+(?:GO:)?(.*?)\s*;\s*(GO:\d{7})")
_KEYWORD_PREFIXES = frozenset({"UniProtKB-KW", "SP_KW"})


@dataclass
class GoMapping:
    """GO terms by accession and by keyword. Keywords are in lower case, by name and by id."""

    path: FilePath
    accessions: dict[str, set[str]] = field(default_factory=dict)
    keywords: dict[str, set[str]] = field(default_factory=dict)
    go_names: dict[str, str] = field(default_factory=dict)


def read_mapping(path: FilePath) -> GoMapping:
    mapping = GoMapping(path)
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if not line or line.startswith("!"):
            continue
        if not (match := _LINE.fullmatch(line)):
            raise InputError(
                "this line does not read 'DB:id name > GO:name ; GO:0000000'. "
                "Give a whole mapping file from the Gene Ontology, such as interpro2go.",
                path,
                number,
            )
        prefix, accession, name, go_name, term = match.groups()
        mapping.go_names[term] = go_name
        if prefix in _KEYWORD_PREFIXES:
            keys = (accession, name) if accession.startswith("KW-") else (f"{accession} {name}",)
            for key in keys:
                mapping.keywords.setdefault(key.strip().lower(), set()).add(term)
        else:
            mapping.accessions.setdefault(accession, set()).add(term)
    if not mapping.go_names:
        raise InputError("there are only comments here. Download the mapping again.", path)
    return mapping
