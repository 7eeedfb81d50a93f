"""`protlog evaluate`: how well a table of predictions agrees with known classes."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from protlog.cli import options
from protlog.cli.judging import AsJson, Beta, PerClass, check_plot
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
lazy from protlog.bias.reader import read_bias
lazy from protlog.engine.facts import load_facts
lazy from protlog.evaluation import measures
lazy from protlog.evaluation.flat import Errors
lazy from protlog.kb import contract
lazy from protlog.kb.labels import class_labels, target_predicate
lazy from protlog.kb.terms import plain_text
lazy from protlog.learners.task import with_stated_classes
lazy from protlog.report.predictions import read_predictions
lazy from protlog.report.reliability import plot_reliability

log = logging.getLogger(__name__)


def evaluate(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS.tsv", help="The output of `protlog annotate`.")
    ],
    fact_files: Annotated[
        list[Path], Argument(metavar="FACTS", help="Fact files with the true classes.")
    ],
    as_json: AsJson = False,
    per_class: PerClass = False,
    beta: Beta = 1.0,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the reliability plot: .svg, .png or .pdf.")
    ] = None,
    target: Annotated[
        str | None,
        Option(metavar="PRED", help="The predicate that holds the true classes. [default: class]"),
    ] = None,
    bias: Annotated[
        Path | None,
        Option(help="The bias that names the target. [default: app.s, for a file app.kb]"),
    ] = None,
    background: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Prolog clauses that define the target. Repeatable."),
    ] = None,
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Compare calls with the true classes.

    It gives hierarchical precision, recall and F-score (hP, hR and hF), and the share of proteins
    that have a call; for flat classes, also accuracy.
    """
    check_plot(plot)
    calls, kb = read_predictions(predictions), load_facts(options.only_facts(fact_files))
    truth = target_predicate(target) if target else contract.CLASS
    if not bias and truth not in kb.relations and (bias := _beside(fact_files[0], ".s")):
        background = background or list(filter(None, [_beside(bias, ".bg")]))
        log.info(f"note: the target is that of {bias}.")
    if bias or background:
        language = read_bias(bias) if bias else None
        kb = with_stated_classes(kb, language, background or [], target, trust, time_limit)
        truth = contract.CLASS
        if language and language.is_regression:
            true = {plain_text(example): value for example, value in class_labels(kb).items()}
            errors = Errors.of(measures.called_classes(calls), true)
            print(json.dumps(errors.as_dict(), indent=2) if as_json else errors)
            return
    result = measures.evaluate(
        calls, kb, beta, truth, exclude=exclude_class or [], require=require or []
    )
    if plot:
        if not (result.trust and result.trust.bins):
            raise InputError("no call on a labelled protein has a confidence to plot.", predictions)
        plot_reliability(result.trust.bins, plot)
    print(json.dumps(result.as_dict(), indent=2) if as_json else result)
    if per_class and not as_json:
        print(f"\n{measures.table_text(result.classes.reset_index())}")


def _beside(path: Path, suffix: str) -> Path | None:
    """Another file of an ACE application."""
    sibling = path.with_suffix(suffix)
    return sibling if path.suffix in (".kb", ".s") and sibling.is_file() else None
