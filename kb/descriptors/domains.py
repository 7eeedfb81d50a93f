"""The facts about domains: from InterProScan, from UniProt entries and from our own scan."""

import logging

from protlog.kb.descriptors.builder import Builder
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats import uniprot
from protlog.kb.formats.interpro import Domains
from protlog.kb.formats.uniprot_fields import MEMBER_DATABASES
from protlog.kb.provenance import GO_FROM_ENTRIES, GO_FROM_SIGNATURES
lazy from protlog.kb.search.domains import scan

log = logging.getLogger(__name__)


def add_domains(
    builder: Builder, given: Domains | None, path: FilePath | None, threads: int | None
) -> None:
    found: dict[FilePath, Domains] = {}
    if path and given:
        found[path] = _with_our_ids(builder, given, path)
    elif builder.proteome.entries:
        found[builder.proteome.path] = _cross_references(builder)
    if hmm := builder.resources.hmm:
        if not builder.sequences:
            raise InputError("there are no sequences here to scan.", builder.proteome.path)
        found[hmm] = Domains(None, scan(builder.sequences, hmm, threads))
    signed = [source for source, each in found.items() if each.signatures is not None]
    looked_up = [source for source, each in found.items() if each.entries is not None]
    signatures = {pair for each in found.values() for pair in each.signatures or ()}
    entries = {pair for each in found.values() for pair in each.entries or ()}
    for listed in builder.resources.term_lists:
        members = {(p, listed.entries[name]) for p, name in signatures if name in listed.entries}
        entries |= members
        looked_up += [*signed, listed.path] if listed.entries and signed else []

    vocabulary = builder.vocabulary
    terms = {name: vocabulary.go_for_accession(name) for name in {name for _, name in signatures}}
    for name in {name for _, name in entries}:
        mapped = vocabulary.go_for_accession(name)
        terms[name] = vocabulary.current([name]) if name.startswith("GO:") else mapped or {name}
    facts = builder.in_order((p, term) for p, name in entries | signatures for term in terms[name])
    used = {term for _, term in facts}
    builder.terms |= used
    for each in found.values():
        builder.names |= {entry: name for entry, name in each.names.items() if entry in used}
    mappings = vocabulary.accession_sources if looked_up else []
    builder.add("interpro", facts, *dict.fromkeys(looked_up), *mappings)
    builder.add(GO_FROM_ENTRIES, [], *mappings)
    if signed and not looked_up:
        log.warning(located("signatures give InterPro entries only with --terms", signed[0]))
        builder.add(GO_FROM_SIGNATURES, [], *(vocabulary.accession_sources if facts else []))
    builder.add("signature", builder.in_order(signatures), *signed)


def _with_our_ids(builder: Builder, domains: Domains, path: FilePath) -> Domains:
    listed = [*(domains.entries or ()), *(domains.signatures or ())]
    ours = builder.ids.match((protein for protein, _ in listed), path)
    covered = f"{len(set(ours.values()))} of {len(builder.rank)} proteins have a match"
    log.info(located(covered, path))
    builder.check_lengths({ours[p]: size for p, size in domains.lengths.items() if p in ours}, path)
    entries, signatures = (
        pairs and [(ours[protein], name) for protein, name in pairs if protein in ours]
        for pairs in (domains.entries, domains.signatures)
    )
    return Domains(entries, signatures, domains.names)


def _cross_references(builder: Builder) -> Domains:
    entries = builder.proteome.entries
    domains = Domains(None, None)
    if "interpro" in entries[0]:
        domains.entries = [
            (each["accession"], name)
            for each in entries
            for name in uniprot.items(each["interpro"])
        ]
    if entries[0].keys() & MEMBER_DATABASES:
        domains.signatures = [
            (each["accession"], name) for each in entries for name in uniprot.signatures(each)
        ]
    return domains
