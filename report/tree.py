"""Rebuilding a tree from a list of rules of which the first that holds decides.

If the rules just before a rule all imply its body, that body can be tested once, above them all.
This step keeps the meaning of any list, however it was edited, and undoes the flattening of a
learned one.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from protlog.engine.templates import KEY
from protlog.kb.terms import Compound, Var, substitute, variables
from protlog.learners.clauses import independent_groups
from protlog.report.rule_lists import OUTCOME, SUPPORT, ListedRule, conjuncts

Goals = tuple[Compound, ...]


class _Claim(NamedTuple):
    """What some linked goals say. Of two claims of one kind, the stricter implies the other."""

    kind: Hashable
    strictness: float


@dataclass
class Branch:
    """Reached if `test` holds. The first of `branches` that is reached decides, or else `rule`."""

    rule: ListedRule | None
    test: Goals = ()
    branches: list[Branch] = field(default_factory=list)
    size: int = 1
    """The number of leaves."""


class _Condition:
    """A body, as groups of goals that share no variable but the example."""

    def __init__(self, body: Goals) -> None:
        groups = map(tuple, independent_groups(list(_without_once(body))))
        self._groups = [(group, _claim(group)) for group in groups]
        self._implied: dict[Hashable, float] = {}
        for group, _ in self._groups:
            for kind, strictness in _claims_on_the_way(group):
                self._implied[kind] = max(strictness, self._implied.get(kind, strictness))

    def beyond(self, known: _Condition) -> Goals:
        """The goals that are left to test once `known` holds."""
        return tuple(
            goal
            for group, (kind, strictness) in self._groups
            if kind not in known._implied or known._implied[kind] < strictness
            for goal in group
        )


def rebuild_tree(rules: Sequence[ListedRule]) -> Branch:
    """Rules after one that always holds are left out. With no such rule, the last leaf is None."""
    waiting: list[tuple[Branch, _Condition]] = []
    for rule in (*rules, None):
        branch, condition = Branch(rule), _Condition(rule.body if rule else ())
        while waiting and not condition.beyond(waiting[-1][1]):
            inner, inner_condition = waiting.pop()
            inner.test = inner_condition.beyond(condition)
            branch.branches.append(inner)
            branch.size += inner.size
        branch.branches.reverse()
        if rule is None or not rule.body:
            break
        waiting.append((branch, condition))
    return branch


def _without_once(body: Goals) -> Iterator[Compound]:
    """`once/1` changes nothing where no other goal sees the variables inside it."""
    users = Counter(each for goal in body for each in set(variables(goal)) - {KEY})
    for goal in body:
        if goal.predicate == ("once", 1) and all(users[each] <= 1 for each in variables(goal)):
            yield from conjuncts(goal.args[0])
        else:
            yield goal


@lru_cache(maxsize=4096)
def _claims_on_the_way(group: Goals) -> list[_Claim]:
    """If goals succeed, so did those up to any point among them."""
    starts = (group[:end] for end in range(1, len(group) + 1))
    return [_claim(tuple(part)) for start in starts for part in independent_groups(start)]


def _claim(group: Goals) -> _Claim:
    strictness = 0.0
    match group[-1]:
        case Compound(
            "<" | "=<" | ">" | ">=" as operator, (Var() as number, int(limit) | float(limit))
        ):
            group = (*group[:-1], Compound(operator, (number,)))
            strictness = -limit if "<" in operator else limit
    free = (each for each in variables(group) if each not in (KEY, OUTCOME, SUPPORT))
    renamed = {each: Var(f"_{place}") for place, each in enumerate(dict.fromkeys(free))}
    return _Claim(tuple(substitute(goal, renamed) for goal in group), strictness)
