"""Clus-HMC as a scikit-learn estimator, on facts, frames and matrices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import issparse
lazy from sklearn.utils.validation import check_is_fitted

from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.rules import Annotator, RulesText
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term
from protlog.learners.attributes.table import Table, table_of_array, table_of_facts
from protlog.learners.estimator import RuleClassifier, store_parameters
from protlog.learners.hmc import TableModel
from protlog.learners.methods import DEPTH_WEIGHT, learn_table
from protlog.learners.model import RuleList
from protlog.learners.rule import Rule
from protlog.learners.rules_file import rules_text
from protlog.learners.stated import stated_classes, stated_hierarchy
from protlog.learners.task import hierarchy_for


class HmcClassifier(RuleClassifier):
    """One tree, or an ensemble, that predicts all the classes of a hierarchy at once.

    `X` is a `KnowledgeBase`, a frame, an array or a sparse matrix. NaN is an unknown value, and a
    frame's columns that are not numbers are nominal. See `RuleClassifier` for what is not here.

    Parameters
    ----------
    hierarchy : for a frame or matrix, (class, parent) pairs or a mapping from class to parents.
    bias : makes the tests first-order, from this bias file, in place of attributes and values.
    minimal_cases : the fewest examples in a leaf; by default 8, or 3 in an ensemble.
    f_test : the level of the F-test that stops growth. By default it is tuned on held-out
        examples; an ensemble uses none.
    smoothing : how many examples with the classes' overall frequencies are added to each leaf.
        By default it is tuned likewise; an ensemble uses none.
    depth_weight : a class weighs this much of its parents' mean weight.
    ensemble : None, "random-forest" or "extra-trees".
    trees, max_features : an ensemble's size, and the share of attributes that each node sees.
    random_state : fixes the held-out examples and the ensemble.
    n_jobs : the processes that grow an ensemble, or -1 for all cores. The result is the same.
    """

    hierarchy: Any

    _learner = "hmc"

    def __init__(
        self,
        *,
        hierarchy: Any = None,
        bias: FilePath | None = None,
        background: FilePath | Sequence[FilePath] = (),
        target: str | None = None,
        minimal_cases: int | None = None,
        f_test: float | None = None,
        smoothing: float | None = None,
        depth_weight: float = DEPTH_WEIGHT,
        ensemble: str | None = None,
        trees: int | None = None,
        max_features: float | None = None,
        random_state: int = 0,
        n_jobs: int = -1,
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    def fit(self, X: Any, y: Any = None, validation: Sequence[int] = ()) -> Self:
        """`validation` gives the positions of the examples to tune on; by default a random third.

        The final tree is grown on all the examples.
        """
        if not all(0 <= position < np.shape(X)[0] for position in validation):
            raise InputError("validation must hold positions among the examples of X.")
        if isinstance(X, KnowledgeBase):
            return self._fit_facts(X, y, validation)
        options, table = self._options(), table_of_array(X)
        if y is None or options.bias or options.exclude_classes or options.require:
            raise InputError("a frame or matrix needs y, and takes no bias, exclude or require.")
        classes = stated_classes(y, table.keys)
        labelled = np.flatnonzero(list(map(len, classes))).astype(np.int32)
        if not len(labelled):
            raise InputError("no example has a class in y.")
        labels = [classes[each] for each in labelled]
        hierarchy = hierarchy_for(labels, *stated_hierarchy(self.hierarchy), optional=False)
        held_out = np.flatnonzero(np.isin(labelled, validation)).tolist()
        self._columns, self._sparse = set(_goals(table)), issparse(X)
        return self._keep(
            learn_table(table.take(labelled), labels, hierarchy, options, held_out), labels
        )

    def scores(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "model_")
        trees, shares = self.model_.parts["hmc"], self.model_.shares
        if not isinstance(trees, TableModel) or shares is None:
            return super().scores(X)
        # The rules file gives the same numbers, but an ensemble's is slow to write and run.
        table = self._table(X)
        cells = trees.leaves(table).shares(shares.smoothing, shares.priors).tocoo()
        keys, classes = (
            pd.Series(each, dtype=object).to_numpy() for each in (table.keys, shares.classes)
        )
        return pd.DataFrame(
            {"protein": keys[cells.row], "class": classes[cells.col], "confidence": cells.data}
        )

    def _table(self, X: Any) -> Table:
        if isinstance(X, KnowledgeBase):
            if contract.EVIDENCE in X.relations:
                self._refuse_other_evidence(X)
            return table_of_facts(X, list(dict.fromkeys(X.examples)))
        # The zeros that a sparse matrix leaves out must not become unknown values.
        table = table_of_array(
            cast(Any, X).toarray() if issparse(X) and not getattr(self, "_sparse", False) else X
        )
        if not isinstance(X, pd.DataFrame) and len(_goals(table)) > len(
            getattr(self, "_columns", _goals(table))
        ):
            raise InputError(f"X has more columns than the {len(self._columns)} of training.")
        for goal in sorted(getattr(self, "_columns", set()).difference(_goals(table)), key=str):
            raise InputError(f"X lacks the column {goal.args[1]!r}, which it had in training.")
        return table

    def _refuse_other_evidence(self, kb: KnowledgeBase) -> None:
        """The checks of `annotate` need only one rule that makes each kind of test."""
        trees = self.model_.parts["hmc"]
        assert isinstance(trees, TableModel)
        kinds = {goal.predicate: goal for goal in trees.goals()}.values()
        rules = RuleList(
            [Rule("hmc", (goal,), None, 1, {}) for goal in kinds] or list(trees.rules())
        )
        text = rules_text(replace(self.model_, parts={"hmc": rules}))
        Annotator(RulesText(text), kb.select([])).close()

    def _facts(self, X: Any) -> KnowledgeBase:
        return X if isinstance(X, KnowledgeBase) else self._table(X).facts()

    def _keys(self, X: Any) -> list[Term]:
        return super()._keys(X) if isinstance(X, KnowledgeBase) else table_of_array(X).keys

    def _labels(self, X: Any, y: Any) -> Labels:
        if isinstance(X, KnowledgeBase):
            return super()._labels(X, y)
        keys = self._keys(X)
        return {
            key: names for key, names in zip(keys, stated_classes(y, keys), strict=True) if names
        }


def _goals(table: Table) -> list[Any]:
    return [*(each.goal for each in table.attributes), *table.nominal]
