"""Conjunctions with modes and open constants, as `rmode` and `lookahead` declare them."""

import re
from dataclasses import dataclass, field

from protlog.bias.syntax import Place, Statement, conjuncts
from protlog.engine.templates import Choices, Slot
from protlog.kb.terms import Compound, Term, Var, term_text, variables

INPUT, OUTPUT, EITHER = "+", "-", "+-"

_LIKE_AN_ID = re.compile(r"GO|[A-Z]{2,}\d{4,}")
_CONTROL = frozenset({("\\+", 1), ("not", 1), (";", 2), ("->", 2)})


@dataclass(frozen=True, eq=False)
class Generator:
    """The constants that a goal gives for one of its variables: `#(V: Goal, ...)`."""

    variable: Var
    goal: Compound
    place: Place


@dataclass(eq=False)
class Conjunction:
    """Literals whose modes and `#` marks have been lifted out, leaving plain variables."""

    place: Place
    literals: list[Compound] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    modes: dict[Var, str] = field(default_factory=dict)
    slots: dict[Var, Slot | Generator] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Rmode:
    conjunction: Conjunction
    limit: int | None


@dataclass(frozen=True, eq=False)
class Lookahead:
    pattern: Conjunction
    conjunction: Conjunction


def read_rmode(term: Term, statement: Statement) -> Rmode:
    limit = None
    if isinstance(term, Compound) and term.predicate == (":", 2):
        count, term = term.args
        if count != "inf" and not (isinstance(count, int) and count > 0):
            raise statement.error(
                f"this rmode can never apply: its limit is {term_text(count)}. "
                "Write a whole number from 1 before the colon, or no limit."
            )
        limit = count if isinstance(count, int) else None
    return Rmode(read_conjunction(term, statement), limit)


def read_conjunction(term: Term, statement: Statement) -> Conjunction:
    conjunction = Conjunction(statement.place)
    _add(term, conjunction, statement)
    return conjunction


def _add(term: Term, conjunction: Conjunction, statement: Statement) -> None:
    for part in conjuncts(term):
        literal = Compound(part, ()) if isinstance(part, str) else part
        if not isinstance(literal, Compound):
            raise statement.error(f"{term_text(part)} is not a goal. Write name(Arguments).", part)
        if literal.predicate == ("#", 1):
            _add_generated(literal, conjunction, statement)
        elif literal.predicate in _CONTROL:
            raise statement.error(
                f"`{literal.name}` is not supported in a mode. "
                "Put it in a background clause, and give that clause a mode.",
                part,
            )
        else:
            arguments = tuple(_argument(arg, conjunction, statement) for arg in literal.args)
            conjunction.literals.append(Compound(literal.name, arguments))
            conjunction.places.append(statement.place_of(part))


def _add_generated(term: Compound, conjunction: Conjunction, statement: Statement) -> None:
    match term.args[0]:
        case Compound(",", (Compound(":", (Var() as variable, Compound() as goal)), body)):
            if variable not in set(variables(goal)) & set(variables(body)):
                message = f"{variable.name} must occur in the goal and in the test after it."
                raise statement.error(message, term)
            conjunction.slots[variable] = Generator(variable, goal, statement.place_of(term))
            _add(body, conjunction, statement)
        case _:
            raise statement.error(
                "this form of generator is not supported. Write #(Variable: Goal, Test).", term
            )


def _argument(term: Term, conjunction: Conjunction, statement: Statement) -> Term:
    match term:
        case Compound("+" | "-" | "+-" as mode, (Var() as variable,)):
            conjunction.modes.setdefault(variable, mode)
            return variable
        case Compound("+" | "-" | "+-" as mode, () | (str(),)):
            raise statement.error(
                f"a mode goes before a variable, as in {mode}X. "
                f"Types belong in type/1, and the constant is written '{mode}'.",
                term,
            )
        case Var(name) | Compound(":", (Var(name), int())) if _LIKE_AN_ID.fullmatch(name):
            raise statement.error(
                f"Prolog reads {name} as a variable. If it is an id, put quotes round it.", term
            )
        case Compound(mode, (Var(),)) if mode.endswith("\\"):
            raise statement.error(
                f"the mode {mode} is not supported. Write -X, and then X \\== Y as a literal.", term
            )
    return _without_marks(term, conjunction, statement)


def _without_marks(term: Term, conjunction: Conjunction, statement: Statement) -> Term:
    slot: Slot
    match term:
        case Compound("#", ()):
            slot = None
        case Compound("#", (Var() as source,)):
            slot = source
        case Compound("#", (tuple() as values,)) if values and not any(variables(values)):
            slot = Choices(tuple(map(_constant, values)))
        case Compound("#", _):
            raise statement.error(
                "after # comes nothing, a variable, or a list of constants such as #[a, 'B']. "
                "Names that start with a capital need quotes.",
                term,
            )
        case Compound(name, arguments):
            return Compound(
                name, tuple(_without_marks(a, conjunction, statement) for a in arguments)
            )
        case _:
            return term
    variable = Var(f"_Slot{len(conjunction.slots)}_")
    conjunction.slots[variable] = slot
    return variable


def _constant(term: Term) -> Term:
    return term.name if isinstance(term, Compound) and not term.args else term
