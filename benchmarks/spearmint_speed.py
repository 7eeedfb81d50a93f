"""Spearmint's trees against scikit-learn's and Weka's J48, on the same tables and one core."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from timeit import Timer

import numpy as np
import sklearn
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import repeated
from benchmarks.scale import measured
from benchmarks.uniprot import LEAST_RIGHT, dense_tables, entries, tables_of
from protlog.kb.store import write_parts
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
    _scale(found[0])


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


def _scale(kb) -> None:
    """The command, on the entries and on copies of them under new ids."""
    learn = Path(sys.executable).with_name("protlog"), "learn", "--learner=spearmint", "-o", "r.pl"
    with TemporaryDirectory() as name:
        for copies, file in [*product((1, 10), ("kb.pl", "kb.parquet")), (50, "kb.parquet")]:
            write_parts(repeated(kb, copies), Path(name, file))
            cost = measured(Path(name), *learn, file)
            learned = Path(name, "stderr").read_text().splitlines()[-1]
            print(f"{copies * len(kb):9,} entries, {file:11}{cost}  {learned}", flush=True)
