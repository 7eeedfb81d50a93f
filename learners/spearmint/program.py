"""Spearmint's leaves as rules, and the Prolog that goes with them into a rules file."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
lazy from scipy.sparse import csr_array

from protlog.engine.templates import KEY
from protlog.kb.terms import Compound, Predicate, Var, compound, term_text
from protlog.learners.clauses import comment
from protlog.learners.rule import Rule
from protlog.learners.spearmint.calibration import Weights
from protlog.learners.spearmint.confidence import wilson
from protlog.learners.spearmint.induction import Leaf
from protlog.learners.spearmint.tables import NamedTables

OWN_PREDICATES = frozenset(
    Predicate(name, int(arity))
    for name, arity in (
        each.split("/")
        for each in """call_confidence/4 class_offset/2 confidence_ground/4 evidence_weights/5
        families/2 family/3 family_counts/5 in_family/2 objection/4 opposing_family/3 proposals/2
        sureness/2""".split()
    )
)


def leaf_rule(leaf: Leaf, named: NamedTables, group: Predicate, veto: bool) -> Rule:
    family, name = named.families[leaf.family], named.classes[leaf.class_]
    tests = [
        named.features[test] if test >= 0 else _not(named.features[~test]) for test in leaf.tests
    ]
    unopposed = [_not(compound("opposing_family", KEY, name, Var("Family")))] if veto else []
    body = compound(group.name, KEY, family), *tests, *unopposed
    tree, counts = compound("candidate", name, family), {name: leaf.right}
    if wrong := leaf.seen - leaf.right:
        counts[compound("not", name)] = wrong
    return Rule(tree, body, name, leaf.seen, counts, wilson(leaf.right, leaf.seen))


def program_text(named: NamedTables, group: Predicate, weights: Weights | None) -> str:
    texts, proteins = list(map(term_text, named.classes)), 0
    having, sizes = np.zeros(len(texts), int), np.zeros(len(named.families), int)
    occurs = csr_array((len(sizes), len(texts)), dtype=np.int32)
    for block in named.blocks:
        proteins += block.classes.shape[0]
        having += block.classes.sum(axis=0)
        sizes += block.families.sum(axis=0)
        occurs += block.families.T @ block.classes
    shares = (having / proteins).tolist()
    sections = [
        f"\n{comment('=== Families ===')}\n",
        f"in_family(P, Family) :-\n    {compound(group.name, Var('P'), Var('Family'))}.\n",
        _source("families.pl"),
        _source("weights.pl" if weights else "unweighed.pl"),
    ]
    if weights:
        offsets = zip(named.classes, weights.offsets.tolist(), strict=True)
        sections.append(f"{compound('evidence_weights', *weights.evidence.tolist())}.\n")
        sections.append(_lines(compound("class_offset", *pair) for pair in offsets))
    priors = zip(named.classes, (float(f"{share:.3g}") for share in shares), strict=True)
    sections.append("% The share of the training proteins that have each class.")
    sections.append(_lines(compound("class_prior", *pair) for pair in priors))

    occurs.sort_indices()
    numbers = occurs.indices.tolist()
    listed = (map(texts.__getitem__, numbers[slice(*span)]) for span in pairwise(occurs.indptr))
    sections.append("% Each family's number of training proteins, and every class among them.")
    sections.append(
        _lines(
            f"family({term_text(family)}, {size}, [{', '.join(classes)}])"
            for family, size, classes in zip(named.families, sizes, listed, strict=True)
        )
    )
    return "\n".join(sections)


def _not(goal: Compound) -> Compound:
    return compound("\\+", goal)


def _lines(facts: Iterable[object]) -> str:
    return "".join(f"{fact}.\n" for fact in facts)


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
