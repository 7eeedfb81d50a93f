"""What learning gives: the rules of one learner or two, and all that a rules file needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from protlog.kb.terms import Predicate, Term
from protlog.learners.rule import Rule
lazy from protlog.learners.context import Context

type _Context = Context  # or the dataclass would import all that learning needs


class Part(Protocol):
    """One learner's trees. An ensemble's rules are many, so they are made only when asked for."""

    def rules(self) -> Iterable[Rule]: ...


@dataclass
class RuleList:
    listed: list[Rule]

    def rules(self) -> list[Rule]:
        return self.listed


@dataclass
class Shares:
    """How the counts in HMC's leaves become confidences."""

    classes: list[Term]
    priors: NDArray[np.float64]
    smoothing: float


@dataclass
class Pairs:
    """What a model compares proteins with. See `protlog.engine.pairs`."""

    method: str
    predicates: list[Predicate]
    """Those whose facts the method makes."""
    data: str
    """Facts for the end of the rules file, which the method reads."""


@dataclass
class Model:
    parts: dict[str, Part]
    """By learner, in the order in which they are asked."""
    context: _Context
    settings: dict[str, Term]
    threshold: float
    shares: Shares | None = None
    program: str = ""
    """Prolog of the learner's own: `own_opinion/4`, and perhaps `wording/2` and `grounds/3`."""
    pairs: Pairs | None = None
