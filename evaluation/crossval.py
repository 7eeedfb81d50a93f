"""Cross-validation: fitting an estimator on each fold, and judging it on what it has not seen."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
lazy import pandas as pd
lazy from sklearn.base import clone

from protlog.evaluation.comparison import compare
from protlog.evaluation.flat import Errors
from protlog.evaluation.folds import Fold
from protlog.evaluation.measures import (
    Evaluation,
    called_classes,
    class_names,
    hierarchical_scores,
    text_hierarchy,
)
from protlog.evaluation.ranking import Ranking, ranking_scores
from protlog.evaluation.trust import Trust
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text

POOLED = "all"
SWEEP_THRESHOLDS = tuple(step / 20 for step in range(21))

log = logging.getLogger(__name__)


class Estimator(Protocol):
    def fit(self, X: KnowledgeBase) -> Self: ...
    def annotate(self, X: KnowledgeBase) -> pd.DataFrame: ...
    def scores(self, X: KnowledgeBase) -> pd.DataFrame: ...
    def get_params(self) -> dict[str, Any]: ...
    def set_params(self, **params: Any) -> Self: ...


class Trial:
    """A model fitted on one fold, and what it says of that fold's test examples, all as text."""

    def __init__(self, estimator: Estimator, kb: KnowledgeBase, labels: Labels, fold: Fold) -> None:
        self.fold = fold
        self.true: dict[Term, set[Term]] = {
            plain_text(example): set(map(plain_text, labels[example])) for example in fold.test
        }
        self._test = kb.select(fold.test)
        try:
            self.model: Estimator = clone(estimator).fit(kb.select(fold.train))
        except InputError as error:
            raise error.at(f"fold {fold.name}") from None
        self.predictions = self.model.annotate(self._test)

    @cached_property
    def scores(self) -> pd.DataFrame:
        scores = self.model.scores(self._test)
        return scores.assign(
            **{each: scores[each].map(plain_text) for each in ("protein", "class")}
        )

    def predictions_at(self, threshold: float, fixed_scores: bool) -> pd.DataFrame:
        if fixed_scores:
            return self.scores[self.scores["confidence"] >= threshold]
        own = self.model.get_params()["threshold"]
        try:
            return self.model.set_params(threshold=threshold).annotate(self._test)
        finally:
            self.model.set_params(threshold=own)


class CrossValidation:
    """Fits a clone of `estimator` for each fold, on facts that lack the held-out labels.

    `labels` are the true classes, which `target` holds in `kb`. Pooled measures count an example
    that several folds judge once, with the first fold's calls.
    """

    def __init__(
        self,
        estimator: Estimator,
        kb: KnowledgeBase,
        labels: Labels,
        folds: Sequence[Fold],
        target: Predicate = contract.CLASS,
        beta: float = 1.0,
    ) -> None:
        self._hierarchy, self._names, self._beta = text_hierarchy(kb), class_names(kb), beta
        self.trials: list[Trial] = []
        for fold in folds:
            log.info(f"fold {fold.name}: learning from {len(fold.train)}, judging {len(fold.test)}")
            hidden = without_labels(kb, target, {each: labels[each] for each in fold.test})
            self.trials.append(Trial(estimator, hidden, labels, fold))
        self._true = _first_of(trial.true for trial in self.trials)
        *self.per_fold, pooled = self._judge([trial.predictions for trial in self.trials])
        calls = self._first_rows([trial.predictions for trial in self.trials])
        self.pooled = replace(
            pooled, trust=Trust.of(calls, self._true, set(map(str, self._true)), self._hierarchy)
        )

    @cached_property
    def ranking(self) -> Ranking:
        """How well the scores of all folds together rank the true classes."""
        scores = self._first_rows([trial.scores for trial in self.trials])
        return ranking_scores(scores, self._true, self._hierarchy)

    def _first_rows(self, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """Each example's rows in the table of the first fold that judges it."""
        owner = _first_of(dict.fromkeys(each.true, each.fold.name) for each in self.trials)
        return pd.concat(
            table[table["protein"].map(owner) == trial.fold.name]
            for trial, table in zip(self.trials, tables, strict=True)
        )

    def folds(self) -> pd.DataFrame:
        """A row of every measure for each fold."""
        return pd.DataFrame(
            {"fold": trial.fold.name, "trained_on": len(trial.fold.train)}
            | evaluation.overall()
            | ({"accuracy": evaluation.agreement.accuracy} if evaluation.agreement else {})
            | asdict(ranking_scores(trial.scores, trial.true, self._hierarchy))
            for trial, evaluation in zip(self.trials, self.per_fold, strict=True)
        )

    def compared(
        self, name: str, others: Mapping[str, Self], groups: Iterable[Iterable[Term]], seed: int = 0
    ) -> pd.DataFrame:
        """This method beside others that had the same folds. See `compare`."""
        calls = {method: each._calls() for method, each in {name: self, **others}.items()}
        named = (map(plain_text, group) for group in groups)
        return compare(calls, self._true, self._hierarchy, named, self._beta, seed)

    def _calls(self) -> dict[Term, set[Term]]:
        return _first_of(called_classes(trial.predictions) for trial in self.trials)

    def errors(self) -> dict[str, Errors]:
        """For a regression tree, the errors of each fold and of `all`."""
        called = [called_classes(trial.predictions) for trial in self.trials]
        pairs = zip(self.trials, called, strict=True)
        by_fold = {trial.fold.name: Errors.of(values, trial.true) for trial, values in pairs}
        return by_fold | {POOLED: Errors.of(self._calls(), self._true)}

    def sweep(
        self, thresholds: Iterable[float] = SWEEP_THRESHOLDS, fixed_scores: bool = False
    ) -> pd.DataFrame:
        """The measures at each threshold, for each fold and for `all`. Nothing is refitted.

        `fixed_scores` says that the model's scores do not depend on its threshold, which saves
        running it again for each.
        """
        names = [*(trial.fold.name for trial in self.trials), POOLED]
        rows = []
        for threshold in thresholds:
            judged = self._judge([t.predictions_at(threshold, fixed_scores) for t in self.trials])
            for name, evaluation in zip(names, judged, strict=True):
                rows.append({"fold": name, "threshold": threshold} | evaluation.overall())
        return pd.DataFrame(rows)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        folds = {"folds": self.folds().to_dict("records")}
        return self.pooled.overall() | asdict(self.ranking) | folds | self.pooled.as_dict()

    def _judge(self, predictions: Sequence[pd.DataFrame]) -> list[Evaluation]:
        """Each fold's evaluation, and then the pooled one."""
        cases = [
            ({example: called.get(example, set()) for example in trial.true}, trial.true)
            for trial, called in zip(self.trials, map(called_classes, predictions), strict=True)
        ]
        cases.append((_first_of(called for called, _ in cases), self._true))
        return [
            hierarchical_scores(*case, self._hierarchy, self._beta, self._names) for case in cases
        ]


def _first_of(mappings: Iterable[Mapping[Term, Any]]) -> dict[Term, Any]:
    return {key: value for mapping in reversed(list(mappings)) for key, value in mapping.items()}


def without_labels(kb: KnowledgeBase, target: Predicate, labels: Labels) -> KnowledgeBase:
    if target not in kb.relations:
        return kb
    pairs = {(example, name) for example, classes in labels.items() for name in classes}
    # A bias may put the example in either argument.
    kept = np.array([pair not in pairs and pair[::-1] not in pairs for pair in kb.facts(target)])
    return KnowledgeBase(kb.symbols, kb.relations | {target: kb.rows(target)[kept]})
