"""Background predicates whose answers follow from the facts without asking Prolog.

`same(X, X).` is another name for equality, and `sbond(M, X, Y) :- bond(M, X, Y) ; bond(M, Y, X).`
a union of facts. Others join facts, comparisons and each other, with no recursion and no cut.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import cast

import numpy as np

from protlog.engine.session import Session
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import COMPARISONS, Compound, Predicate, Term, Var, map_variables, variables

EQUALITIES = {"=": True, "==": True, "\\=": False, "\\==": False}
"""Whether each passes two ground terms that are the same."""

ANY = Var("_")

Branch = tuple[Compound, ...]
"""A clause's head, and the goals on one way through its disjunctions."""


class Views:
    def __init__(
        self, kb: KnowledgeBase, session: Session, is_stored: Callable[[Compound], bool]
    ) -> None:
        self._kb, self._is_stored = kb, is_stored
        self.equalities: dict[Predicate, str] = {}
        self.unions: set[Predicate] = set()
        self._joins: dict[Predicate, bool] = {}
        self._rows: dict[Predicate, Codes] = {}
        self._branches: dict[Predicate, tuple[Branch, ...]] = {
            each[0][0].predicate: each
            for each in session.call("views", "plain_definitions")
            if each[0][0].predicate not in kb.relations
        }
        for predicate, branches in self._branches.items():
            if operator := _equality(branches):
                self.equalities[predicate] = operator
            elif all(_is_selection(each) and is_stored(each[1]) for each in branches):
                self.unions.add(predicate)

    def is_join(self, predicate: Predicate) -> bool:
        if predicate in self._branches and predicate not in self._joins:
            self._joins[predicate] = False  # which is the answer if it calls itself
            goals = [goal for _, *body in self._branches[predicate] for goal in body]
            self._joins[predicate] = all(map(self._is_joinable, goals))
        return self._joins.get(predicate, False)

    def unfolded(self, call: Compound) -> Iterator[list[Compound]]:
        """For each branch, the goals that stand for a call."""
        numbers = count()

        def renamed(variable: Var) -> Term:
            name = next(numbers) if variable is ANY else variable.name
            return given.get(variable, Var(f"Inner{name}"))

        for head, *goals in self._branches[call.predicate]:
            given: dict[Term, Term] = {}
            matches = []
            for formal, actual in zip(head.args, call.args, strict=True):
                if isinstance(formal, Var) and formal not in given:
                    given |= {} if formal is ANY else {formal: actual}
                else:
                    matches.append(Compound("=", (given.get(formal, formal), actual)))
            yield matches + [cast(Compound, map_variables(each, renamed)) for each in goals]

    def _is_joinable(self, goal: Term) -> bool:
        if not isinstance(goal, Compound):
            return False
        if goal.predicate == ("\\+", 1):
            return self._is_joinable(goal.args[0])
        is_test = len(goal.args) == 2 and goal.name in (*EQUALITIES, *COMPARISONS)
        return is_test or self._is_stored(goal) or self.is_join(goal.predicate)

    def rows(self, predicate: Predicate) -> Codes:
        if predicate not in self._rows:
            parts = [
                matching(self._kb.rows(goal.predicate), goal.args, self._kb.symbols).take(
                    [goal.args.index(each) for each in head.args], axis=1
                )
                for head, goal in self._branches[predicate]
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


def _equality(branches: Sequence[Branch]) -> str | None:
    match branches:
        case [(Compound(_, (Var() as left, Var() as right)), *goals)] if ANY not in (left, right):
            if left == right:
                return None if goals else "="
            if len(goals) == 1 and goals[0].args in ((left, right), (right, left)):
                return goals[0].name if goals[0].name in EQUALITIES else None
    return None


def _is_selection(branch: Branch) -> bool:
    head, *goals = branch
    named = all(type(arg) is Var and arg is not ANY for arg in head.args)
    return named and len(goals) == 1 and set(head.args) <= set(goals[0].args)
