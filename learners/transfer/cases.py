"""Training cases: each protein's candidate classes, with evidence that it had no part in.

A model meets proteins with and without close relatives among its prototypes, and with and without
domains. So each training protein is seen in up to three views.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import compound
from protlog.learners.transfer.evidence import FOLDS, KINDS, Comparison
from protlog.learners.transfer.homologs import Homologs
from protlog.learners.transfer.proteins import Numbers

WHOLE = "whole"
DISTANT = "distant"
"""The view in which a protein's orthologs and close homologs are hidden."""

_CLOSE_IDENTITY = 50


class View(NamedTuple):
    name: str
    folds: Numbers
    """For each prototype. A protein's evidence comes from the other folds."""
    rows: Numbers
    analysed: dict[str, NDArray[np.bool_]]


@dataclass
class Cases:
    """Parallel columns, with a row for each view of each pair of protein and candidate class."""

    keys: Codes
    """The codes of the protein in that view and of the class."""
    proteins: Numbers
    classes: Numbers
    views: NDArray[np.str_]
    true: NDArray[np.bool_]
    aliases: Codes
    """Pairs of a protein's own code and its code in a view."""
    families: Numbers
    """For each prototype."""
    close_share: float
    """Of the proteins that have an ortholog or a close homolog outside their fold."""


def make_cases(
    comparison: Comparison, rows: Numbers, kb: KnowledgeBase, random: np.random.Generator
) -> Cases:
    """The prototypes are the first proteins, and `rows` some of them. `kb` gets their evidence."""
    library, ids = comparison.library, comparison.proteins.ids
    own_folds, families, close_share = _folds(comparison, rows, random)
    writer, parts, aliases = comparison.writer(kb), [], []
    for view in _views(comparison, rows, own_folds, families, random):
        codes = np.zeros(len(ids), dtype=np.int32)
        codes[view.rows] = kb.symbols.encode(compound(view.name, ids[row]) for row in view.rows)
        own = kb.symbols.encode(ids[row] for row in view.rows)
        aliases.append(np.column_stack([own, codes[view.rows]]))
        for fold in np.unique(view.folds[view.rows]):
            members = view.rows[view.folds[view.rows] == fold]
            for batch in comparison.batches(members, view.folds != fold, view.analysed):
                for table in batch.tables:
                    writer.add(table, codes)
                keys = np.column_stack([codes[batch.rows], writer.codes("class", batch.classes)])
                parts.append((keys, batch.rows, batch.classes, np.full(len(keys), view.name)))
    writer.finish()
    keys, proteins, classes, views = map(np.concatenate, zip(*parts, strict=True))
    true = np.asarray(library.membership[proteins, classes] > 0) if len(keys) else np.zeros(0, bool)
    return Cases(
        keys, proteins, classes, views, true, np.concatenate(aliases), families, close_share
    )


def _folds(
    comparison: Comparison, rows: Numbers, random: np.random.Generator
) -> tuple[Numbers, Numbers, float]:
    library, prototypes = comparison.library, comparison.library.prototypes
    count, hits = len(library), comparison.hits
    hits = hits[(hits["query"] < count) & (hits["query"] != hits["subject"])]
    homologs = Homologs(library, comparison.proteins, hits)
    _, genomes = np.unique(list(map(str, prototypes.genomes)), return_inverse=True)
    # Proteins with no sequence are not twins.
    residues = [sequence or str(row) for row, sequence in enumerate(prototypes.sequences)]
    _, twins = np.unique(np.array(residues, dtype=object), return_inverse=True)
    # A genome that dwarfs the others would be judged by too little.
    by_genome = np.bincount(genomes).max() <= 0.9 * count
    own_folds = _dealt(genomes if by_genome else twins, random)

    close = np.concatenate(
        [hits[hits["identity"] >= _CLOSE_IDENTITY], homologs.hits[homologs.is_ortholog]]
    )
    pairs = close["query"], close["subject"]
    first_twins = np.unique(twins, return_index=True)[1][twins]
    links = np.append(pairs[0], np.arange(count)), np.append(pairs[1], first_twins)
    graph = coo_array((np.ones(len(links[0])), links), shape=(count, count))
    having = pairs[0][own_folds[pairs[0]] != own_folds[pairs[1]]]
    share = float(np.isin(rows, having).mean())
    return own_folds, connected_components(graph, directed=False)[1].astype(np.intp), share


def _dealt(groups: Numbers, random: np.random.Generator, folds: int = FOLDS) -> Numbers:
    return np.asarray(random.permutation(groups.max() + 1)[groups] % folds)


def _views(
    comparison: Comparison,
    rows: Numbers,
    own_folds: Numbers,
    families: Numbers,
    random: np.random.Generator,
) -> Iterator[View]:
    proteins, family_folds = comparison.proteins, _dealt(families, random)
    related = rows[np.bincount(families)[families[rows]] > 1]
    yield View(WHOLE, own_folds, rows, {})
    yield View(DISTANT, family_folds, related, {})
    if any(proteins.domains) or any(proteins.terms) or len(proteins.neighbours[0]):
        # Half have only their sequence, as from a FASTA file, and the rest a random part.
        bare = random.random(len(proteins)) < 0.5
        analysed = {kind: ~bare & (random.random(len(proteins)) < 0.5) for kind in KINDS}
        analysed["ortholog"] = random.random(len(proteins)) < 0.9
        yield View("partial", own_folds, rows[random.random(len(rows)) < 0.5], analysed)
