"""Filling in a conjunction's modes: every way of adding it to a test under construction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from typing import NamedTuple

from protlog.bias.goals import AGGREGATE, LOCAL, enclosed, rewritten
from protlog.bias.language import Bias
from protlog.bias.modes import DIFFERENT, INPUT, OUTPUT, Conjunction, Generator
from protlog.engine.aggregates import COUNTS
from protlog.engine.templates import Choices, Slot
from protlog.kb.terms import Compound, Term, Var, substitute, variables

Type = Term | None
"""None fits any type."""


class Value(NamedTuple):
    """What a variable of a declaration stands for in one test."""

    term: Term
    type: Type = None
    inside: tuple[int, ...] = ()
    """The negations and aggregates to which it is local."""
    unlike: tuple[Term, ...] = ()
    slot: tuple[Slot, ...] = ()
    """Holds the slot, if it is an open constant."""


Values = dict[str, Value]
"""By the name of the declaration's variable."""

Ways = dict[tuple[Value, ...], tuple[Value, ...]]
"""Each choice of values for a conjunction's variables, with all that the test has made by then."""

Memo = dict[object, Ways]


@dataclass(eq=False, slots=True)
class Draft:
    """A test under construction. Equal drafts are one object, so their work is done once."""

    literals: tuple[Compound, ...] = ()
    made: tuple[Value, ...] = ()
    """Its new variables and open constants."""
    newest: int = 0
    """Where the literals that were added last begin."""
    longer: dict[tuple[Conjunction, tuple[Value, ...]], Draft] = field(default_factory=dict)

    @property
    def introduced(self) -> tuple[Value, ...]:
        return tuple(each for each in self.made if not each.slot and not each.inside)

    @property
    def slots(self) -> dict[Var, Slot]:
        return {term: slot[0] for term, *_, slot in self.made if slot and isinstance(term, Var)}

    def narrowed(self, slots: Mapping[Var, Slot]) -> Draft:
        """The same with other constants for its slots."""
        if slots == self.slots:
            return self
        given: dict[Term, Slot] = dict(slots.items())
        made = (
            each._replace(slot=(given[each.term],)) if each.slot else each for each in self.made
        )
        return Draft(self.literals, tuple(made), self.newest)


class _Hole(NamedTuple):
    """One occurrence of a variable in a declaration."""

    variable: Var
    mode: str
    type: Type
    same_type: str
    """If its declared type is a variable, a name that the other places of that type share."""
    inside: tuple[int, ...]
    starts_literal: bool


class Filler:
    """Follows ACE's order: the leftmost argument varies slowest, and newer inputs come first."""

    def __init__(
        self, conjunction: Conjunction, bias: Bias, lenient: bool, memos: dict[object, Memo]
    ) -> None:
        """If `lenient`, a predicate without a declared type takes any.

        Through `memos`, conjunctions that differ only in their predicates share their work.
        """
        self.conjunction = conjunction
        self._bias, self._lenient = bias, lenient
        self._sharing = bias.settings.intra_literal_sharing == "yes"
        self._names = [each.name for each in dict.fromkeys(variables(tuple(conjunction.literals)))]
        self._generators = conjunction.generators
        self._results: set[Term] = set()
        self._numbers = count()
        parts = [ways for each in conjunction.literals for ways in self._holes(each, ())]
        self._plans = [[hole for holes in plan for hole in holes] for plan in product(*parts)]
        self.input_types = {
            hole.type for plan in self._plans for hole in plan if hole.mode != OUTPUT
        }
        """The types of the query's variables that make a difference to it."""
        kind = *map(tuple, self._plans), *conjunction.slots.items(), *conjunction.groups.items()
        self._memo = memos.setdefault((*self._names, *kind), {})

    def takes(self, of_type: Type) -> bool:
        wanted = self.input_types
        return of_type in wanted or None in wanted or (of_type is None and bool(wanted))

    def fill(
        self,
        draft: Draft,
        known: tuple[Value, ...],
        bound: Values,
        generated: Mapping[Generator, Choices],
        needed: Sequence[Value] = (),
        is_rmode: bool = False,
    ) -> list[Draft]:
        """`known` are the query's variables. If any are `needed`, one of them must be used."""
        key = draft.made, known, *needed, *map(generated.get, self._generators)
        # Only the steps to an rmode are many and alike, and those bind nothing but the keys.
        ways = self._memo.get(key) if is_rmode else None
        if ways is None:
            ways = self._ways(draft, known, bound, generated, needed)
            if is_rmode:
                self._memo[key] = ways
        drafts = []
        for chosen, made in ways.items():
            if not (longer := draft.longer.get((self.conjunction, chosen))):
                longer = draft.longer[self.conjunction, chosen] = self._build(draft, chosen, made)
            drafts.append(longer)
        return drafts

    def _ways(
        self,
        draft: Draft,
        known: tuple[Value, ...],
        bound: Values,
        generated: Mapping[Generator, Choices],
        needed: Sequence[Value],
    ) -> Ways:
        existing = known + draft.introduced
        starts = [bound]
        for members, source in self.conjunction.groups.items():
            rows = (generated[source] if isinstance(source, Generator) else source).values
            starts = [
                start | {each.name: Value(term) for each, term in zip(members, row, strict=True)}
                for start in starts
                for row in rows
                if isinstance(row, tuple)
            ]
        ways: Ways = {}
        for plan in self._plans:
            # The values so far, what has been made, and how much of that came before this literal.
            states = [(start, draft.made, 0) for start in starts]
            for hole in plan:
                states = [
                    after
                    for state in states
                    for after in self._options(hole, *state, existing, len(draft.made), generated)
                ]
            for values, made, _ in states:
                chosen = tuple(map(values.__getitem__, self._names))
                if not needed or any(each in chosen for each in needed):
                    ways.setdefault(chosen, made)
        return ways

    def _holes(self, literal: Compound, inside: tuple[int, ...]) -> Iterator[list[list[_Hole]]]:
        """For each goal in a literal, its holes under each of the types that it may have."""
        number = next(self._numbers)
        if not (inner := enclosed(literal)):
            signatures = self._bias.signatures(literal)
            if self._lenient and not signatures:
                signatures = [(None,) * len(literal.args)]
            yield [self._typed(literal.args, each, number, inside) for each in signatures]
            return
        for each in inner:
            yield from self._holes(each, (*inside, number))
        if literal.predicate == AGGREGATE:
            function, _, value, result = literal.args
            usual = "count" if function in COUNTS else Var("Value")
            declared = [each[-1] for each in self._bias.types.get(AGGREGATE, ())]
            of_type = next((each for each in declared if isinstance(each, str)), usual)
            holes = self._typed((value,), (Var("Value"),), number, (*inside, number))
            yield [holes + self._typed((result,), (of_type,), number, inside)]
            self._results.add(result)

    def _typed(
        self, arguments: Sequence[Term], types: Sequence[Type], number: int, inside: tuple[int, ...]
    ) -> list[_Hole]:
        holes: list[_Hole] = []
        for argument, declared in zip(arguments, types, strict=True):
            for variable in variables(argument):
                # A variable inside a compound argument has no declared type, and the test on an
                # aggregate's result needs none.
                free = variable != argument or variable in self._results or not self._bias.typed
                shared = f"{number} {declared.name}" if isinstance(declared, Var) else ""
                of_type = None if free or shared else declared
                mode = self.conjunction.modes.get(variable, OUTPUT)
                holes.append(
                    _Hole(variable, mode, of_type, "" if free else shared, inside, not holes)
                )
        return holes

    def _options(
        self,
        hole: _Hole,
        values: Values,
        made: tuple[Value, ...],
        earlier: int,
        existing: tuple[Value, ...],
        start: int,
        generated: Mapping[Generator, Choices],
    ) -> Iterator[tuple[Values, tuple[Value, ...], int]]:
        variable, mode, wanted, same_type, inside, starts_literal = hole
        earlier = len(made) if starts_literal else earlier
        if same_type in values:
            wanted = values[same_type].type

        def choose(value: Value, made: tuple[Value, ...]) -> tuple[Values, tuple[Value, ...], int]:
            chosen = {**values, variable.name: value}
            if same_type and wanted is None:
                chosen[same_type] = value
            return chosen, made, earlier

        if value := values.get(variable.name):
            in_reach = value.inside == inside[: len(value.inside)]
            if in_reach and (wanted is None or value.type in (None, wanted)):
                yield choose(value, made)
            return
        if variable in self.conjunction.slots:
            slot = self.conjunction.slots[variable]
            if isinstance(slot, Generator):
                slot = generated[slot]
            elif isinstance(slot, Var):
                source = values[slot.name].term if slot.name in values else None
                slot = source if isinstance(source, Var) else None
            value = Value(Var(f"Slot{sum(bool(each.slot) for each in made)}"), slot=(slot,))
            yield choose(value, (*made, value))
            return
        fitting = []
        if mode != OUTPUT:
            recent = made[start:] if self._sharing else made[start:earlier]
            fitting = [
                each
                for each in reversed(existing + recent)
                if (wanted is None or each.type in (None, wanted))
                and not each.slot
                and each.inside == inside[: len(each.inside)]
            ]
        if INPUT in mode:
            yield from (choose(each, made) for each in fitting)
        if mode != INPUT:
            number = sum(not each.slot and bool(each.inside) == bool(inside) for each in made)
            value = Value(Var(f"{LOCAL if inside else 'New'}{number}"), wanted, inside)
            if OUTPUT in mode:
                yield choose(value, (*made, value))
            if DIFFERENT in mode:
                value = value._replace(unlike=tuple(each.term for each in fitting))
                yield choose(value, (*made, value))

    def _build(self, draft: Draft, chosen: tuple[Value, ...], made: tuple[Value, ...]) -> Draft:
        terms = {Var(name): value.term for name, value in zip(self._names, chosen, strict=True)}
        literals = [substitute(each, terms) for each in self.conjunction.literals]
        unlike = {each.term: each.unlike for each in made[len(draft.made) :] if each.unlike}

        def with_differences(goal: Compound) -> list[Compound]:
            pairs = ((new, old) for new in variables(goal) for old in unlike.pop(new, ()))
            return [goal, *(Compound("\\==", pair) for pair in pairs)]

        if unlike:
            literals = [goal for each in literals for goal in rewritten(each, with_differences)]
        return Draft((*draft.literals, *literals), made, len(draft.literals))
