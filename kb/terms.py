"""Prolog terms as Python values, and their text.

An atom is a `str`, a number is a number and a list is a `tuple`.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from typing import ClassVar, NamedTuple


class Predicate(NamedTuple):
    name: str
    arity: int

    def __str__(self) -> str:
        return f"{atom_text(self.name)}/{self.arity}"

    def as_term(self) -> Compound:
        return Compound("/", (self.name, self.arity))


_predicate = cache(Predicate)


class Var:
    """There is one object for each name, so that hashing and comparing take no Python call."""

    __slots__ = ("name",)
    __match_args__ = ("name",)
    _named: ClassVar[dict[str, Var]] = {}
    name: str

    def __new__(cls, name: str) -> Var:
        if name not in cls._named:
            variable = super().__new__(cls)
            variable.name = name
            cls._named.setdefault(name, variable)
        return cls._named[name]

    def __reduce__(self) -> tuple[type[Var], tuple[str]]:
        return Var, (self.name,)

    def __repr__(self) -> str:
        return f"Var({self.name!r})"


@dataclass(frozen=True, slots=True)
class String:
    """A Prolog string, which does not unify with the atom of the same text."""

    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Compound:
    name: str
    args: tuple[Term, ...]

    @property
    def predicate(self) -> Predicate:
        return _predicate(self.name, len(self.args))

    def __eq__(self, other: object) -> bool:
        # Python holds 1 and 1.0 equal; Prolog does not.
        return (
            isinstance(other, Compound) and self.name == other.name and _same(self.args, other.args)
        )

    def __hash__(self) -> int:
        return hash((self.name, self.args))

    def __str__(self) -> str:
        return term_text(self)


type Number = int | float | Fraction
type Term = str | Number | Var | String | Compound | tuple["Term", ...]

COMPARISONS = ("<", "=<", ">", ">=", "=:=", "=\\=")
_INFIX = frozenset((*COMPARISONS, "=", "\\=", "==", "\\==", "is", "+", "-", "*", "/"))
_WORD_OPERATORS = frozenset(
    "as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent "
    "multifile public rdiv rem table tdiv thread_initialization thread_local tnot volatile "
    "xor".split()
)
_BARE_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]")


def _same(left: Term, right: Term) -> bool:
    if isinstance(left, tuple) and isinstance(right, tuple):
        return left == right and all(map(_same, left, right, strict=True))
    return type(left) is type(right) and left == right


def compound(name: str, *args: Term) -> Compound:
    return Compound(name, args)


def conjoined(goals: Sequence[Term]) -> Term:
    return reduce(lambda rest, goal: Compound(",", (goal, rest)), reversed(goals))


def conjuncts(term: Term) -> Iterator[Term]:
    while isinstance(term, Compound) and term.predicate == (",", 2):
        yield from conjuncts(term.args[0])
        term = term.args[1]
    yield term


def _quoted(text: str, quote: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(
        lambda match: "\\\\" if match[0] == "\\" else f"\\x{ord(match[0]):x}\\", text
    )
    return quote + escaped.replace(quote, "\\" + quote) + quote


def atom_text(atom: str) -> str:
    """An atom as Prolog reads it back, whatever characters it holds."""
    if _BARE_ATOM.fullmatch(atom) and atom not in _WORD_OPERATORS:
        return atom
    return _quoted(atom, "'")


def _float_text(number: float) -> str:
    if math.isnan(number):
        return "1.5NaN"
    if math.isinf(number):
        return "1.0Inf" if number > 0 else "-1.0Inf"
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e")


def term_text(term: Term) -> str:
    """A term as Prolog source."""
    if isinstance(term, str):
        return atom_text(term)
    if isinstance(term, float):
        return _float_text(term)
    if isinstance(term, int):
        return str(term)
    if isinstance(term, Var):
        return term.name
    if isinstance(term, tuple):
        return f"[{', '.join(map(term_text, term))}]"
    if isinstance(term, String):
        return _quoted(term.text, '"')
    if isinstance(term, Fraction):
        return f"{term.numerator}r{term.denominator}"
    if _is_infix(term):
        left, right = (
            f"({arg})" if _is_infix(arg) or _is(arg, "\\+", 1) else term_text(arg)
            for arg in term.args
        )
        return f"{left} {term.name} {right}"
    if term.predicate == ("\\+", 1):
        return f"\\+ {term_text(term.args[0])}"
    if term.predicate == (",", 2):
        first, rest = map(term_text, term.args)
        return f"({first}, {rest[1:-1] if _is(term.args[1], ',', 2) else rest})"
    if not term.args:
        return atom_text(term.name)
    return f"{atom_text(term.name)}({', '.join(map(term_text, term.args))})"


def _is_infix(term: Term) -> bool:
    return isinstance(term, Compound) and len(term.args) == 2 and term.name in _INFIX


def _is(term: Term, name: str, arity: int) -> bool:
    return isinstance(term, Compound) and term.predicate == (name, arity)


def plain_text(term: Term) -> str:
    """A term as it appears in a table: an atom without its quotes."""
    return term if isinstance(term, str) else term_text(term)


def variables(term: Term) -> Iterator[Var]:
    """Every occurrence of a variable, from left to right."""
    for part in term.args if type(term) is Compound else term if type(term) is tuple else (term,):
        if type(part) is Var:
            yield part
        elif type(part) is Compound or type(part) is tuple:
            yield from variables(part)


def map_variables(term: Term, replace: Callable[[Var], Term]) -> Term:
    if isinstance(term, Var):
        return replace(term)
    if isinstance(term, Compound):
        return Compound(term.name, tuple(map_variables(arg, replace) for arg in term.args))
    if isinstance(term, tuple):
        return tuple(map_variables(item, replace) for item in term)
    return term


def substitute(literal: Compound, values: Mapping[Var, Term]) -> Compound:
    def value(variable: Var) -> Term:
        return values.get(variable, variable)

    return Compound(literal.name, tuple([map_variables(arg, value) for arg in literal.args]))
