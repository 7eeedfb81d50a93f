"""Asking Prolog goals of rules, facts and background files loaded together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from protlog.engine import bridge
from protlog.engine.evidence import OPTIONAL_PARTS
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.pairs import PairEvidence, Search
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.files import FilePath
from protlog.kb.terms import String, Var, compound

if TYPE_CHECKING:
    import pandas as pd


class Console(Session):
    """A session with `explain/1` and its relatives. Goals are given as text."""

    def __init__(
        self,
        files: FilePath | Iterable[FilePath],
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        super().__init__(trust, time_limit)
        self.load_files(files, "either")
        self.declare([*contract.ARGUMENTS, *OPTIONAL_PARTS])
        pairs = PairEvidence.of(self)
        if pairs and (examples := self.solutions(Var("P"), compound("to_judge", Var("P")))):
            pairs.add_to(self, examples, Search(), None)
        self.call("explain", "add_explain")

    def query(self, goal: str) -> pd.DataFrame:
        """A column for each named variable of the goal, and a row for each answer."""
        import pandas as pd

        self._refuse_unknown(goal)
        names, *rows = bridge.run(self.limited("prompt", "answer_table", String(goal))).result
        return pd.DataFrame(rows, columns=list(names))

    def print_answers(self, goal: str, paging: bool = False, most: int | None = None) -> None:
        """Prolog writes each answer to standard output as it finds it."""
        self._refuse_unknown(goal)
        options = ("true" if paging else "false", "inf" if most is None else most)
        bridge.run(self.limited("prompt", "print_answers", String(goal), *options))

    def _refuse_unknown(self, goal: str) -> None:
        self.refuse_unknown(self.dependencies([self.call("prompt", "goal_of", String(goal))]))
