"""Reading a bias file."""

import re
from dataclasses import replace
from pathlib import Path

from protlog.bias import settings
from protlog.bias.language import Bias, Discretization
from protlog.bias.modes import (
    AutoLookahead,
    Conjunction,
    Constraint,
    Lookahead,
    key_mark,
    read_conjunction,
    read_rmode,
)
from protlog.bias.shorthands import read_aggcondition, read_typed_mode
from protlog.bias.syntax import ALEPH_DIRECTIVES, Statement, read_statements
from protlog.bias.target import FORM, read_target
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, read_text
from protlog.kb.terms import (
    Compound,
    Term,
    Var,
    conjoined,
    conjuncts,
    map_variables,
    variables,
)

DEFAULT_BIAS = Path(__file__).with_name("shipped") / "default.s"

_FORMS = {
    "predict": FORM,
    "rmode": "rmode(Test) or rmode(N: Test), with brackets round a test of several literals",
    "warmode": "warmode(name(+type, -type, #type))",
    "lookahead": "lookahead(Pattern, Test), with brackets round a part of several literals",
    "auto_lookahead": "auto_lookahead(Pattern, [Variable, ...]), with variables of the pattern",
    "constraint": "constraint(Pattern, Goal), with brackets round a part of several literals",
    "root": "root(Query), with brackets round several literals",
    "aggcondition": "aggcondition([Function, ...], Query, Variable, [Comparison, ...], Values)",
    "euclid": "euclid(Goal, Variable), with a variable of the goal",
    "type": "type(name(type1, type2, ...))",
    "to_be_discretized": "to_be_discretized(Goal, [Variable]), optionally with a count between",
    "modeh": "modeh(1, name(+keytype, #classtype))",
    "modeb": "modeb(Recall, name(+type, -type, #type))",
    "determination": "determination(Target/Arity, Name/Arity)",
    **{name: f"{name}(Value)" for name in settings.NAMES},
}


def read_bias(path: FilePath | None = None) -> Bias:
    """Read a bias file, or one that comes with protlog by its name, such as `context`."""
    shipped = {each.stem: each for each in DEFAULT_BIAS.parent.glob("*.s")}
    if path is None or (str(path) in shipped and not Path(path).is_file()):
        file = shipped[str(path or DEFAULT_BIAS.stem)]
        return replace(parse_bias(read_text(file), file.name), is_shipped=True)
    if not Path(path).exists() and (hint := did_you_mean(str(path), shipped)):
        raise InputError(f"there is no such file, and no shipped bias of this name.{hint}", path)
    return parse_bias(read_text(path), str(path))


def parse_bias(text: str, file: str = "bias") -> Bias:
    bias = Bias(file)
    problems: list[InputError] = []
    statements = list(read_statements(text, file))
    called = _called_names(statements)
    # Aleph keeps all its background knowledge beside the modes.
    is_aleph = any(each.head in ("modeh", "modeb") for each in statements)
    background = re.sub(r"[^\n]", " ", text)
    pieces, done = [], 0
    # A root refers to the target and the types, so it is read last.
    for statement in sorted(statements, key=lambda each: each.head == "root"):
        name = statement.head
        is_data = name in called or name == "wording" or (is_aleph and name not in ALEPH_DIRECTIVES)
        if statement.is_clause or (is_data and name not in _FORMS):
            pieces.append(statement.span)
        elif statement.problem:
            problems.append(statement.problem)
        else:
            try:
                _declare(bias, name, statement)
            except InputError as problem:
                problems.append(problem)
            except RecursionError:
                problems.append(statement.error("this is nested too deeply. Split it up."))
    problems += _keep_determined(bias, statements)
    if not problems and not bias.rmodes:
        problems.append(
            InputError("there is no rmode, so there is no test to learn. Add one.", file)
        )
    raise_together(problems)
    parts: list[str] = []
    for start, end in sorted(pieces):
        parts += background[done:start], text[start:end]
        done = end
    bias.background = "".join([*parts, background[done:]])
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
        case ("predict", (Compound() as head,)) | ("modeh", (_, Compound() as head)):
            if bias.target.place:
                raise statement.error(f"there is a {name} already. Keep one of them.")
            bias.target = read_target(head, statement)
        case "rmode", (term,):
            bias.rmodes.append(read_rmode(term, statement))
        case ("warmode", (term,)) | ("modeb" | "mode", (_, term)):
            rmode, types = read_typed_mode(term, statement)
            bias.rmodes.append(rmode)
            for head in types:
                _add_type(bias, head)
            if name != "warmode":
                bias.settings.typed_language = "yes"
        case "aggcondition", (_, _, _, _, _):
            bias.rmodes += read_aggcondition(arguments, statement)
        case "lookahead", (pattern, term):
            added = read_conjunction(term, statement, variables(pattern))
            bias.lookaheads.append(Lookahead(read_conjunction(pattern, statement), added))
        case "auto_lookahead", (pattern, tuple() as listed) if listed and all(
            isinstance(each, Var) and each in variables(pattern) for each in listed
        ):
            matched = read_conjunction(pattern, statement)
            chosen = tuple(v for v in variables(listed) if v in variables(tuple(matched.literals)))
            bias.auto_lookaheads.append(AutoLookahead(matched, chosen))
        case "constraint", (pattern, Compound() | str() as goal):
            bias.constraints.append(Constraint(read_conjunction(pattern, statement), goal))
        case "root", (term,):
            if bias.root:
                raise statement.error("there is a root already. Keep one of them.")
            bias.root = _root(term, bias, statement)
        case "euclid", (goal, Var() as variable) if variable in variables(goal):
            bias.euclids.append((read_conjunction(goal, statement), variable))
        case "type", (Compound() as head,):
            _add_type(bias, head)
        case "to_be_discretized", (goal, *count, (Var() as variable,)) if (
            variable in variables(goal)
            and len(count) <= 1
            and all(isinstance(n, int) and n > 0 for n in count)
        ):
            bounds = next((n for n in count if isinstance(n, int)), None)
            bias.discretizations.append(
                Discretization(read_conjunction(goal, statement), variable, bounds)
            )
        case "determination", (_, Compound("/", (str(), int()))):
            pass
        case _, (value,) if name in settings.NAMES:
            try:
                bias.settings.assign(name, value)
            except InputError as error:
                raise statement.error(str(error)) from None
        case _ if name in _FORMS:
            raise statement.error(f"{name} is written {_FORMS[name]}.")
        case "set", (str(setting), _):
            bias.ignored.append(f"set({setting})")
        case _ if name in settings.IGNORED or name.startswith("warmr_"):
            bias.ignored.append(name)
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


def _add_type(bias: Bias, head: Compound) -> None:
    known = bias.types.setdefault(head.predicate, [])
    if head.args not in known:
        known.append(head.args)


def _root(term: Term, bias: Bias, statement: Statement) -> Conjunction | None:
    """The root without the target, whose keys become the example's."""
    target, goals = bias.target, list(conjuncts(term))
    heads = [each for each in goals if isinstance(each, Compound)]
    head = next((each for each in heads if each.predicate == target.predicate), None)
    if not (rest := [each for each in goals if each is not head]):
        return None
    if head and target.key_positions:
        marked = (next(variables(head.args[at]), None) for at in target.key_positions)
        keys = {each: number for number, each in enumerate(marked) if each}
    else:
        keys = bias.keys_in(read_conjunction(conjoined(rest), statement).literals)
    for hidden in set(variables(head or ())).difference(keys).intersection(variables(tuple(rest))):
        message = f"{hidden.name} is the answer, which no test may read. Remove it from the root."
        raise statement.error(message)
    tied = map_variables(conjoined(rest), lambda v: key_mark(keys[v]) if v in keys else v)
    root = read_conjunction(tied, statement, map(key_mark, keys.values()))
    if root.slots or root.groups:
        raise statement.error("a root is one query, so it takes no #. Write the constant.")
    root.modes.clear()
    return root


def _keep_determined(bias: Bias, statements: list[Statement]) -> list[InputError]:
    """Where Aleph's `determination` names the predicates to use, the others' modes are dropped."""
    named = {}
    for statement in statements:
        match statement.term:
            case Compound("determination", (_, Compound("/", indicator))):
                named[indicator] = statement
    if named and bias.rmodes:
        bias.rmodes = [
            each
            for each in bias.rmodes
            if any(goal.predicate in named for goal, _ in each.conjunction.goals)
        ]
        if not bias.rmodes:
            message = "no determination names a predicate that has a mode. Correct or remove them."
            return [next(iter(named.values())).error(message)]
    return []
