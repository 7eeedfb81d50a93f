"""Classes and hierarchies in the forms that Python users hold them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import csr_array, issparse

from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Term


def stated_classes(y: Any, keys: Sequence[Term]) -> list[frozenset[Term]]:
    """`y` has a class or a list of classes for each example, or is a table of 0 and 1.

    A Series or frame that is indexed by the examples' ids is matched by id, not by position,
    unless the examples are merely numbered from 0.
    """
    has_ids = list(keys) != list(range(len(keys))) and isinstance(y, pd.Series | pd.DataFrame)
    if has_ids and y.index.is_unique and set(keys) <= set(y.index):
        y = y.reindex(pd.Index(list(keys), dtype=object))
    if issparse(y) or isinstance(y, pd.DataFrame) or (isinstance(y, np.ndarray) and y.ndim == 2):
        y = _from_indicators(y)
    entries = list(y)
    if len(entries) != len(keys):
        raise InputError(f"y has {len(entries)} entries, but X has {len(keys)} examples.")
    return [frozenset(_classes(entry)) for entry in entries]


def _from_indicators(y: Any) -> list[list[Term]]:
    names = list(y.columns) if isinstance(y, pd.DataFrame) else list(range(y.shape[1]))
    table = csr_array(y.to_numpy() if isinstance(y, pd.DataFrame) else y, dtype=float, copy=True)
    if not np.isin(table.data, (0, 1)).all():
        raise InputError("a table given as y must hold only 0 and 1, with a column for each class.")
    table.eliminate_zeros()
    return [[names[each] for each in row] for row in np.split(table.indices, table.indptr[1:-1])]


def _classes(entry: Any) -> Iterable[Term]:
    listed = entry if pd.api.types.is_list_like(entry) else [entry]
    return (plain_value(name) for name in listed if pd.notna(name) and name != "")


def stated_hierarchy(given: Any) -> tuple[Hierarchy, list[Term]]:
    """A hierarchy and its top classes, from (class, parent) pairs or a mapping to parents."""
    if given is None or isinstance(given, Hierarchy):
        return given or Hierarchy(), []
    pairs = given.items() if isinstance(given, Mapping) else given
    parents = [(plain_value(child), list(_classes(above))) for child, above in pairs]
    edges = ((child, parent) for child, above in parents for parent in above)
    return Hierarchy(edges), [child for child, above in parents if not above]


def plain_value(value: Any) -> Any:
    """Python's own value for one of NumPy's, so that Prolog can be given it."""
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, bool) else value
