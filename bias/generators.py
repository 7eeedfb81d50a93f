"""The constants of `#(V: Goal, Test)`: a background goal's answers, or discretized thresholds."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from protlog.bias.discretization import entropy_cuts, equal_frequency_cuts
from protlog.bias.modes import Generator
from protlog.bias.reader import Bias, Discretization
from protlog.bias.syntax import conjuncts
from protlog.engine.database import Bindings, Database
from protlog.engine.templates import KEY, Choices
from protlog.kb.errors import InputError
from protlog.kb.terms import Compound, Predicate, Term, Var, map_variables, substitute, variables

THRESHOLD = Predicate("threshold", 3)


def generate(
    generator: Generator,
    bias: Bias,
    database: Database,
    examples: Bindings,
    classes: Callable[[], NDArray[np.float64]],
) -> Choices:
    """`classes` gives a row of class shares for each of the training `examples`."""
    request = discretization_for(generator, bias)
    try:
        if request:
            return _thresholds(request, bias, database, examples, classes())
        answers = database.answers(generator.goal, [generator.variable])
        return Choices(tuple(value for (value,) in answers))
    except InputError as error:
        raise error.at(*generator.place) from None


def discretization_for(generator: Generator, bias: Bias) -> Discretization | None:
    """The declaration that a `threshold/3` generator refers to."""
    match generator.goal:
        case Compound("threshold", (goal, (Var() as variable,), _)):
            shape = _shape(tuple(conjuncts(goal)), variable)
        case Compound("threshold", (_, _, _)):
            raise InputError("write threshold(Goal, [Variable], Constant).", *generator.place)
        case _:
            return None
    for request in bias.discretizations:
        if _shape(request.goal.literals, request.variable) == shape:
            if not (request.bounds or bias.settings.discretization):
                message = "say how many thresholds to find: add discretization(bounds(N))."
                raise InputError(message, *request.goal.place)
            return request
    raise InputError(
        "these thresholds are never computed. Add to_be_discretized(Goal, [Variable]) "
        "with the same goal and variable.",
        *generator.place,
    )


def _shape(literals: Sequence[Term], variable: Var) -> Term:
    return map_variables(tuple(literals), lambda each: Var("X" if each == variable else "_"))


def _thresholds(
    request: Discretization,
    bias: Bias,
    database: Database,
    examples: Bindings,
    classes: NDArray[np.float64],
) -> Choices:
    literals = [_with_key(literal, request, bias) for literal in request.goal.literals]
    # Every variable is kept, so that a value counts once for each answer that has it.
    solved = database.solve(examples, literals, set(variables(tuple(literals))))
    codes = solved.column(request.variable)
    _, firsts, value_of = np.unique(database.numbers(codes), return_index=True, return_inverse=True)
    keys = examples.column(KEY)
    by_key = np.argsort(keys)
    example_of = by_key[np.searchsorted(keys, solved.column(KEY), sorter=by_key)]
    weights = 1 / np.bincount(example_of)[example_of]
    table = np.column_stack(
        [np.bincount(value_of, weights * each[example_of]) for each in classes.T]
    ).astype(float)
    find = entropy_cuts if bias.settings.discretize == "entropy" else equal_frequency_cuts
    cuts = find(table, request.bounds or bias.settings.discretization) if len(codes) else []
    return Choices(tuple(database.kb.symbols.decode(codes[firsts[cuts]])))


def _with_key(literal: Compound, request: Discretization, bias: Bias) -> Compound:
    """Tie a goal to the example: by each key's declared type, or else by its first arguments."""
    target, first = bias.target, request.goal.literals[0].args
    keys: dict[Var, Term] = {}
    for position, wanted in enumerate(target.key_types):
        typed = (
            arg
            for each in request.goal.literals
            for arg, of in zip(each.args, bias.types.get(each.predicate, [()])[0], strict=False)
            if of == wanted and arg not in keys
        )
        by_place = not position or request.goal.literals[0].predicate not in bias.types
        key = next(typed, first[position] if by_place and position < len(first) else None)
        if isinstance(key, Var) and key != request.variable:
            keys[key] = target.key_variables[position]
    return substitute(literal, keys)
