"""All the facts about one genome."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from protlog.kb.descriptors.homology import close_homologs, term_fractions
from protlog.kb.descriptors.identifiers import IdIndex
from protlog.kb.descriptors.intrinsic import isoelectric_points, masses
from protlog.kb.descriptors.resources import Resources
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.blast import read_hits
from protlog.kb.formats.classes import dotted_scheme
from protlog.kb.formats.fasta import read_fasta
from protlog.kb.formats.interpro import read_domains
from protlog.kb.formats.labels import read_labels
from protlog.kb.formats.uniprot import Reference
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term

log = logging.getLogger(__name__)


def genome_facts(
    proteins: FilePath,
    resources: Resources | None = None,
    *,
    hits: FilePath | None = None,
    interpro: FilePath | None = None,
    labels: FilePath | None = None,
    hit_columns: str | None = None,
    genome: str | None = None,
    keep_own_entries: bool = False,
) -> KnowledgeBase:
    """The facts of the proteins in a FASTA file, as `protlog facts` writes them.

    Raises `InputError` for a file that is malformed or whose ids match no protein.
    """
    resources = resources or Resources()
    if (hits is None) != (resources.reference is None) or (hit_columns and not hits):
        raise InputError(
            "homologs need both --hits and --reference, the UniProt table that was searched."
        )
    builder = _Builder(proteins, resources)
    builder.add_proteins(genome or _stem(proteins))
    if hits and resources.reference:
        builder.add_homology(hits, hit_columns, resources.reference, keep_own_entries)
    if interpro:
        builder.add_domains(interpro)
    builder.add_classes(labels)
    builder.add_names()
    return builder.kb


def _stem(path: FilePath) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", Path(path).name)).stem


class _Builder:
    def __init__(self, fasta: FilePath, resources: Resources) -> None:
        self.kb = KnowledgeBase()
        self._resources = resources
        self._proteins = read_fasta(fasta)
        self._sequences = {protein.id: protein.sequence for protein in self._proteins}
        self._ids = IdIndex(self._sequences, fasta)
        self._vocabulary = Vocabulary(resources.ontology, resources.mappings)
        self._terms: set[str] = set()
        self._names: dict[str, str] = {}

    def _add(self, name: str, facts: Iterable[tuple[Term, ...]], *sources: FilePath) -> None:
        """State facts and, given their sources, that the analysis was made."""
        if columns := list(zip(*facts, strict=True)):
            self.kb.add(name, *columns)
        if sources:
            self.kb.add("evidence", [name], [", ".join(Path(path).name for path in sources)])

    def _in_order(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Each pair once, in the FASTA file's order, however their own file was sorted."""
        rank = {protein: position for position, protein in enumerate(self._sequences)}
        return sorted(set(pairs), key=lambda pair: (rank[pair[0]], pair[1]))

    def add_proteins(self, genome: str) -> None:
        ids, residues, fasta = list(self._sequences), list(self._sequences.values()), self._ids.path
        log.info(located(f"{len(ids)} proteins", fasta))
        self.kb.add("protein", ids)
        self.kb.add("genome", ids, [genome] * len(ids))
        self.kb.add("sequence", ids, residues)
        self._add("description", ((p.id, p.description) for p in self._proteins if p.description))
        points = [round(point, 2) for point in isoelectric_points(residues).tolist()]
        self._add("pI", zip(ids, points, strict=True), fasta)
        self._add("mm", zip(ids, map(round, masses(residues).tolist()), strict=True), fasta)

    def add_homology(
        self, path: FilePath, columns: str | None, reference: Reference, keep_own_entries: bool
    ) -> None:
        homologs = close_homologs(
            read_hits(path, columns), path, self._ids, self._sequences, reference, keep_own_entries
        )
        go_terms, keywords = term_fractions(homologs, reference, self._vocabulary)
        self._terms.update(term for _, term, _ in go_terms)
        mappings = self._vocabulary.keyword_sources if reference.has_keywords else []
        if reference.has_go or mappings:
            self._add("blastmatchGo", go_terms, path, reference.path, *mappings)
        if reference.has_keywords:
            self._add("blastmatchSw", keywords, path, reference.path, *mappings)

    def add_domains(self, path: FilePath) -> None:
        domains, vocabulary = read_domains(path), self._vocabulary
        listed = [*(domains.entries or ()), *(domains.signatures or ())]
        ours = self._ids.match((protein for protein, _ in listed), path)
        entries, signatures = (
            {(ours[protein], name) for protein, name in pairs or () if protein in ours}
            for pairs in (domains.entries, domains.signatures)
        )
        terms = {name: vocabulary.go_for_accession(name) for _, name in signatures}
        for name in {name for _, name in entries}:
            mapped = vocabulary.go_for_accession(name)
            terms[name] = vocabulary.current([name]) if name.startswith("GO:") else mapped or {name}
        facts = self._in_order(
            (p, term) for p, name in entries | signatures for term in terms[name]
        )
        used = {term for _, term in facts}
        self._terms |= used
        self._names |= {entry: name for entry, name in domains.names.items() if entry in used}
        if domains.entries is not None or facts:
            self._add("interpro", facts, path, *vocabulary.accession_sources)
        else:
            log.warning(located("there are signatures here but no InterPro entries", path))
        if domains.signatures is not None:
            self._add("signature", self._in_order(signatures), path)

    def add_classes(self, path: FilePath | None) -> None:
        scheme = self._resources.classes
        if path:
            table = read_labels(path, self._ids.find, scheme.names if scheme else ())
            ours = self._ids.match(table, path)
            facts = self._in_order((ours[row], name) for row in ours for name in table[row])
            if not facts:
                message = "no protein has a class here. Give a table of protein and class."
                raise InputError(message, path)
            self._add("class", facts)
            scheme = scheme or dotted_scheme({name: "" for _, name in facts})
        if scheme:
            self._add("subclass", sorted(scheme.edges))
            self._names |= {name: text for name, text in scheme.names.items() if text}

    def add_names(self) -> None:
        names, links = self._vocabulary.names_and_links(self._terms)
        self._add("is_a", links)
        self._add("label", sorted((names | self._names).items()))
        self._vocabulary.report(self._resources.ontology_path)
