"""`protlog evaluate`: how well a table of predictions agrees with known classes."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def evaluate(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS.tsv", help="The output of `protlog annotate`.")
    ],
    fact_files: Annotated[
        list[Path], Argument(metavar="KB...", help="Fact files with the true classes.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
    beta: Annotated[float, Option(help="The weight of recall against precision in hF.")] = 1.0,
    target: Annotated[
        str, Option(metavar="PRED", help="The predicate that holds the true classes.")
    ] = "class",
    exclude_class: Annotated[
        list[str] | None,
        Option(metavar="C", help="Leave out this class and those below it. Repeatable."),
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="PRED", help="Judge only proteins with such a fact. Repeatable."),
    ] = None,
) -> None:
    """Measure hierarchical precision, recall, F-score and prediction rate."""
    from protlog.engine.facts import load_facts
    from protlog.evaluation import measures
    from protlog.kb.labels import target_predicate
    from protlog.report.predictions import read_predictions

    result = measures.evaluate(
        read_predictions(predictions),
        load_facts(fact_files),
        beta,
        target_predicate(target),
        exclude=exclude_class or [],
        require=require or [],
    )
    print(json.dumps(result.as_dict(), indent=2) if as_json else result)
