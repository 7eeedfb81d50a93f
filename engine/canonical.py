"""Reading the terms that SWI-Prolog's `write_canonical/1` writes: no operators, no layout."""

import math
import re
from fractions import Fraction

from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, Number, String, Term, Var

_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\|[0-7]+\\|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_TOKEN = re.compile(
    rf"""'[^'\\]*(?:{_ESCAPE}[^'\\]*)*'\(?|"[^"\\]*(?:{_ESCAPE}[^"\\]*)*"|\[\]\(?|\{{\}}\(?"""
    r"""|[^'",()\[\]{}|]+\(?|[^,]"""
)
_CONTROLS = dict(zip("abefnrstv", "\a\b\x1b\f\n\r \t\v", strict=True))


def parse(text: str) -> Term:
    constants: dict[str, Term] = {}  # most tokens recur
    items: list[Term] = []
    opener = ""
    outer: list[tuple[str, list[Term]]] = []
    for token in _TOKEN.findall(text):
        if token in constants:
            items.append(constants[token])
        elif token[-1] in "([{|":
            outer.append((opener, items))
            opener, items = token, []
        elif token in (")", "]", "}"):
            term: Term = tuple(items)
            if opener == "|":
                term, (opener, heads) = items[0], outer.pop()
                for head in reversed(heads):
                    term = Compound("[|]", (head, term))
            elif opener != "[":
                term = Compound("{}" if opener == "{" else _name(opener[:-1]), tuple(items))
            opener, items = outer.pop()
            items.append(term)
        else:
            items.append(constants.setdefault(token, _constant(token)))
    return items[0]


def _constant(token: str) -> Term:
    first = token[0]
    if first == "'":
        return unescape(token[1:-1])
    if first == '"':
        return String(unescape(token[1:-1], '"'))
    if "0" <= first <= "9" or (first == "-" and token[1:2].isdigit()):
        return _number(token)
    if first == "_" or first.isupper():
        return Var(token)
    return () if token == "[]" else token


def _name(token: str) -> str:
    return unescape(token[1:-1]) if token.startswith("'") else token


def _number(token: str) -> Number:
    if token.endswith("Inf"):
        return math.copysign(math.inf, float(token[:-3]))
    if token.endswith("NaN"):
        return math.nan
    if "r" in token:
        return Fraction(token.replace("r", "/"))
    return float(token) if "." in token or "e" in token else int(token)


def unescape(text: str, quote: str = "'") -> str:
    """The characters that the inside of a quoted atom or string stands for."""
    if "\\" not in text and quote not in text:
        return text
    return re.sub(f"{_ESCAPE}|{quote}{quote}", _character, text)


def _character(match: re.Match[str]) -> str:
    escape = match[0][1:].removesuffix("\\") or "\\"  # a doubled quote loses its first too
    if len(match[0]) == 2:
        if escape not in _CONTROLS and escape not in "\\'\"`":
            raise InputError(f"\\{escape} is not a Prolog escape. Write a backslash as \\\\.")
        return _CONTROLS.get(escape, escape)
    return chr(int(escape[1:], 16) if escape[0] in "xuU" else int(escape, 8))
