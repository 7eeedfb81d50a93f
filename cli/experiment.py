"""`protlog experiment`: the tables and plots of Azé et al. (2008), on any genomes."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option
lazy import pandas as pd

from protlog.cli import options
from protlog.cli.judging import AsJson, Plot, check_plot, quieten_fits, swept_thresholds
from protlog.kb.errors import InputError
lazy from protlog.engine.facts import load_facts
lazy from protlog.evaluation.crossval import POOLED
lazy from protlog.evaluation.descriptors import mapping_effect
lazy from protlog.evaluation.example import write_example
lazy from protlog.evaluation.experiment import compare, protein_sets, two_sides
lazy from protlog.evaluation.genomes import file_members
lazy from protlog.evaluation.measures import HEADLINE, table_text
lazy from protlog.kb.labels import class_labels
lazy from protlog.learners.methods import ORDERS
lazy from protlog.learners.registry import make_learner
lazy from protlog.report.sweep import plot_sweep


def experiment(
    fact_files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FACTS",
            callback=options.only_facts,
            help="Two genomes' facts. With more, the last is set against the others together. "
            "[default: the example's four]",
        ),
    ] = None,
    unmapped: Annotated[
        list[Path] | None,
        Option(metavar="FACTS", help="A genome's facts made without --mapping. Repeatable."),
    ] = None,
    exclude_class: options.ExcludeClass = None,
    threshold: options.LearnedThreshold = None,
    seed: options.Seed = 0,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Compare tilde, hmc and their two combined modes.

    It repeats the study of Azé et al. (2008) on any genomes: in 3 folds, and from one to another.
    """
    check_plot(plot)
    if unmapped and not fact_files:
        raise InputError("--unmapped needs the same genomes' mapped facts too. Name them first.")
    with TemporaryDirectory(prefix="protlog-") as folder:
        if not fact_files:
            fact_files, unmapped = write_example(Path(folder))
        kb, genomes = load_facts(fact_files), file_members(fact_files)
        without = load_facts(unmapped) if unmapped else None
    labels, sides = class_labels(kb, exclude=exclude_class or []), two_sides(genomes)
    tables = {"descriptors": mapping_effect(kb, without, labels, genomes)}

    quieten_fits()
    methods = {name: make_learner(name, threshold=threshold, random_state=seed) for name in ORDERS}
    comparisons = {
        name: compare(methods, kb, members, sides, seed)
        for name, members in protein_sets(kb, labels)
    }
    tables["results"] = pd.concat(
        each.table.assign(protein_set=name) for name, each in comparisons.items()
    )
    if plot:
        *_, narrowest = comparisons.values()
        swept = pd.concat(
            swept_thresholds(fits, name) for name, fits in narrowest.transfers.items()
        )
        tables["sweep"] = swept[swept["fold"] != POOLED]

    if as_json:
        print(
            json.dumps({name: each.to_dict("records") for name, each in tables.items()}, indent=2)
        )
    else:
        _print_tables(tables["descriptors"], tables["results"])
    if plot:
        plot_sweep(tables["sweep"], plot)


def _print_tables(descriptors: pd.DataFrame, results: pd.DataFrame) -> None:
    titles: dict[Any, str] = {
        "all": "All labelled proteins",
        "described": "Proteins with every kind of descriptor, as in the paper",
    }
    print(f"Descriptors of the labelled proteins\n{table_text(descriptors)}")
    for name, rows in results.groupby("protein_set", sort=False):
        print(f"\n{titles[name]}\n{table_text(rows[['test', 'method', 'proteins', *HEADLINE]])}")
