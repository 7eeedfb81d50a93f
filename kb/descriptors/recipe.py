"""Choosing the files and methods with which facts are made, where the user names none."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from protlog.kb import provenance
from protlog.kb.databases.installed import files_for
from protlog.kb.descriptors.genome import genome_facts
from protlog.kb.descriptors.resources import Resources
from protlog.kb.errors import InputError
from protlog.kb.formats.proteins import Proteome, format_of
from protlog.kb.provenance import EMBEDDED_GO, EMBEDDED_REFERENCE, HYDROPATHY, Evidence
from protlog.kb.search.engines import Engine
from protlog.kb.store import KnowledgeBase

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """The options of `protlog facts` that decide a genome's descriptors."""

    hits: Path | None = None
    hit_columns: str | None = None
    reference: Path | None = None
    engine: Engine | None = None
    threads: int | None = None
    interpro: Path | None = None
    hmm: Path | None = None
    terms: list[Path] | None = None
    go: Path | None = None
    mapping: list[Path] | None = None
    genes: Path | None = None
    tm: Path | None = None
    secondary: Path | None = None
    keep_own_entries: bool = False
    estimate_tm: bool = False

    def with_installed(self, search: bool, scan: bool) -> Recipe:
        """Fill the gaps from `protlog db`, and failing that from the embedded reference."""
        reference = self.reference
        if not reference and (search or self.hits):
            reference = _first(files_for("reference")) or (
                None if self.hits else EMBEDDED_REFERENCE
            )
        hmm = self.hmm or (_first(files_for("hmm")) if scan and not self.interpro else None)
        embedded_go = EMBEDDED_GO if reference == EMBEDDED_REFERENCE else None
        return replace(
            self,
            reference=reference,
            hmm=hmm,
            terms=self.terms or files_for("terms"),
            go=self.go or _first(files_for("go")) or embedded_go,
            mapping=self.mapping or files_for("mapping"),
        )

    def as_in_training(self, tested: set[str], learned: Evidence) -> Recipe:
        """Fill the gaps with what rules were learned with, as far as their tests need it."""

        def same(kind: str) -> list[Path]:
            return [_found_again(kind, each) for each in learned.get(kind, ())]

        reference, engine, hmm, terms = self.reference, self.engine, self.hmm, self.terms
        if tested & {"blastmatchGo", "blastmatchSw"} or self.hits:
            reference = reference or _first(same("reference"))
            reference = reference or self.with_installed(search=True, scan=False).reference
        if not engine and any(
            each.startswith(Engine.EMBEDDED + " ") for each in learned.get("search", ())
        ):
            engine = Engine.EMBEDDED
        try:
            hmm = hmm or _first(same("hmm"))
        except InputError:
            if not self.interpro:  # which may stand in for profiles that are not to be had
                raise
        terms = terms or same("terms") or (files_for("terms") if self.hmm else None)
        return replace(
            self,
            reference=reference,
            engine=engine,
            hmm=hmm,
            terms=terms,
            go=self.go or _first(same("go")),
            mapping=self.mapping or same("mapping"),
            estimate_tm=HYDROPATHY in learned.get("tm", ()),
        )

    def cannot_give(self, proteins: Path) -> set[str]:
        """The predicates that are sure to have no facts, as known before any slow step."""
        if not (kind := format_of(proteins)):
            return set()
        given = self.interpro or kind == "uniprot"
        available = {
            "interpro": given or (self.hmm and (self.terms or self.mapping)),
            "signature": given or self.hmm,
            "gene": self.genes or kind in ("genbank", "gff"),
            "keyword": kind == "uniprot",
            "taxon": kind == "uniprot",
        }
        return {name for name, source in available.items() if not source}

    @property
    def shared_files(self) -> list[Path]:
        files = (self.reference, self.go, self.hmm, *(self.mapping or ()), *(self.terms or ()))
        return [path for path in files if path]

    @property
    def files(self) -> list[Path | None]:
        return [self.hits, self.interpro, self.genes, self.tm, self.secondary, *self.shared_files]

    def resources(self, hierarchy: Path | None = None) -> Resources:
        if self.reference == EMBEDDED_REFERENCE:
            log.warning(
                "note: the embedded reference is a small one, for bacteria. Facts and rules are "
                "better made with all of Swiss-Prot: `protlog db fetch`, or --reference."
            )
        elif self.reference:
            log.info(f"Reading the reference {self.reference}")
        return Resources.read(
            reference=self.reference,
            hierarchy=hierarchy,
            go=self.go,
            mappings=self.mapping or (),
            terms=self.terms or (),
            hmm=self.hmm,
        )

    def facts(
        self, proteins: Path | Proteome, resources: Resources, **options: Any
    ) -> KnowledgeBase:
        """`options` are further ones of `genome_facts`."""
        names = """hits hit_columns engine threads interpro genes tm secondary keep_own_entries
            estimate_tm"""
        own = {name: getattr(self, name) for name in names.split()}
        return genome_facts(proteins, resources, **own, **options)


def _first(paths: list[Path]) -> Path | None:
    return next(iter(paths), None)


def _found_again(kind: str, stamp: str) -> Path:
    name = provenance.stamped_name(stamp)
    if path := provenance.locate(stamp):
        return path
    if path := _first([each for each in files_for(kind) if each.name == name]):
        log.warning(f"note: the rules were learned with another release of {name}.")
        return path
    raise InputError(
        f"the rules were learned with {name}, which is not on this machine as it was then. "
        f"Give it, or its like, with --{kind}."
    )
