"""What `evidence/2` records of how facts were made, and finding the same files again.

Each genome's records start with `evidence(genome, _)`, so they can be told apart after several
fact files have been loaded together. A shared file is recorded as its name and a digest.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from protlog.kb.cache import cache_folder, file_digest, store
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.terms import Term, plain_text

Evidence = dict[str, list[str]]

EMBEDDED = Path(__file__).with_name("example")
EMBEDDED_REFERENCE = EMBEDDED / "reference.tsv.xz"
EMBEDDED_GO = EMBEDDED / "go.obo.xz"
HYDROPATHY = "hydropathy"
GO_FROM_SIGNATURES = "signature_go"
"""Recorded in place of `interpro` where signatures were mapped to GO but not to entries."""
GO_FROM_ENTRIES, GO_FROM_KEYWORDS, TERM_LINKS = "entry_go", "keyword_go", "term_links"

# The further records on which the facts of each predicate depend.
DEPENDS_ON = {
    "blastmatchGo": ("search", "reference", "go", "mapping", GO_FROM_KEYWORDS),
    "blastmatchSw": ("search", "reference", "mapping", GO_FROM_KEYWORDS),
    "interpro": ("hmm", "terms", "go", "mapping", GO_FROM_SIGNATURES, GO_FROM_ENTRIES),
    "signature": ("hmm",),
    "is_a": ("go", "terms", TERM_LINKS),
}
# The records without which a predicate still has facts, but none of some terms.
_KEYWORD_MAPPING = {GO_FROM_KEYWORDS: "keywords mapped to GO (--mapping uniprotkb_kw2go)"}
STEPS = {
    "blastmatchGo": _KEYWORD_MAPPING,
    "blastmatchSw": _KEYWORD_MAPPING,
    "interpro": {GO_FROM_ENTRIES: "InterPro entries mapped to GO (--mapping interpro2go)"},
    "is_a": {
        "go": "the links between GO terms (--go)",
        TERM_LINKS: "the links between InterPro entries or keywords (--terms)",
    },
}
# How to get the facts of each predicate that a bare FASTA file may not give.
REMEDIES = {
    "blastmatchGo": "a search, or --hits and --reference",
    "blastmatchSw": "a --reference with keywords",
    "interpro": "--interpro, or --hmm and --terms",
    "signature": "--interpro or --hmm",
    "gene": "--genes, or from a GenBank file",
    "is_a": "--go",
    "keyword": "a UniProt file",
    "taxon": "a UniProt file",
    "tm": "sequences, or --tm",
    "coils": "--interpro, from a scan that ran Coils",
    "disorder": "--interpro, from a scan that ran MobiDB-lite",
    "secondary": "--secondary",
    "pI": "sequences",
    "mm": "sequences",
}
_MARK = " #"


def stamp(name: str, digest: str) -> str:
    return f"{name}{_MARK}{digest}"


def file_stamp(file: FilePath) -> str:
    path = Path(file)
    return stamp(path.name, file_digest(path)) if path.is_file() else path.name


def stamped_name(text: str) -> str:
    return text.rsplit(_MARK, 1)[0]


def stamped_digest(text: str) -> str:
    return text.rpartition(_MARK)[2]


def remember(files: Iterable[Path]) -> None:
    """Note where files are, so that rules learned with them need not hold their paths."""
    for path in filter(Path.is_file, files):
        note = bytes(path.resolve())
        with suppress(InputError, OSError):  # without a cache, the files are asked for by name
            store(f"seen/{file_digest(path)}", partial(Path.write_bytes, data=note))


def locate(text: str) -> Path | None:
    """A file on this machine with the content that a stamp records."""
    digest = stamped_digest(text)
    if not digest.isalnum():
        return None
    places = [EMBEDDED / Path(stamped_name(text)).name, *cache_folder().glob(f"db/{digest}/*")]
    if (note := cache_folder() / "seen" / digest).is_file():
        places.append(Path(os.fsdecode(note.read_bytes())))
    return next((each for each in places if each.is_file() and file_digest(each) == digest), None)


def gathered(pairs: Iterable[tuple[Term, ...]]) -> Evidence:
    """The distinct sources of each kind."""
    evidence: Evidence = {}
    for kind, source in dict.fromkeys(pairs):
        evidence.setdefault(plain_text(kind), []).append(plain_text(source))
    return evidence


def kinds_behind(predicates: Iterable[str]) -> set[str]:
    return {kind for name in predicates for kind in (name, *DEPENDS_ON.get(name, ()))}


def has_outside_domains(evidence: Evidence) -> bool:
    """Whether domains came from InterProScan or UniProt, and not only from our own scan."""
    shared = (each for kind in ("hmm", "terms", "mapping") for each in evidence.get(kind, ()))
    sources = (each for kind in ("interpro", "signature") for each in evidence.get(kind, ()))
    return bool(_names(sources) - _names(map(stamped_name, shared)))


def _names(sources: Iterable[str]) -> set[str]:
    return {name for each in sources for name in each.split(", ")}


def refuse_uneven(
    pairs: Iterable[tuple[Term, ...]], tested: Iterable[str], advice: str = ""
) -> None:
    """Refuse genomes of which only some had an analysis whose facts are tested.

    `pairs` are the `evidence/2` facts in the order in which they were loaded.
    """
    genomes: dict[str, set[Term]] = {}
    kinds: set[Term] = set()
    for kind, source in pairs:
        if kind == "genome":
            kinds = genomes.setdefault(plain_text(source), set())
        kinds.add(kind)

    def split(kind: str) -> tuple[list[str], list[str]]:
        return (
            [stamped_name(each) for each in genomes if kind in genomes[each]],
            [stamped_name(each) for each in genomes if kind not in genomes[each]],
        )

    for name in sorted(tested):
        for kind in (name, GO_FROM_SIGNATURES) if name == "interpro" else (name,):
            having, lacking = split(kind)
            if having and lacking:
                raise InputError(
                    f"{having[0]} has {name} evidence but {lacking[0]} was made without it, and "
                    "would read as if nothing had been found. Make the facts of both with "
                    f"{REMEDIES.get(name, 'that analysis')}{advice}."
                )
            if having and name == "gene" and len(set(having)) < len(having):
                raise InputError(
                    f"two genomes are both called {max(having, key=having.count)}, so their genes "
                    f"would be taken for neighbours. Name each with `protlog facts --genome`"
                    f"{advice}."
                )
            if having:
                break
        for kind, step in STEPS.get(name, {}).items():
            having, lacking = split(kind)
            if having and lacking:
                raise InputError(
                    f"{having[0]} was made with {step} but {lacking[0]} was not, so their {name} "
                    f"facts differ in kind. Make the facts of both alike{advice}."
                )
