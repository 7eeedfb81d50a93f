"""What a protein's close homologs are annotated with (Azé et al. 2008)."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from protlog.kb.descriptors.identifiers import IdIndex, accession
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.blast import Hit
from protlog.kb.formats.uniprot import Entry, Reference

IDENTITY_ABOVE = 50.0
EVALUE_BELOW = 1e-4
SHORTEST_LENGTH_PERCENT = 80

Fractions = list[tuple[str, str, float]]

log = logging.getLogger(__name__)


def close_homologs(
    hits: list[Hit],
    source: FilePath,
    proteins: IdIndex,
    sequences: Mapping[str, str],
    reference: Reference,
    keep_own_entries: bool = False,
) -> dict[str, list[str]]:
    """The reference accessions of each protein's close homologs."""
    queries = proteins.match((hit.query for hit in hits), source)
    hits = [hit for hit in hits if hit.query in queries]
    subjects = IdIndex(reference.entries, reference.path).match((h.subject for h in hits), source)
    # A pair is judged by its best alignment, which sorts last.
    best = {
        (queries[hit.query], subjects[hit.subject]): hit
        for hit in sorted(hits, key=lambda hit: (-hit.evalue, hit.bitscore, hit.identity))
        if hit.subject in subjects
    }
    homologs: dict[str, list[str]] = {protein: [] for protein in sequences}
    own_entries = 0
    for (protein, subject), hit in best.items():
        if hit.identity <= IDENTITY_ABOVE or hit.evalue >= EVALUE_BELOW:
            continue
        sequence, entry = sequences[protein], reference.entries[subject]
        lengths = hit.query_length or len(sequence), hit.subject_length or entry.length
        if not all(lengths):
            raise InputError(
                f"the length of {subject} is unknown. Add the Length or Sequence column here, "
                "or give hits with a slen column, named in --hit-columns.",
                reference.path,
            )
        if 100 * min(lengths) < SHORTEST_LENGTH_PERCENT * max(lengths):
            continue
        identical = (
            sequence == entry.sequence
            if entry.sequence
            else hit.identity == 100 and lengths[0] == lengths[1]
        )
        if not keep_own_entries and (identical or accession(protein) == accession(subject)):
            own_entries += 1
        else:
            homologs[protein].append(subject)
    found = {protein: subjects for protein, subjects in homologs.items() if subjects}
    own = f"; {own_entries} hits to a protein's own entry are left out" if own_entries else ""
    log.info(located(f"{len(found)} proteins have a close homolog{own}", source))
    return found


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
