"""The comparison of Azé et al. (2008, Table 3): methods, in 3 folds and from genome to genome."""

import logging
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

lazy import pandas as pd

from protlog.evaluation.crossval import CrossValidation, Estimator
from protlog.evaluation.descriptors import DESCRIPTORS
from protlog.evaluation.folds import PAPER_FOLDS, genome_folds, random_folds
from protlog.evaluation.groups import linked_groups
from protlog.kb.labels import Labels, having_facts
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term

log = logging.getLogger(__name__)


class Comparison(NamedTuple):
    """`transfers` keeps each method's fits from genome to genome, for sweeping the threshold."""

    table: pd.DataFrame
    transfers: dict[str, CrossValidation]


def protein_sets(kb: KnowledgeBase, labels: Labels) -> Iterator[tuple[str, Labels]]:
    """`all` labelled proteins, and the `described`: those with each kind of descriptor in `kb`."""
    yield "all", labels
    if kinds := [str(each) for each in DESCRIPTORS if each in kb.relations]:
        described = having_facts(kb, kinds)
        yield "described", {each: labels[each] for each in labels if each in described}


def two_sides(genomes: Mapping[str, set[Term]]) -> dict[str, set[Term]]:
    """The last genome, and those before it as one. Files with no proteins are on neither side."""
    names = [name for name, proteins in genomes.items() if proteins]
    sides = filter(None, (names[-1:], names[:-1]))
    return {" + ".join(side): set().union(*map(genomes.__getitem__, side)) for side in sides}


def compare(
    methods: Mapping[str, Estimator],
    kb: KnowledgeBase,
    labels: Labels,
    genomes: Mapping[str, Collection[Term]],
    seed: int = 0,
) -> Comparison:
    """Every method meets the same folds. A test is named after the genome that it judges."""
    groups = linked_groups(kb, labels)
    by_genome = genome_folds(labels, groups, genomes)
    mixed = random_folds(labels, groups, PAPER_FOLDS, seed)
    tests = [f"{PAPER_FOLDS}-fold", *(fold.name for fold in by_genome)]
    results, transfers = {}, {}
    for name, estimator in methods.items():
        log.info(f"{name} on {len(labels)} proteins")
        transfers[name] = CrossValidation(estimator, kb, labels, by_genome)
        pooled = CrossValidation(estimator, kb, labels, mixed).pooled
        results[name] = [pooled, *transfers[name].per_fold]
    rows = (
        {"test": test, "method": name} | results[name][position].overall()
        for position, test in enumerate(tests)
        for name in methods
    )
    return Comparison(pd.DataFrame(rows), transfers)
