"""TILDE, and the scheme by which Azé et al. (2008) apply it to a class hierarchy."""

from collections.abc import Iterator
from dataclasses import dataclass

from protlog.bias.settings import Settings
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.symbols import order_key
from protlog.kb.terms import Term, compound, plain_text
from protlog.learners.first_order import Language, Query, Test
from protlog.learners.rule import Rule
from protlog.learners.task import Task
from protlog.learners.tree.entropy import Entropy
from protlog.learners.tree.grower import Node, grow, leaves
from protlog.learners.tree.pruning import majority, prune
from protlog.learners.tree.targets import Targets

PAPER_MINIMAL_CASES = 8
ACE_MINIMAL_CASES = 2


@dataclass(frozen=True)
class Problem:
    """What one tree is to decide."""

    tree: Term
    outcomes: list[Term]
    labels: Labels


def learn_rules(task: Task) -> list[Rule]:
    language = task_language(task)
    rules: list[Rule] = []
    for problem in problems(task):
        rules += _leaves(problem, grow_tree(task, language, problem))
    return rules


def task_language(task: Task) -> Language:
    return Language(task.bias, task.database, task.database.kb.symbols.encode(task.labels))


def root_query(language: Language, problem: Problem) -> tuple[Query, Targets]:
    index = {outcome: position for position, outcome in enumerate(problem.outcomes)}
    numbered = {
        each: frozenset(map(index.__getitem__, each)) for each in set(problem.labels.values())
    }
    targets = Targets(map(numbered.__getitem__, problem.labels.values()), len(index))
    return language.root(language.database.kb.symbols.encode(problem.labels), targets), targets


def grow_tree(task: Task, language: Language, problem: Problem) -> list[Node[Test]]:
    settings = task.bias.settings
    query, targets = root_query(language, problem)
    ratio = settings.heuristic == "gainratio"
    criterion = Entropy(targets, ratio, minimal_cases(task), settings.accuracy)
    nodes = grow(query, targets, criterion, settings.tilde_maxdepth)
    prune(nodes, settings.pruning, settings.confidence_level)
    return nodes


def minimal_cases(task: Task) -> int:
    default = PAPER_MINIMAL_CASES if task.hierarchy.edges else ACE_MINIMAL_CASES
    return task.bias.settings.minimal_cases or default


def problems(task: Task) -> Iterator[Problem]:
    """One tree for flat classes; else one for each top class and one under each inner class."""
    hierarchy, settings = task.hierarchy, task.bias.settings
    closed = {each: hierarchy.close(each) for each in set(task.labels.values())}
    classes = _in_order(frozenset().union(*closed.values()), settings)
    if not hierarchy.edges:
        yield Problem("all", classes, task.labels)
        return
    for name in classes:
        tops = sorted(
            (each for each in hierarchy.lineage(name) if not hierarchy.parents(each)), key=order_key
        )
        if len(tops) > 1:
            raise InputError(
                f"{plain_text(name)} lies under both {plain_text(tops[0])} and "
                f"{plain_text(tops[1])}, and TILDE calls one top class only. Use --learner hmc."
            )
    for name in classes:
        if not hierarchy.parents(name):
            outcomes = [name, compound("not", name)]
            outcome = {each: frozenset({outcomes[name not in closed[each]]}) for each in closed}
            labels = {example: outcome[each] for example, each in task.labels.items()}
            yield Problem(compound("top", name), outcomes, labels)
    for name in sorted(classes, key=hierarchy.level):
        if children := [each for each in classes if name in hierarchy.parents(each)]:
            yield _under(name, children, task.labels, closed)


def _under(
    parent: Term,
    children: list[Term],
    labels: Labels,
    closed: dict[frozenset[Term], frozenset[Term]],
) -> Problem:
    no_child = compound("only", parent)
    outcome = {
        stated: classes.intersection(children) or frozenset({no_child})
        for stated, classes in closed.items()
        if parent in classes
    }
    members = {example: outcome[each] for example, each in labels.items() if each in outcome}
    return Problem(compound("under", parent), [*children, no_child], members)


def _in_order(classes: frozenset[Term], settings: Settings) -> list[Term]:
    listed = [each for each in dict.fromkeys(settings.classes) if each in classes]
    return listed + sorted(classes.difference(listed), key=order_key)


def _leaves(problem: Problem, nodes: list[Node[Test]]) -> Iterator[Rule]:
    for leaf, body in leaves(nodes, lambda test: test.literals):
        node = nodes[leaf]
        counts = dict(zip(problem.outcomes, node.counts.tolist(), strict=True))
        present = {outcome: count for outcome, count in counts.items() if count}
        yield Rule(problem.tree, body, problem.outcomes[majority(node)], node.size, present)
