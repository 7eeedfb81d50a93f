"""The databases, and where their publishers keep them."""

from typing import NamedTuple

from protlog.kb.errors import InputError, did_you_mean

_UNIPROT = "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/complete/"
_GO = "https://current.geneontology.org/ontology/"
_EBI = "https://ftp.ebi.ac.uk/pub/databases/"


class Database(NamedTuple):
    """`option` is the one that it stands in for. `checksums` and `notes` lie beside its file."""

    name: str
    option: str
    folder: str
    file: str
    checksums: str = ""
    notes: str = ""


DATABASES = {
    each.name: each
    for each in (
        Database(
            "swissprot",
            "reference",
            _UNIPROT,
            "uniprot_sprot.dat.gz",
            "RELEASE.metalink",
            "reldate.txt",
        ),
        Database("go", "go", _GO, "go-basic.obo"),
        Database("interpro2go", "mapping", f"{_GO}external2go/", "interpro2go"),
        Database("kw2go", "mapping", f"{_GO}external2go/", "uniprotkb_kw2go"),
        Database(
            "interpro",
            "terms",
            f"{_EBI}interpro/current_release/",
            "interpro.xml.gz",
            "interpro.xml.gz.md5",
        ),
        Database(
            "pfam",
            "hmm",
            f"{_EBI}Pfam/current_release/",
            "Pfam-A.hmm.gz",
            "md5_checksums",
            "Pfam.version.gz",
        ),
    )
}


def database_named(name: str) -> Database:
    if name not in DATABASES:
        hint = did_you_mean(name, DATABASES) or f" There are: {', '.join(DATABASES)}."
        raise InputError(f"there is no database {name}.{hint}")
    return DATABASES[name]
