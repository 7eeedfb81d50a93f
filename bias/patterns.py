"""Finding the pattern of a lookahead or a constraint in a test."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from protlog.bias.drafts import Draft
from protlog.bias.modes import Constraint, Generator
from protlog.engine.templates import Choices, Slot
from protlog.kb.terms import (
    Compound,
    Term,
    Var,
    compound,
    conjoined,
    map_variables,
    substitute,
    variables,
)

_ABOUT_THE_QUERY = frozenset({("occurs", 1), ("not_occurs", 1), ("user", 2)})


def matches(
    patterns: Sequence[Compound], draft: Draft, bound: dict[Var, Term], start: int = 0
) -> Iterator[tuple[Draft, dict[Var, Term], int]]:
    """Each match of the patterns, in order, among a draft's literals; and the last one's index."""
    if not patterns:
        yield draft, bound, start - 1
        return
    for index in range(start, len(draft.literals)):
        if draft.literals[index].name == patterns[0].name:
            values, slots = dict(bound), draft.slots
            if _match(patterns[0], draft.literals[index], values, slots):
                yield from matches(patterns[1:], draft.narrowed(slots), values, index + 1)


def _match(pattern: Term, term: Term, values: dict[Var, Term], slots: dict[Var, Slot]) -> bool:
    """Bind a pattern's variables. A constant in the pattern narrows an open constant to itself."""
    if isinstance(pattern, Var):
        return values.setdefault(pattern, term) == term
    if isinstance(term, Var) and term in slots and not any(variables(pattern)):
        slot, slots[term] = slots[term], _only(pattern)
        return not isinstance(slot, Choices) or pattern in slot.values
    if isinstance(pattern, Compound) and isinstance(term, Compound):
        pairs = zip(pattern.args, term.args, strict=False)
        return pattern.predicate == term.predicate and all(_match(*p, values, slots) for p in pairs)
    return pattern == term


@lru_cache(maxsize=4096, typed=True)
def _only(constant: Term) -> Choices:
    """The same object each time, so that a narrowed template equals itself at every node."""
    return Choices((constant,))


class Constraints:
    """Drops the tests that a `constraint` forbids. `ask` runs a generator's goal in Prolog."""

    def __init__(
        self, constraints: Sequence[Constraint], ask: Callable[[Generator], object]
    ) -> None:
        self._constraints, self._ask = constraints, ask
        self._holds: dict[Term, bool] = {}
        self.need_query = any(_reads_query(each.goal) for each in constraints)

    def allowed(self, draft: Draft, query: tuple[Compound, ...]) -> list[Draft]:
        """The draft, if it is allowed; or one for each of its listed constants that is."""
        relevant = [
            each for each in self._constraints if any(matches(each.pattern.literals, draft, {}))
        ]
        if not relevant:
            return [draft]
        slots = draft.slots
        lists = {name: slot.values for name, slot in slots.items() if isinstance(slot, Choices)}
        rows = [dict(zip(lists, row, strict=True)) for row in product(*lists.values())]
        kept = [row for row in rows if self._allows(relevant, draft.literals, row, query)]
        if len(kept) == len(rows):
            return [draft]
        return [draft.narrowed(slots | {n: _only(c) for n, c in row.items()}) for row in kept]

    def _allows(
        self,
        constraints: list[Constraint],
        literals: tuple[Compound, ...],
        constants: dict[Var, Term],
        query: tuple[Compound, ...],
    ) -> bool:
        test = Draft(tuple(substitute(each, constants) for each in literals))
        return all(
            self._prove(_instance(each.goal, values, query), each)
            for each in constraints
            for _, values, _ in matches(each.pattern.literals, test, {})
        )

    def _prove(self, goal: Term, constraint: Constraint) -> bool:
        names: dict[Var, Var] = {}
        goal = map_variables(goal, lambda each: names.setdefault(each, Var(f"V{len(names)}")))
        if goal not in self._holds:
            asked = compound(",", goal, compound("=", Var("Holds"), "true"))
            answers = self._ask(Generator((Var("Holds"),), asked, constraint.pattern.place, 0, 1))
            self._holds[goal] = isinstance(answers, Choices) and bool(answers.values)
        return self._holds[goal]


def _reads_query(goal: Term) -> bool:
    return isinstance(goal, Compound) and (
        goal.predicate in _ABOUT_THE_QUERY or any(map(_reads_query, goal.args))
    )


def _instance(goal: Term, values: dict[Var, Term], query: tuple[Compound, ...]) -> Term:
    """A constraint's goal for one match, with what it asks about the query answered."""
    match goal:
        case Compound("occurs" | "not_occurs" as name, (pattern,)):
            found = any(_match(pattern, each, dict(values), {}) for each in query)
            return "true" if found == (name == "occurs") else "fail"
        case Compound("user", (wanted, inner)):
            given = compound("=", _instance(wanted, values, query), conjoined(query or ["true"]))
            return compound(",", given, _instance(inner, values, query))
        case Compound(name, arguments):
            return Compound(name, tuple(_instance(each, values, query) for each in arguments))
    return map_variables(goal, lambda each: values.get(each, Var(f"Own{each.name}")))
