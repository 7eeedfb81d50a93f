"""TILDE as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from protlog.bias.reader import read_bias
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.rules import Annotator, Explanation, RulesText
from protlog.evaluation.measures import hierarchical_scores
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, writing
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, plain_text
from protlog.learners.rules_file import rule_names, rules_text
from protlog.learners.task import Task, open_task
from protlog.learners.tilde import learn_rules


class TildeClassifier(BaseEstimator):  # type: ignore[misc]
    """First-order decision trees, on flat classes or a hierarchy.

    `X` is a `KnowledgeBase`. Its examples are its proteins, or those chosen with `select`. `y` is
    optional: a class, or a list of classes, for each example, in place of the target's facts.
    Predictions come from running the learned rules in SWI-Prolog.

    Parameters
    ----------
    bias : the bias file; by default the one that comes with protlog.
    background : files of background clauses.
    target : the predicate that holds the classes; by default the bias's own.
    minimal_cases, heuristic, pruning : override the bias's settings of the same names.
    threshold : the confidence that a call needs; by default 0.75 for proteins.
    exclude_classes : classes, with their subclasses, to leave out of training.
    require : train only on examples that have a fact of each of these predicates.
    trust : let goals run programs and touch files.
    time_limit : the seconds that one goal may take for one example.

    Attributes
    ----------
    rules_ : the text of the rules file, which is the whole model.
    classes_ : the classes seen in training, with their ancestors.
    """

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
        self.bias = bias
        self.background = background
        self.target = target
        self.minimal_cases = minimal_cases
        self.heuristic = heuristic
        self.pruning = pruning
        self.threshold = threshold
        self.exclude_classes = exclude_classes
        self.require = require
        self.trust = trust
        self.time_limit = time_limit

    def fit(self, X: KnowledgeBase, y: Iterable[Any] | None = None) -> Self:
        with self._task(X, y, self.require) as task:
            rules = learn_rules(task)
            self.rules_ = rules_text(task, rules, self.threshold)
        self._hierarchy = task.hierarchy
        classes = task.hierarchy.close(frozenset().union(*task.labels.values()))
        self.classes_ = np.array(sorted(classes, key=order_key), dtype=object)
        leaves = () if task.hierarchy.edges else zip(rule_names(rules), rules, strict=True)
        self._leaf_shares = {
            name: {each: count / rule.size for each, count in rule.counts.items()}
            for name, rule in leaves
        }
        return self

    def annotate(self, X: KnowledgeBase) -> pd.DataFrame:
        """The table of `protlog annotate`."""
        with self._annotator(X) as annotator:
            return annotator.predictions()

    def scores(self, X: KnowledgeBase) -> pd.DataFrame:
        """The answers of `score/3`, as columns protein, class and confidence."""
        with self._annotator(X) as annotator:
            rows = [score[:3] for score in annotator.scores()]
        return pd.DataFrame(rows, columns=["protein", "class", "confidence"])

    def predict(self, X: KnowledgeBase) -> "pd.Series[Any]":
        """The most specific class called for each example, or "" where there is no call."""
        with self._annotator(X) as annotator:
            called = {row.protein: row.class_ for row in annotator.rows()}
        classes = {plain_text(each): each for each in self.classes_}
        calls = [classes.get(called[plain_text(each)], "") for each in annotator.examples]
        return pd.Series(calls, index=_index(annotator.examples), name="class")

    def predict_proba(self, X: KnowledgeBase) -> pd.DataFrame:
        """Examples by `classes_`.

        For flat classes, each class's share of the example's leaf. On a hierarchy, the
        confidences of `score/3`, and 0 for the classes that it does not propose.
        """
        with self._annotator(X) as annotator:
            scores = annotator.scores()
        rows = {example: row for row, example in enumerate(dict.fromkeys(annotator.examples))}
        columns = {name: column for column, name in enumerate(self.classes_)}
        table = np.zeros((len(rows), len(columns)))
        for example, name, confidence, rule in scores:
            for each, share in self._leaf_shares.get(str(rule), {name: confidence}).items():
                table[rows[example], columns[each]] = share
        order = [rows[example] for example in annotator.examples]
        return pd.DataFrame(table[order], index=_index(annotator.examples), columns=self.classes_)

    def score(self, X: KnowledgeBase, y: Iterable[Any] | None = None) -> float:
        """Hierarchical F-score over the labelled examples."""
        with self._task(X, y, ()) as task:
            labels = task.labels
        calls = self.predict(X.select(labels))
        called = {
            example: [name] for example, name in zip(labels, calls, strict=True) if name != ""
        }
        return hierarchical_scores(called, labels, self._hierarchy).hF

    def explain(self, X: KnowledgeBase, protein: Term, class_: Term | None = None) -> Explanation:
        with self._annotator(X) as annotator:
            return annotator.explain(protein, class_)

    def save(self, path: FilePath) -> None:
        """Write the rules file."""
        check_is_fitted(self)
        with writing(path) as out:
            out.write(self.rules_)

    def _annotator(self, X: KnowledgeBase) -> Annotator:
        check_is_fitted(self)
        return Annotator(
            RulesText(self.rules_),
            _knowledge_base(X),
            threshold=self.threshold,
            trust=self.trust,
            time_limit=self.time_limit,
        )

    def _task(
        self, X: KnowledgeBase, y: Iterable[Any] | None, require: Sequence[str]
    ) -> AbstractContextManager[Task]:
        bias = read_bias(self.bias)
        for name in ("minimal_cases", "heuristic", "pruning"):
            if (value := getattr(self, name)) is not None:
                bias.settings.assign(name, _plain(value))
        return open_task(
            _knowledge_base(X),
            bias,
            background=self.background,
            target=self.target,
            stated=None if y is None else _pairs(X, list(y)),
            exclude_classes=self.exclude_classes,
            require=require,
            trust=self.trust,
            time_limit=self.time_limit,
        )


def _knowledge_base(X: object) -> KnowledgeBase:
    if not isinstance(X, KnowledgeBase):
        raise InputError(f"X must be a KnowledgeBase, not {type(X).__name__}. See `load_facts`.")
    return X


def _pairs(X: KnowledgeBase, y: list[Any]) -> list[tuple[Term, Term]]:
    if len(y) != len(X):
        raise InputError(f"y has {len(y)} entries, but X has {len(X)} examples.")
    return [
        (example, _plain(name))
        for example, entry in zip(X.examples, y, strict=True)
        for name in (entry if pd.api.types.is_list_like(entry) else [entry])
        if pd.notna(name) and name != ""
    ]


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, bool) else value


def _index(examples: list[Term]) -> "pd.Index[Any]":
    return pd.Index(examples, name="protein", tupleize_cols=False)
