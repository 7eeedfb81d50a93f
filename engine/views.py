"""Background predicates that only rename: another name for equality, or a union of facts.

`sbond(M, X, Y) :- bond(M, X, Y) ; bond(M, Y, X).` and `same(X, X).` stand in most applications.
Their answers are known without asking Prolog, which would take longer than all the learning.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from protlog.engine.session import Session
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Compound, Predicate, Term, Var, variables

EQUALITIES = {"=": True, "==": True, "\\=": False, "\\==": False}
"""Whether each passes two ground terms that are the same."""

ANY = Var("_")

Branch = tuple[Compound, Compound]


class Views:
    def __init__(
        self, kb: KnowledgeBase, session: Session, is_stored: Callable[[Compound], bool]
    ) -> None:
        self._kb = kb
        self.equalities: dict[Predicate, str] = {}
        self.unions: dict[Predicate, list[Branch]] = {}
        self._rows: dict[Predicate, Codes] = {}
        for pairs in session.call("views", "plain_definitions"):
            branches = [_branch(*pair.args) for pair in pairs]
            predicate = branches[0][0].predicate
            if predicate in kb.relations:
                continue
            if operator := _equality(branches):
                self.equalities[predicate] = operator
            elif all(is_stored(goal) and _is_selection(head, goal) for head, goal in branches):
                self.unions[predicate] = branches

    def rows(self, predicate: Predicate) -> Codes:
        if predicate not in self._rows:
            parts = [
                matching(self._kb.rows(goal.predicate), goal.args, self._kb.symbols).take(
                    [goal.args.index(each) for each in head.args], axis=1
                )
                for head, goal in self.unions[predicate]
            ]
            self._rows[predicate] = np.concatenate(parts)
        return self._rows[predicate]


def matching(
    table: Codes,
    arguments: Sequence[Term],
    symbols: Symbols,
    allowed: Mapping[int, Codes] | None = None,
) -> Codes:
    """The rows that unify with some arguments, and have `allowed` codes in some columns."""
    for position, argument in enumerate(arguments):
        if not isinstance(argument, Var):
            table = table[table[:, position] == symbols.code(argument)]
        elif argument is not ANY and (first := arguments.index(argument)) < position:
            table = table[table[:, position] == table[:, first]]
        elif allowed and position in allowed:
            is_allowed = np.zeros(len(symbols.terms), dtype=bool)
            is_allowed[allowed[position]] = True
            table = table.compress(is_allowed.take(table[:, position]), axis=0)
    return table


def is_flat(literal: Compound) -> bool:
    """Whether no variable stands inside an argument."""
    return not any(any(variables(arg)) for arg in literal.args if type(arg) is not Var)


def _branch(*terms: Any) -> Branch:
    head, goal = (each if isinstance(each, Compound) else Compound(each, ()) for each in terms)
    return head, goal


def _equality(branches: list[Branch]) -> str | None:
    match branches:
        case [(Compound(_, (Var() as left, Var() as right)), goal)] if ANY not in (left, right):
            if left == right:
                return "=" if goal.predicate == ("true", 0) else None
            if goal.name in EQUALITIES and goal.args in ((left, right), (right, left)):
                return goal.name
    return None


def _is_selection(head: Compound, goal: Compound) -> bool:
    return all(type(arg) is Var and arg is not ANY and arg in goal.args for arg in head.args)
