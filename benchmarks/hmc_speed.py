"""Growing HMC trees, against scikit-learn's multi-output trees and, with CLUS_JAR set, Clus.

Each side starts from its own table in memory, and ours includes sorting and indexing it.
scikit-learn gets the class vectors scaled by the same weights, as many leaves as our tree has,
gaps filled with medians and names as indicator columns. Forests have the same settings and cores.
"""

import gzip
import os
import re
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks import yeast
from benchmarks.common import best_of
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels
from protlog.learners import ensembles, hmc
from protlog.learners.attributes.table import Table, table_of_facts

# The F-test levels that Clus chooses on the validation split.
_LEVELS = {
    "cellcycle_FUN": 0.05,
    "derisi_FUN": 0.005,
    "eisen_FUN": 0.05,
    "pheno_FUN": 0.125,
    "seq_FUN": 0.01,
    "cellcycle_GO": 0.05,
    "eisen_GO": 0.1,
}
_FORESTS = {"random-forest": RandomForestRegressor, "extra-trees": ExtraTreesRegressor}
_FOREST_SETS = {"eisen_FUN": 50, "eisen_GO": 10}

_CLUS_SETTINGS = """\
[Data]
File = data.arff
[Hierarchical]
Type = {shape}
WType = ExpAvgParentWeight
HSeparator = /
WParam = 0.75
[Tree]
FTest = {level}
[Model]
MinimalWeight = {minimal}
"""


def run() -> None:
    print(f"{'':28}{'ours s':>8}{'sklearn s':>11}{'ratio':>7}{'Clus s':>9}{'ratio':>7}")
    for name, level in _LEVELS.items():
        if not (data := yeast.load(name)):
            return
        _compare(name, level, data)


def _compare(name: str, level: float, data: yeast.Yeast) -> None:
    labels = class_labels(data.whole)
    table = table_of_facts(data.whole, list(labels))
    classes = hmc.Classes(list(labels.values()), Hierarchy.of(data.whole), 0.75)
    X = _dense(table)
    vectors = classes.targets().table().toarray() * np.sqrt(classes.weights)
    options, unused = [hmc.Tuned(level, 0)], np.empty(0, dtype=np.int32)
    ours, (model, _) = best_of(
        5, lambda: hmc.table_tree(table, classes, yeast.MINIMAL_CASES, options, unused)
    )
    leaves = int((model.trees[0].features < 0).sum())
    peer = DecisionTreeRegressor(min_samples_leaf=yeast.MINIMAL_CASES, max_leaf_nodes=leaves)
    theirs, _ = best_of(2, lambda: peer.fit(X, vectors))
    line = _line(f"{name}, {leaves} leaves", ours, theirs)
    if jar := os.environ.get("CLUS_JAR"):
        clus = _clus_seconds(Path(jar).resolve(), data, "DAG" if "GO" in name else "Tree", level)
        line += f"{clus:9.2f}{clus / ours:6.1f}x"
    print(line, flush=True)
    for kind in _FORESTS if name in _FOREST_SETS else ():
        plan = ensembles.Plan(kind, 0, _FOREST_SETS[name])
        forest = _FORESTS[kind](
            plan.trees,
            min_samples_leaf=plan.minimal_cases,
            max_features=plan.max_features,
            n_jobs=-1,
        )
        ours, _ = best_of(2, partial(ensembles.ensemble, table, classes, plan, -1))
        theirs, _ = best_of(1, partial(forest.fit, X, vectors))
        print(_line(f"  {kind}, {plan.trees} trees", ours, theirs), flush=True)


def _line(title: str, ours: float, theirs: float) -> str:
    return f"{title:28}{ours:8.3f}{theirs:11.2f}{theirs / ours:6.1f}x"


def _dense(table: Table) -> np.ndarray:
    X = np.full((len(table.keys), len(table.attributes)), np.nan, dtype=np.float32)
    X[table.examples, table.columns] = table.values
    X = X[:, ~np.isnan(X).all(axis=0)]
    columns = [np.where(np.isnan(X), np.nanmedian(X, axis=0), X)]
    for examples, codes, names in table.nominal.values():
        columns.append(np.zeros((len(X), len(names)), dtype=np.float32))
        columns[-1][examples, codes] = 1
    return np.hstack(columns)


def _clus_seconds(jar: Path, data: yeast.Yeast, shape: str, level: float) -> float:
    """The induction time that Clus reports, without its start-up and reading."""
    train, valid = (gzip.decompress(path.read_bytes()).decode() for path in data.files[:2])
    with TemporaryDirectory() as folder:
        Path(folder, "data.arff").write_text(train.rstrip() + valid.partition("@DATA")[2])
        settings = _CLUS_SETTINGS.format(shape=shape, level=level, minimal=yeast.MINIMAL_CASES)
        Path(folder, "run.s").write_text(settings)
        subprocess.run(["java", "-jar", jar, "run.s"], cwd=folder, check=True, capture_output=True)
        return float(re.findall(r"Induction Time: (\S+)", Path(folder, "run.out").read_text())[0])
