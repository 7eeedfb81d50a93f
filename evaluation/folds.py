"""Dividing labelled examples into those to learn from and those to judge."""

import heapq
import logging
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.terms import Term, plain_text

PAPER_FOLDS = 3

log = logging.getLogger(__name__)


class Fold(NamedTuple):
    name: str
    train: list[Term]
    test: list[Term]


def random_folds(
    labels: Labels, groups: Sequence[Sequence[Term]], count: int = PAPER_FOLDS, seed: int = 0
) -> list[Fold]:
    """Deal whole groups into folds of even size, spreading each set of classes over them."""
    if not 2 <= count <= len(groups):
        raise InputError(
            f"{count} folds cannot be made of {len(labels)} labelled examples in {len(groups)} "
            "groups. Ask for at least 2 folds, and no more than there are groups."
        )
    # Sorted first, so that the order of files and facts changes nothing.
    dealt = sorted(
        (sorted(group, key=plain_text) for group in groups), key=lambda g: plain_text(g[0])
    )
    Random(seed).shuffle(dealt)
    dealt.sort(key=lambda group: (-len(group), sorted(map(plain_text, labels[group[0]]))))
    sizes = [(0, number) for number in range(count)]
    fold_of: dict[Term, int] = {}
    for group in dealt:
        size, number = sizes[0]
        heapq.heapreplace(sizes, (size + len(group), number))
        fold_of |= dict.fromkeys(group, number)
    return [
        Fold(
            str(number + 1),
            [example for example in labels if fold_of[example] != number],
            [example for example in labels if fold_of[example] == number],
        )
        for number in range(count)
    ]


def genome_folds(
    labels: Labels, groups: Sequence[Sequence[Term]], genomes: Mapping[str, Collection[Term]]
) -> list[Fold]:
    """Judge each genome whole, learning from the examples that share no group with its own."""
    tests = {name: [each for each in labels if each in held] for name, held in genomes.items()}
    folds = []
    for name, test in tests.items():
        if not test:
            log.info(f"{name} has no labelled protein to judge, so it is not a fold")
            continue
        judged = set(test)
        barred = {each for group in groups if not judged.isdisjoint(group) for each in group}
        folds.append(Fold(name, [each for each in labels if each not in barred], test))
        if twins := len(barred) - len(judged):
            log.info(f"{name}: {twins} proteins of other files match its own and are not learned")
    if len(folds) < 2:
        raise InputError(
            "going from genome to genome needs two fact files with labelled proteins. "
            "Give one file for each genome."
        )
    for fold in folds:
        if not fold.train:
            raise InputError(
                "every labelled protein of the other files shares an id, a sequence or a group "
                "with one of these, so none is left to learn from. Add another genome.",
                fold.name,
            )
    return folds
