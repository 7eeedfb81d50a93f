"""JSON Lines: one object for each protein, with its calls and their proof."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TextIO

from protlog.engine.rules import Prediction
from protlog.engine.survey import Json, Survey

_PROTEINS_AT_ONCE = 1000


def with_proofs(
    rows: Iterable[Prediction], survey: Survey
) -> Iterator[tuple[list[Prediction], Json | None]]:
    """Each protein's rows, which must come together, and its proof if the facts have it."""
    groups = (list(own) for _, own in groupby(rows, lambda row: row.protein))
    while batch := list(islice(groups, _PROTEINS_AT_ONCE)):
        proofs = survey.proofs(own[0].protein for own in batch if own[0].protein in survey.examples)
        yield from ((own, proofs.get(own[0].protein)) for own in batch)


def write_jsonl(rows: Iterable[Prediction], out: TextIO, survey: Survey) -> None:
    for own, proof in with_proofs(rows, survey):
        calls = [
            {"class": row.class_, "name": row.name, "confidence": row.confidence, "rule": row.rule}
            for row in own
            if row.class_
        ]
        note = "; ".join(dict.fromkeys(row.note for row in own))
        line = {"protein": own[0].protein, "calls": calls, "note": note, "proof": proof}
        out.write(json.dumps(line) + "\n")
