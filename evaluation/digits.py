"""The test of Kretschmann et al. (2001): ten folds by accession, judged by coverage and error."""

from collections.abc import Sequence

lazy import pandas as pd

from protlog.evaluation.crossval import POOLED, CrossValidation
from protlog.evaluation.folds import Fold
from protlog.kb.descriptors.identifiers import accession
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.terms import Term, plain_text

PAPER_THRESHOLDS = (0.90, 0.67)


def digit_folds(labels: Labels, groups: Sequence[Sequence[Term]] = ()) -> list[Fold]:
    """A fold for each last digit. It learns from no example that shares a group with its own."""
    digit = {example: accession(plain_text(example))[-1:] for example in labels}
    for example in (each for each in labels if not digit[each].isdecimal()):
        raise InputError(f"{plain_text(example)} does not end in a digit. Use --folds instead.")
    folds = []
    for name in sorted(set(digit.values())):
        test = [each for each in labels if digit[each] == name]
        barred = set(test).union(*(g for g in groups if any(digit[each] == name for each in g)))
        if len(barred) == len(labels):
            raise InputError(f"fold {name} leaves no protein to learn from. Use --folds instead.")
        folds.append(Fold(name, [each for each in labels if each not in barred], test))
    return folds


def coverage_tables(result: CrossValidation, fixed_scores: bool = True) -> dict[str, pd.DataFrame]:
    """By threshold: the paper's two, and `own` for the models' if that gives other calls.

    Coverage is right calls over true classes, and error is wrong calls over calls.
    """
    swept = result.sweep(PAPER_THRESHOLDS, fixed_scores).groupby("threshold", sort=False)
    tables = {f"{threshold:.2f}": _table(rows) for threshold, rows in swept}
    names = [*(trial.fold.name for trial in result.trials), POOLED]
    own = pd.DataFrame([each.overall() for each in (*result.per_fold, result.pooled)])
    table = _table(own.assign(fold=names))
    return tables if any(map(table.equals, tables.values())) else tables | {"own": table}


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    wrong = rows["predicted"] - rows["correct"]
    columns = {
        "digit": rows["fold"],
        "classes": rows["true"],
        "calls": rows["predicted"],
        "wrong": wrong,
        "coverage": rows["hR"],
        "error": wrong / rows["predicted"].clip(lower=1),
    }
    return pd.DataFrame(columns).reset_index(drop=True)
