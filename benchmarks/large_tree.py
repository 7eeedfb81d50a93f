"""One tree on 105,846 proteins, against scikit-learn on the same descriptors as a sparse matrix.

Both use information gain, leaves of 8, every threshold, no pruning, one thread and each protein's
first class. Ours starts from the facts; scikit-learn's matrix is made before its clock starts.
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.common import best_of, public_data
from protlog.bias.reader import parse_bias
from protlog.engine.facts import load_facts
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term
from protlog.learners.task import open_task
from protlog.learners.tilde import learn_rules

_BIAS = """
heuristic(gain).  minimal_cases(8).  pruning(none).
typed_language(yes).
type(blastmatchGo(protein, term, share)).  type(interpro(protein, entry)).
type(pI(protein, ph)).  type(mm(protein, mass)).
rmode(blastmatchGo(+P, #, -F)).
lookahead(blastmatchGo(P, T, F), F > #F).
rmode(interpro(+P, #)).
rmode((pI(+P, -X), X > #X)).
rmode((mm(+P, -X), X > #X)).
"""


def run() -> None:
    if path := public_data("cog63/cog63.pl.xz"):
        # A process of its own, so that the peak memory is this benchmark's alone.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(_compare, path).result()


def _compare(path: Path) -> None:
    loading, kb = best_of(1, lambda: load_facts(path))
    del kb.relations[Predicate("subclass", 2)]
    first_class = dict(reversed(list(kb.facts(Predicate("class", 2)))))

    def induce() -> int:
        with open_task(kb, parse_bias(_BIAS), stated=first_class.items()) as task:
            return len(learn_rules(task))

    ours, leaves = best_of(3, induce)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    theirs, their_leaves = _scikit_learn(kb, first_class)
    print(f"scikit-learn  {theirs:5.2f} s  {their_leaves:,} leaves")
    print(f"protlog       {ours:5.2f} s  {leaves:,} leaves  {theirs / ours:.1f}x")
    print(f"peak memory {peak:.2f} GB, with reading the facts, which took {loading:.1f} s")


def _scikit_learn(kb: KnowledgeBase, classes: dict[Term, Term]) -> tuple[float, int]:
    from scipy.sparse import csc_matrix
    from sklearn.tree import DecisionTreeClassifier

    rows = {protein: row for row, protein in enumerate(classes)}
    cells = {(p, ("go", term)): share for p, term, share in kb.facts(Predicate("blastmatchGo", 3))}
    cells |= {(p, ("interpro", entry)): 1 for p, entry in kb.facts(Predicate("interpro", 2))}
    for name in ("pI", "mm"):
        cells |= {(p, (name, "")): value for p, value in kb.facts(Predicate(name, 2))}
    columns = {key: index for index, key in enumerate(dict.fromkeys(key for _, key in cells))}
    places = np.array([(rows[p], columns[key]) for p, key in cells], dtype=np.int32)
    matrix = csc_matrix((np.array(list(cells.values()), dtype=np.float32), tuple(places.T)))
    labels = np.unique(list(classes.values()), return_inverse=True)[1]
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=8, random_state=0)
    seconds, _ = best_of(3, lambda: tree.fit(matrix, labels))
    return seconds, tree.get_n_leaves()
