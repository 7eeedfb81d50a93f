"""Declarations that stand for rmodes and types: `warmode`, `aggcondition` and Aleph's `modeb`."""

from collections.abc import Iterator
from itertools import count

from protlog.bias.modes import Rmode, atom_of, is_mode, read_conjunction, read_limit
from protlog.bias.syntax import Statement
from protlog.kb.terms import (
    COMPARISONS,
    Compound,
    Term,
    Var,
    compound,
    conjoined,
    conjuncts,
    term_text,
)

_TESTS = (*COMPARISONS, "=", "\\=", "==", "\\==")


def read_typed_mode(term: Term, statement: Statement) -> tuple[Rmode, list[Compound]]:
    """The rmode and the types of `p(+type, -type, #type)`, which may have a limit in front."""
    limit, term = read_limit(term, statement)
    numbers = count(1)

    def split(argument: Term) -> tuple[Term, Term]:
        """As an rmode writes it, and its type."""
        variable = Var(f"X{next(numbers)}")
        match argument:
            case Compound(mode, (str(of_type),)) if is_mode(mode):
                return compound(mode, variable), of_type
            case Compound(mode, ()) if is_mode(mode):
                return compound(mode, variable), variable
            case Compound("#", (str(of_type),)):
                return compound("#"), of_type
            case Compound(name, parts) if name != "#" and not is_mode(name):
                inner = [split(each)[0] for each in parts]
                if any(isinstance(each, Compound) and each.name.startswith("+") for each in inner):
                    message = "an input must be a whole argument. Wrap this in a background clause."
                    raise statement.error(message, argument)
                plain = (
                    e.args[0] if isinstance(e, Compound) and e.name == "-" else e for e in inner
                )
                return Compound(name, tuple(plain)), variable
        return argument, variable

    literals, types = [], []
    for goal in conjuncts(term):
        negated = isinstance(goal, Compound) and goal.predicate in (("not", 1), ("\\+", 1))
        goal = goal.args[0] if negated and isinstance(goal, Compound) else goal
        if not isinstance(goal, Compound):
            message = f"{term_text(goal)} is not a mode. Write name(+type, -type, #type)."
            raise statement.error(message)
        pairs = list(map(split, goal.args))
        literal = Compound(goal.name, tuple(argument for argument, _ in pairs))
        literals.append(compound("\\+", literal) if negated else literal)
        types.append(Compound(goal.name, tuple(of_type for _, of_type in pairs)))
    return Rmode(read_conjunction(conjoined(literals), statement), limit), types


def read_aggcondition(arguments: tuple[Term, ...], statement: Statement) -> Iterator[Rmode]:
    """An rmode for each function and each comparison."""
    functions, query, variable, operators, values = arguments
    result = Var("_Result_")
    constants = compound("#", values) if isinstance(values, tuple) else values
    if constants == compound("#"):
        constants = compound("#", result)
    if not (isinstance(constants, Compound) and constants.name == "#" and functions and operators):
        raise statement.error(
            "an aggcondition needs functions, comparisons, and a list of values or #."
        )
    for function in functions if isinstance(functions, tuple) else (functions,):
        for operator in map(atom_of, operators if isinstance(operators, tuple) else (operators,)):
            if not isinstance(operator, str) or operator not in _TESTS:
                message = f"{term_text(operator)} is not one of {' '.join(_TESTS)}."
                raise statement.error(message)
            aggregate = compound("aggregate", function, query, variable, result)
            test = conjoined([aggregate, compound(operator, result, constants)])
            yield Rmode(read_conjunction(test, statement), None)
