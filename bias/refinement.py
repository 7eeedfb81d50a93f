"""The refinement operator: every test that a bias allows after a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from protlog.bias.modes import EITHER, INPUT, OUTPUT, Conjunction, Generator, Lookahead, Rmode
from protlog.bias.reader import Bias
from protlog.engine.templates import Choices, Slot, Template
from protlog.kb.terms import COMPARISONS, Compound, Term, Var, substitute, variables

Type = Term | None
"""None fits any type."""

_UNTYPED_OPERATORS = frozenset((*COMPARISONS, "=", "\\=", "==", "\\==", "is"))


class Typed(NamedTuple):
    variable: Var
    type: Type


@dataclass(frozen=True)
class Scope:
    """All that the operator needs to know of a query."""

    variables: tuple[Typed, ...]
    """Those that a mode can take as input, oldest first."""
    used: tuple[Rmode, ...] = ()
    """The rmodes with a limit, once for each use."""


@dataclass(frozen=True)
class Refinement:
    template: Template
    introduced: tuple[Typed, ...]
    rmode: Rmode
    lookaheads: tuple[Lookahead, ...]


@dataclass(frozen=True)
class _Draft:
    """A refinement under construction."""

    known: tuple[Typed, ...]
    introduced: tuple[Typed, ...] = ()
    literals: tuple[Compound, ...] = ()
    slots: tuple[tuple[Var, Slot], ...] = ()
    lookaheads: tuple[Lookahead, ...] = ()

    def with_variable(self, of_type: Type) -> tuple[_Draft, Var]:
        added = Typed(Var(f"New{len(self.introduced)}"), of_type)
        return replace(self, introduced=(*self.introduced, added)), added.variable

    def type_of(self, term: Term) -> Type:
        return next((of for var, of in self.known + self.introduced if var == term), None)


class Refiner:
    """Follows ACE's order: rmodes as written, the leftmost argument varying slowest.

    `generate` gives the constants of a `#(V: Goal, ...)`.
    """

    def __init__(self, bias: Bias, generate: Callable[[Generator], Choices]) -> None:
        self._bias = bias
        self._generated = {generator: generate(generator) for generator in bias.generators}
        self._refinements: dict[Scope, list[Refinement]] = {}
        self._input_types = {
            None if isinstance(of_type, Var) else of_type
            for conjunction in bias.conjunctions
            for literal in conjunction.literals
            for signature in self.signatures(literal)
            for argument, of_type in zip(literal.args, signature, strict=True)
            if isinstance(argument, Var) and conjunction.modes.get(argument) in (INPUT, EITHER)
        }
        self.root = Scope(tuple(map(Typed, bias.target.key_variables, self._key_types())))

    def refinements(self, scope: Scope) -> list[Refinement]:
        if scope not in self._refinements:
            self._refinements[scope] = [
                Refinement(
                    Template(draft.literals, draft.slots), draft.introduced, rmode, draft.lookaheads
                )
                for rmode in self._bias.rmodes
                if rmode.limit is None or scope.used.count(rmode) < rmode.limit
                for start in self._append(_Draft(scope.variables), rmode.conjunction, {})
                for draft in self._look_ahead(start, 0)
            ]
        return self._refinements[scope]

    def after(self, scope: Scope, refinement: Refinement, names: Mapping[Var, Var]) -> Scope:
        """The scope on the yes side of a refinement, whose new variables are given `names`."""
        usable = tuple(
            Typed(names[variable], of_type)
            for variable, of_type in refinement.introduced
            if of_type is None or not self._input_types.isdisjoint((of_type, None))
        )
        limited = () if refinement.rmode.limit is None else (refinement.rmode,)
        return Scope(scope.variables + usable, scope.used + limited)

    def signatures(self, literal: Compound) -> Sequence[tuple[Type, ...]]:
        """The ways in which a literal's arguments may be typed; none if it lacks a type/1."""
        if self._bias.typed and literal.predicate in self._bias.types:
            return self._bias.types[literal.predicate]
        if not self._bias.typed or not literal.args or literal.name in _UNTYPED_OPERATORS:
            return [(None,) * len(literal.args)]
        return []

    def _key_types(self) -> Iterator[Type]:
        target = self._bias.target
        for position, stated in zip(target.key_positions, target.key_types, strict=True):
            declared = [types[position] for types in self._bias.types.get(target.predicate, [])]
            yield next((each for each in (stated, *declared) if isinstance(each, str)), None)

    def _append(
        self, draft: _Draft, conjunction: Conjunction, bound: dict[Var, Term], position: int = 0
    ) -> Iterator[_Draft]:
        """Every way of adding the literals of a conjunction, from the one at `position`."""
        if position == len(conjunction.literals):
            yield draft
            return
        literal = conjunction.literals[position]
        seen = set()
        for signature in self.signatures(literal):
            # A variable inside a compound argument has no declared type.
            places = [
                (variable, of_type if variable == argument else None)
                for argument, of_type in zip(literal.args, signature, strict=True)
                for variable in variables(argument)
            ]
            for filled, values in self._fill(draft, conjunction, places, bound, {}, draft):
                added = substitute(literal, values)
                if added not in seen:
                    seen.add(added)
                    longer = replace(filled, literals=(*filled.literals, added))
                    yield from self._append(longer, conjunction, values, position + 1)

    def _fill(
        self,
        draft: _Draft,
        conjunction: Conjunction,
        places: list[tuple[Var, Type]],
        bound: dict[Var, Term],
        type_variables: dict[Term, Type],
        before_literal: _Draft,
    ) -> Iterator[tuple[_Draft, dict[Var, Term]]]:
        """Every way of choosing the variables of one literal."""
        if not places:
            yield draft, bound
            return
        (variable, declared), *later = places
        wanted = type_variables.get(declared) if isinstance(declared, Var) else declared
        sharing = self._bias.settings.intra_literal_sharing == "yes"
        existing = draft.known + (draft if sharing else before_literal).introduced
        for chosen, value in self._options(draft, conjunction, variable, wanted, bound, existing):
            actual = chosen.type_of(value)
            if wanted is None or actual in (None, wanted):
                types = (
                    type_variables | {declared: wanted or actual} if declared else type_variables
                )
                values = bound | {variable: value}
                yield from self._fill(chosen, conjunction, later, values, types, before_literal)

    def _options(
        self,
        draft: _Draft,
        conjunction: Conjunction,
        variable: Var,
        wanted: Type,
        bound: dict[Var, Term],
        existing: tuple[Typed, ...],
    ) -> Iterator[tuple[_Draft, Term]]:
        if variable in bound:
            yield draft, bound[variable]
        elif variable in conjunction.slots:
            slot = conjunction.slots[variable]
            if isinstance(slot, Generator):
                slot = self._generated[slot]
            elif isinstance(slot, Var):
                source = bound.get(slot)
                slot = source if isinstance(source, Var) else None
            name = Var(f"Slot{len(draft.slots)}")
            yield replace(draft, slots=(*draft.slots, (name, slot))), name
        else:
            mode = conjunction.modes.get(variable, OUTPUT)
            if mode != OUTPUT:
                yield from ((draft, each.variable) for each in reversed(existing))
            if mode != INPUT:
                yield draft.with_variable(wanted)

    def _look_ahead(self, draft: _Draft, newest: int) -> Iterator[_Draft]:
        """A draft's extensions, then the draft. Its literals from `newest` were added last."""
        if len(draft.lookaheads) < self._bias.settings.max_lookahead:
            for lookahead in self._bias.lookaheads:
                for narrowed, bound, last in _matches(lookahead.pattern.literals, draft, {}):
                    if last >= newest:
                        start = replace(narrowed, lookaheads=(*draft.lookaheads, lookahead))
                        for longer in self._append(start, lookahead.conjunction, bound):
                            yield from self._look_ahead(longer, len(draft.literals))
        yield draft


def _matches(
    patterns: Sequence[Compound], draft: _Draft, bound: dict[Var, Term], start: int = 0
) -> Iterator[tuple[_Draft, dict[Var, Term], int]]:
    """Each match of the patterns, in order, among a draft's literals; and the last one's index."""
    if not patterns:
        yield draft, bound, start - 1
        return
    for index in range(start, len(draft.literals)):
        values, slots = dict(bound), dict(draft.slots)
        if _match(patterns[0], draft.literals[index], values, slots):
            narrowed = replace(draft, slots=tuple(slots.items()))
            yield from _matches(patterns[1:], narrowed, values, index + 1)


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


@lru_cache(maxsize=1024, typed=True)
def _only(constant: Term) -> Choices:
    """The same object each time, so that a narrowed template equals itself at every node."""
    return Choices((constant,))
