"""What leaves would say of other proteins, worked out on the tables as Prolog would on facts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from protlog.learners.spearmint.confidence import wilson
from protlog.learners.spearmint.induction import Leaf, Tables

# Pairs of a protein and a leaf are made for this many proteins at a time.
_PROTEINS_AT_ONCE = 5_000


def proposals(leaves: Sequence[Leaf], learned: Tables, judged: Tables, veto: bool) -> pd.DataFrame:
    """A row for each judged protein and each class that a leaf gives it.

    The columns are protein, class_, correct; the `wilson`, `right` and `seen` of the surest leaf;
    and how many of the protein's families are `agreeing`, `silent` and `unknown` to `learned`.
    """
    columns = ["family", "class_", "right", "seen"]
    table = pd.DataFrame([(*leaf[:2], *leaf[3:]) for leaf in leaves], columns=columns, dtype=int)
    table["wilson"] = np.array([wilson(leaf.right, leaf.seen) for leaf in leaves], dtype=float)
    tests = np.zeros((len(leaves), max((len(leaf.tests) for leaf in leaves), default=0)), np.int32)
    depths = np.array([len(leaf.tests) for leaf in leaves], dtype=int)
    tests[np.arange(tests.shape[1]) < depths[:, None]] = [t for leaf in leaves for t in leaf.tests]
    shape = learned.families.shape[1], len(leaves)
    filed = csr_array((np.ones(len(leaves), int), (table["family"], table.index)), shape)
    occurs = csr_array(learned.families.T @ learned.classes).sign()
    is_known = learned.families.sum(axis=0) > 0

    parts = []
    for start in range(0, judged.families.shape[0], _PROTEINS_AT_ONCE):
        own = judged.of(np.arange(judged.families.shape[0])[start : start + _PROTEINS_AT_ONCE])
        protein, leaf = (own.families @ filed).nonzero()
        holds = np.ones(len(leaf), dtype=bool)
        for depth in range(tests.shape[1]):
            asked = np.flatnonzero(holds & (depths[leaf] > depth))
            test = tests[leaf[asked], depth]
            has = cells(own.features, protein[asked], np.maximum(test, ~test)) > 0
            holds[asked] = has == (test >= 0)
        part = _surest(table.iloc[leaf[holds]].assign(protein=protein[holds]))
        rows, classes = part["protein"].to_numpy(), part["class_"].to_numpy()
        known = (own.families @ is_known)[rows]
        part = part.assign(
            protein=rows + start,
            correct=cells(own.classes, rows, classes) > 0,
            silent=known - part["agreeing"],
            unknown=own.families.sum(axis=1)[rows] - known,
        )
        parts.append(part[cells(own.families @ occurs, rows, classes) == known] if veto else part)
    return pd.concat(parts, ignore_index=True)


def _surest(held: pd.DataFrame) -> pd.DataFrame:
    pair = ["protein", "class_"]
    by_family = held.sort_values(["wilson", "right", "seen"]).drop_duplicates(
        [*pair, "family"], keep="last"
    )
    agreeing = by_family.groupby(pair)["family"].transform("size")
    return by_family.assign(agreeing=agreeing).drop_duplicates(pair, keep="last")


def cells(
    table: csr_array, rows: NDArray[np.integer], columns: NDArray[np.integer]
) -> NDArray[np.integer]:
    # SciPy answers an empty question with a sparse array.
    return np.asarray(table[rows, columns]) if len(rows) else np.zeros(0, dtype=int)
