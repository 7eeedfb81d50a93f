"""From the literals of a conjunction to the steps of a plan."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from protlog.engine.aggregates import inner_literals
from protlog.engine.lookups import Lookup
from protlog.engine.plans import Plan, Step
from protlog.engine.search import COMPARE, EQUAL, EXAMPLE, GREATER, IDENTICAL, JOIN, LESS
from protlog.engine.templates import Choices, Slot
from protlog.engine.views import EQUALITIES
from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, Term, Var, substitute, variables
lazy from protlog.engine.database import Database

_ORDERS = {
    "<": LESS,
    "=<": LESS + EQUAL,
    ">": GREATER,
    ">=": GREATER + EQUAL,
    "=:=": EQUAL,
    "=\\=": LESS + GREATER,
}


class Pattern(NamedTuple):
    """A way of calling a goal. Variables are named by role, so that equal ways share a lookup."""

    goal: Compound
    inputs: tuple[Var, ...]
    outputs: tuple[Var, ...]
    choices: tuple[tuple[Var, Choices], ...]


class OpenSlot(NamedTuple):
    """A slot that stands for the values of `source` in the solutions of some literals."""

    slot: Var
    source: Var
    literals: tuple[Compound, ...]
    slots: Mapping[Var, Slot]


def open_slots(
    database: Database, known: Collection[Var], literals: Sequence[Compound], slots: dict[Var, Slot]
) -> Iterator[OpenSlot]:
    """The slots whose values must be listed before there can be a plan, in the order of need."""
    met = set(known)
    for position, literal in enumerate(literals if slots else ()):
        before, mentioned = tuple(literals[:position]), list(dict.fromkeys(variables(literal)))
        fresh = [each for each in mentioned if each in slots and each not in met]
        unlisted = [each for each in fresh if not isinstance(slots[each], Choices)]
        for slot in unlisted:
            source = slots[slot]
            if source is None and _is_comparison(literal):
                source = next((each for each in mentioned if each in met), None)
            if slot in variables(inner := inner_literals(literal)):
                yield OpenSlot(slot, slot, before + inner, slots)
            elif isinstance(source, Var) and source in met:
                yield OpenSlot(slot, source, before, slots)
            elif source or not database.is_pure(literal):
                # After a cut or a negation, a constant may hold for examples that do not return it.
                others = {var: each for var, each in slots.items() if var not in unlisted}
                assert not isinstance(source, Choices)
                yield OpenSlot(slot, source or slot, (*before, literal), others)
        met.update(mentioned)


class Planner:
    """Gives each variable a register as the literals bind it, from left to right."""

    def __init__(
        self, database: Database, columns: Sequence[Var], slots: Mapping[Var, Slot]
    ) -> None:
        self._database = database
        self._choices = {var: slot for var, slot in slots.items() if isinstance(slot, Choices)}
        self.registers = {variable: EXAMPLE + at for at, variable in enumerate(columns)}
        self._columns = len(columns)
        self._free = EXAMPLE + len(columns)
        self._constants: dict[int, int] = {}
        self._steps: list[Step] = []

    def add(self, literals: Sequence[Compound], wanted: Collection[Var]) -> None:
        for position, literal in enumerate(literals):
            needed = {*wanted, *variables(tuple(literals[position + 1 :]))}
            if not (self._compare(literal) or self._equate(literal) or self._summarize(literal)):
                self._call(literal, needed)

    def plan(self, results: Sequence[Var]) -> Plan:
        if not all(each in self.registers for each in results):
            raise InputError(
                "this compares a variable that has no value. "
                "Mark it as an input, as in +X, or bind it in a literal before."
            )
        registers = [self.registers[each] for each in results]
        return Plan(self._columns, self._free, self._constants, self._steps, registers)

    def _compare(self, literal: Compound) -> bool:
        if not (_is_comparison(literal) and all(map(self._has_value, literal.args))):
            return False
        self._test(COMPARE, _ORDERS[literal.name], literal.args)
        return True

    def _equate(self, literal: Compound) -> bool:
        operator = self._database.equality(literal)
        if operator is None:
            return False
        for old, new in (literal.args, literal.args[::-1]):
            binds = operator == "=" or (operator == "==" and new in self._choices)
            if binds and isinstance(new, Var) and not self._is_ground(new) and self._is_ground(old):
                self.registers[new] = self._operand(old)
                if new in self._choices:
                    self._join(self._database.listed(self._choices[new], 1), [new], [])
                return True
        if not all(map(self._has_value, literal.args)):
            return False
        self._test(IDENTICAL, int(EQUALITIES[operator]), literal.args)
        return True

    def _summarize(self, literal: Compound) -> bool:
        inner = inner_literals(literal)
        if not inner:
            return False
        if literal.name == "\\+":
            equality = len(inner) == 1 and self._database.equality(inner[0])
            if equality and all(map(self._has_value, inner[0].args)):
                self._test(IDENTICAL, int(not EQUALITIES[equality]), inner[0].args)
                return True
        for variable in variables(inner):
            if variable in self._choices:
                self._operand(variable)
        if literal.name == "\\+":
            self._call(literal, ())
            return True
        summary = Var(f"Summary{self._free}")
        self._call(Compound(literal.name, (*literal.args[:3], summary)), (summary,))
        self.add([Compound("=", (summary, literal.args[3]))], set(variables(literal.args[3])))
        return True

    def _call(self, literal: Compound, needed: Collection[Var]) -> None:
        mentioned = dict.fromkeys(variables(literal))
        fresh = [each for each in mentioned if each not in self.registers]
        outputs = [each for each in fresh if each in needed]
        names: dict[Term, Var] = dict(zip(fresh, _named("_", len(fresh)), strict=True))
        names.update(zip(outputs, _named("Out", len(outputs)), strict=True))
        inputs: list[Term]
        if self._database.is_table(literal):
            # Constants are inputs too, so that one index serves them all.
            inputs = [arg for arg in literal.args if arg not in names]
            roles = iter(_named("In", len(inputs)))
            goal = Compound(
                literal.name, tuple([names.get(a) or next(roles) for a in literal.args])
            )
        else:
            inputs = [each for each in mentioned if each in self.registers]
            names.update(zip(inputs, _named("In", len(inputs)), strict=True))
            goal = substitute(literal, {each: names[each] for each in mentioned})
        choices = tuple([(names[var], self._choices[var]) for var in fresh if var in self._choices])
        pattern = Pattern(goal, _named("In", len(inputs)), _named("Out", len(outputs)), choices)
        self._join(self._database.lookup(pattern), inputs, outputs)

    def _test(self, kind: int, argument: int, terms: Sequence[Term]) -> None:
        operands = [self._operand(each) for each in terms]
        self._steps.append(Step(kind, argument, operands))

    def _join(self, lookup: Lookup, inputs: Sequence[Term], outputs: Sequence[Var]) -> None:
        operands = [self._operand(each) for each in inputs]
        targets = range(self._free, self._free + len(outputs))
        self._steps.append(Step(JOIN, lookup.address, operands, targets, lookup))
        self.registers.update(zip(outputs, targets, strict=True))
        self._free = targets.stop

    def _operand(self, term: Term) -> int:
        """The register of a term that has a value. A slot takes each of its choices from here."""
        if not isinstance(term, Var):
            self._constants[self._free] = self._database.kb.symbols.code(term)
            self._free += 1
            return self._free - 1
        if term not in self.registers:
            self._join(self._database.listed(self._choices[term], 0), [], [term])
        return self.registers[term]

    def _is_ground(self, term: Term) -> bool:
        return term in self.registers if isinstance(term, Var) else not any(variables(term))

    def _has_value(self, term: Term) -> bool:
        return self._is_ground(term) or term in self._choices


@cache
def _named(role: str, count: int) -> tuple[Var, ...]:
    return tuple(Var(f"{role}{index}") for index in range(count))


def _is_comparison(literal: Compound) -> bool:
    is_operator = literal.name in _ORDERS and len(literal.args) == 2
    return is_operator and all(isinstance(arg, Var | int | float) for arg in literal.args)
