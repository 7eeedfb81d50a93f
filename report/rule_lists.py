"""The trees of a rules file as lists of rules, read without running any of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from protlog.engine.rules import RULES_FORMAT
from protlog.engine.session import Session
from protlog.engine.templates import KEY
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath
from protlog.kb.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    compound,
    map_variables,
    plain_text,
    variables,
)

# What a rule's variables are called where its body computes its outcome or its support.
OUTCOME, SUPPORT = Var("Outcome"), Var("Support")
# The class in a tree that judges any candidate. It is given, so it links no goals.
ANY_CLASS = "class X"

_READ = (Predicate("rule", 5), Predicate("term_name", 2), Predicate("rules_format", 1))
_CUT = Compound("!", ())


@dataclass(frozen=True)
class ListedRule:
    """The example is `KEY` in the body."""

    name: Term
    body: tuple[Compound, ...]
    outcome: Term
    support: Term


@dataclass(frozen=True)
class RuleLists:
    trees: dict[Term, list[ListedRule]]
    names: dict[Term, str]


def read_rule_lists(path: FilePath, only: str | None = None) -> RuleLists:
    """Every tree of the file, or the one that `only` names."""
    tree, rest = Var("Tree"), tuple(map(Var, ("Id", "P", "Outcome", "Support")))
    with Session() as session:
        session.load_files(path, "program")
        session.declare(_READ)

        def clauses(template: Term, name: str, *args: Term) -> list[Any]:
            return session.solutions(template, compound("clause", compound(name, *args), Var("B")))

        found: dict[Term, list[Any]] = {}
        for each, *row in clauses((tree, *rest, Var("B")), "rule", tree, *rest):
            found.setdefault(each, []).append(row)
        # A rule whose tree has a variable may belong to several. Only then is each tree looked up.
        apart = not any(any(variables(each)) for each in found)

        def rows(each: Term) -> list[Any]:
            return found[each] if apart else clauses((*rest, Var("B")), "rule", each, *rest)

        general = (_for_any_class(each) if _is_candidate(each) else each for each in found)
        trees = [each for each in dict.fromkeys(general) if not any(variables(each))]
        readable = [[each] for each in range(1, RULES_FORMAT + 1)]
        if not trees or clauses(tree, "rules_format", tree) not in readable:
            message = f"there are no rules of a format up to {RULES_FORMAT} here."
            raise InputError(f"{message} Give a file from `protlog learn`.", path)
        try:
            lists = {
                each: [_rule(*row) for row in rows(each)]
                for each in (trees if only is None else [_named(only, trees)])
            }
        except InputError as error:
            raise error.at(path) from None
        names = clauses(rest[:2], "term_name", *rest[:2])
    return RuleLists(lists, {term: plain_text(name) for term, name in reversed(names)})


def _is_candidate(tree: Term) -> bool:
    return isinstance(tree, Compound) and tree.name == "candidate"


def _for_any_class(tree: Term) -> Term:
    return map_variables(tree, lambda _: ANY_CLASS)


def tree_name(tree: Term) -> str:
    """As it is typed in a shell, which would take the quotes off."""
    return plain_text(tree).replace(repr(ANY_CLASS), "Class").replace("'", "")


def _named(text: str, trees: list[Term]) -> Term:
    known = {tree_name(each): each for each in trees}
    if tree_name(text) not in known:
        some = ", ".join(list(known)[:10]) + (", ..." if len(known) > 10 else ".")
        hint = did_you_mean(text, known) or f" There are: {some}"
        raise InputError(f"there is no tree {text}.{hint}")
    return known[tree_name(text)]


def _rule(name: Term, example: Term, outcome: Term, support: Term, body: Term) -> ListedRule:
    roles: dict[Term, Term] = {support: SUPPORT, outcome: OUTCOME, example: KEY}
    unused = count()

    def renamed(variable: Var) -> Term:
        # Prolog writes every variable that occurs once as the same `_`.
        if variable.name == "_":
            return Var(f"_{next(unused)}")
        return roles.get(variable, Var(f"V{variable.name}"))

    body, outcome, support = (map_variables(term, renamed) for term in (body, outcome, support))
    goals = list(conjuncts(body))
    if goals[-1:] == [_CUT]:
        goals.pop()
    if any(map(_cuts, goals)):
        raise InputError(
            f"the cut in rule {plain_text(name)} can stop the rules after it, which no tree can "
            "show. Put once/1 round the goals before the cut instead."
        )
    if not isinstance(example, Var):
        goals.insert(0, compound("=", KEY, example))
    return ListedRule(name, tuple(goals), outcome, support)


def conjuncts(body: Term) -> Iterator[Compound]:
    pending = [body]
    while pending:
        match goal := pending.pop():
            case Compound(",", (first, second)):
                pending += second, first
            case Compound():
                yield goal
            case str() if goal != "true":
                yield Compound(goal, ())
            case Var():
                yield compound("call", goal)


def _cuts(goal: Term) -> bool:
    if isinstance(goal, Compound) and goal.name in (",", ";", "->", "*->"):
        return any(map(_cuts, goal.args))
    return goal in ("!", _CUT)
