"""Measures for one answer to an example: accuracy for a class, and errors for a number."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from protlog.kb.errors import InputError
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, plain_text

Answers = Mapping[Any, Iterable[Term]]

NO_CALL = "(no call)"
_MOST_CLASSES_SHOWN = 20
_SEVERAL = re.compile(r"values\((.*)\)")


@dataclass(frozen=True, eq=False)
class Agreement:
    """`counts` has the examples of each true class and called class. No call is a wrong one."""

    counts: Counter[tuple[Term, Term]]

    @classmethod
    def of(cls, called: Answers, true: Answers) -> Agreement | None:
        """None unless every example has one class, and at most one call."""
        counts = Counter[tuple[Term, Term]]()
        for example, classes in true.items():
            due, calls = set(classes), set(called.get(example, ())) or {NO_CALL}
            if len(due) != 1 or len(calls) != 1:
                return None
            counts[due.pop(), calls.pop()] += 1
        return cls(counts) if counts else None

    @property
    def right(self) -> int:
        return sum(count for (true, called), count in self.counts.items() if true == called)

    @property
    def accuracy(self) -> float:
        return self.right / self.counts.total()

    def confusion(self) -> pd.DataFrame:
        """A row for each true class, and a column for each class called."""
        true = sorted({name for name, _ in self.counts}, key=order_key)
        called = true + sorted({name for _, name in self.counts}.difference(true), key=order_key)
        return pd.DataFrame(
            [[self.counts[row, column] for column in called] for row in true],
            pd.Index(list(map(plain_text, true))),
            pd.Index(list(map(plain_text, called)), name="true \\ called"),
        )

    def as_dict(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "confusion": self.confusion().to_dict("index")}

    def __str__(self) -> str:
        total, accuracy = self.counts.total(), self.accuracy
        error = (accuracy * (1 - accuracy) / total) ** 0.5
        line = f"accuracy {accuracy:.3f} ({self.right} of {total}), standard error {error:.3f}"
        if len({name for name, _ in self.counts}) > _MOST_CLASSES_SHOWN:
            return line
        return f"{line}\n\n{self.confusion().to_string()}"


@dataclass(frozen=True)
class Errors:
    """Of several values, each measure is the mean over them."""

    examples: int
    rmse: float
    mae: float
    r_squared: float

    @classmethod
    def of(cls, called: Answers, true: Answers) -> Errors:
        for example in true:
            if len(set(called.get(example, ()))) != 1:
                message = f"the predictions need one value for {plain_text(example)}."
                raise InputError(f"{message} Annotate the same facts, with no threshold.")
        try:
            given, due = (np.array([_numbers(*each[e]) for e in true]) for each in (called, true))
            if given.shape != due.shape:
                raise ValueError
        except TypeError, ValueError:
            message = "the predictions are not numbers like the target's. Give a regression tree's."
            raise InputError(message) from None
        squares, variance = np.square(given - due).mean(axis=0), due.var(axis=0)
        explained = np.where(variance > 0, 1 - squares / np.where(variance > 0, variance, 1), 0)
        rmse, mae = np.sqrt(squares).mean(), np.abs(given - due).mean()
        return cls(len(true), float(rmse), float(mae), float(explained.mean()))

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        measures = f"RMSE {self.rmse:.4g}, MAE {self.mae:.4g}, R squared {self.r_squared:.3f}"
        return f"{measures}, on {self.examples} examples"


def _numbers(value: Term) -> list[float]:
    text = plain_text(value)
    return list(map(float, several[1].split(",") if (several := _SEVERAL.match(text)) else [text]))
