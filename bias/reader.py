"""Reading a bias file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from protlog.bias import settings
from protlog.bias.modes import (
    Conjunction,
    Generator,
    Lookahead,
    Rmode,
    read_conjunction,
    read_rmode,
)
from protlog.bias.settings import Settings
from protlog.bias.syntax import Place, Statement, read_statements
from protlog.engine.templates import KEY
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, read_text
from protlog.kb.terms import Compound, Predicate, Term, Var, variables

DEFAULT_BIAS = Path(__file__).with_name("shipped") / "default.s"

_FORMS = {
    "predict": "predict(name(+keytype, -classtype))",
    "rmode": "rmode(Test) or rmode(N: Test), with brackets round a test of several literals",
    "lookahead": "lookahead(Pattern, Test), with brackets round a part of several literals",
    "type": "type(name(type1, type2, ...))",
    "to_be_discretized": "to_be_discretized(Goal, [Variable]), optionally with a count between",
    **{name: f"{name}(Value)" for name in settings.NAMES},
}


@dataclass(frozen=True)
class Target:
    predicate: Predicate = contract.CLASS
    key_positions: tuple[int, ...] = (0,)
    key_types: tuple[Term | None, ...] = ("protein",)
    place: Place | None = None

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
    types: dict[Predicate, list[tuple[Term, ...]]] = field(default_factory=dict)
    discretizations: list[Discretization] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    background: str = ""
    """The file's own clauses, on their own lines, with everything else blanked out."""

    @property
    def typed(self) -> bool:
        return self.settings.typed_language == "yes"

    @property
    def conjunctions(self) -> list[Conjunction]:
        """Everything that can become part of a rule."""
        return [each.conjunction for each in self.rmodes] + [
            each.conjunction for each in self.lookaheads
        ]

    @property
    def generators(self) -> list[Generator]:
        slots = (slot for each in self.conjunctions for slot in each.slots.values())
        return [slot for slot in slots if isinstance(slot, Generator)]


def read_bias(path: FilePath | None = None) -> Bias:
    """Read a bias file, or one that comes with protlog by its name: `default` or `context`."""
    shipped = {each.stem: each for each in DEFAULT_BIAS.parent.glob("*.s")}
    if path is None or (str(path) in shipped and not Path(path).is_file()):
        file = shipped[str(path or DEFAULT_BIAS.stem)]
        return parse_bias(read_text(file), file.name)
    return parse_bias(read_text(path), str(path))


def parse_bias(text: str, file: str = "bias") -> Bias:
    bias = Bias(file)
    problems: list[InputError] = []
    statements = list(read_statements(text, file))
    called = _called_names(statements)
    background = list(re.sub(r"[^\n]", " ", text))
    for statement in statements:
        name = statement.head
        if statement.is_clause or (name in called and name not in _FORMS):
            start, end = statement.span
            background[start:end] = text[start:end]
            continue
        if statement.problem:
            problems.append(statement.problem)
            continue
        try:
            _declare(bias, name, statement)
        except InputError as problem:
            problems.append(problem)
    if not problems and not bias.rmodes:
        problems.append(
            InputError("there is no rmode, so there is no test to learn. Add one.", file)
        )
    raise_together(problems)
    bias.background = "".join(background)
    return bias


def raise_together(problems: list[InputError]) -> None:
    if problems:
        raise InputError("\n".join(dict.fromkeys(map(str, problems))))


def _called_names(statements: list[Statement]) -> set[str]:
    """A fact that a mode or a clause mentions is background knowledge, not a misspelt setting."""
    users = (each for each in statements if each.is_clause or each.head in _FORMS)
    return {name for each in users for name in each.names}


def _declare(bias: Bias, name: str, statement: Statement) -> None:
    arguments = statement.term.args if isinstance(statement.term, Compound) else ()
    match name, arguments:
        case "predict", (Compound() as head,):
            if bias.target.place:
                raise statement.error("there is a predict already. Keep one of them.")
            bias.target = _target(head, statement)
        case "rmode", (term,):
            bias.rmodes.append(read_rmode(term, statement))
        case "lookahead", (pattern, term):
            parts = read_conjunction(pattern, statement), read_conjunction(term, statement)
            bias.lookaheads.append(Lookahead(*parts))
        case "type", (Compound() as head,):
            bias.types.setdefault(head.predicate, []).append(head.args)
        case "to_be_discretized", (goal, *count, (Var() as variable,)) if (
            variable in variables(goal)
            and len(count) <= 1
            and all(isinstance(n, int) for n in count)
        ):
            bounds = next((n for n in count if isinstance(n, int)), None)
            bias.discretizations.append(
                Discretization(read_conjunction(goal, statement), variable, bounds)
            )
        case _, (value,) if name in settings.NAMES:
            try:
                bias.settings.assign(name, value)
            except InputError as error:
                raise statement.error(str(error)) from None
        case _ if name in _FORMS:
            raise statement.error(f"{name} is written {_FORMS[name]}.")
        case _ if name in settings.IGNORED or name.startswith("warmr_"):
            bias.ignored.append(name)
        case "load", ("models" | "examples",):
            raise statement.error(
                "the models format is not supported. Give the facts in key format."
            )
        case _ if name in settings.UNSUPPORTED:
            if arguments != (settings.UNSUPPORTED[name],):
                raise statement.error(
                    f"ACE's {name} setting would change the tree and is not supported. Remove it."
                )
        case _:
            hint = did_you_mean(name, [*_FORMS, *settings.IGNORED])
            raise statement.error(
                f"{name} is not a setting, and no mode or clause uses it.{hint or ' Remove it.'}"
            )


def _target(head: Compound, statement: Statement) -> Target:
    modes = [arg.name if isinstance(arg, Compound) else None for arg in head.args]
    if modes.count("-") != 1 or set(modes) != {"+", "-"}:
        raise statement.error(f"the target takes keys and one class: {_FORMS['predict']}.", head)
    positions = tuple(index for index, mode in enumerate(modes) if mode == "+")
    keys = (head.args[position] for position in positions)
    types = (key.args[0] if isinstance(key, Compound) and key.args else None for key in keys)
    named = tuple(each if isinstance(each, str) else None for each in types)
    return Target(head.predicate, positions, named, statement.place_of(head))
