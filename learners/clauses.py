"""A rule as a commented Prolog clause."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import count
from string import ascii_uppercase

from protlog.bias.goals import LOCAL, enclosed
from protlog.engine.templates import KEY
from protlog.kb.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    map_variables,
    substitute,
    term_text,
    variables,
)
from protlog.learners.rule import Rule

# With all but the last argument given, these have at most one answer.
_FUNCTIONS = {
    Predicate(*each)
    for each in (
        ("blastmatchGo", 3),
        ("blastmatchSw", 3),
        ("pI", 2),
        ("mm", 2),
        ("tm", 2),
        ("value", 3),
    )
}
_COMMENT_COLUMN = 48
_MOST_NAMED = 4


def clause_text(rule: Rule, name: str, names: Mapping[Term, str]) -> str:
    tally = sorted(rule.counts.items(), key=lambda pair: -pair[1])
    if rule.outcome is None:
        outcome = (
            f"[{', '.join(f'{term_text(each)}-{count}' for each, count in tally)}], {rule.size}"
        )
        usual = [
            names.get(each, term_text(each)) for each, count in tally if 2 * count >= rule.size
        ]
        about = f"Mostly {'; '.join(usual[:_MOST_NAMED])}." if usual else "No class has a majority."
    elif not rule.counts and rule.confidence is not None:
        outcome = f"{term_text(rule.outcome)}, {term_text(rule.confidence)}"
        about = f"The mean of {rule.size} training examples."
    else:
        support = f"{rule.counts.get(rule.outcome, 0)}/{rule.size}"
        if rule.confidence is not None:
            support = f"record({support}, {term_text(rule.confidence)})"
        outcome = f"{term_text(rule.outcome)}, {support}"
        trained = ", ".join(f"{count} {term_text(each)}" for each, count in tally)
        about = f"{names.get(rule.outcome, term_text(rule.outcome))}. Training examples: {trained}."
    example: Term = KEY
    body = own_locals(rule.body)
    if body and body[0].predicate == ("=", 2) and body[0].args[0] == KEY:
        example, body = body[0].args[1], body[1:]  # the parts of an example with several keys
    groups = _without_implied(independent_groups(body, set(variables(example))))
    head = [] if example == KEY else [Compound("rule", (example,))]
    renamed = readable_variables(head + [literal for group in groups for literal in group])
    example = map_variables(example, lambda each: renamed.get(each, Var("_")))
    arguments = ", ".join(map(term_text, (rule.tree, name, example)))
    lines = [comment(about), f"rule({arguments}, {outcome})" + (" :-" if groups else ".")]
    for group in groups:
        is_last = group is groups[-1]
        goals = ", ".join(str(substitute(literal, renamed)) for literal in group)
        # Otherwise a later failure would retry each of this group's solutions in vain.
        if not is_last and any(map(_may_repeat, group)):
            goals = f"once(({goals}))" if len(group) > 1 else f"once({goals})"
        line = f"    {goals}{'.' if is_last else ','}"
        named = [names[arg] for literal in group for arg in literal.args if arg in names]
        lines.append(f"{line:{_COMMENT_COLUMN - 1}} {comment('; '.join(named))}" if named else line)
    return "\n".join(lines) + "\n"


def comment(text: str) -> str:
    """One line, whatever the text holds."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return f"% {' '.join(printable.split())}"


def own_locals(body: Sequence[Compound]) -> Sequence[Compound]:
    """Give each negation and aggregate variables of its own, where two tests named theirs alike."""
    if not any(map(enclosed, body)):
        return body
    return [
        substitute(
            literal,
            {v: Var(f"{v.name}_{n}") for v in variables(literal) if v.name.startswith(LOCAL)},
        )
        for n, literal in enumerate(body)
    ]


def independent_groups(
    body: Sequence[Compound], example: Set[Var] = frozenset({KEY})
) -> list[list[Compound]]:
    """Gather the literals that share a variable other than the example, keeping their order."""
    groups: list[tuple[set[Var], list[int]]] = []
    for position, literal in enumerate(body):
        linked, members = set(variables(literal)) - example, [position]
        for group in [each for each in groups if each[0] & linked]:
            groups.remove(group)
            linked, members = linked | group[0], group[1] + members
        groups.append((linked, sorted(members)))
    return [
        [body[each] for each in members] for members in sorted(members for _, members in groups)
    ]


def _without_implied(groups: list[list[Compound]]) -> list[list[Compound]]:
    """Of `pI(P, X), X > 5` and `pI(P, Y), Y > 6`, keep the second, which implies the first."""
    kept: dict[object, tuple[float, list[Compound]]] = {}
    for position, group in enumerate(groups):
        kind, strictness = _bound(group) or (position, 0)
        if kind not in kept or strictness > kept[kind][0]:
            kept[kind] = strictness, group
    return [group for _, group in kept.values()]


def _bound(group: list[Compound]) -> tuple[object, float] | None:
    """For a goal and a bound on its one output: what is bounded and how, and how strictly."""
    match group:
        case [goal, Compound("<" | "=<" | ">" | ">=" as operator, (Var() as number, limit))]:
            if isinstance(limit, int | float) and set(variables(goal)) == {KEY, number}:
                kind = substitute(goal, {number: Var("_")}), operator
                return kind, -limit if "<" in operator else limit
    return None


def _may_repeat(literal: Compound) -> bool:
    if literal.predicate in _FUNCTIONS:
        return set(variables(literal.args[:-1])) != {KEY}
    if literal.name == "memberchk" or enclosed(literal):
        return False
    return literal.name.isidentifier() and not set(variables(literal)) <= {KEY}


def readable_variables(body: Sequence[Compound]) -> dict[Var, Var]:
    letters = ascii_uppercase.replace("P", "")
    fresh = (Var(f"{letter}{round_ or ''}") for round_ in count() for letter in letters)
    return {
        variable: Var("P") if variable == KEY else next(fresh) if uses > 1 else Var("_")
        for variable, uses in Counter(variables(tuple(body))).items()
    }
