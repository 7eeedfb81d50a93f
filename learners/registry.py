"""The estimators, by the names that the command line gives them."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from protlog.kb.contract import SEQUENCE
from protlog.kb.errors import InputError, did_you_mean
lazy from protlog.bias.language import Bias
lazy from protlog.bias.reader import read_bias
lazy from protlog.engine.rules import checked_threshold
lazy from protlog.kb.files import FilePath
lazy from protlog.kb.store import KnowledgeBase
lazy from protlog.kb.terms import Term
lazy from protlog.learners import methods
lazy from protlog.learners.estimator import RuleClassifier
lazy from protlog.learners.model import Model

# Each name's module in this package, its class, and the parameters that the name fixes.
LEARNERS: dict[str, tuple[str, str, dict[str, str]]] = {
    "transfer": ("transfer.estimator", "TransferClassifier", {}),
    "tilde": ("estimator", "TildeClassifier", {}),
    "hmc": ("hmc_estimator", "HmcClassifier", {}),
    "combined-hmc": ("estimator", "CombinedClassifier", {"first": "hmc"}),
    "combined-tilde": ("estimator", "CombinedClassifier", {"first": "tilde"}),
    "spearmint": ("spearmint.estimator", "SpearmintClassifier", {}),
    "funat": ("funat.estimator", "FunatClassifier", {}),
    "best-hit": ("transfer.estimator", "BaselineClassifier", {"method": "best-hit"}),
    "diamond-score": ("transfer.estimator", "BaselineClassifier", {"method": "diamond-score"}),
}

# Every command has a value for these, whether or not its learner has a use for one.
_ALWAYS_GIVEN = ("random_state", "trust", "time_limit")
# Of the settings that these two learners keep together, those that only one of them reads.
_OWN_SETTINGS = {
    "tilde": ("heuristic", "pruning"),
    "hmc": ("f_test", "smoothing", "depth_weight", "ensemble", "trees", "max_features", "n_jobs"),
}


def default_learner(kb: KnowledgeBase, bias: FilePath | None = None) -> str:
    """The one that a bias is written for; else `transfer` for proteins with sequences."""
    if bias:
        return "transfer" if is_over_pairs(read_bias(bias)) else "tilde"
    return "transfer" if SEQUENCE in kb.relations else "tilde"


def is_over_pairs(bias: Bias) -> bool:
    return bias.target.key_types == ("protein", "class")


def make_learner(name: str, /, **options: Any) -> RuleClassifier:
    """`options` are the estimator's parameters; None or an empty list leaves a default."""
    if name not in LEARNERS:
        hint = did_you_mean(name, LEARNERS)
        raise InputError(f"the learner must be one of {', '.join(LEARNERS)}, not {name}.{hint}")
    module, class_name, fixed = LEARNERS[name]
    estimator = getattr(import_module(f"protlog.learners.{module}"), class_name)
    known = [each for each in signature(estimator).parameters if each not in fixed]
    made: RuleClassifier = estimator(**fixed, **_accepted(name, known, options))
    return made


def learn_model(
    name: str,
    kb: KnowledgeBase | None,
    sources: Sequence[FilePath] = (),
    validation: Collection[Term] = (),
    /,
    threshold: float | None = None,
    **options: Any,
) -> Model:
    """As fitting an estimator, but the trees of Azé et al. are spared scikit-learn's start-up.

    Without a `kb`, Spearmint reads the `sources` itself.
    """
    threshold = None if threshold is None else checked_threshold(threshold)
    if name in methods.ORDERS and kb is not None:
        others = _OWN_SETTINGS.get({"tilde": "hmc", "hmc": "tilde"}.get(name, ""), ())
        known = [each.name for each in fields(methods.Options)[1:] if each.name not in others]
        chosen = methods.Options(name, **_accepted(name, known, options))
        with chosen.task(kb) as task:
            model = methods.learn(task, chosen, sources, validation)
    else:
        estimator = make_learner(name, threshold=threshold, **options)
        if validation:
            raise InputError("only a single hmc tree is tuned. Leave out the validation examples.")
        model = (estimator.fit_files(sources) if kb is None else estimator.fit(kb)).model_
        model.context.record.append(("facts", tuple(Path(each).name for each in sources)))
    return model if threshold is None else replace(model, threshold=threshold)


def _accepted(name: str, known: list[str], options: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in options.items() if value is not None and value != []}
    for key in given:
        if key not in (*known, *_ALWAYS_GIVEN):
            hint = did_you_mean(key, known) or f" Its settings are {', '.join(known)}."
            for owner, own in _OWN_SETTINGS.items():
                if key in own:
                    hint = f" For that, use --learner {owner}."
            raise InputError(f"the learner {name} has no setting {key}.{hint}")
    return {key: given[key] for key in known if key in given}
