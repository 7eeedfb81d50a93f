"""Methods side by side on the same proteins, with bootstrap intervals."""

from collections.abc import Iterable, Mapping

import numpy as np
lazy import pandas as pd

from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Term

Classes = Mapping[Term, Iterable[Term]]

_RESAMPLES = 1000
_INTERVAL = (2.5, 97.5)


def compare(
    calls: Mapping[str, Classes],
    true: Classes,
    hierarchy: Hierarchy,
    groups: Iterable[Iterable[Term]],
    beta: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Each method's hF and the first one's lead over it, with 95% intervals.

    `groups` partition the proteins, and are drawn whole: their errors are not independent.
    """
    group_of = {protein: number for number, group in enumerate(groups) for protein in group}
    _, owners = np.unique([group_of[protein] for protein in true], return_inverse=True)
    weight, expected = 1 / (1 + beta * beta), list(map(hierarchy.close, true.values()))
    sums = []
    for called in calls.values():
        made = [hierarchy.close(called.get(protein, ())) for protein in true]
        pairs = list(zip(made, expected, strict=True))
        right = [len(ours & theirs) for ours, theirs in pairs]
        due = [weight * len(ours) + (1 - weight) * len(theirs) for ours, theirs in pairs]
        sums.append([np.bincount(owners, right), np.bincount(owners, due)])
    table, count, random = np.array(sums), owners.max() + 1, np.random.default_rng(seed)
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    totals = np.array([table.sum(axis=2), *(table @ times for times in draws)])
    scores = totals[..., 0] / totals[..., 1].clip(1e-9)
    columns: dict[str, object] = {"method": list(calls)}
    for name, values in (("hF", scores), ("lead", scores[:, :1] - scores)):
        low, high = np.percentile(values[1:], _INTERVAL, axis=0)
        columns |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(columns)
