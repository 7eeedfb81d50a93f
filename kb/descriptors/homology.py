"""What a protein's close homologs are annotated with (Azé et al. 2008)."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from protlog.kb.descriptors.builder import Builder
from protlog.kb.descriptors.identifiers import IdIndex, accession
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.blast import Hit, read_hits
from protlog.kb.formats.uniprot import Entry, Reference
from protlog.kb.provenance import GO_FROM_KEYWORDS
from protlog.kb.search.engines import Engine, search

IDENTITY_ABOVE = 50.0
EVALUE_BELOW = 1e-4
SHORTEST_LENGTH_PERCENT = 80

Fractions = list[tuple[str, str, float]]

log = logging.getLogger(__name__)


def add_homology(
    builder: Builder,
    table: FilePath | None,
    columns: str | None,
    engine: Engine | None,
    threads: int | None,
    keep_own_entries: bool,
) -> None:
    """From a table of hits or, with none, from a search of the reference."""
    if not (reference := builder.resources.reference):
        return
    source: FilePath
    if table:
        source, hits = table, _with_our_ids(read_hits(table, columns), table, builder, reference)
    else:
        subjects = reference.sequences
        if not (subjects and builder.sequences):
            lacking = builder.proteome.path if subjects else reference.path
            raise InputError("there are no sequences here to search. Add them, or --hits.", lacking)
        engine = engine or Engine.best_installed()
        source, hits = engine.with_version(), search(builder.sequences, subjects, engine, threads)
    builder.record("search", Path(source).name)
    homologs = _close_homologs(hits, builder.sequences, reference, keep_own_entries, source)
    go_terms, keywords = term_fractions(homologs, reference, builder.vocabulary)
    go_terms, keywords = (
        sorted(facts, key=lambda fact: builder.rank[fact[0]]) for facts in (go_terms, keywords)
    )
    builder.terms.update(term for _, term, _ in chain(go_terms, keywords))
    mappings = builder.vocabulary.keyword_sources if reference.has_keywords else []
    builder.add(GO_FROM_KEYWORDS, [], *mappings)
    if reference.has_go or mappings:
        builder.add("blastmatchGo", go_terms, source, reference.path, *mappings)
    if reference.has_keywords:
        builder.add("blastmatchSw", keywords, source, reference.path, *mappings)


def best_alignments(hits: Iterable[Hit]) -> dict[tuple[str, str], Hit]:
    """The one by which each pair of query and subject is judged."""
    ordered = sorted(hits, key=lambda hit: (-hit.evalue, hit.bitscore, hit.identity))
    return {(hit.query, hit.subject): hit for hit in ordered}


def is_close(hit: Hit) -> bool:
    lengths = hit.query_length, hit.subject_length
    return _is_strong(hit) and 100 * min(lengths) >= SHORTEST_LENGTH_PERCENT * max(lengths)


def _is_strong(hit: Hit) -> bool:
    return hit.identity > IDENTITY_ABOVE and hit.evalue < EVALUE_BELOW


def _with_our_ids(
    hits: list[Hit], path: FilePath, builder: Builder, reference: Reference
) -> list[Hit]:
    """With the lengths of the sequences too, where the table lacks them."""
    queries = builder.ids.match((hit.query for hit in hits), path)
    hits = [hit for hit in hits if hit.query in queries]
    builder.check_lengths({queries[hit.query]: hit.query_length for hit in hits}, path)
    subjects = IdIndex(reference.entries, reference.path).match((h.subject for h in hits), path)
    return [
        Hit(
            query := queries[hit.query],
            subject := subjects[hit.subject],
            *hit[2:5],
            hit.query_length or len(builder.sequences.get(query, "")),
            hit.subject_length or reference.entries[subject].length,
        )
        for hit in hits
        if hit.subject in subjects
    ]


def _close_homologs(
    hits: list[Hit],
    sequences: Mapping[str, str],
    reference: Reference,
    keep_own_entries: bool,
    source: FilePath,
) -> dict[str, list[str]]:
    """The reference accessions of each protein's close homologs."""
    homologs: dict[str, list[str]] = {}
    own_entries = 0
    for (protein, subject), hit in best_alignments(hits).items():
        if _is_strong(hit) and not (hit.query_length and hit.subject_length):
            raise InputError(
                f"the length of {subject if hit.query_length else protein} is unknown. Add the "
                "Length or Sequence column, or give hits with qlen and slen.",
                reference.path if hit.query_length else source,
            )
        if not is_close(hit):
            continue
        ours, theirs = sequences.get(protein), reference.entries[subject].sequence
        identical = (
            _same_but_for_start(ours, theirs)
            if ours and theirs
            else hit.identity == 100 and hit.query_length == hit.subject_length
        )
        if not keep_own_entries and (identical or accession(protein) == accession(subject)):
            own_entries += 1
        else:
            homologs.setdefault(protein, []).append(subject)
    own = f"; {own_entries} hits to a protein's own entry are left out" if own_entries else ""
    log.info(located(f"{len(homologs)} proteins have a close homolog{own}", source))
    return homologs


def _same_but_for_start(ours: str, theirs: str) -> bool:
    """Annotations of one gene often disagree on its start codon, which is always read as M."""
    shorter, longer = sorted((ours, theirs), key=len)
    return longer.endswith(shorter[1:])


def term_fractions(
    homologs: Mapping[str, list[str]], reference: Reference, vocabulary: Vocabulary
) -> tuple[Fractions, Fractions]:
    """The share of each protein's homologs that have a GO term, and that have a keyword."""
    go_terms: dict[str, set[str]] = {}
    keywords: dict[str, set[str]] = {}
    for subject in set(chain.from_iterable(homologs.values())):
        go_terms[subject], keywords[subject] = _terms(reference.entries[subject], vocabulary)
    return _fractions(homologs, go_terms), _fractions(homologs, keywords)


def _terms(entry: Entry, vocabulary: Vocabulary) -> tuple[set[str], set[str]]:
    go_terms, unmapped = vocabulary.current(entry.go_terms), set()
    for keyword in entry.keywords:
        if mapped := vocabulary.go_for_keyword(keyword):
            go_terms |= mapped
        else:
            unmapped.add(keyword)
    return go_terms, unmapped


def _fractions(homologs: Mapping[str, list[str]], terms: Mapping[str, Iterable[str]]) -> Fractions:
    return [
        (protein, term, round(count / len(subjects), 4))
        for protein, subjects in homologs.items()
        for term, count in sorted(Counter(chain(*map(terms.__getitem__, subjects))).items())
    ]
