"""The estimators, by the names that the command line gives them."""

from typing import Any

from protlog.learners.estimator import CombinedClassifier, RuleClassifier, TildeClassifier
from protlog.learners.hmc_estimator import HmcClassifier
from protlog.learners.methods import Options


def make_learner(name: str, **options: Any) -> RuleClassifier:
    """`options` are the estimator's parameters; None leaves a default."""
    given = {key: value for key, value in options.items() if value is not None}
    Options(str(name), **{key: value for key, value in given.items() if key != "threshold"})
    if name == "tilde":
        given.pop("random_state", None)  # nothing in TILDE is random
        return TildeClassifier(**given)
    if name == "hmc":
        return HmcClassifier(**given)
    return CombinedClassifier(first=name.removeprefix("combined-"), **given)
