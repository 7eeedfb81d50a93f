"""The numbers that describe a pair, in the paper's groups and two of our own."""

import bz2
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
lazy import pandas as pd
lazy import pyopal
lazy from joblib import cpu_count
lazy from scipy.sparse import csr_array
lazy from scipy.special import gammainc

from protlog.kb.search.residues import GAP_EXTEND, GAP_OPEN, MATRIX, SCORES, pack
from protlog.learners.funat import domains
from protlog.learners.funat.arrays import (
    Columns,
    Floats,
    Indices,
    annotation_scores,
    highest_of_owner,
    row_sums,
    share,
)
from protlog.learners.funat.pairs import Pairs
from protlog.learners.funat.proteins import Proteins, low_complexity

PAPER_GROUPS = {
    "similarity": ("sw_score", "overlap", "identity", "global_similarity"),
    "length": ("length_difference", "length_share", "length_rank"),
    "synteny": ("synteny",),
    "compression": ("compression",),
    "domains": domains.MEASURES,
    "properties": ("pI", "tm", "low_complexity", "secondary", "fold_class", "disorder", "coils"),
}
GROUPS = PAPER_GROUPS | {
    "agreement": (
        "relative_score",
        "best_score",
        "hit_agreement",
        "domain_agreement",
        "class_frequency",
        "class_count",
    ),
    "neighbours": ("closeness", "same_strand", "neighbour_agreement"),
}
DISTANCES = {"distinct_domains", "compression", *GROUPS["length"], *GROUPS["properties"]}
"""The descriptors that are lower for a better pair."""

_TASKS_PER_THREAD = 8
_LEAST_SHARE_OF_A_CLASS = 0.1


def descriptor_names(groups: Iterable[str]) -> list[str]:
    return [name for group in groups for name in GROUPS[group]]


def describe(pairs: Pairs) -> pd.DataFrame:
    """Pairs by descriptors. A property that either protein lacks gives NaN."""
    ours, theirs = pairs.targets, pairs.library.proteins
    both = zip(pairs.target.tolist(), pairs.prototype.tolist(), strict=True)
    columns = {
        **_similarity(pairs),
        **_lengths(pairs),
        "synteny": _synteny(pairs),
        "compression": _compression(pairs),
        **pairs.library.domains.measures((ours.domains[t], theirs.domains[p]) for t, p in both),
        **_properties(pairs),
        **_neighbours(pairs),
    }
    return pd.DataFrame(columns | _agreement(pairs, columns))[descriptor_names(GROUPS)]


def _sides(pairs: Pairs, measure: Callable[[Proteins], Floats]) -> tuple[Floats, Floats]:
    return measure(pairs.targets)[pairs.target], measure(pairs.library.proteins)[pairs.prototype]


def _each_side(pairs: Pairs, measure: Callable[[str], float]) -> list[Floats]:
    """A costly measure of the residues, taken once for each protein that is in some pair."""
    sides = []
    for proteins, numbers in (
        (pairs.targets, pairs.target),
        (pairs.library.proteins, pairs.prototype),
    ):
        used, places = np.unique(numbers, return_inverse=True)
        sides.append(np.array([measure(proteins.residues[each]) for each in used], float)[places])
    return sides


def _by_target(pairs: Pairs, work: Callable[[str, list[int]], list[int]]) -> Floats:
    """Do some work that frees the interpreter, on each target's residues and its prototypes."""
    threads = pairs.threads or cpu_count()
    targets, starts = np.unique(pairs.target, return_index=True)
    spans = list(pairwise([*starts, len(pairs)]))

    def some(numbers: Indices) -> list[int]:
        jobs = ((targets[n], pairs.prototype[slice(*spans[n])].tolist()) for n in numbers)
        return [each for t, others in jobs for each in work(pairs.targets.residues[t], others)]

    with ThreadPoolExecutor(threads) as pool:
        parts = np.array_split(np.arange(len(targets)), threads * _TASKS_PER_THREAD)
        return np.array([each for part in pool.map(some, parts) for each in part], float)


def _similarity(pairs: Pairs) -> Columns:
    # Every pair is aligned again: some are not hits, and DIAMOND adjusts its scores.
    aligner = pyopal.Aligner(MATRIX, gap_open=GAP_OPEN, gap_extend=GAP_EXTEND)
    subjects = [each or "X" for each in pairs.library.proteins.residues]
    database = pyopal.Database(subjects, aligner.alphabet)

    def align(residues: str, others: list[int]) -> list[int]:
        return [each.score for each in aligner.align(residues or "X", database.extract(others))]

    def self_scores(proteins: Proteins) -> Floats:
        packed = pack(proteins.residues)
        running = np.cumsum(SCORES.diagonal().clip(0)[packed.residues], dtype=float)
        return np.diff(running[packed.starts - 1])

    scores, hits = _by_target(pairs, align), pairs.hits
    ends = hits["query"], hits["subject"]
    overlaps = np.minimum(
        hits["query_span"] / pairs.targets.lengths[ends[0]],
        hits["subject_span"] / pairs.library.proteins.lengths[ends[1]],
    )
    return {
        "sw_score": scores,
        "overlap": pairs.values(*ends, overlaps),
        "identity": pairs.values(*ends, hits["identity"] / 100),
        "global_similarity": share(scores, np.maximum(*_sides(pairs, self_scores))),
    }


def _lengths(pairs: Pairs) -> Columns:
    ours, theirs = _sides(pairs, lambda each: each.lengths)
    known = np.sort(pairs.library.proteins.lengths)
    between = np.searchsorted(known, ours) - np.searchsorted(known, theirs)
    return {
        "length_difference": abs(ours - theirs),
        "length_share": share(abs(ours - theirs), ours + theirs),
        "length_rank": abs(between) / len(known),
    }


def _synteny(pairs: Pairs) -> Floats:
    """-log10 of the chance that as many of the target's neighbours hit one of the prototype's."""
    around = pairs.library.proteins.neighbours[pairs.hits["subject"]]
    # Each of these pairs has a protein, and a prototype whose window holds a hit of that protein.
    near = np.unique(pairs.key(pairs.hits["query"][:, None], around)[around >= 0])
    if not len(near):
        return np.zeros(len(pairs))
    size = len(pairs.library.proteins)
    chances = np.append(np.bincount(near // size, minlength=len(pairs.targets)) / size, 0)
    expected = chances[pairs.targets.neighbours].sum(axis=1)[pairs.target]
    found = np.zeros(len(pairs))
    for neighbours in pairs.targets.neighbours.T:
        keys = pairs.key(neighbours[pairs.target], pairs.prototype)
        found += near.take(np.searchsorted(near, keys), mode="clip") == keys
    poisson_tails = np.where(found > 0, gammainc(found.clip(1), expected), 1)
    return np.asarray(abs(np.log10(poisson_tails)))


def _compression(pairs: Pairs) -> Floats:
    def size(residues: str) -> int:
        return len(bz2.compress(residues.encode(), 1))

    theirs = pairs.library.proteins.residues
    joint = _by_target(pairs, lambda ours, others: [size(ours + theirs[each]) for each in others])
    alone = _each_side(pairs, size)
    return np.asarray((joint - np.minimum(*alone)) / np.maximum(*alone))


def _properties(pairs: Pairs) -> Columns:
    def distance(name: str) -> Floats:
        ours, theirs = _sides(pairs, lambda each: each.measured(name))
        return abs(ours - theirs)[:, 0]

    ours, theirs = _sides(pairs, lambda each: each.measured("secondary"))
    gaps = ours - theirs
    # The share of coil differs by as much as the other two together.
    secondary = np.sqrt((gaps**2).sum(axis=1) + gaps.sum(axis=1) ** 2)
    other_class = (ours >= _LEAST_SHARE_OF_A_CLASS) != (theirs >= _LEAST_SHARE_OF_A_CLASS)
    return {
        **{name: distance(name) for name in ("pI", "tm", "disorder", "coils")},
        "low_complexity": abs(np.subtract(*_each_side(pairs, low_complexity))),
        "secondary": secondary,
        "fold_class": np.where(np.isnan(secondary), np.nan, other_class.any(axis=1)),
    }


def _neighbours(pairs: Pairs) -> Columns:
    target, prototype, step = pairs.labelled_neighbours
    strands = np.array([gene[2] if gene else None for gene in [*pairs.targets.genes, None]])
    # Genes that are read together share a strand with all that lie between them.
    alike = strands[pairs.targets.neighbours] == strands[:-1, None]
    before, after = np.split(alike, 2, axis=1)
    runs = np.cumprod(before[:, ::-1], axis=1).sum(axis=1), np.cumprod(after, axis=1).sum(axis=1)
    unbroken = abs(step) <= np.where(step < 0, runs[0][target], runs[1][target])
    return {
        "closeness": pairs.values(target, prototype, 1 / abs(step)),
        "same_strand": pairs.values(target, prototype, unbroken),
        "neighbour_agreement": _agreeing(
            pairs, target, prototype, np.where(unbroken, 1, 0.2) / abs(step)
        ),
    }


def _agreement(pairs: Pairs, columns: Columns) -> Columns:
    scores, classes = columns["sw_score"], pairs.library.classes
    best = highest_of_owner(pairs.target, scores)
    relative, ends = share(scores, best), (pairs.target, pairs.prototype)
    frequencies = np.asarray(classes.mean(axis=0))
    return {
        "relative_score": relative,
        "best_score": best,
        "hit_agreement": _agreeing(pairs, *ends, (columns["identity"] > 0) * relative**2),
        "domain_agreement": _agreeing(pairs, *ends, columns["domain_tree_score"] ** 2),
        "class_frequency": share(classes @ frequencies, row_sums(classes))[pairs.prototype],
        "class_count": row_sums(classes)[pairs.prototype],
    }


def _agreeing(pairs: Pairs, target: Indices, prototype: Indices, weights: Floats) -> Floats:
    """The annotation score of each pair's prototype against a weighted vote of prototypes."""
    classes = pairs.library.classes
    # A little weight is held back, so that a few weak votes make no strong consensus.
    totals = np.bincount(target, weights, len(pairs.targets)) + 0.25
    shape = len(pairs.targets), classes.shape[0]
    votes = csr_array((weights / totals[target], (target, prototype)), shape=shape) @ classes
    return annotation_scores(votes[pairs.target], classes[pairs.prototype])
