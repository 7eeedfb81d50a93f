"""The predicates that fact files may hold, and what their arguments are."""

from protlog.kb.terms import Predicate

# Arguments named here are numbers; all others are atoms.
NUMERIC_ARGUMENTS = frozenset(
    {"fraction", "segments", "ph", "daltons", "rank", "helical", "extended"}
)

ARGUMENTS: dict[Predicate, tuple[str, ...]] = {
    Predicate(name, len(arguments)): arguments
    for name, arguments in {
        "evidence": ("kind", "source"),
        "protein": ("protein",),
        "genome": ("protein", "genome"),
        "description": ("protein", "text"),
        "sequence": ("protein", "residues"),
        "reviewed": ("protein",),
        "fragment": ("protein",),
        "blastmatchGo": ("protein", "term", "fraction"),
        "blastmatchSw": ("protein", "keyword", "fraction"),
        "interpro": ("protein", "entry"),
        "signature": ("protein", "signature"),
        "taxon": ("protein", "taxon"),
        "keyword": ("protein", "keyword"),
        "tm": ("protein", "segments"),
        "coils": ("protein", "segments"),
        "disorder": ("protein", "segments"),
        "secondary": ("protein", "helical", "extended"),
        "pI": ("protein", "ph"),
        "mm": ("protein", "daltons"),
        "gene": ("protein", "contig", "rank", "strand"),
        "value": ("protein", "attribute", "value"),
        "class": ("protein", "class"),
        "subclass": ("child", "parent"),
        "is_a": ("term", "parent"),
        "label": ("id", "name"),
    }.items()
}

PROTEIN = Predicate("protein", 1)
SEQUENCE = Predicate("sequence", 2)
GENOME = Predicate("genome", 2)
CLASS = Predicate("class", 2)
SUBCLASS = Predicate("subclass", 2)
INTERPRO = Predicate("interpro", 2)
VALUE = Predicate("value", 3)
LABEL = Predicate("label", 2)
EVIDENCE = Predicate("evidence", 2)
