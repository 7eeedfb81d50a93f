"""`protlog funat`: the tables and plots of Tetko et al. (2008), on any labelled genomes."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options
from protlog.cli.judging import AsJson, check_plot
from protlog.kb.errors import InputError
lazy from protlog.engine.facts import load_facts
lazy from protlog.evaluation.measures import table_text
lazy from protlog.learners.funat.estimator import FunatClassifier
lazy from protlog.learners.funat.study import ACHIEVABLE, PAPER_FOLDS, RANDOM, Study
lazy from protlog.learners.registry import make_learner
lazy from protlog.report.coverage import plot_coverage

_DESCRIPTORS_PLOTTED = 6


def funat(
    fact_files: options.FactFiles,
    folds: Annotated[
        int | None, Option(metavar="N", min=2, help="The number of folds. [default: 5]")
    ] = None,
    by_genome: Annotated[
        bool, Option("--by-genome", help="Judge each genome by what is learned from the others.")
    ] = False,
    as_one: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Genomes so alike that they count as one. Repeatable."),
    ] = None,
    groups: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Table of protein and group. No pair is within a group."),
    ] = None,
    leave_out: Annotated[
        bool, Option("--leave-out", help="Also learn without each group of descriptors.")
    ] = False,
    target: options.Target = None,
    exclude_class: options.ExcludeClass = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Plot accuracy against coverage: .svg, .png or .pdf."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare FUNAT's regressors with the best hit.

    It repeats the study of Tetko et al. (2008) on any genomes. For a model that annotates,
    use `protlog learn --learner funat`.
    """
    if folds and by_genome:
        raise InputError("--by-genome makes one fold of each genome. Leave out --folds.")
    check_plot(plot)
    chosen = {
        "genome_groups": as_one,
        "groups": groups,
        "target": target,
        "exclude_classes": exclude_class,
        "random_state": seed,
    }
    estimator = make_learner("funat", **chosen | options.named_settings(settings))
    assert isinstance(estimator, FunatClassifier)
    splits = "genome" if by_genome else folds or PAPER_FOLDS
    study = Study(estimator, load_facts(fact_files), splits, leave_out)
    if as_json:
        print(json.dumps(study.as_dict(), indent=2))
    else:
        tables = (study.methods, study.left_out, study.descriptors)
        texts = (table_text(table) for table in tables if len(table))
        print(f"{study.proteins} proteins, {study.pairs} pairs", *texts, sep="\n\n")
    if plot:
        methods, bounds = study.curves(), [ACHIEVABLE, RANDOM]
        best = study.descriptors["descriptor"][:_DESCRIPTORS_PLOTTED]
        panels = {
            "Methods": methods.drop(columns=bounds),
            "The best single descriptors": study.curves("descriptor")[best],
        }
        plot_coverage(panels, methods[bounds], plot)
