"""Solving a conjunction for many examples at once.

Facts are joined as columns. Any other goal goes to SWI-Prolog in bulk, once for each distinct
input, and its answers are kept as a relation.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from protlog.engine import rows
from protlog.engine.facts import Importer
from protlog.engine.lookups import AskedLookup, Lookup
from protlog.engine.session import Session
from protlog.engine.templates import KEY, Choices, Slot
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import (
    Compound,
    Term,
    Var,
    compound,
    substitute,
    term_text,
    variables,
)

_COMPARE = {
    "<": np.less,
    "=<": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=:=": np.equal,
    "=\\=": np.not_equal,
}


class NotNumbersError(InputError):
    """A comparison met something that is not a number."""

    def __init__(self, value: Term, among_numbers: bool) -> None:
        super().__init__(
            f"the facts hold {term_text(value)} where this mode compares numbers. "
            "If it stands for an unknown value, remove those facts."
        )
        self.among_numbers = among_numbers


@dataclass(eq=False)
class Bindings:
    """Solutions, one to a row. The first variable is always the example."""

    variables: tuple[Var, ...]
    table: Codes
    _by_example: dict[tuple[Var, ...], Lookup] = field(default_factory=dict)

    @classmethod
    def of_examples(cls, keys: Codes) -> "Bindings":
        return cls((KEY,), keys.reshape(-1, 1).copy())

    def columns(self, wanted: Sequence[Var]) -> Codes:
        return self.table.take([self.variables.index(each) for each in wanted], axis=1)

    def column(self, variable: Var) -> Codes:
        return self.table[:, self.variables.index(variable)]

    def keep(self, wanted: Collection[Var]) -> "Bindings":
        kept = (KEY, *(each for each in self.variables[1:] if each in wanted))
        return self if kept == self.variables else Bindings(kept, rows.distinct(self.columns(kept)))

    def joined(self, other: "Bindings", wanted: Collection[Var]) -> "Bindings":
        """Pair each solution with those of the same example in `other`."""
        added = tuple(each for each in other.variables[1:] if each in wanted)
        if added not in other._by_example:
            other._by_example[added] = Lookup(other.columns((KEY, *added)), 1)
        return self.extended(other._by_example[added], (KEY,), added)

    def extended(self, lookup: Lookup, inputs: Sequence[Var], added: Sequence[Var]) -> "Bindings":
        return Bindings((*self.variables, *added), lookup.extend(self.table, self.columns(inputs)))


class Database:
    """A knowledge base with the background clauses that a session holds."""

    def __init__(self, kb: KnowledgeBase, session: Session) -> None:
        self.kb = kb
        self.session = session
        self._importer = Importer(session, kb.symbols)
        self.background = set(session.definitions())
        self._purity: dict[Compound, bool] = {}
        self._lookups: dict[tuple[Compound, tuple[Choices | None, ...]], Lookup] = {}
        self._choice_codes: dict[Choices, Codes] = {}

    def solve(
        self,
        bindings: Bindings,
        literals: Sequence[Compound],
        wanted: Collection[Var],
        slots: Mapping[Var, Slot] | None = None,
    ) -> Bindings:
        """The distinct values of the wanted variables for which all the literals hold."""
        slots = slots or {}
        sources = {slot for slot in slots.values() if isinstance(slot, Var)}
        for position, literal in enumerate(literals):
            needed = {*wanted, *sources, *variables(tuple(literals[position + 1 :]))}
            bindings = self._step(bindings, literal, needed, slots).keep(needed)
        return bindings.keep(wanted)

    def answers(self, goal: Compound, outputs: Sequence[Var]) -> list[tuple[Term, ...]]:
        """The distinct answers of a goal that has no inputs."""
        self.prepare(goal)
        no_inputs = np.empty((1, 0), dtype=np.int32)
        _, table = self._importer.answers(goal, (), outputs, no_inputs, lambda _: f"in {goal}")
        return list(zip(*map(self.kb.symbols.decode, table.T), strict=True))

    def codes(self, choices: Choices) -> Codes:
        if choices not in self._choice_codes:
            self._choice_codes[choices] = self.kb.symbols.encode(choices.values)
        return self._choice_codes[choices]

    def numbers(self, codes: Codes) -> NDArray[np.float64]:
        values = self.kb.symbols.numbers[codes]
        others = np.isnan(values)
        if others.any():
            raise NotNumbersError(self.kb.symbols.terms[codes[others][0]], not others.all())
        return values

    def prepare(self, goal: Compound) -> bool:
        """Check a goal and give Prolog the facts that it can reach. Says whether it is pure."""
        if goal not in self._purity:
            needs = self.session.check([goal])
            self.session.load_store(self.kb, needs.local)
            self._purity[goal] = needs.pure
        return self._purity[goal]

    def _step(
        self, bindings: Bindings, literal: Compound, needed: set[Var], slots: Mapping[Var, Slot]
    ) -> Bindings:
        fresh = [
            each for each in dict.fromkeys(variables(literal)) if each not in bindings.variables
        ]
        choices = {
            each: self._choices(slots[each], bindings, literal) for each in fresh if each in slots
        }
        if _is_plain_comparison(literal) and all(choices.get(each) for each in fresh):
            return self._compare(bindings, literal, choices)
        if None in choices.values() and not self.is_stored(literal) and not self.prepare(literal):
            # After a cut or a negation, a constant may hold for examples that do not return it.
            met = self._join(bindings, literal, set(choices), choices)
            choices = {each: choices[each] or self._values(met, each) for each in choices}
        return self._join(bindings, literal, needed, choices)

    def _choices(self, slot: Slot, bindings: Bindings, literal: Compound) -> Choices | None:
        if slot is None and _is_plain_comparison(literal):
            slot = next((each for each in bindings.variables if each in literal.args), None)
        return self._values(bindings, slot) if isinstance(slot, Var) else slot

    def _values(self, bindings: Bindings, variable: Var) -> Choices:
        return Choices(tuple(self.kb.symbols.decode(np.unique(bindings.column(variable)))))

    def _compare(
        self, bindings: Bindings, literal: Compound, choices: Mapping[Var, Choices | None]
    ) -> Bindings:
        for slot, listed in choices.items():
            assert listed is not None
            every = Lookup(self.codes(listed).reshape(-1, 1), 0)
            bindings = bindings.extended(every, (), (slot,))
        left, right = (
            self.numbers(bindings.column(arg)) if isinstance(arg, Var) else arg
            for arg in literal.args
        )
        holds = _COMPARE[literal.name](np.asarray(left, float), np.asarray(right, float))
        return Bindings(
            bindings.variables, bindings.table[np.broadcast_to(holds, len(bindings.table))]
        )

    def _join(
        self,
        bindings: Bindings,
        literal: Compound,
        needed: set[Var],
        choices: Mapping[Var, Choices | None],
    ) -> Bindings:
        mentioned = list(dict.fromkeys(variables(literal)))
        inputs = [each for each in mentioned if each in bindings.variables]
        outputs = [each for each in mentioned if each in needed and each not in inputs]
        # Renamed by role, so that every literal that is called the same way shares one lookup.
        names = {each: Var(f"_{index}") for index, each in enumerate(mentioned)}
        names |= {each: Var(f"In{index}") for index, each in enumerate(inputs)}
        names |= {each: Var(f"Out{index}") for index, each in enumerate(outputs)}
        pattern = substitute(literal, names)
        key = (pattern, tuple(map(choices.get, mentioned)))
        if key not in self._lookups:
            make = self._stored_lookup if self.is_stored(literal) else self._asked_lookup
            self._lookups[key] = make(
                pattern,
                [names[each] for each in inputs],
                [names[each] for each in outputs],
                {names[each]: listed for each, listed in choices.items() if listed},
            )
        return bindings.extended(self._lookups[key], inputs, outputs)

    def is_stored(self, literal: Compound) -> bool:
        """Whether a literal is answered by facts alone, without Prolog."""
        return (
            literal.predicate in self.kb.relations
            and literal.predicate not in self.background
            and all(isinstance(arg, Var) or not any(variables(arg)) for arg in literal.args)
        )

    def _stored_lookup(
        self, pattern: Compound, inputs: list[Var], outputs: list[Var], choices: dict[Var, Choices]
    ) -> Lookup:
        table = self.kb.rows(pattern.predicate)
        for position, arg in enumerate(pattern.args):
            if not isinstance(arg, Var):
                table = table[table[:, position] == self.kb.symbols.code(arg)]
            elif (first := pattern.args.index(arg)) < position:
                table = table[table[:, position] == table[:, first]]
            elif arg in choices:
                table = table[np.isin(table[:, position], self.codes(choices[arg]))]
        positions = [pattern.args.index(each) for each in (*inputs, *outputs)]
        return Lookup(table.take(positions, axis=1), len(inputs))

    def _asked_lookup(
        self, pattern: Compound, inputs: list[Var], outputs: list[Var], choices: dict[Var, Choices]
    ) -> Lookup:
        self.prepare(pattern)
        goal: Term = pattern if pattern.args else pattern.name
        for slot, listed in choices.items():
            goal = compound(
                ",", compound(":", "lists", compound("member", slot, listed.values)), goal
            )

        def describe(values: tuple[Term, ...]) -> str:
            unknown: dict[Var, Term] = dict.fromkeys(variables(pattern), Var("_"))
            return f"in {substitute(pattern, unknown | dict(zip(inputs, values, strict=True)))}"

        def ask(table: Codes) -> tuple[Codes, Codes]:
            return self._importer.answers(goal, inputs, outputs, table, describe)

        return AskedLookup(len(inputs), len(outputs), ask)


def _is_plain_comparison(literal: Compound) -> bool:
    plain = all(isinstance(arg, Var | int | float) for arg in literal.args)
    return plain and literal.name in _COMPARE and len(literal.args) == 2
