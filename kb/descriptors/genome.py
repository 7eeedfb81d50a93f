"""All the facts about one genome."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from protlog.kb.cache import text_digest
from protlog.kb.descriptors.builder import Builder
from protlog.kb.descriptors.classes import add_classes
from protlog.kb.descriptors.domains import add_domains
from protlog.kb.descriptors.homology import add_homology
from protlog.kb.descriptors.hydropathy import count_helices
from protlog.kb.descriptors.intrinsic import isoelectric_points, masses
from protlog.kb.descriptors.resources import Resources
from protlog.kb.descriptors.structure import add_regions, add_secondary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats import uniprot
from protlog.kb.formats.interpro import read_domains
from protlog.kb.formats.obo import reachable
from protlog.kb.formats.proteins import Proteome, read_genes, read_proteins
from protlog.kb.formats.table import MISSING
from protlog.kb.formats.transmembrane import Helices, read_helices
from protlog.kb.provenance import HYDROPATHY, TERM_LINKS, stamp
from protlog.kb.search.engines import Engine
from protlog.kb.store import KnowledgeBase
lazy from protlog.kb.formats.genes import ranked

log = logging.getLogger(__name__)


def genome_facts(
    proteins: FilePath | Proteome,
    resources: Resources | None = None,
    *,
    hits: FilePath | None = None,
    interpro: FilePath | None = None,
    labels: FilePath | None = None,
    genes: FilePath | None = None,
    tm: FilePath | None = None,
    secondary: FilePath | None = None,
    hit_columns: str | None = None,
    label_column: str | None = None,
    genome: str | None = None,
    engine: Engine | None = None,
    threads: int | None = None,
    estimate_tm: bool = False,
    keep_own_entries: bool = False,
) -> KnowledgeBase:
    """The facts of the proteins in a FASTA, GenBank, EMBL, GFF3 or UniProt file.

    If the resources have a reference and there are no `hits`, it is searched. `estimate_tm`
    ignores the helices that `interpro` may list. Raises `InputError` for a file that is malformed
    or whose ids match no protein.
    """
    resources = resources or Resources()
    if hits and not resources.reference:
        raise InputError("--hits needs --reference, the UniProt file that was searched.")
    if (hit_columns and not hits) or (label_column and not labels):
        raise InputError("--hit-columns needs --hits, and --label-column needs --labels.")
    proteome = proteins if isinstance(proteins, Proteome) else read_proteins(proteins)
    builder = Builder(proteome, resources)
    _add_proteins(builder, genome or _stem(proteome.path))
    # Every file is read before the slow steps, so that a fault in one is reported at once.
    add_classes(builder, labels, label_column)
    _add_genes(builder, genes)
    domains = read_domains(interpro) if interpro else None
    if tm:
        _add_helices(builder, read_helices(tm), tm)
    elif interpro and domains and domains.helices and not estimate_tm:
        _add_helices(builder, domains.helices, interpro)
    else:
        _add_helices(builder, Helices({}, True), HYDROPATHY)
    if interpro and domains:
        add_regions(builder, domains, interpro)
    if secondary:
        add_secondary(builder, secondary)
    add_domains(builder, domains, interpro, threads)
    add_homology(builder, hits, hit_columns, engine, threads, keep_own_entries)
    _add_terms(builder)
    return builder.kb


def genome_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem. Namesakes, such as NCBI's `protein.faa`, get their folders in front."""
    folders = defaultdict(list)
    for path in paths:
        folders[_stem(path)].append(path.parent.resolve())
    above = {stem: os.path.commonpath(own) for stem, own in folders.items()}
    return {
        path: (path.parent.resolve().relative_to(above[_stem(path)]) / _stem(path)).as_posix()
        for path in paths
    }


def _stem(path: FilePath) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", Path(path).name)).stem


def _add_proteins(builder: Builder, genome: str) -> None:
    proteins, path = builder.proteome.proteins, builder.proteome.path
    log.info(located(f"{len(proteins)} proteins", path))
    content = (f"{each.id} {each.sequence}" for each in proteins)
    digest = builder.proteome.whole_digest or text_digest(sorted(content))
    builder.record("genome", stamp(genome, digest))
    builder.add("protein", ((each.id,) for each in proteins))
    builder.add("genome", ((each.id, genome) for each in proteins))
    builder.add("description", ((p.id, p.description) for p in proteins if p.description))
    if ids := list(builder.sequences):
        residues = list(builder.sequences.values())
        builder.kb.add("sequence", ids, residues)
        points = [round(point, 2) for point in isoelectric_points(residues).tolist()]
        builder.add("pI", zip(ids, points, strict=True), path)
        builder.add("mm", zip(ids, map(round, masses(residues).tolist()), strict=True), path)
    if entries := {each["accession"]: each for each in builder.proteome.entries}:
        fields = builder.proteome.entries[0].keys()
        builder.add(
            "reviewed",
            ((p,) for p, each in entries.items() if each.get("reviewed", "").lower() == "reviewed"),
        )
        builder.add(
            "fragment",
            ((p,) for p, each in entries.items() if each.get("fragment", "") not in MISSING),
        )
        if "lineage" in fields:
            builder.add(
                "taxon", ((p, name) for p in entries for name in uniprot.taxa(entries[p])), path
            )
        if "keywords" in fields:
            pairs = [(p, name) for p in entries for name in uniprot.items(entries[p]["keywords"])]
            builder.add("keyword", pairs, path)
            builder.terms.update(name for _, name in pairs)


def _add_genes(builder: Builder, path: FilePath | None) -> None:
    if not (genes := read_genes(path) if path else builder.proteome.genes):
        return

    names = {gene: next(filter(builder.ids.find, gene.ids), gene.ids[0]) for gene in genes}
    if path:
        _check_all_placed(builder, set(builder.ids.match(names.values(), path).values()), path)
    facts = (
        (protein, gene.contig, rank, gene.strand)
        for gene, rank in ranked(genes)
        if (protein := builder.ids.find(names[gene]))
    )
    builder.add("gene", dict.fromkeys(facts), path or builder.proteome.path)


def _check_all_placed(builder: Builder, placed: set[str], path: FilePath) -> None:
    """Every protein has a gene, and one that is left out would read as having no neighbours."""
    if not (missing := [protein for protein in builder.rank if protein not in placed]):
        return
    message = f"{len(missing)} of {len(builder.rank)} proteins, such as {missing[0]}, have no gene"
    if len(missing) > len(placed):
        raise InputError(f"{message} here. Give the whole file, of the same annotation.", path)
    log.warning(located(message, path))


def _add_helices(builder: Builder, helices: Helices, source: FilePath) -> None:
    ours = builder.ids.match(helices.counts, source) if helices.counts else {}
    counts = {protein: helices.counts[theirs] for theirs, protein in ours.items()}
    if helices.lists_all:
        estimates = {
            p: count_helices(each) for p, each in builder.sequences.items() if p not in counts
        }
        if counts and estimates:
            log.warning(
                located(f"{len(estimates)} proteins are not here, and get an estimate", source)
            )
        counts |= estimates
    if counts:
        listed = (p for p in builder.ids.ids if p in counts or not helices.lists_all)
        builder.add("tm", ((protein, counts.get(protein, 0)) for protein in listed), source)


def _add_terms(builder: Builder) -> None:
    """Name the terms in use, link them to their ancestors, and record the shared files."""
    resources = builder.resources
    names, links = builder.vocabulary.names_and_links(builder.terms)
    for listed in resources.term_lists:
        closed = sorted(reachable(builder.terms, listed.parents))
        links += [(term, parent) for term in closed for parent in listed.parents.get(term, ())]
        names |= {term: listed.names[term] for term in closed if term in listed.names}
    trees = [each.path for each in resources.term_lists if any(each.parents.values())]
    builder.add("is_a", dict.fromkeys(links), *filter(None, [resources.ontology_path]), *trees)
    builder.add(TERM_LINKS, [], *trees)
    builder.add("label", sorted((names | builder.names).items()))
    builder.add("evidence", resources.stamps)
    builder.vocabulary.report(resources.ontology_path)
