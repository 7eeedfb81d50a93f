"""`protlog evaluate`: how well a table of predictions agrees with known classes."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from protlog.cli import options

AsJson = Annotated[bool, Option("--json", help="Print JSON, not a table.")]
PerClass = Annotated[bool, Option("--per-class", help="Add a table with a row for each class.")]
Beta = Annotated[float, Option(min=0, help="The weight of recall against precision in hF.")]


def evaluate(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS.tsv", help="The output of `protlog annotate`.")
    ],
    fact_files: Annotated[
        list[Path], Argument(metavar="KB...", help="Fact files with the true classes.")
    ],
    as_json: AsJson = False,
    per_class: PerClass = False,
    beta: Beta = 1.0,
    target: Annotated[
        str, Option(metavar="PRED", help="The predicate that holds the true classes.")
    ] = "class",
    exclude_class: options.ExcludeClass = None,
    require: options.Require = None,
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
    if per_class and not as_json:
        print(f"\n{measures.table_text(result.classes.reset_index())}")
