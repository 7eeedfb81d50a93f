"""Searching the prototypes."""

import numpy as np

from protlog.engine.pairs import Search
from protlog.kb.search.alignments import Alignments
from protlog.kb.search.engines import Engine, alignments, searchable
from protlog.kb.terms import plain_text
from protlog.learners.prototypes import Prototypes
from protlog.learners.transfer.proteins import Numbers, Proteins

# At the search's own limit, a genome of random sequences would have a few hits.
_CLEAR_EVALUE = 1e-4


def find_hits(
    proteins: Proteins,
    prototypes: Prototypes,
    search: Search,
    strict: bool = True,
    wanted: Numbers | None = None,
) -> Alignments:
    """By protein and best first. With `wanted`, only those proteins are searched for."""
    ours, theirs = (
        searchable(dict(zip(map(plain_text, side.ids), side.sequences, strict=True)))
        for side in (proteins, prototypes)
    )
    # Sorted, so that a search in the cache serves again whichever proteins are the examples.
    order = np.array(sorted(range(len(ours)) if wanted is None else wanted, key=ours.__getitem__))
    hits = alignments([ours[each] for each in order], theirs, *search)
    hits["query"] = order[hits["query"]]
    if strict and len(hits) and (search.engine or Engine.best_installed()) is Engine.EMBEDDED:
        from protlog.kb.search.composition import corrected_evalues

        hits["evalue"] = corrected_evalues(hits, ours, theirs)
    hits = hits[hits["evalue"] <= _CLEAR_EVALUE] if strict else hits
    return hits[np.argsort(hits["query"], kind="stable")]
