"""A tree as an outline, with a line for each test: a shape that suits chains hundreds deep."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from protlog.engine.templates import KEY
from protlog.kb.terms import Compound, Term, Var, plain_text, substitute, term_text
from protlog.learners.clauses import readable_variables
from protlog.report.rule_lists import ANY_CLASS, OUTCOME, SUPPORT, ListedRule, RuleLists, tree_name
from protlog.report.tree import Branch, Goals, rebuild_tree

Names = Mapping[Term, str]

_CLASSES_SHOWN = 4
_QUESTIONS = {"top": "Is it {}?", "under": "Which kind of {}?", "candidate": "Is it {}?"}


class Leaf(NamedTuple):
    verdict: str
    record: str = ""
    is_call: bool = False
    rule: str = ""


class Line(NamedTuple):
    """With no `test`, it is what remains when the tests above it at this `indent` have failed.

    With no `leaf`, the lines below it that are indented further say what follows from its test.
    """

    indent: int
    test: str
    meaning: str
    leaf: Leaf | None
    goals: Goals = ()


class Outline(NamedTuple):
    title: str
    lines: list[Line]

    def __str__(self) -> str:
        text, previous = [self.title], -1
        for indent, test, meaning, leaf, _ in self.lines:
            margin = "    " * indent
            if test:
                opening = f"{margin}{'if' if indent > previous else 'else if'} {test}"
                text.append(f"{opening}   % {meaning}" if meaning else opening)
            elif indent <= previous:
                text.append(f"{margin}else")
            if leaf:
                text.append(f"{margin}    {leaf.verdict}   {leaf.record}".rstrip())
            previous = indent
        return "\n".join(text)


def outlines(lists: RuleLists, depth: int | None = None) -> list[Outline]:
    """`depth` is the most tests to show on any path."""
    return [
        Outline(_title(tree, lists.names), list(_lines(rebuild_tree(rules), lists.names, depth)))
        for tree, rules in lists.trees.items()
    ]


def _lines(root: Branch, names: Names, depth: int | None) -> Iterator[Line]:
    def last_leaf(branch: Branch, left: int) -> Leaf:
        if left > 1:
            return Leaf(f"... {left} more leaves")
        leaf = _leaf(branch.rule, names)
        return leaf._replace(rule=plain_text(branch.rule.name)) if branch.rule else leaf

    # A branch, which of its tests is next, its leaves from there on, its indent and tests passed.
    pending = [(root, 0, root.size, 0, 0)]
    while pending:
        branch, position, left, indent, tests = pending.pop()
        if left == 1 or tests == depth:
            yield Line(indent, "", "", last_leaf(branch, left))
            continue
        inner = branch.branches[position]
        pending.append((branch, position + 1, left - inner.size, indent, tests + 1))
        ends = inner.size == 1 or tests + 1 == depth
        leaf = last_leaf(inner, inner.size) if ends else None
        yield Line(indent, _test_text(inner.test), _meaning(inner.test, names), leaf, inner.test)
        if not ends:
            pending.append((inner, 0, inner.size, indent + 1, tests + 1))


def _title(tree: Term, names: Names) -> str:
    title = f"Tree {_printable(tree_name(tree))}"
    if isinstance(tree, Compound) and tree.name in _QUESTIONS and tree.args:
        return f"{title}: {_QUESTIONS[tree.name].format(_titled(tree.args[0], names))}"
    return title


def _test_text(test: Goals) -> str:
    renamed = readable_variables(test) | {KEY: Var("P"), OUTCOME: OUTCOME, SUPPORT: SUPPORT}
    text = ", ".join(_goal_text(substitute(goal, renamed)) for goal in test)
    return _printable(text.replace(term_text(ANY_CLASS), "Class")) or "true"


def _goal_text(goal: Term) -> str:
    match goal:
        case Compound("," | ";" | "->" as operator, (left, right)):
            joint = ", " if operator == "," else f" {operator} "
            return f"({_goal_text(left)}{joint}{_goal_text(right)})"
        case Compound("\\+", (inner,)):
            return f"\\+ {_goal_text(inner)}"
        case Compound("once", (inner,)):
            return f"once({_goal_text(inner)})"
    return term_text(goal)


def _meaning(test: Goals, names: Names) -> str:
    named = (names[each] for each in _constants(test) if each in names)
    return _printable("; ".join(dict.fromkeys(named)))


def _constants(term: Term) -> Iterator[Term]:
    if isinstance(term, Compound | tuple):
        for part in term.args if isinstance(term, Compound) else term:
            yield from _constants(part)
    else:
        yield term


def _leaf(rule: ListedRule | None, names: Names) -> Leaf:
    if rule is None:
        return Leaf("no rule applies")
    support = plain_text(rule.support)
    if isinstance(rule.support, Compound) and rule.support.name == "record":
        support = ", confidence ".join(map(plain_text, rule.support.args))
    support = _printable(support).replace(" / ", "/")
    record = f"[{_printable(plain_text(rule.name))}: {support}]"
    match rule.outcome:
        case Compound("not", (name,)):
            return Leaf(f"not {_printable(plain_text(name))}", record)
        case Compound("only", (name,)):
            return Leaf(f"no subclass of {_titled(name, names)}", record)
        case tuple(counts) if isinstance(rule.support, int | float):
            return Leaf(_commonest(counts, names) or "no class", record, bool(counts))
    return Leaf(_titled(rule.outcome, names), record, True)


def _commonest(counts: tuple[Term, ...], names: Names) -> str:
    """The commonest classes of a multi-label leaf, with their counts."""
    pairs = []
    for entry in counts:
        match entry:
            case Compound("-", (name, int(count) | float(count))):
                pairs.append((count, f"{_titled(name, names)}: {count:g}"))
            case _:
                pairs.append((0, _titled(entry, names)))
    texts = [text for _, text in sorted(pairs, key=lambda pair: -pair[0])]
    hidden = len(texts) - _CLASSES_SHOWN
    return "; ".join(texts[:_CLASSES_SHOWN]) + (f"; and {hidden} more" if hidden > 0 else "")


def _titled(name: Term, names: Names) -> str:
    return _printable(plain_text(name) + (f" ({names[name]})" if name in names else ""))


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
