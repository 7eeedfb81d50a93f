"""TILDE, and the scheme by which Azé et al. (2008) apply it to a class hierarchy."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from protlog.bias.settings import Settings
from protlog.bias.target import SEVERAL_KEYS
from protlog.engine.templates import KEY
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.symbols import order_key
from protlog.kb.terms import Compound, Term, compound, plain_text
from protlog.learners.first_order import Language, Query, Test
from protlog.learners.profile import Profile
from protlog.learners.rule import Rule
from protlog.learners.task import Task
from protlog.learners.tree.entropy import Entropy
from protlog.learners.tree.grower import Node, grow, leaves
from protlog.learners.tree.pruning import majority, prune
from protlog.learners.tree.targets import Targets
lazy from protlog.learners.regression import regression_rules, regression_tree

PAPER_MINIMAL_CASES = 8
ACE_MINIMAL_CASES = 2
_OUTCOMES = (("not", 1), ("only", 1))  # like lists, these mean something else in a rule

# The profile is a note on the bias, and is silenced with the others.
log = logging.getLogger("protlog.bias.profile")


@dataclass(frozen=True)
class Problem:
    """What one tree is to decide."""

    tree: Term
    outcomes: list[Term]
    labels: Labels


def learn_rules(task: Task) -> list[Rule]:
    language = task_language(task)
    bias, profile = task.bias, Profile()
    rules: list[Rule] = []
    if bias.is_regression:
        nodes = regression_tree(language, task.labels, minimal_cases(task))
        rules += regression_rules(nodes, task.labels)
        profile.add(nodes)
    else:
        for problem in problems(task):
            nodes = grow_tree(task, language, problem)
            rules += _leaves(problem, nodes, bias.settings)
            profile.add(nodes)
    if not bias.is_shipped and log.isEnabledFor(logging.INFO):
        log.info("\n".join(profile.lines(bias.rmodes, language.seconds)))
    if len(keys := bias.target.key_variables) > 1:
        parts = compound("=", KEY, Compound(SEVERAL_KEYS, keys))
        rules = [replace(each, body=(parts, *each.body)) if each.body else each for each in rules]
    return rules


def task_language(task: Task) -> Language:
    symbols, parts = task.database.kb.symbols, None
    if len(task.bias.target.key_positions) > 1:
        parts = np.array(
            [symbols.encode(key.args) for key in task.labels if isinstance(key, Compound)]
        )
    return Language(task.bias, task.database, symbols.encode(task.labels), parts)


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
    for name in classes:
        if isinstance(name, tuple) or (isinstance(name, Compound) and name.predicate in _OUTCOMES):
            raise InputError(f"{plain_text(name)} cannot be a class in a rule. Make it an atom.")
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


def _leaves(problem: Problem, nodes: list[Node[Test]], settings: Settings) -> Iterator[Rule]:
    for leaf, body in leaves(nodes, lambda test: test.literals):
        node = nodes[leaf]
        counts = dict(zip(problem.outcomes, node.counts.tolist(), strict=True))
        present = {outcome: count for outcome, count in counts.items() if count}
        rule = Rule(problem.tree, body, problem.outcomes[majority(node)], node.size, present)
        if settings.m_estimate != "none":
            weight, priors = _priors(settings, problem.outcomes, nodes[0])
            smoothed = (node.counts + weight * np.array(priors)) / (node.size + weight)
            shares = dict(zip(problem.outcomes, smoothed.round(6).tolist(), strict=True))
            rule = replace(rule, confidence=shares[problem.outcomes[majority(node)]], shares=shares)
        yield rule


def _priors(settings: Settings, outcomes: list[Term], root: Node[Test]) -> tuple[float, list[Term]]:
    """How many imagined examples an m-estimate adds to a leaf, and each outcome's share of them."""
    match settings.m_estimate:
        case Compound("m", (int(weight) | float(weight),)):
            return weight, (root.counts / root.size).tolist()
        case Compound("m", (int(weight) | float(weight), tuple() as shares)):
            listed = dict(zip(settings.classes, shares, strict=False))
            if len(shares) != len(settings.classes) or not listed.keys() >= set(outcomes):
                raise InputError("m_estimate needs a prior for each class in classes([...]).")
            return weight, [listed[each] for each in outcomes]
        case Compound("m", (int(weight) | float(weight), prior)):
            return weight, [prior] * len(outcomes)
    return len(outcomes), [1 / len(outcomes)] * len(outcomes)
