"""Which examples have which classes."""

from collections.abc import Iterable

import numpy as np

from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text

Labels = dict[Term, frozenset[Term]]


def target_predicate(text: str) -> Predicate:
    """The target that a user names as `keyword` or `keyword/2`."""
    name = text.removesuffix("/2")
    if not name or "/" in name:
        raise InputError(f"{text!r} cannot be a target. Name a predicate of arity 2, like class.")
    return Predicate(name, 2)


def class_labels(
    kb: KnowledgeBase, target: Predicate = contract.CLASS, exclude: Iterable[str] = ()
) -> Labels:
    """The stated classes of each labelled example of a knowledge base."""
    return group_labels(kb, kb.facts(target), exclude)


def group_labels(
    kb: KnowledgeBase, pairs: Iterable[tuple[Term, ...]], exclude: Iterable[str] = ()
) -> Labels:
    """Gather (example, class) pairs by example, without the excluded classes and their subclasses.

    Examples that the knowledge base does not select, or that keep no class, are left out.
    """
    pairs = list(pairs)
    dropped = _with_subclasses(Hierarchy.of(kb), exclude, {name for _, name in pairs})
    selected = None if kb.selection is None else set(kb.examples)
    classes: dict[Term, list[Term]] = {}
    for example, name in pairs:
        if name not in dropped and (selected is None or example in selected):
            classes.setdefault(example, []).append(name)
    return {example: frozenset(names) for example, names in classes.items()}


def _with_subclasses(hierarchy: Hierarchy, texts: Iterable[str], used: set[Term]) -> set[Term]:
    known = {plain_text(name): name for name in (*hierarchy.classes, *used)}
    named = set()
    for text in map(str, texts):
        if text not in known:
            raise InputError(f"there is no class {text} to exclude.{did_you_mean(text, known)}")
        named.add(known[text])
    return {name for name in known.values() if named & hierarchy.lineage(name)}


def having_facts(kb: KnowledgeBase, names: Iterable[str]) -> set[Term]:
    """The examples that have a fact of each of the named predicates."""
    common = None
    for name in names:
        tables = [
            rows[:, 0]
            for predicate, rows in kb.relations.items()
            if predicate.arity and name in (predicate.name, str(predicate))
        ]
        if not tables:
            hint = did_you_mean(name, (predicate.name for predicate in kb.relations))
            raise InputError(f"there are no {name} facts, so no example has one.{hint}")
        keys = np.unique(np.concatenate(tables))
        common = keys if common is None else np.intersect1d(common, keys)
    return set(kb.examples if common is None else kb.symbols.decode(common))
