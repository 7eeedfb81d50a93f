"""Comparing the training proteins with one another."""

from collections.abc import Iterator, Sequence

import numpy as np

from protlog.engine.pairs import Search
from protlog.kb.search.alignments import Alignments
from protlog.kb.search.engines import searchable
from protlog.kb.terms import Predicate, Term
from protlog.learners.prototypes import Prototypes, sample, sample_size, search_prototypes
from protlog.learners.task import Task
from protlog.learners.transfer.evidence import Comparison
from protlog.learners.transfer.hits import find_hits
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import DESCRIPTORS, Numbers, Proteins

_MOST_TRAINING_CLASSES = 100_000  # summed over the proteins whose cases a tree is grown on
_PROTEINS_PER_SEARCH = 1000


def compared(
    task: Task, used: Sequence[str], search: Search, random: np.random.Generator
) -> tuple[Comparison, Numbers]:
    """The training proteins beside themselves, and those of them to make cases of."""
    kb = task.database.kb

    def facts(name: str, arity: int) -> list[tuple[Term, ...]]:
        unused = name in DESCRIPTORS and name not in used
        return [] if unused else list(kb.facts(Predicate(name, arity)))

    prototypes = Prototypes.of(kb, task.labels)
    proteins, count = Proteins.read(facts, prototypes.ids, prototypes.genomes), len(prototypes)
    descriptors = proteins.domains[:count], proteins.terms[:count], proteins.term_links
    library = Library(prototypes, task.hierarchy, np.zeros(count), *descriptors)

    order = sample(prototypes.genomes, random)
    sizes = np.diff(library.membership.indptr)[order]
    rows, searched = np.sort(order[sizes.cumsum() <= max(_MOST_TRAINING_CLASSES, sizes[0])]), None
    if len(rows) < count:
        ours, theirs, _ = proteins.neighbours
        searched = np.union1d(rows, theirs[np.isin(ours, rows)])
    hits = find_hits(proteins, prototypes, search, wanted=searched)
    _score_paralogs(library, hits[hits["query"] < count], rows, search)
    return Comparison(library, proteins, hits), rows


def _score_paralogs(library: Library, hits: Alignments, rows: Numbers, search: Search) -> None:
    """`hits` are those of the `rows`. Other genomes are searched against themselves alone."""
    prototypes = library.prototypes
    genomes = np.unique(list(map(str, prototypes.genomes)), return_inverse=True)[1]
    found = [hits]
    for members in _batches(genomes, np.unique(np.delete(genomes, rows))):
        residues = searchable({str(n): prototypes.sequences[n] for n in members})
        found.append(own := search_prototypes(residues, residues, search))
        own["query"], own["subject"] = members[own["query"]], members[own["subject"]]
    for each in found:
        ours, theirs = each["query"], each["subject"]
        paralogs = each[(ours != theirs) & (genomes[ours] == genomes[theirs])]
        np.maximum.at(library.paralog_scores, paralogs["subject"], paralogs["bitscore"].round())


def _batches(genomes: Numbers, wanted: Numbers) -> Iterator[Numbers]:
    """The prototypes of some genomes. Small ones share a search, and a huge one gets none."""
    sizes = np.bincount(genomes)
    wanted = np.array([n for n in wanted if 1 < sizes[n] == sample_size(sizes[n])], np.intp)
    turns = sizes[wanted].cumsum() // _PROTEINS_PER_SEARCH
    for turn in np.unique(turns):
        yield np.flatnonzero(np.isin(genomes, wanted[turns == turn]))
