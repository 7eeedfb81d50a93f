"""`protlog audit`: curated annotations that confident rules contradict, or that look forgotten."""

import json
import logging
from enum import StrEnum
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any, TextIO

from typer import Option

from protlog.cli import options
from protlog.cli.judging import quieten_fits
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
lazy from protlog.engine.facts import load_facts
lazy from protlog.engine.rules import Annotator
lazy from protlog.evaluation import audit as auditing
lazy from protlog.evaluation.audit import Suspect
lazy from protlog.evaluation.groups import read_groups
lazy from protlog.kb import contract
lazy from protlog.kb.files import writing
lazy from protlog.learners.registry import default_learner, make_learner
lazy from protlog.report.predictions import write_table

_COLUMNS = ("protein", "kind", "class", "confidence", "called", "rule", "reason")

log = logging.getLogger(__name__)


class Format(StrEnum):
    TEXT = "text"
    TSV = "tsv"
    JSON = "json"


def audit(
    fact_files: options.FactFiles,
    learner: Annotated[
        str | None,
        Option(metavar="NAME", help="[default: spearmint for keywords, else as for learn]"),
    ] = None,
    rules: Annotated[
        Path | None,
        Option(
            metavar="RULES.pl",
            parser=options.rules_path,
            help="Judge by these rules, learned from other proteins.",
        ),
    ] = None,
    folds: Annotated[
        int | None, Option(metavar="N", min=2, help="The number of folds. [default: 5]")
    ] = None,
    groups: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Table of protein and group. A group is held out whole."),
    ] = None,
    bias: options.BiasFile = None,
    background: options.Background = None,
    target: options.Target = None,
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
    threshold: options.LearnedThreshold = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    top: Annotated[int, Option(metavar="N", min=0, help="The most suspects; 0 for all.")] = 100,
    format_: Annotated[Format, Option("--format", help="TSV has no proofs.")] = Format.TEXT,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The suspects. [default: standard output]")
    ] = None,
) -> None:
    """List curated classes that look wrong or forgotten.

    Each protein is judged by rules that were learned without it, unless --rules gives some.
    """
    options.refuse_overwriting(output, [*fact_files, rules, groups, bias, *(background or [])])
    running: dict[str, Any] = {"threshold": threshold, "trust": trust, "time_limit": time_limit}
    learning: dict[str, Any] = {
        "bias": bias,
        "background": background,
        "target": target,
        "exclude_classes": exclude_class,
        "require": require,
    } | options.named_settings(settings)
    if rules and (learner or folds or groups or any(learning.values())):
        raise InputError("with --rules nothing is learned. Leave out the options for learning.")
    kb = load_facts(fact_files)
    if rules:
        log.info("note: rules that were learned from these proteins tend to agree with them.")
        with Annotator(rules, kb, **running) as annotator:
            suspects = auditing.audit_rules(annotator, kb, limit=top or None)
    else:
        has_classes, target = contract.CLASS in kb.relations, learning["target"]
        on_keywords = target.startswith("keyword") if target else not has_classes
        name = learner or ("spearmint" if on_keywords and not bias else default_learner(kb, bias))
        estimator = make_learner(name, **running | {"random_state": seed} | learning)
        quieten_fits()
        suspects = auditing.audit(
            estimator,
            kb,
            folds=folds or auditing.FOLDS,
            groups=read_groups(groups, kb, kb.examples) if groups else (),
            seed=seed,
            limit=top or None,
        )
    with writing(output) as out:
        _write(suspects, format_, out)


def _write(suspects: list[Suspect], format_: Format, out: TextIO) -> None:
    records = [each.as_dict() for each in suspects]
    if format_ is Format.JSON:
        print(json.dumps(records, indent=2, ensure_ascii=False), file=out)
    elif format_ is Format.TSV:
        write_table(_COLUMNS, ([each[name] for name in _COLUMNS] for each in records), out)
    else:
        for rank, (suspect, record) in enumerate(zip(suspects, records, strict=True), 1):
            print(f"{rank}. {record['protein']}, {suspect.kind}: {suspect.reason}.", file=out)
            print(indent(str(suspect.explanation), "    "), file=out)
