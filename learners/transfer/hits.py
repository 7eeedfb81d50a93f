"""Searching the prototypes."""

import numpy as np

from protlog.engine.pairs import Search
from protlog.kb.search.alignments import Alignments
from protlog.kb.search.composition import corrected_evalues
from protlog.kb.search.engines import Engine, searchable
from protlog.kb.terms import plain_text
from protlog.learners.prototypes import Prototypes, search_prototypes
from protlog.learners.transfer.proteins import Numbers, Proteins


def find_hits(
    proteins: Proteins,
    prototypes: Prototypes,
    search: Search,
    allow_for_composition: bool = True,
    wanted: Numbers | None = None,
) -> Alignments:
    """By protein and best first. With `wanted`, only those proteins are searched for."""
    ours, theirs = (
        searchable(dict(zip(map(plain_text, side.ids), side.sequences, strict=True)))
        for side in (proteins, prototypes)
    )
    hits = search_prototypes(ours, theirs, search, wanted)
    if allow_for_composition and len(hits):
        engine = search.engine or Engine.best_installed()
        hits["evalue"] = corrected_evalues(hits, ours, theirs, engine)
    return hits[np.argsort(hits["query"], kind="stable")]
