"""Asking Prolog goals of rules, facts and background files loaded together."""

from collections.abc import Iterable
from typing import Any

lazy import pandas as pd

from protlog.engine import bridge
from protlog.engine.evidence import OPTIONAL_PARTS
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.pairs import PairEvidence, Search
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.terms import String, Term, Var, compound


class Console(Session):
    """A session with `explain/1` and its relatives. Goals are given as text."""

    def __init__(
        self,
        files: FilePath | Iterable[FilePath],
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        super().__init__(trust, time_limit)
        self._trust = trust
        self.load_files(files, "either")
        self.declare([*contract.ARGUMENTS, *OPTIONAL_PARTS])
        pairs = PairEvidence.of(self)
        if pairs and (examples := self.solutions(Var("P"), compound("to_judge", Var("P")))):
            pairs.add_to(self, examples, Search(), None)
        self.call("explain", "add_explain")

    def query(self, goal: str) -> pd.DataFrame:
        """A column for each named variable of the goal, and a row for each answer."""
        names, *rows = self._ask("answer_table", goal)
        return pd.DataFrame(rows, columns=list(names))

    def print_answers(self, goal: str, paging: bool = False, most: int | None = None) -> None:
        """Prolog writes each answer to standard output as it finds it."""
        options = ("true" if paging else "false", "inf" if most is None else most)
        self._ask("print_answers", goal, *options)

    def _ask(self, how: str, goal: str, *options: Term) -> Any:
        """The guard stops at an unknown predicate too, so a hint is only looked for after it."""
        if self._trust:
            self._refuse_unknown(goal)
        try:
            return bridge.run(self.limited("prompt", how, String(goal), *options)).result
        except InputError:
            self._refuse_unknown(goal)
            raise

    def _refuse_unknown(self, goal: str) -> None:
        self.refuse_unknown(self.dependencies([self.call("prompt", "goal_of", String(goal))]))
