"""The constants of `#(V: Goal, Test)`: a goal's answers, or discretized thresholds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import inf

import numpy as np
from numpy.typing import NDArray

from protlog.bias.discretization import entropy_cuts, equal_frequency_cuts
from protlog.bias.goals import literals_of
from protlog.bias.language import Bias, Discretization
from protlog.bias.modes import Generator
from protlog.bias.refinement import Constants
from protlog.engine.bindings import Bindings
from protlog.engine.database import Database
from protlog.engine.templates import KEY, Choices
from protlog.kb.errors import InputError
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    compound,
    conjoined,
    conjuncts,
    map_variables,
    substitute,
    variables,
)

THRESHOLD = Predicate("threshold", 3)


def generate(
    generator: Generator,
    bias: Bias,
    database: Database,
    examples: Bindings,
    classes: Callable[[], NDArray[np.float64]],
) -> Constants:
    """`classes` gives a row of class shares for each of the training `examples`."""
    request = discretization_for(generator, bias)
    with _blamed_on(generator):
        if request:
            values = _thresholds(request, bias, database, examples, classes())
            return Choices(values if generator.answers == inf else values[: int(generator.answers)])
        if generator.examples:
            return _sampler(generator, bias, database, examples)
        goal = _limited(generator.goal, generator)
        return _choices(database.answers(goal, generator.variables))


@contextmanager
def _blamed_on(generator: Generator) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(*generator.place) from None


def _limited(goal: Compound, generator: Generator) -> Compound:
    if generator.answers == inf:
        return goal
    # Not limit/2, which a user's own facts may have taken the name of.
    answer, first = tuple(dict.fromkeys(variables(goal))), Var("First_")
    found = compound("once", compound("findnsols", int(generator.answers), answer, goal, first))
    return compound(",", found, compound(":", "lists", compound("member", answer, first)))


def _choices(rows: Sequence[tuple[Term, ...]]) -> Choices:
    return Choices(tuple(row[0] if len(row) == 1 else row for row in rows))


def _sampler(
    generator: Generator, bias: Bias, database: Database, examples: Bindings
) -> Callable[[Codes], Choices]:
    """Run the goal once in every example, so that each node need only pool the answers."""
    symbols, keys = database.kb.symbols, bias.target.key_variables
    goal = conjoined(_tied(literals_of(generator.goal), generator.variables, bias))
    assert isinstance(goal, Compound)
    rows = tuple(enumerate(map(tuple, map(symbols.decode, examples.columns(keys)))))
    each_example = compound(":", "lists", compound("member", (Var("Row"), keys), rows))
    asked = compound(",", each_example, _limited(goal, generator))
    wanted = [Var(f"Own{each.name}") for each in generator.variables]
    found: dict[Term, list[tuple[int, ...]]] = {}
    for row, *answer in database.answers(asked, [Var("Row"), *wanted]):
        found.setdefault(row, []).append(tuple(map(symbols.code, answer)))
    made: dict[frozenset[tuple[int, ...]], Choices] = {}

    def at(node: Codes) -> Choices:
        here = np.flatnonzero(np.isin(examples.column(KEY), node)).tolist()
        first = here if generator.examples == inf else islice(here, int(generator.examples))
        counts = Counter(answer for row in first for answer in found.get(row, ()))
        pooled = frozenset(each for each, count in counts.items() if count >= generator.least)
        if pooled not in made:
            answers = [tuple(symbols.terms[code] for code in each) for each in pooled]
            made[pooled] = _choices(sorted(answers, key=lambda each: list(map(order_key, each))))
        return made[pooled]

    return at


def discretization_for(generator: Generator, bias: Bias) -> Discretization | None:
    """The declaration that a `threshold/3` generator refers to."""
    match generator.goal:
        case Compound("threshold", (goal, (Var() as variable,), _)) if (
            len(generator.variables) == 1
        ):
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
) -> tuple[Term, ...]:
    literals = _tied(request.goal.literals, [request.variable], bias)
    # Every variable is kept, so that a value counts once for each answer that has it.
    solved = database.solve(examples, literals, set(variables(tuple(literals))))
    if (value := Var(f"Own{request.variable.name}")) not in solved.variables:
        message = f"this goal gives {request.variable.name} no value. Bind it outside any negation."
        raise InputError(message, *request.goal.place)
    codes = solved.column(value)
    _, firsts, value_of = np.unique(database.numbers(codes), return_index=True, return_inverse=True)
    keys = examples.column(KEY)
    by_key = np.argsort(keys)
    example_of = by_key[np.searchsorted(keys, solved.column(KEY), sorter=by_key)]
    weights = 1 / np.bincount(example_of)[example_of]
    table = np.column_stack(
        [np.bincount(value_of, weights * each[example_of]) for each in classes.T]
    ).astype(float)
    by_entropy = bias.settings.discretize == "entropy" and not bias.is_regression
    find = entropy_cuts if by_entropy else equal_frequency_cuts
    cuts = find(table, request.bounds or bias.settings.discretization) if len(codes) else []
    return tuple(database.kb.symbols.decode(codes[firsts[cuts]]))


def _tied(literals: Sequence[Compound], spared: Sequence[Var], bias: Bias) -> list[Compound]:
    """The goals about the example. Their other variables get names that no key has."""
    names = {each: Var(f"Own{each.name}") for each in variables(tuple(literals))}
    keys = bias.target.key_variables
    names |= {each: keys[number] for each, number in bias.keys_in(literals, spared).items()}
    return [substitute(each, names) for each in literals]
