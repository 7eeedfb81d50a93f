"""A bias: the declarations and settings that together say what may be learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from protlog.bias.goals import has_aggregate
from protlog.bias.modes import (
    AutoLookahead,
    Conjunction,
    Constraint,
    Generator,
    Lookahead,
    Rmode,
    key_mark,
)
from protlog.bias.settings import Settings
from protlog.bias.target import Target
from protlog.kb.terms import COMPARISONS, Compound, Predicate, Term, Var

_UNTYPED_OPERATORS = frozenset((*COMPARISONS, "=", "\\=", "==", "\\==", "is"))


@dataclass(frozen=True, eq=False)
class Discretization:
    goal: Conjunction
    variable: Var
    bounds: int | None


@dataclass
class Bias:
    """What may be learned."""

    file: str
    target: Target = field(default_factory=Target)
    settings: Settings = field(default_factory=Settings)
    rmodes: list[Rmode] = field(default_factory=list)
    lookaheads: list[Lookahead] = field(default_factory=list)
    auto_lookaheads: list[AutoLookahead] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    root: Conjunction | None = None
    types: dict[Predicate, list[tuple[Term, ...]]] = field(default_factory=dict)
    discretizations: list[Discretization] = field(default_factory=list)
    euclids: list[tuple[Conjunction, Var]] = field(default_factory=list)
    """The goals that give the values to predict, if no predicate does."""
    ignored: list[str] = field(default_factory=list)
    is_shipped: bool = False
    background: str = ""
    """The file's own clauses, on their own lines, with everything else blanked out."""

    @property
    def typed(self) -> bool:
        return self.settings.typed_language == "yes"

    @property
    def has_models(self) -> bool:
        return self.settings.load != "key"

    @property
    def is_regression(self) -> bool:
        return self.settings.tilde_mode == "regression"

    @property
    def conjunctions(self) -> list[Conjunction]:
        """Everything that can become part of a rule."""
        declarations: list[Rmode | Lookahead] = [*self.rmodes, *self.lookaheads]
        return [each.conjunction for each in declarations] + ([self.root] if self.root else [])

    @property
    def generators(self) -> list[Generator]:
        return [generator for each in self.conjunctions for generator in each.generators]

    @property
    def aggregates(self) -> bool:
        goals = (goal for each in self.conjunctions for goal in each.literals)
        return any(map(has_aggregate, goals))

    @property
    def key_types(self) -> list[Term | None]:
        """As `predict` names them, or else as the target's `type` does."""
        target, declared = self.target, self.types.get(self.target.predicate, [])
        return [
            next((of for of in (stated, *(t[at] for t in declared)) if isinstance(of, str)), None)
            for at, stated in zip(target.key_positions, target.key_types, strict=True)
        ]

    def signatures(self, literal: Compound) -> Sequence[tuple[Term | None, ...]]:
        """The ways in which a literal's arguments may be typed; none if it lacks a type/1."""
        if self.typed and literal.predicate in self.types:
            return self.types[literal.predicate]
        untyped = set(literal.args) <= {key_mark()} or literal.name in _UNTYPED_OPERATORS
        return [(None,) * len(literal.args)] if untyped or not self.typed else []

    def keys_in(self, goals: Sequence[Compound], spared: Sequence[Var] = ()) -> dict[Var, int]:
        """The variables of some goals that stand for the example, each with its key's number.

        They are found by their declared types, or else as the first arguments.
        """
        if self.has_models:
            return {key_mark(): 0}
        typed = [
            pair
            for goal in goals
            for pair in zip(goal.args, self.types.get(goal.predicate, [()])[0], strict=False)
        ]
        keys: dict[Var, int] = {}
        first = goals[0].args
        for number, wanted in enumerate(self.key_types):
            by_place = number < len(first) and not (wanted and goals[0].predicate in self.types)
            fitting = (arg for arg, of in typed if of == wanted and arg not in keys)
            key = next(fitting, first[number] if by_place else None)
            if isinstance(key, Var) and key not in spared:
                keys[key] = number
        return keys
