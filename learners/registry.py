"""The estimators, by the names that the command line gives them."""

from typing import Any

from protlog.learners.estimator import TildeClassifier


def make_learner(name: str, **options: Any) -> TildeClassifier:
    """`options` are the estimator's parameters; None leaves a default."""
    return TildeClassifier(**{key: value for key, value in options.items() if value is not None})
