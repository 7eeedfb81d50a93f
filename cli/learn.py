"""`protlog learn`: from facts and a bias to a rules file."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
lazy from protlog.engine.facts import load_facts
lazy from protlog.kb.files import writing
lazy from protlog.learners.registry import default_learner, learn_model
lazy from protlog.learners.rules_file import rules_text

log = logging.getLogger(__name__)


def learn(
    fact_files: options.FactFiles,
    learner: options.LearnerName = None,
    bias: options.BiasFile = None,
    background: options.Background = None,
    target: options.Target = None,
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
    threshold: options.LearnedThreshold = None,
    precision: options.Precision = None,
    minimal_cases: options.MinimalCases = None,
    f_test: options.FTest = None,
    validation: Annotated[
        Path | None,
        Option(metavar="FACTS", help="hmc: tune on this file, then learn from it too."),
    ] = None,
    ensemble: options.EnsembleKind = None,
    trees: options.Trees = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The rules file. [default: standard output]")
    ] = None,
) -> None:
    """Learn rules from labelled proteins."""
    options.refuse_overwriting(output, [*fact_files, bias, validation, *(background or [])])
    chosen: dict[str, Any] = {
        "bias": bias,
        "background": background,
        "target": target,
        "exclude_classes": exclude_class,
        "require": require,
        "minimal_cases": minimal_cases,
        "f_test": f_test,
        "ensemble": ensemble and str(ensemble),
        "trees": trees,
        "threshold": threshold,
        "precision": precision,
        "random_state": seed,
        "trust": trust,
        "time_limit": time_limit,
    } | options.named_settings(settings)
    held_out = set(load_facts(validation).examples) if validation else set()
    if validation and not held_out:
        raise InputError("there are no protein/1 facts here to tune on.", validation)
    sources = [*fact_files, validation] if validation else fact_files
    kb = None
    if learner != "spearmint":  # which need not hold the facts
        kb = load_facts(sources)
        learner = learner or default_learner(kb, bias)
    model = learn_model(learner, kb, sources, held_out, **chosen)
    text = rules_text(model)
    with writing(output) as out:
        out.write(text)
    rules, examples = text.count("\nrule("), dict(model.context.record)["examples"]
    log.info(f"Learned {rules} rules from {examples} examples.")
