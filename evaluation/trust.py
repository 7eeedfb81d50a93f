"""How far a table of predictions can be trusted, beyond its hits and misses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from protlog.evaluation.calibration import Bin, calibration_error, reliability
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Term, plain_text


@dataclass(frozen=True)
class Trust:
    bins: list[Bin]
    """Of the calls on labelled proteins."""
    unlabelled: int
    unlabelled_called: int

    @classmethod
    def of(
        cls,
        predictions: pd.DataFrame,
        true: Mapping[Any, Iterable[Term]],
        labelled: set[str],
        hierarchy: Hierarchy,
    ) -> Trust:
        """`true` has the proteins to judge, and `labelled` all that have any class. All is text."""
        stated = predictions.get("confidence", pd.Series(np.nan, predictions.index))
        confidences = pd.to_numeric(stated.astype(str).str.replace(",", "."), errors="coerce")
        proteins = list(map(plain_text, predictions["protein"]))
        calls = [
            (protein, plain_text(name), confidence)
            for protein, name, confidence in zip(
                proteins, predictions["class"].fillna(""), confidences, strict=True
            )
            if name != ""
        ]
        judged = [call for call in calls if call[0] in true and 0 <= call[2] <= 1]
        right = [name in hierarchy.close(true[protein]) for protein, name, _ in judged]
        bins = reliability(np.array([call[2] for call in judged]), np.array(right, dtype=bool))
        return cls(bins, len(set(proteins) - labelled), len({c[0] for c in calls} - labelled))

    def as_dict(self) -> dict[str, Any]:
        return {
            "calibration_error": calibration_error(self.bins) if self.bins else None,
            "unlabelled": self.unlabelled,
            "unlabelled_call_rate": self.unlabelled_called / max(self.unlabelled, 1),
            "reliability": [each._asdict() for each in self.bins],
        }

    def __str__(self) -> str:
        lines, calls = [], sum(each.calls for each in self.bins)
        if calls:
            lines.append(f"calibration error {calibration_error(self.bins):.3f} over {calls} calls")
        if self.unlabelled:
            share = self.unlabelled_called / self.unlabelled
            lines.append(f"{share:.1%} of the {self.unlabelled} unlabelled proteins have a call")
        return "\n".join(lines)
