"""What is to be learned: the predicate that links examples to their classes or values."""

from dataclasses import dataclass

from protlog.bias.syntax import Place, Statement
from protlog.engine.templates import KEY
from protlog.kb import contract
from protlog.kb.terms import Compound, Predicate, Term, Var

FORM = "predict(name(+keytype, -classtype))"
SEVERAL_KEYS = "key"
"""An example with several keys is the term `key(First, Second)`."""
SEVERAL_VALUES = "values"


@dataclass(frozen=True)
class Target:
    predicate: Predicate = contract.CLASS
    key_positions: tuple[int, ...] = (0,)
    key_types: tuple[Term | None, ...] = ("protein",)
    place: Place | None = None
    answers: frozenset[Predicate] = frozenset()
    """Further predicates that state the class, and which no test may read."""

    @property
    def key_position(self) -> int:
        return self.key_positions[0]

    @property
    def key_type(self) -> Term | None:
        return self.key_types[0]

    @property
    def key_variables(self) -> tuple[Var, ...]:
        """What stands for the example in a template: `KEY`, or a variable for each part."""
        count = len(self.key_positions)
        return tuple(Var(f"{KEY.name}{n + 1}") for n in range(count)) if count > 1 else (KEY,)

    @property
    def goal(self) -> Compound:
        """The target with nothing bound."""
        return Compound(self.predicate.name, (Var("_"),) * self.predicate.arity)

    def pair(self, arguments: tuple[Term, ...]) -> tuple[Term, Term]:
        """The example and the class in one of its facts."""
        keys = tuple(arguments[each] for each in self.key_positions)
        rest = tuple(each for at, each in enumerate(arguments) if at not in self.key_positions)
        return _joined(SEVERAL_KEYS, keys), _joined(SEVERAL_VALUES, rest)


def _joined(name: str, parts: tuple[Term, ...]) -> Term:
    return parts[0] if len(parts) == 1 else Compound(name, parts)


def read_target(head: Compound, statement: Statement) -> Target:
    """`#`, which is how Aleph marks a class, counts as `-`."""
    modes = {arg.name if isinstance(arg, Compound) else None for arg in head.args}
    if not modes or not modes <= {"+", "-", "#"}:
        raise statement.error(f"the target takes keys and one class: {FORM}.", head)
    keys = {at: a for at, a in enumerate(head.args) if isinstance(a, Compound) and a.name == "+"}
    types = (key.args[0] if key.args else None for key in keys.values())
    named = tuple(each if isinstance(each, str) else None for each in types)
    return Target(head.predicate, tuple(keys), named, statement.place_of(head))
