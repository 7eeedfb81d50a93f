"""Spearmint's trees against scikit-learn's and Weka's J48, on the same tables and one core."""

import shutil
import subprocess
import time
import tracemalloc
from collections import Counter
from pathlib import Path
from tempfile import NamedTemporaryFile
from timeit import Timer

import numpy as np
import sklearn
from scipy.sparse import block_diag, csr_array
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import best_of
from benchmarks.uniprot import LEAST_RIGHT, dense_tables, entries, tables_of
from protlog.learners.spearmint.criterion import Growth
from protlog.learners.spearmint.estimator import SpearmintClassifier
from protlog.learners.spearmint.induction import Tables, positive_leaves

WEKA = Path("/usr/share/java/weka.jar")


def run() -> None:
    if not (found := entries()):
        return
    tables = tables_of(found[0])
    _compare("UniProt's families", tables)
    _compare("every 20th family, 10 times as large", _larger_families(tables))
    seconds = _cpu_seconds(lambda: SpearmintClassifier(n_jobs=1).fit(found[0]))
    print(f"the whole of fit, from facts to rules: {seconds:.2f} s")
    for copies in (1, 10):
        _scale(tables, copies)


def _cpu_seconds(work) -> float:
    return min(Timer(work, "import gc; gc.enable()", time.process_time).repeat(3, 1))


def _compare(title: str, tables: Tables) -> None:
    """The peers' tables are made beforehand, whereas our time includes making ours."""
    dense = list(dense_tables(tables))
    ours = _cpu_seconds(lambda: positive_leaves([tables], Growth(LEAST_RIGHT)))
    print(f"{title}: {len(dense)} tables, {sum(len(each[-1]) for each in dense)} rows")
    print(f"  protlog       {ours:6.2f} s")
    with sklearn.config_context(skip_parameter_validation=True):
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
        theirs = _cpu_seconds(lambda: [tree.fit(X, y, check_input=False) for *_, X, y in dense])
    print(f"  scikit-learn  {theirs:6.2f} s  {theirs / ours:5.1f}x")
    if not (WEKA.exists() and shutil.which("javac")):
        print("  skipped: J48 needs Weka and a Java development kit")
        return
    theirs, called = _j48(dense)
    own = Counter()
    for leaf in positive_leaves([tables], Growth()):
        own[leaf.family, leaf.class_] += leaf.seen
    same = np.mean([own[each[:2]] == count for each, count in zip(dense, called, strict=True)])
    print(f"  J48           {theirs:6.2f} s  {theirs / ours:5.1f}x", end="  ")
    print(f"(calls as many rows as we do in {same:.2%} of the tables)")


def _j48(dense) -> tuple[float, list[int]]:
    with NamedTemporaryFile() as file:
        for *_, cells, y in dense:
            digits = (np.column_stack([cells, y]) + ord("0")).astype(np.uint8)
            file.write(b" ".join(map(bytes, digits)) + b"\n")
        file.flush()
        command = ["java", "-cp", WEKA, Path(__file__).with_name("J48Tables.java"), file.name]
        seconds, *called = subprocess.check_output(command, text=True).split()
    return float(seconds), list(map(int, called))


def _larger_families(tables: Tables) -> Tables:
    """The paper's families had 100 to 1,000 members. One keyword in twenty is dropped, as noise."""
    larger = tables.of(np.repeat(np.arange(tables.classes.shape[0]), 10))
    larger.classes.data[np.random.default_rng(0).random(larger.classes.nnz) < 0.05] = 0
    larger.classes.eliminate_zeros()
    return Tables(csr_array(larger.families[:, ::20]), larger.features, larger.classes)


def _scale(tables: Tables, copies: int) -> None:
    """Each copy of the entries has families of its own."""
    many = tables.of(np.tile(np.arange(tables.classes.shape[0]), copies))
    many = Tables(block_diag([tables.families] * copies, "csr"), many.features, many.classes)
    one, _ = best_of(1, lambda: positive_leaves([many], Growth(LEAST_RIGHT)))
    every, _ = best_of(2, lambda: positive_leaves([many], Growth(LEAST_RIGHT), n_jobs=-1))
    tracemalloc.start()
    positive_leaves([many], Growth(LEAST_RIGHT))
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"{many.classes.shape[0]} entries: {one:.1f} s, {every:.1f} s on all cores, {peak:.0f} MB"
    )
