"""`protlog learn`: from facts and a bias to a rules file."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT

log = logging.getLogger(__name__)


class Learner(StrEnum):
    TILDE = "tilde"


def learn(
    fact_files: options.FactFiles,
    learner: Annotated[Learner, Option(help="The learning method.")] = Learner.TILDE,
    bias: Annotated[
        Path | None, Option(help="The tests that rules may use. [default: `protlog bias default`]")
    ] = None,
    background: options.Background = None,
    target: options.Target = None,
    exclude_class: Annotated[
        list[str] | None,
        Option(metavar="C", help="Leave out this class and those below it. Repeatable."),
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="PRED", help="Learn only from proteins with such a fact. Repeatable."),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The confidence that a call needs. [default: 0.75 for proteins]")
    ] = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The rules file. [default: standard output]")
    ] = None,
) -> None:
    """Learn rules from the labelled proteins in fact files."""
    from protlog.bias.reader import read_bias
    from protlog.engine.facts import load_facts
    from protlog.kb.files import writing
    from protlog.learners.rules_file import rules_text
    from protlog.learners.task import open_task
    from protlog.learners.tilde import learn_rules

    options.refuse_overwriting(output, [*fact_files, bias, *(background or [])])
    language = read_bias(bias)
    with open_task(
        load_facts(fact_files),
        language,
        background=background or [],
        target=target,
        exclude_classes=exclude_class or [],
        require=require or [],
        trust=trust,
        time_limit=time_limit,
    ) as task:
        rules = learn_rules(task)
        text = rules_text(task, rules, threshold, fact_files)
    with writing(output) as out:
        out.write(text)
    log.info(f"Learned {len(rules)} rules from {len(task.labels)} examples.")
