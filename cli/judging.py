"""What the commands that judge learners share."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option
lazy import pandas as pd

from protlog.cli.options import require_folder
lazy from protlog.evaluation.crossval import CrossValidation
lazy from protlog.learners.methods import ORDERS
lazy from protlog.report.figures import picture_format

AsJson = Annotated[bool, Option("--json", help="Print JSON, not a table.")]
PerClass = Annotated[bool, Option("--per-class", help="Add a table with a row for each class.")]
Beta = Annotated[float, Option(min=0, help="The weight of recall against precision in hF.")]
Plot = Annotated[
    Path | None,
    Option(metavar="FILE", help="Plot the measures against the threshold: .svg, .png or .pdf."),
]


def check_plot(path: Path | None) -> None:
    """Refuse a bad name before the work, not after it."""
    if path:
        picture_format(path)
        require_folder(path)


def quieten_fits() -> None:
    """Each fit would repeat the notes on the bias."""
    logging.getLogger("protlog.bias").setLevel(logging.ERROR)


def swept_thresholds(result: CrossValidation, learner: str) -> pd.DataFrame:
    return result.sweep(fixed_scores=has_fixed_scores(learner)).assign(method=str(learner))


def has_fixed_scores(learner: str) -> bool:
    """In a combined mode, the threshold decides whose scores count."""
    return len(ORDERS.get(learner, ())) < 2
