"""The transfer learner and its two baselines as scikit-learn estimators."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from numbers import Integral
from typing import Any, Self

from protlog.bias.language import Bias
from protlog.bias.reader import read_bias
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.rules import checked_precision
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.store import KnowledgeBase
from protlog.learners.estimator import RuleClassifier, stated_pairs, store_parameters
from protlog.learners.registry import is_over_pairs
from protlog.learners.task import Task, open_task
from protlog.learners.transfer import learning


class _PairClassifier(RuleClassifier):
    target: str | None
    exclude_classes: Sequence[str]

    def _open(
        self, kb: KnowledgeBase, y: Any, clauses: Bias | None = None, background: Any = ()
    ) -> AbstractContextManager[Task]:
        return open_task(
            kb,
            clauses,
            background=background,
            target=self.target,
            stated=stated_pairs(kb, y),
            exclude_classes=self.exclude_classes,
            require=self.require,
            trust=self.trust,
            time_limit=self.time_limit,
        )


class TransferClassifier(_PairClassifier):
    """Rules that say how far each kind of evidence for a class can be trusted.

    Parameters
    ----------
    bias : a bias over (protein, class) pairs; by default the one named `transfer`.
    max_rules : the most rules that the model may have.
    threshold : by default the one with the best hF on held-out training proteins.
    precision : choose the threshold that gave this precision on held-out training proteins.
    engine, threads : of the homology search.
    random_state : fixes the folds and views.

    See `RuleClassifier` for the rest.
    """

    bias: FilePath | None
    background: FilePath | Sequence[FilePath]
    max_rules: int
    precision: float | None
    minimal_cases: int | None
    random_state: int

    def __init__(
        self,
        *,
        bias: FilePath | None = None,
        background: FilePath | Sequence[FilePath] = (),
        target: str | None = None,
        max_rules: int = 80,
        precision: float | None = None,
        minimal_cases: int | None = None,
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        engine: str | None = None,
        threads: int | None = None,
        random_state: int = 0,
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    def task(self, kb: KnowledgeBase, y: Any = None) -> AbstractContextManager[Task]:
        bias = self._bias()
        return self._open(kb, y, Bias(bias.file, background=bias.background), self.background)

    def fit(self, X: Any, y: Any = None) -> Self:
        for name, least in (("max_rules", 3), ("random_state", 0)):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least}, not {value}.")
        if self.precision is not None:
            checked_precision(self.precision, self.threshold)
        with self.task(self._facts(X), y) as task:
            model = learning.learn(
                task,
                self._bias(),
                int(self.max_rules),
                self.precision,
                self._search,
                int(self.random_state),
            )
        return self._keep(model, task.labels.values())

    def check_bias(self, kb: KnowledgeBase) -> Bias:
        """Find the bias's faults without the search that learning needs."""
        with self.task(kb) as task:
            return learning.checked(task, self._bias())[0]

    def _bias(self) -> Bias:
        bias = read_bias(self.bias or "transfer")
        if not is_over_pairs(bias):
            raise InputError(
                "transfer needs a bias over pairs: predict(has_class(+protein, +class, -answer)). "
                "Start from `protlog bias transfer`, or use --learner tilde.",
                bias.file,
            )
        if self.minimal_cases is not None:
            bias.settings.assign("minimal_cases", self.minimal_cases)
        return bias


class BaselineClassifier(_PairClassifier):
    """What annotators would otherwise use.

    `method` is "best-hit", which copies the classes of the best labelled hit, or "diamond-score",
    which gives each class its share of the hits' bit scores. The threshold is 0.5 by default.
    """

    method: str

    def __init__(
        self,
        *,
        method: str = "best-hit",
        target: str | None = None,
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        engine: str | None = None,
        threads: int | None = None,
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    def task(self, kb: KnowledgeBase, y: Any = None) -> AbstractContextManager[Task]:
        return self._open(kb, y)

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.method not in learning.BASELINES:
            raise InputError(f"method must be best-hit or diamond-score, not {self.method}.")
        with self.task(self._facts(X), y) as task:
            return self._keep(learning.baseline(self.method, task), task.labels.values())
