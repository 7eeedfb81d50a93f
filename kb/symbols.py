"""Integer codes for the constants in facts, so that relations are plain integer columns."""

import math
from collections.abc import Hashable, Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from protlog.kb.terms import Term, term_text

type Codes = NDArray[np.int32]

_LARGEST_EXACT_INTEGER = 2**53


class Symbols:
    """A growing table of ground terms. Two terms share a code exactly when they unify."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._codes: dict[Hashable, int] = {}
        self._numbers = np.empty(0)

    def code(self, term: Term) -> int:
        code = self._codes.setdefault(_identity(term), len(self.terms))
        if code == len(self.terms):
            self.terms.append(term)
        return code

    def encode(self, terms: Iterable[Term]) -> Codes:
        return np.fromiter(map(self.code, terms), dtype=np.int32)

    def decode(self, codes: Codes) -> list[Term]:
        return list(map(self.terms.__getitem__, codes.tolist()))

    def texts(self, codes: Codes) -> list[str]:
        """The Prolog source of each code's term, formatting each distinct term once."""
        distinct, positions = np.unique(codes, return_inverse=True)
        texts = [term_text(term) for term in self.decode(distinct)]
        return list(map(texts.__getitem__, positions.tolist()))

    @property
    def numbers(self) -> NDArray[np.float64]:
        """Each code's value as a float, or NaN where no float stands for it."""
        if len(self._numbers) < len(self.terms):
            fresh = np.fromiter(map(_as_float, self.terms[len(self._numbers) :]), dtype=float)
            self._numbers = np.concatenate([self._numbers, fresh])
        return self._numbers


def _identity(term: Term) -> Hashable:
    if isinstance(term, str | int):
        return term
    return (term_text(term),)


def _as_float(term: Term) -> float:
    if isinstance(term, str):
        return math.nan
    if isinstance(term, float):
        return term
    if (
        isinstance(term, int | Fraction)
        and -_LARGEST_EXACT_INTEGER <= term <= _LARGEST_EXACT_INTEGER
    ):
        return float(term)
    return math.nan


def order_key(term: Term) -> tuple[int, float | Fraction, str]:
    """Sorts numbers by value, then atoms, then everything else, as Prolog's `sort/2` does."""
    if isinstance(term, str):
        return (1, 0, term)
    if isinstance(term, int | float | Fraction):
        return (0, term, type(term).__name__)
    return (2, 0, term_text(term))
