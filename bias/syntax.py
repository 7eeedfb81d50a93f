"""From the text of a bias file to Prolog terms that know where they stand."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.exceptions import VisitError

from protlog.engine.canonical import unescape
from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, String, Term, Var

ALEPH_DIRECTIVES = frozenset({"modeh", "modeb", "mode", "determination", "set"})
"""These are settings, though written after `:-`."""


class Place(NamedTuple):
    file: str
    line: int | None = None
    column: int | None = None


@dataclass
class Statement:
    """The text up to a full stop."""

    place: Place
    span: tuple[int, int]
    names: set[str]
    """The atoms and functors in it."""
    head: str
    """Its first word."""
    is_clause: bool
    term: Term | None = None
    problem: InputError | None = None
    """Why it has no term. That is no fault in a background fact, which SWI-Prolog reads."""
    _places: dict[int, tuple[Term, Place]] = field(default_factory=dict)

    def place_of(self, part: Term) -> Place:
        return self._places[id(part)][1] if id(part) in self._places else self.place

    def error(self, message: str, part: Term | None = None) -> InputError:
        return InputError(message, *(self.place if part is None else self.place_of(part)))


@cache
def _parser() -> Lark:
    return Lark.open(
        "grammar.lark", __file__, parser="lalr", lexer="basic", start=["setting", "foreign"]
    )


def read_statements(text: str, file: str) -> Iterator[Statement]:
    tokens: list[Token] = []
    for token in _parser().lex(text):
        tokens.append(token)
        if token.type == "END":
            yield _statement(tokens, file)
            tokens = []
    if tokens:
        last = tokens[-1]
        stop = Token("END", ".", (last.end_pos or 1) - 1, last.end_line, last.end_column)
        statement = _statement([*tokens, stop], file)
        message = "syntax error: the file ends without a full stop. Add one here."
        statement.problem = statement.problem or InputError(message, file, stop.line, stop.column)
        yield statement


def _statement(tokens: list[Token], file: str) -> Statement:
    if tokens[0] == ":-" and tokens[1][:-1] in ALEPH_DIRECTIVES and tokens[1].type == "FUNCTOR":
        tokens = tokens[1:]
    first, last = tokens[0], tokens[-1]
    words = [token.rstrip("(").strip("'") for token in tokens]
    names = {
        word for word, token in zip(words, tokens, strict=True) if token.type in ("FUNCTOR", "NAME")
    }
    span = (first.start_pos or 0, (last.start_pos or 0) + 1)
    is_clause = any(token.type == "NECK" for token in tokens)
    statement = Statement(Place(file, first.line, first.column), span, names, words[0], is_clause)
    if not is_clause:
        try:
            statement.term = _parse(tokens, statement)
        except InputError as problem:
            statement.problem = problem
    return statement


def _parse(tokens: list[Token], statement: Statement) -> Term:
    parser = _parser().parse_interactive(start="setting")
    for position, token in enumerate(tokens):
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise _syntax_error(tokens[:position], token, statement.place.file) from None
    try:
        return _Terms(statement).transform(parser.feed_eof(tokens[-1]))  # type: ignore[no-untyped-call]
    except VisitError as error:
        raise statement.error(str(error.orig_exc)) from None
    except RecursionError:
        raise statement.error("this is nested too deeply. Split it up.") from None


def _syntax_error(before: list[Token], token: Token, file: str) -> InputError:
    unclosed: list[Token] = []
    for earlier in before:
        if earlier.type in ("FUNCTOR", "_OPEN", "_OPEN_LIST"):
            unclosed.append(earlier)
        elif earlier.type in ("_CLOSE", "_CLOSE_LIST"):
            unclosed.pop()
    previous = before[-1] if before else None
    if token in ("'", '"'):
        remedy = "this quote is never closed. Close it on the same line."
    elif token == "." and token.type != "END" and not unclosed:
        remedy = "a full stop needs a space or a new line after it."
    elif token == "<" or (token.startswith(">") and previous == "="):
        remedy = "Prolog writes these comparisons as =< and >=."
    elif previous is None or previous.type in ("_COMMA", "FUNCTOR", "COMPARE", "COLON", "_OPEN"):
        remedy = f"a term is missing before `{token}`."
    elif token.type in ("END", "_CLOSE", "_CLOSE_LIST") and unclosed:
        opener = unclosed[-1]
        remedy = (
            f"the `{opener}` at line {opener.line}, column {opener.column} is not closed. "
            f"Add `{']' if opener == '[' else ')'}`."
        )
    elif token.type in ("_CLOSE", "_CLOSE_LIST"):
        remedy = f"this `{token}` closes nothing. Remove it."
    elif not unclosed and previous.end_line != token.line:
        message = "syntax error: the full stop is missing. Add one here."
        return InputError(message, file, previous.end_line, previous.end_column)
    elif token == "(" and previous.type == "NAME":
        remedy = f"remove the space between `{previous}` and `(`."
    else:
        remedy = f"`{token}` cannot follow `{previous}`. Is a comma, a bracket or a quote missing?"
    return InputError(f"syntax error: {remedy}", file, token.line, token.column)


@v_args(inline=True)
class _Terms(Transformer[Token, Term]):
    def __init__(self, statement: Statement) -> None:
        super().__init__()
        self._statement = statement
        self._anonymous = count()

    def _placed(self, term: Term, token: Token) -> Term:
        place = Place(self._statement.place.file, token.line, token.column)
        self._statement._places[id(term)] = (term, place)
        return term

    def setting(self, term: Term, _: Token) -> Term:
        return term

    def infix(self, left: Term, operator: Token, right: Term) -> Term:
        return self._placed(Compound(str(operator), (left, right)), operator)

    def conjunction(self, left: Term, right: Term) -> Term:
        return Compound(",", (left, right))

    def prefix(self, operator: Token, term: Term) -> Term:
        if operator == "-" and isinstance(term, int | float):
            return -term
        return self._placed(Compound(str(operator), (term,)), operator)

    def bare(self, operator: Token) -> Term:
        """A mode or `#` with nothing after it, which differs from the quoted atom."""
        return self._placed(Compound(str(operator), ()), operator)

    def compound(self, functor: Token, arguments: tuple[Term, ...]) -> Term:
        return self._placed(Compound(_unquoted(functor[:-1]), arguments), functor)

    def atom(self, token: Token) -> Term:
        return _unquoted(token)

    def variable(self, token: Token) -> Term:
        name = f"_{next(self._anonymous)}_" if token == "_" else str(token)
        return self._placed(Var(name), token)

    def number(self, token: Token) -> Term:
        if token.startswith("0'"):
            return ord(unescape(token[2:])[0])
        return int(token) if token.isdigit() else float(token)

    def string(self, token: Token) -> Term:
        return String(_unquoted(token))

    def list(self, arguments: tuple[Term, ...] | None) -> Term:
        return arguments or ()

    def arguments(self, *terms: Any) -> tuple[Term, ...]:
        return terms


def _unquoted(text: str) -> str:
    quote = text[0]
    return unescape(text[1:-1], quote) if quote in "'\"" else str(text)
