"""Hierarchical precision, recall and F-score, and prediction rate (Azé et al. 2008)."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

lazy import pandas as pd

from protlog.evaluation.flat import Agreement
from protlog.evaluation.trust import Trust
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels, having_facts
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import order_key
from protlog.kb.terms import Predicate, Term, plain_text

HEADLINE = ("hP", "hR", "hF", "prediction_rate")

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Scores:
    """`correct`, `predicted` and `true` count (protein, class) pairs, ancestors included."""

    hP: float  # noqa: N815
    hR: float  # noqa: N815
    hF: float  # noqa: N815
    prediction_rate: float
    proteins: int
    called: int
    correct: int
    predicted: int
    true: int


@dataclass(frozen=True, eq=False)
class Evaluation(Scores):
    """The overall scores.

    `levels` has the same columns, and a row for each level from 1. `classes` has a row for each
    class that is true or called of some protein.
    """

    beta: float
    levels: pd.DataFrame
    classes: pd.DataFrame
    agreement: Agreement | None = None
    """Accuracy and the confusion table, if classes are flat and every example has one."""
    trust: Trust | None = None

    def overall(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Scores)}

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        tables = {"levels": self.levels, "classes": self.classes}
        records = {name: table.reset_index().to_dict("records") for name, table in tables.items()}
        flat = self.agreement.as_dict() if self.agreement else {}
        trust = self.trust.as_dict() if self.trust else {}
        return {**self.overall(), "beta": self.beta, **flat, **trust, **records}

    def __str__(self) -> str:
        table = pd.concat([pd.DataFrame(self.overall(), index=["all"]), self.levels])
        text = table_text(table.reset_index(names="level"))
        return "\n\n".join(filter(None, [str(self.agreement or ""), text, str(self.trust or "")]))


def table_text(table: pd.DataFrame) -> str:
    """Aligned columns, with measures to three decimals."""
    return table.to_string(index=False, float_format="{:.3f}".format)


def hierarchical_scores(
    predicted: Mapping[Any, Iterable[Term]],
    true: Mapping[Any, Iterable[Term]],
    hierarchy: Hierarchy,
    beta: float = 1.0,
    names: Mapping[Term, str] | None = None,
) -> Evaluation:
    """Judge the examples in `true`. One that `predicted` lacks has no call."""
    if not 0 <= beta < math.inf:
        raise InputError(f"beta must be a number from 0 up, not {beta}.")
    called = Counter[int]()
    correct, calls, truths = (Counter[Term]() for _ in range(3))
    for example, classes in true.items():
        expected, made = hierarchy.close(classes), hierarchy.close(predicted.get(example, ()))
        called.update(set(map(hierarchy.level, made)))
        correct.update(made & expected)
        calls.update(made)
        truths.update(expected)

    def over(classes: Collection[Term], proteins_called: int) -> dict[str, Any]:
        right, made, due = (
            sum(each[name] for name in classes) for each in (correct, calls, truths)
        )
        return asdict(_scores(len(true), proteins_called, right, made, due, beta))

    seen = sorted(calls | truths, key=order_key)
    on_level: dict[int, list[Term]] = {}
    for name in sorted(seen, key=hierarchy.level):
        on_level.setdefault(hierarchy.level(name), []).append(name)
    levels = pd.DataFrame(
        [over(members, called[level]) for level, members in on_level.items()],
        index=pd.Index(list(on_level), name="level"),
    )
    by_class = pd.DataFrame(
        [over([name], calls[name]) for name in seen],
        index=pd.Index(list(map(plain_text, seen)), name="class"),
        columns=["hP", "hR", "hF", "correct", "predicted", "true"],
    ).assign(
        level=list(map(hierarchy.level, seen)), name=[(names or {}).get(each, "") for each in seen]
    )
    # Every call has an ancestor on level 1.
    overall = over(seen, called[1])
    flat = None if any(name in hierarchy for name in seen) else Agreement.of(predicted, true)
    return Evaluation(**overall, beta=beta, levels=levels, classes=by_class, agreement=flat)


def _scores(proteins: int, called: int, correct: int, calls: int, true: int, beta: float) -> Scores:
    def share(part: float, whole: float) -> float:
        return part / whole if whole else 0.0

    weight = 1 / (1 + beta * beta)
    f_score = share(correct, weight * calls + (1 - weight) * true)
    precision, recall, rate = share(correct, calls), share(correct, true), share(called, proteins)
    return Scores(precision, recall, f_score, rate, proteins, called, correct, calls, true)


def evaluate(
    predictions: pd.DataFrame,
    kb: KnowledgeBase,
    beta: float = 1.0,
    target: Predicate = contract.CLASS,
    *,
    exclude: Collection[str] = (),
    require: Collection[str] = (),
) -> Evaluation:
    """Judge a frame with `protein` and `class` columns on the labelled examples of `kb`.

    `exclude` takes classes and their subclasses out of both labels and calls. `require` keeps the
    examples that have a fact of each named predicate. Ids and classes are compared as text.
    """
    true = _true_classes(kb, target, exclude, require)
    hierarchy = text_hierarchy(kb)
    predicted = {
        protein: {name for name in classes if hierarchy.lineage(name).isdisjoint(exclude)}
        for protein, classes in called_classes(predictions).items()
    }
    missing = len(true.keys() - predicted.keys())
    if missing == len(true):
        raise InputError(
            f"the predictions name none of the {missing} labelled proteins, such as "
            f"{next(iter(true))!r}. Give the facts of the genome that was annotated."
        )
    if missing:
        log.warning(f"{missing} labelled proteins are not in the predictions: counted as no call")
    known = {*hierarchy.classes, *(plain_text(name) for _, name in kb.facts(target))}
    _check_classes(set().union(*predicted.values()), known)
    labelled = {plain_text(example) for example, _ in kb.facts(target)}
    kept = [
        not hierarchy.lineage(plain_text(name)) & {*exclude}
        for name in predictions["class"].fillna("")
    ]
    trust = Trust.of(predictions[kept], true, labelled, hierarchy)
    scores = hierarchical_scores(predicted, true, hierarchy, beta, class_names(kb))
    return replace(scores, trust=trust)


def called_classes(predictions: pd.DataFrame) -> dict[Term, set[Term]]:
    """The classes of each protein in a predictions frame, all as text."""
    called: dict[Term, set[Term]] = {}
    for protein, name in zip(predictions["protein"], predictions["class"], strict=True):
        classes = called.setdefault(plain_text(protein), set())
        if not pd.isna(name) and name != "":
            classes.add(plain_text(name))
    return called


def text_hierarchy(kb: KnowledgeBase) -> Hierarchy:
    return Hierarchy(tuple(map(plain_text, edge)) for edge in kb.facts(contract.SUBCLASS))


def class_names(kb: KnowledgeBase) -> dict[Term, str]:
    return {plain_text(term): plain_text(name) for term, name in kb.facts(contract.LABEL)}


def _check_classes(called: set[Term], known: set[Term]) -> None:
    unknown = sorted(map(plain_text, called - known))
    for name in unknown:
        if (dotted := name.replace(",", ".")) in known:
            raise InputError(
                f"the predictions call {name!r} where the facts have {dotted!r}. "
                "If a spreadsheet saved them, format the class column as text."
            )
    if unknown:
        log.warning(
            f"{len(unknown)} predicted classes, such as {unknown[0]!r}, are not in the facts: "
            "counted as wrong"
        )


def _true_classes(
    kb: KnowledgeBase, target: Predicate, exclude: Collection[str], require: Collection[str]
) -> dict[Term, set[Term]]:
    if not len(kb.rows(target)):
        raise InputError(
            f"there are no {target} facts to compare with. "
            "Make the facts with --labels, or name another predicate with --target or --bias."
        )
    labels = class_labels(kb, target, exclude)
    eligible = having_facts(kb, require) if require else labels.keys()
    true: dict[Term, set[Term]] = {}
    for example, classes in labels.items():
        if example in eligible:
            true.setdefault(plain_text(example), set()).update(map(plain_text, classes))
    if not true:
        raise InputError("no labelled protein is left. Loosen --exclude-class or --require.")
    return true
