"""`protlog crossval`: how well a learner does on proteins that it has not seen."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option
lazy import pandas as pd

from protlog.cli import options
from protlog.cli.judging import (
    AsJson,
    Beta,
    PerClass,
    Plot,
    check_plot,
    has_fixed_scores,
    quieten_fits,
    swept_thresholds,
)
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
lazy from protlog.bias.target import Target
lazy from protlog.engine.facts import load_facts
lazy from protlog.evaluation.crossval import POOLED, CrossValidation
lazy from protlog.evaluation.digits import coverage_tables, digit_folds
lazy from protlog.evaluation.folds import PAPER_FOLDS, genome_folds, random_folds
lazy from protlog.evaluation.genomes import file_members
lazy from protlog.evaluation.given_folds import given_folds
lazy from protlog.evaluation.groups import linked_groups, read_groups
lazy from protlog.evaluation.measures import HEADLINE, table_text
lazy from protlog.kb.contract import CLASS
lazy from protlog.learners.estimator import RuleClassifier
lazy from protlog.learners.registry import default_learner, make_learner
lazy from protlog.report.sweep import plot_sweep

_ABOUT_THE_TASK = ("exclude_classes", "require", "random_state", "trust", "time_limit")
_WHERE_TAKEN = ("background", "engine", "threads")


def crossval(
    fact_files: options.FactFiles,
    folds: Annotated[
        str | None,
        Option(
            metavar="N|FILE",
            help="The number of folds; or given ones: a table of id and fold, a folder with a "
            "list of ids for each, or a predicate such as testid. [default: 3]",
        ),
    ] = None,
    by_file: Annotated[
        bool, Option("--by-file", help="Judge each file by what is learned from the others.")
    ] = False,
    by_digit: Annotated[
        bool,
        Option(
            "--by-digit", help="A fold for each last digit of the ids, with coverage and error."
        ),
    ] = False,
    groups: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Table of protein and group. No group is split by a fold."),
    ] = None,
    learner: options.LearnerName = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Compare with this learner, such as best-hit. Repeatable."),
    ] = None,
    bias: options.BiasFile = None,
    background: options.Background = None,
    target: options.Target = None,
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
    threshold: options.LearnedThreshold = None,
    precision: options.Precision = None,
    minimal_cases: options.MinimalCases = None,
    f_test: options.FTest = None,
    ensemble: options.EnsembleKind = None,
    trees: options.Trees = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    beta: Beta = 1.0,
    per_class: PerClass = False,
    sweep: Annotated[
        bool, Option("--sweep", help="Add the measures at thresholds 0, 0.05, ..., 1.")
    ] = False,
    plot: Plot = None,
    as_json: AsJson = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Cross-validate a learner.

    It learns from some labelled proteins, and is judged on the others, fold by fold.
    """
    if folds and by_file:
        raise InputError("--by-file makes one fold of each file. Leave out --folds.")
    if by_digit and (folds or by_file):
        raise InputError("--by-digit makes its own folds. Leave out --folds and --by-file.")
    given = folds if folds and not folds.lstrip("-").isdecimal() else None
    if given and groups:
        raise InputError("folds that are given cannot follow --groups. Leave one of them out.")
    check_plot(plot)
    chosen: dict[str, Any] = {
        "bias": bias,
        "background": background or [],
        "target": target,
        "exclude_classes": exclude_class or [],
        "require": require or [],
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
    kb = load_facts(fact_files)
    learner = learner or default_learner(kb, bias)
    estimator = make_learner(learner, **chosen)
    with estimator.task(kb) as task:
        labels, goal = task.labels, task.bias.target
    rivals = {name: _rival(name, chosen, goal) for name in against or () if name != learner}
    quieten_fits()

    linked = linked_groups(kb, labels, read_groups(groups, kb, labels) if groups else ())
    if by_file:
        genomes = file_members(fact_files, goal.predicate, goal.key_position)
        splits = genome_folds(labels, linked, genomes)
    elif by_digit:
        splits = digit_folds(labels, linked)
    elif given:
        splits = given_folds(given, kb, labels)
    else:
        splits = random_folds(labels, linked, int(folds or PAPER_FOLDS), seed)
    if task.bias.is_regression and (sweep or plot or per_class or rivals):
        raise InputError(
            "a regression has no classes. Leave out --sweep, --plot, --per-class and --against."
        )
    result = CrossValidation(estimator, kb, labels, splits, goal.predicate, beta)
    if task.bias.is_regression:
        _print_errors(result, as_json)
        return

    others = {
        name: CrossValidation(rival, kb, labels, splits, goal.predicate, beta)
        for name, rival in rivals.items()
    }
    compared = result.compared(learner, others, linked, seed) if others else None
    swept = swept_thresholds(result, learner) if sweep or plot else None
    coverage = coverage_tables(result, has_fixed_scores(learner)) if by_digit else {}
    if as_json:
        extra: dict[str, Any] = {} if swept is None else {"sweep": swept.to_dict("records")}
        if coverage:
            extra["coverage"] = {name: each.to_dict("records") for name, each in coverage.items()}
        if compared is not None:
            extra["comparison"] = compared.to_dict("records")
        print(json.dumps(result.as_dict() | extra, indent=2))
    else:
        _print_tables(result, per_class, swept if sweep else None)
        if compared is not None:
            print(f"\nWith 95% bootstrap intervals. `lead` is by how much {learner} is ahead.")
            print(table_text(compared))
        for name, table in coverage.items():
            title = "the learner's own threshold" if name == "own" else f"confidence {name}"
            print(f"\nAt {title}\n{table.to_string(index=False, float_format='{:.2%}'.format)}")
    if plot and swept is not None:
        plot_sweep(swept[(swept["fold"] == POOLED) != by_file], plot)


def _rival(name: str, chosen: dict[str, Any], goal: Target) -> RuleClassifier:
    """It gets the same target and the same search as the learner that it is compared with."""
    if (goal.predicate.arity, goal.key_position) != (2, 0):
        raise InputError(
            f"--against needs a target of a protein and its class, not {goal.predicate}. "
            "Leave it out, or state the labels as class/2."
        )
    target = chosen["target"] or (None if goal.predicate == CLASS else goal.predicate.name)
    rival = make_learner(name, target=target, **{each: chosen[each] for each in _ABOUT_THE_TASK})
    taken = rival.get_params().keys() & _WHERE_TAKEN
    rival.set_params(**{each: chosen[each] for each in taken if chosen.get(each)})
    return rival


def _print_errors(result: CrossValidation, as_json: bool) -> None:
    *folds, (_, pooled) = result.errors().items()
    if as_json:
        rows = [{"fold": name} | errors.as_dict() for name, errors in folds]
        print(json.dumps(pooled.as_dict() | {"folds": rows}, indent=2))
    else:
        print(f"{pooled}\n", *(f"fold {name}: {errors}" for name, errors in folds), sep="\n")


def _print_tables(result: CrossValidation, per_class: bool, swept: pd.DataFrame | None) -> None:
    columns = ["fold", "trained_on", "proteins", *HEADLINE, "AUPRC", "Fmax"]
    columns += ["accuracy"] if result.pooled.agreement else []
    tables = [str(result.pooled), str(result.ranking), table_text(result.folds()[columns])]
    if per_class:
        tables.append(table_text(result.pooled.classes.reset_index()))
    if swept is not None:
        tables.append(table_text(swept.loc[swept["fold"] == POOLED, ["threshold", *HEADLINE]]))
    print(*tables, sep="\n\n")
