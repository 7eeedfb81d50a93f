"""`protlog learn`: from facts and a bias to a rules file."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError

log = logging.getLogger(__name__)


def learn(
    fact_files: options.FactFiles,
    learner: options.LearnerName = options.Learner.TILDE,
    bias: options.BiasFile = None,
    background: options.Background = None,
    target: options.Target = None,
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
    threshold: options.LearnedThreshold = None,
    minimal_cases: options.MinimalCases = None,
    f_test: options.FTest = None,
    validation: Annotated[
        Path | None,
        Option(metavar="KB", help="hmc: tune on this file, then learn from it too."),
    ] = None,
    ensemble: options.EnsembleKind = None,
    trees: options.Trees = None,
    seed: options.Seed = 0,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The rules file. [default: standard output]")
    ] = None,
) -> None:
    """Learn rules from the labelled proteins in fact files or Clus's ARFF files."""
    from protlog.engine.facts import load_facts
    from protlog.kb.files import writing
    from protlog.learners import methods
    from protlog.learners.rules_file import rules_text

    options.refuse_overwriting(output, [*fact_files, bias, validation, *(background or [])])
    chosen = methods.Options(
        str(learner),
        bias,
        background or [],
        target,
        exclude_class or [],
        require or [],
        minimal_cases,
        f_test=f_test,
        ensemble=ensemble and str(ensemble),
        trees=trees,
        random_state=seed,
        trust=trust,
        time_limit=time_limit,
    )
    held_out = set(load_facts(validation).examples) if validation else set()
    if validation and not held_out:
        raise InputError("there are no protein/1 facts here to tune on.", validation)
    sources = [*fact_files, validation] if validation else fact_files
    with chosen.task(load_facts(sources)) as task:
        model = methods.learn(task, chosen, sources, held_out)
    text = rules_text(model, threshold)
    with writing(output) as out:
        out.write(text)
    rules = text.count("\nrule(")
    log.info(f"Learned {rules} rules from {len(task.labels)} examples.")
