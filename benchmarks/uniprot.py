"""The reviewed UniProt entries that the Spearmint benchmarks share, and their tables."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array

from benchmarks.common import public_data
from protlog.engine.facts import load_facts
from protlog.kb.descriptors.genome import genome_facts
from protlog.kb.terms import Predicate
from protlog.learners.spearmint.estimator import USUAL_TESTS, SpearmintClassifier
from protlog.learners.spearmint.induction import Tables
from protlog.learners.spearmint.tables import named_tables

LEAST_RIGHT = 4
"""With fewer, no rule reaches a confidence of 0.5."""


@cache
def entries():
    """The facts of six bacteria and the keywords of their reviewed entries, or None."""
    if not (folder := public_data("uniprot")):
        return None
    with TemporaryDirectory() as scratch:
        files = [folder / "ecoli.tsv.gz", *sorted(folder.glob("*.xml.gz"))]
        for path in files:
            genome_facts(path).write(Path(scratch, f"{path.name}.pl"))
        kb = load_facts([Path(scratch, f"{path.name}.pl") for path in files])
    with SpearmintClassifier(require=["interpro"]).task(kb) as task:
        return kb, task.labels


def tables_of(kb, tests=USUAL_TESTS) -> Tables:
    with SpearmintClassifier(require=["interpro"]).task(kb) as task:
        tested = [Predicate(name, 2) for name in tests]
        return named_tables(task, task.labels, Predicate("interpro", 2), tested).tables


def dense_tables(tables: Tables) -> Iterator[tuple[int, int, np.ndarray, np.ndarray, np.ndarray]]:
    """(family, class, columns, X, y) wherever a rule could come of it, as a peer needs them."""
    members = csr_array(tables.families.T)
    for family in np.flatnonzero(np.diff(members.indptr) >= LEAST_RIGHT):
        own = tables.of(members.indices[members.indptr[family] : members.indptr[family + 1]])
        columns = np.unique(own.features.indices)
        cells, classes = (
            own.features[:, columns].toarray().astype(np.float32),
            own.classes.toarray(),
        )
        for name in np.flatnonzero(classes.sum(axis=0) >= LEAST_RIGHT):
            yield family, name, columns, cells, classes[:, name].copy()
