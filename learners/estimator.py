"""The learners as scikit-learn estimators."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
lazy from sklearn.utils.validation import check_is_fitted

from protlog.bias.reader import read_bias
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.pairs import Search
from protlog.engine.rules import Annotator, Explanation, RulesText, checked_threshold
from protlog.evaluation.flat import Errors
from protlog.evaluation.measures import called_classes, hierarchical_scores
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, writing
from protlog.kb.labels import Labels
from protlog.kb.search.engines import Engine
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, plain_text
from protlog.learners.methods import Options, learn
from protlog.learners.model import Model
from protlog.learners.rules_file import rule_names, rules_text
from protlog.learners.stated import plain_value, stated_classes
from protlog.learners.task import Task
lazy from protlog.learners.regression import value_table


class _Confidences(pd.DataFrame):
    """A frame that also takes `[:, column]`, as scikit-learn's scorers ask of two classes."""

    def __getitem__(self, key: Any) -> Any:
        by_position = isinstance(key, tuple) and isinstance(key[0], slice)
        return self.to_numpy()[key] if by_position else super().__getitem__(key)


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What the estimators share. Their model is a rules file, which SWI-Prolog runs.

    `X` is a `KnowledgeBase`. Its examples are its proteins, or those chosen with `select`. `y` is
    optional: a class, or a list of classes, for each example, in place of the target's facts.

    Parameters
    ----------
    bias : the bias file; by default the one that comes with protlog.
    background : files of background clauses.
    target : the predicate that holds the classes; by default the bias's own.
    minimal_cases : the fewest examples in a leaf.
    threshold : the confidence that a call needs; by default 0.75 for proteins. It can be
        changed without fitting again.
    exclude_classes : classes, with their subclasses, to leave out of training.
    require : train only on examples that have a fact of each of these predicates.
    trust : let goals run programs and touch files.
    time_limit : the seconds that one goal may take for one example.

    Attributes
    ----------
    rules_ : the text of the rules file, which is the whole model.
    classes_ : the classes seen in training, with their ancestors.
    """

    threshold: float | None
    require: Sequence[str]
    trust: bool
    time_limit: float

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fit_facts(X, y)

    def task(self, kb: KnowledgeBase, y: Any = None) -> AbstractContextManager[Task]:
        """The examples that `fit` would learn from, with their classes."""
        return self._options().task(kb, stated_pairs(kb, y))

    @property
    def rules_(self) -> str:
        check_is_fitted(self, "model_")
        return self._text

    def annotate(self, X: Any) -> pd.DataFrame:
        """The table of `protlog annotate`."""
        with self._annotator(X) as annotator:
            return annotator.predictions()

    def scores(self, X: Any) -> pd.DataFrame:
        """The answers of `score/3`, as columns protein, class and confidence."""
        with self._annotator(X) as annotator:
            rows = [score[:3] for score in annotator.scores()]
        return pd.DataFrame(rows, columns=["protein", "class", "confidence"])

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """Examples by `classes_`: the confidences of `score/3`, and 0 for a class that has none."""
        return self._spread(X, self.scores(X).itertuples(index=False))

    def predict(self, X: Any) -> Any:
        """Examples by `classes_`: 1 where a class is called, ancestors included."""
        scores = self.predict_proba(X)
        return ((scores >= self._threshold) & (scores > 0)).astype(np.int8)

    def score(self, X: Any, y: Any = None) -> float:
        """Hierarchical F-score over the labelled examples."""
        labels, calls = self._labels(X, y), self.scores(X)
        called = calls[calls["confidence"] >= self._threshold].groupby("protein", sort=False)[
            "class"
        ]
        by_example: Any = called.agg(list).to_dict()
        return hierarchical_scores(by_example, labels, self.model_.context.hierarchy).hF

    def explain(self, X: Any, protein: Term, class_: Term | None = None) -> Explanation:
        with self._annotator(X) as annotator:
            return annotator.explain(protein, class_)

    def annotator(self, X: Any) -> Annotator:
        """The rules loaded with these facts, to put several questions to. Close it after use."""
        return self._annotator(X)

    def save(self, path: FilePath) -> None:
        """Write the rules file."""
        check_is_fitted(self, "model_")
        with writing(path) as out:
            out.write(rules_text(self.model_, self.threshold))

    @cached_property
    def _text(self) -> str:
        return rules_text(self.model_, self.threshold)

    @property
    def _threshold(self) -> float:
        return (
            self.model_.threshold if self.threshold is None else checked_threshold(self.threshold)
        )

    @property
    def _learner(self) -> str:
        raise NotImplementedError

    def _options(self) -> Options:
        known = {each.name for each in fields(Options)}
        given = {
            name: plain_value(v)
            for name, v in self.get_params().items()
            if name in known and v is not None
        }
        return Options(self._learner, **given)

    def _facts(self, X: Any) -> KnowledgeBase:
        if not isinstance(X, KnowledgeBase):
            raise InputError(
                f"X must be a KnowledgeBase, not {type(X).__name__}. See `load_facts`."
            )
        return X

    def _keys(self, X: Any) -> list[Term]:
        with self._annotator(X) as annotator:
            return annotator.examples

    def _fit_facts(self, X: Any, y: Any, validation: Sequence[int] = ()) -> Self:
        kb, options = self._facts(X), self._options()
        with self.task(kb, y) as task:
            model = learn(task, options, validation=set(kb[list(validation)].examples))
        return self._keep(model, task.labels.values())

    def _keep(self, model: Model, labels: Iterable[frozenset[Term]]) -> Self:
        self.__dict__.pop("_text", None)
        self.model_ = model
        classes = model.context.hierarchy.close(frozenset().union(*set(labels)))
        names = sorted(classes, key=order_key)
        self.classes_ = np.array(names, dtype=int if all(type(n) is int for n in names) else object)
        return self

    def _labels(self, X: Any, y: Any) -> Labels:
        unrestricted = copy(self)
        unrestricted.require = ()
        with unrestricted.task(self._facts(X), y) as task:
            return task.labels

    def _annotator(self, X: Any) -> Annotator:
        return Annotator(
            RulesText(self.rules_),
            self._facts(X),
            threshold=self._threshold,
            any_evidence=not isinstance(X, KnowledgeBase),  # a frame's columns are checked by name
            trust=self.trust,
            time_limit=self.time_limit,
            search=self._search,
        )

    @property
    def _search(self) -> Search:
        """From the parameters `engine` and `threads`, of the learners that compare sequences."""
        engine = getattr(self, "engine", None)
        if engine not in (None, *Engine):
            raise InputError(f"the engine must be {' or '.join(Engine)}, not {engine}.")
        return Search(engine and Engine(engine), getattr(self, "threads", None))

    def _spread(self, X: Any, cells: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
        """A frame of examples by classes from (example, class, value) cells."""
        keys = X.examples if isinstance(X, KnowledgeBase) and len(X) else self._keys(X)
        rows = {example: row for row, example in enumerate(dict.fromkeys(keys))}
        columns = {name: column for column, name in enumerate(self.classes_.tolist())}
        table = np.zeros((len(rows), len(columns)))
        for example, name, value in cells:
            table[rows[example], columns[name]] = value
        return _Confidences(table[[rows[key] for key in keys]], _index(keys), self.classes_)


class TildeClassifier(RuleClassifier):
    """First-order decision trees, on flat classes or a hierarchy.

    `heuristic` and `pruning` override the bias's settings. See `RuleClassifier` for the rest.
    """

    _learner = "tilde"

    def __init__(
        self,
        *,
        bias: FilePath | None = None,
        background: FilePath | Sequence[FilePath] = (),
        target: str | None = None,
        minimal_cases: int | None = None,
        heuristic: str | None = None,
        pruning: str | None = None,
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    def predict(self, X: KnowledgeBase) -> pd.Series[Any]:
        """The most specific class called for each example, or "" where there is no call."""
        with self._annotator(X) as annotator:
            called = {row.protein: row.class_ for row in annotator.rows()}
        classes = {plain_text(each): each for each in self.classes_.tolist()}
        calls = [classes.get(called[plain_text(each)], "") for each in annotator.examples]
        return pd.Series(calls, index=_index(annotator.examples), name="class")

    def predict_proba(self, X: KnowledgeBase) -> pd.DataFrame:
        """For flat classes, each class's share of the example's leaf. Otherwise `score/3`."""
        with self._annotator(X) as annotator:
            scores = annotator.scores()
        if self.model_.context.hierarchy.edges:
            return self._spread(X, (score[:3] for score in scores))
        rules = dict(zip(rule_names(), self.model_.parts["tilde"].rules(), strict=False))
        leaves = ((score.example, rules[str(score.rule)]) for score in scores)
        cells = (
            (key, name, share)
            for key, leaf in leaves
            for name, share in (
                leaf.shares or {c: n / leaf.size for c, n in leaf.counts.items()}
            ).items()
        )
        return self._spread(X, cells)


class TildeRegressor(RegressorMixin, TildeClassifier):  # type: ignore[misc]
    """A first-order regression tree. Its bias must say `tilde_mode(regression)`."""

    def fit(self, X: Any, y: Any = None) -> Self:
        if not read_bias(self.get_params()["bias"]).is_regression:
            raise InputError("this bias is for classes. Add tilde_mode(regression) to it.")
        return super().fit(X, y)

    def predict(self, X: KnowledgeBase) -> Any:
        """The mean of each example's leaf: a series, or a frame if there are several values."""
        with self._annotator(X) as annotator:
            means = {score.example: frozenset({score.class_}) for score in annotator.scores()}
        return pd.DataFrame(value_table(means), _index(list(means))).squeeze(axis="columns")

    def score(self, X: Any, y: Any = None) -> float:
        """The share of the labelled examples' variance that is explained."""
        true = {plain_text(example): value for example, value in self._labels(X, y).items()}
        return Errors.of(called_classes(self.annotate(X)), true).r_squared


class CombinedClassifier(RuleClassifier):
    """The call of the `first` learner, "hmc" or "tilde", or else that of the other.

    The bias steers TILDE. See `RuleClassifier` and `HmcClassifier` for the other parameters.
    """

    first: str

    def __init__(
        self,
        *,
        first: str = "hmc",
        bias: FilePath | None = None,
        background: FilePath | Sequence[FilePath] = (),
        target: str | None = None,
        minimal_cases: int | None = None,
        f_test: float | None = None,
        ensemble: str | None = None,
        trees: int | None = None,
        random_state: int = 0,
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    @property
    def _learner(self) -> str:
        return f"combined-{self.first}"


def store_parameters(estimator: RuleClassifier, arguments: dict[str, Any]) -> None:
    """Keep each argument of a constructor under its own name, as scikit-learn requires."""
    estimator.__dict__.update({name: value for name, value in arguments.items() if name != "self"})


def stated_pairs(kb: KnowledgeBase, y: Any) -> list[tuple[Term, Term]] | None:
    if y is None:
        return None
    classes = zip(kb.examples, stated_classes(y, kb.examples), strict=True)
    return [(example, name) for example, names in classes for name in names]


def _index(examples: list[Term]) -> pd.Index[Any]:
    return pd.Index(examples, name="protein", tupleize_cols=False)
