"""Conjunctions with modes and open constants, as `rmode` and `lookahead` declare them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from protlog.bias.goals import AGGREGATE, NEGATION, plain_goals
from protlog.bias.syntax import Place, Statement
from protlog.engine.aggregates import FUNCTIONS
from protlog.engine.templates import Choices, Slot
from protlog.kb.errors import did_you_mean
from protlog.kb.terms import (
    COMPARISONS,
    Compound,
    Term,
    Var,
    conjoined,
    conjuncts,
    map_variables,
    plain_text,
    term_text,
    variables,
)

INPUT, OUTPUT, DIFFERENT = "+", "-", "\\"
"""A mode is one or more of these."""

_MODE = re.compile(r"(?=.)\+?-?\\?")
_LIKE_AN_ID = re.compile(r"GO|[A-Z]{2,}\d{4,}")
_OWN_NAME = re.compile(r"^_(?:([A-Z][a-z]+)_$|\d+(?=_$))")  # _Result_ is Result, and _7_ is _
_SUMS = frozenset((*COMPARISONS, "is", "+", "-", "*", "/"))  # where -X is a negative number
_GENERATOR_OPTIONS = ("vars", "models", "subst", "min", "preprocessing")
_GENERATOR_FORMS = "#(Variable: Goal, Test) or #(Examples*Answers*Variable: Goal, Test)"


def key_mark(position: int = 0) -> Var:
    """In a conjunction, this stands for the example's key itself, whatever the query holds."""
    return Var(f"_Key{position}_")


@dataclass(frozen=True, eq=False)
class Generator:
    """The constants that a goal gives for some of its variables: `#(V: Goal, ...)`."""

    variables: tuple[Var, ...]
    goal: Compound
    place: Place
    examples: float = 0
    """In how many of a node's examples the goal runs. With 0 it runs once, in the background."""
    answers: float = math.inf
    """The most that are kept from each run."""
    least: int = 1
    """The fewest examples that must give an answer."""


@dataclass(eq=False)
class Conjunction:
    """Literals whose modes and `#` marks have been lifted out, leaving plain variables."""

    place: Place
    literals: list[Compound] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    modes: dict[Var, str] = field(default_factory=dict)
    slots: dict[Var, Slot | Generator] = field(default_factory=dict)
    groups: dict[tuple[Var, ...], Choices | Generator] = field(default_factory=dict)
    """Constants that are chosen together, as tuples."""

    @property
    def goals(self) -> list[tuple[Compound, Place]]:
        """The plain goals, taken out of any negation or aggregate."""
        pairs = zip(self.literals, self.places, strict=True)
        return [(goal, place) for literal, place in pairs for goal in plain_goals(literal)]

    @property
    def generators(self) -> list[Generator]:
        sources = (*self.slots.values(), *self.groups.values())
        return [each for each in sources if isinstance(each, Generator)]


@dataclass(frozen=True, eq=False)
class Rmode:
    conjunction: Conjunction
    limit: int | None

    def __str__(self) -> str:
        """Much as it was written, with `#` for any open constant."""
        conjunction, marked = self.conjunction, set[Var]()
        grouped = [each for members in conjunction.groups for each in members]

        def written(variable: Var) -> Var:
            if variable in (*conjunction.slots, *grouped):
                return Var("#")
            if variable == key_mark():
                return Var("Model")
            mode = "" if variable in marked else conjunction.modes.get(variable, "")
            marked.add(variable)
            return Var(mode + _OWN_NAME.sub(r"\1", variable.name))

        return ", ".join(term_text(map_variables(each, written)) for each in conjunction.literals)


@dataclass(frozen=True, eq=False)
class Lookahead:
    pattern: Conjunction
    conjunction: Conjunction


@dataclass(frozen=True, eq=False)
class AutoLookahead:
    """After the pattern, any rmode that takes one of these variables as an input."""

    pattern: Conjunction
    variables: tuple[Var, ...]


@dataclass(frozen=True, eq=False)
class Constraint:
    pattern: Conjunction
    goal: Term


def read_limit(term: Term, statement: Statement) -> tuple[int | None, Term]:
    """Take `N:` off a declaration."""
    if not (isinstance(term, Compound) and term.predicate == (":", 2)):
        return None, term
    count, term = term.args
    if count != "inf" and not (isinstance(count, int) and count > 0):
        raise statement.error(
            f"this rmode can never apply: its limit is {term_text(count)}. "
            "Write a whole number from 1 before the colon, or no limit."
        )
    return count if isinstance(count, int) else None, term


def read_rmode(term: Term, statement: Statement) -> Rmode:
    limit, term = read_limit(term, statement)
    return Rmode(read_conjunction(term, statement), limit)


def read_conjunction(term: Term, statement: Statement, bound: Iterable[Var] = ()) -> Conjunction:
    """The `bound` variables have values already, as those of a lookahead's pattern do."""
    return _Reader(statement, set(bound)).read(term)


def is_mode(name: str) -> bool:
    return bool(_MODE.fullmatch(name))


def atom_of(term: Term) -> Term:
    """An operator that stands alone, such as `+` in a list, is an atom."""
    return term.name if isinstance(term, Compound) and not term.args else term


class _Reader:
    def __init__(self, statement: Statement, seen: set[Var]) -> None:
        self._statement = statement
        self._conjunction = Conjunction(statement.place)
        self._seen = seen
        self._closed: set[Var] = set()  # those that were local to an earlier literal
        self._numbered: dict[int, list[Var]] = {}

    def read(self, term: Term) -> Conjunction:
        conjunction = self._conjunction
        for literal, place in self._literals(term):
            conjunction.literals.append(literal)
            conjunction.places.append(place)
        for number, members in self._numbered.items():
            if len(members) > 1:
                self._group(number, members)
        return conjunction

    def _literals(self, term: Term) -> Iterator[tuple[Compound, Place]]:
        for part in conjuncts(term):
            place = self._statement.place_of(part)
            match part:
                case Compound("#", (generated,)):
                    yield from self._literals(self._generated(generated, part))
                case Compound("\\+" | "not", (inner,)):
                    yield Compound(NEGATION.name, self._enclosed(inner)), place
                case Compound("aggregate", (function, inner, value, result)):
                    named, local = self._function(function, part), self._enclosed(inner, value)
                    yield Compound(AGGREGATE.name, (named, *local, self._argument(result))), place
                case Compound(";" | "->" as name, (_, _)):
                    raise self._statement.error(
                        f"`{name}` is not supported in a mode. "
                        "Put it in a background clause, and give that clause a mode.",
                        part,
                    )
                case Compound(name, arguments):
                    yield Compound(name, tuple(map(self._argument, arguments))), place
                case str():
                    yield Compound(part, ()), place
                case _:
                    message = f"{term_text(part)} is not a goal. Write name(Arguments)."
                    raise self._statement.error(message, part)

    def _enclosed(self, inner: Term, *values: Term) -> tuple[Term, ...]:
        outside = set(self._seen)
        goals = conjoined([literal for literal, _ in self._literals(inner)])
        read = (goals, *map(self._argument, values))
        generated = {each for one in self._conjunction.generators for each in one.variables}
        inputs = {each for each, mode in self._conjunction.modes.items() if INPUT in mode}
        self._closed |= self._seen - outside - generated - inputs
        return read

    def _function(self, function: Term, aggregate: Term) -> Term:
        listed = self._argument(function)
        slot = self._conjunction.slots.pop(listed, None) if isinstance(listed, Var) else None
        for name in slot.values if isinstance(slot, Choices) else (listed,):
            if name not in FUNCTIONS:
                hint = did_you_mean(plain_text(name), FUNCTIONS)
                message = f"an aggregate starts with one of {', '.join(FUNCTIONS)}.{hint}"
                raise self._statement.error(message, aggregate)
        if isinstance(listed, Var) and isinstance(slot, Choices):
            self._conjunction.groups[listed,] = Choices(tuple(zip(slot.values, strict=True)))
        return listed

    def _generated(self, term: Term, whole: Term) -> Term:
        """Note a generator, and give the test that it is for."""
        options: dict[str, Term] = {}
        match term:
            case Compound(",", (Compound(":", (Compound() as goal, tuple() as pairs)), test)):
                for pair in pairs:
                    match pair:
                        case Compound("=", (str(name), value)) if name in _GENERATOR_OPTIONS:
                            options[name] = value
                        case _:
                            known = ", ".join(_GENERATOR_OPTIONS)
                            message = f"a generator's options are name=Value, for {known}."
                            raise self._statement.error(message, whole)
            case Compound(",", (Compound(":", (wanted, Compound() as goal)), test)):
                options["vars"] = wanted
                match wanted:
                    case Compound("*", (Compound("*", (examples, answers)), inner)):
                        options = {"vars": inner, "models": examples, "subst": answers}
            case _:
                raise self._statement.error(f"a generator is written {_GENERATOR_FORMS}.", whole)
        goal, chosen = _unmarked(goal), tuple(dict.fromkeys(variables(options.get("vars", ()))))
        for variable in set(chosen) - (set(variables(goal)) & set(variables(test))):
            message = f"{variable.name} must occur in the goal and in the test after it."
            raise self._statement.error(message, whole)
        given: dict[str, Term] = {"models": "no", "subst": "inf", "min": 1, **options}
        examples = 0 if given["models"] == "no" else self._count(given["models"], whole)
        answers, least = self._count(given["subst"], whole), self._count(given["min"], whole)
        if not chosen or least == math.inf:
            raise self._statement.error(f"a generator is written {_GENERATOR_FORMS}.", whole)
        place = self._statement.place_of(whole)
        generator = Generator(chosen, goal, place, examples, answers, int(least))
        if len(chosen) == 1:
            self._conjunction.slots[chosen[0]] = generator
        else:
            self._conjunction.groups[chosen] = generator
        return test

    def _count(self, term: Term, generator: Term) -> float:
        if term == "inf" or (isinstance(term, int) and term > 0):
            return term if isinstance(term, int) else math.inf
        message = f"a generator's counts are whole numbers from 1 or inf, not {term_text(term)}."
        raise self._statement.error(message, generator)

    def _argument(self, term: Term) -> Term:
        match term:
            case Compound(mode, () | (str(),)) if is_mode(mode):
                raise self._statement.error(
                    f"a mode goes before a variable, as in {mode}X. "
                    f"Types belong in type/1, and the constant is written '{mode}'.",
                    term,
                )
            case Var(name) | Compound(":", (Var(name), int())) if _LIKE_AN_ID.fullmatch(name):
                raise self._statement.error(
                    f"Prolog reads {name} as a variable. If it is an id, put quotes round it.", term
                )
            case Compound(mode, (Var() as variable,)) if is_mode(mode):
                self._conjunction.modes.setdefault(variable, mode)
                term = variable
        return self._without_marks(term)

    def _without_marks(self, term: Term) -> Term:
        match term:
            case Compound("#", () | (_,)):
                return self._slot(term)
            case Compound(name, arguments):
                return Compound(name, tuple(map(self._without_marks, arguments)))
            case tuple():
                return tuple(map(self._without_marks, term))
            case Var(name) if term in self._closed:
                raise self._statement.error(
                    f"{name} has no value outside the negation or aggregate where it first occurs. "
                    "Bind it in a literal before that, or use another variable.",
                    term,
                )
            case Var():
                self._seen.add(term)
        return term

    def _slot(self, mark: Compound) -> Var:
        variable = Var(f"_Slot{len(self._conjunction.slots) + len(self._conjunction.groups)}_")
        source = mark.args
        match source:
            case (int(number),) | (Compound(",", (int(number), _)),):
                self._numbered.setdefault(number, []).append(variable)
                source = tuple(conjuncts(source[0]))[1:]
        slot: Slot
        match source:
            case ():
                slot = None
            case (Var() as slot,):
                self._without_marks(slot)
            case (tuple() as values,) if values and not any(variables(values)):
                slot = Choices(tuple(map(atom_of, values)))
            case _:
                raise self._statement.error(
                    "after # comes nothing, a variable, or a list of constants such as #[a, 'B']. "
                    "Names that start with a capital need quotes.",
                    mark,
                )
        self._conjunction.slots[variable] = slot
        return variable

    def _group(self, number: int, members: list[Var]) -> None:
        conjunction = self._conjunction
        slots = [conjunction.slots.get(each) for each in members]
        lists = [each.values for each in slots if isinstance(each, Choices)]
        sources = tuple(each for each in slots if isinstance(each, Var))
        firsts = [
            next((goal for goal, _ in conjunction.goals if each in variables(goal)), None)
            for each in sources
        ]
        goals = [goal for goal, _ in conjunction.goals if goal in firsts]
        group: Choices | Generator
        if not lists and not sources:
            return  # a join finds only combinations that occur
        if len(lists) == len(members) and len(set(map(len, lists))) == 1:
            group = Choices(tuple(zip(*lists, strict=True)))
        elif len(sources) == len(members) and None not in firsts:
            goal = conjoined(goals)
            assert isinstance(goal, Compound)
            group = Generator(sources, goal, conjunction.place, math.inf)
        else:
            raise self._statement.error(
                f"the constants of group {number} must be of one kind: all #{number}, all "
                f"#({number}, Variable), or all #({number}, List) with lists of one length."
            )
        conjunction.groups[tuple(members)] = group
        for each in members:
            conjunction.slots.pop(each, None)


def _unmarked(goal: Compound) -> Compound:
    """Modes mean nothing in a generator's goal, whose variables are its own."""

    def plain(term: Term) -> Term:
        match term:
            case Compound(mode, (Var() as variable,)) if is_mode(mode) and goal.name not in _SUMS:
                return variable
        return _unmarked(term) if isinstance(term, Compound) else term

    return Compound(goal.name, tuple(map(plain, goal.args)))
