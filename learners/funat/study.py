"""The paper's comparisons, on folds that hold out whole targets with all their pairs."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from protlog.evaluation.coverage import accuracy_at, coverage_curve
from protlog.evaluation.folds import Fold, genome_folds, random_folds
from protlog.kb.contract import GENOME
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term
from protlog.learners.funat.arrays import Floats, annotation_scores, highest_of_owner, share
from protlog.learners.funat.choice import Chosen
from protlog.learners.funat.descriptors import DISTANCES, GROUPS, PAPER_GROUPS, descriptor_names
from protlog.learners.funat.estimator import FunatClassifier
from protlog.learners.funat.method import Described, Training
from protlog.learners.funat.pairs import grouped_genomes
from protlog.learners.funat.regressors import REGRESSORS

PAPER_FOLDS = 5
BEST_HIT, ACHIEVABLE, RANDOM, AS_PUBLISHED = "best hit", "achievable", "random", "as published"

# Below any score, for a protein with no pair.
_UNPAIRED = -np.inf
_ALSO_NEEDING = {"domains": ["domain_agreement"]}

log = logging.getLogger(__name__)

Outcome = tuple[Floats, Floats]
"""For each target, its best pair's score and the accuracy of what was transferred."""


class Study:
    """Judges each labelled protein of `kb` once, with prototypes and a model from other folds.

    `folds` is their number, or "genome" for one fold of each genome or group of genomes.
    `leave_out` also fits the estimator's regressor without each group of descriptors.
    """

    def __init__(
        self,
        estimator: FunatClassifier,
        kb: KnowledgeBase,
        folds: int | str = PAPER_FOLDS,
        leave_out: bool = False,
    ) -> None:
        self._settings, self._leave_out = estimator.settings, leave_out
        with estimator.task(kb) as task:
            labels = task.labels
        outcomes: dict[tuple[str, str], list[Outcome]] = {}
        judged: set[Term] = set()
        self._varying: set[str] = set()
        self.pairs = 0
        for fold in self._folds(kb, labels, estimator.linked(kb, labels), folds):
            log.info(f"fold {fold.name}: learning from {len(fold.train)}, judging {len(fold.test)}")
            training = estimator.training(kb, {p: labels[p] for p in fold.train}, task.hierarchy)
            held = training.describe({p: labels[p] for p in fold.test if p not in judged})
            for kind, name, outcome in self._outcomes(training, held):
                outcomes.setdefault((kind, name), []).append(outcome)
            self._varying.update(held.table.columns[held.table.nunique() > 1])
            judged.update(fold.test)
            self.pairs += len(held.pairs)
        self.proteins = len(judged)
        self._curves = {key: coverage_curve(*np.hstack(parts)) for key, parts in outcomes.items()}

    @property
    def methods(self) -> pd.DataFrame:
        """Each regressor beside the best Smith-Waterman hit and the two bounds."""
        return self._table("method")

    @property
    def left_out(self) -> pd.DataFrame:
        """The paper's table 1. It is empty without `leave_out`."""
        return self._table("left_out")

    @property
    def descriptors(self) -> pd.DataFrame:
        """Each descriptor as the only score, best first."""
        table = self._table("descriptor")
        groups = {name: group for group, names in GROUPS.items() for name in names}
        table.insert(1, "group", table["descriptor"].map(groups))
        ranked = table.sort_values(["AC50", "mean_score"], ascending=False)
        return ranked[ranked["descriptor"].isin(self._varying)].reset_index(drop=True)

    def curves(self, kind: str = "method") -> pd.DataFrame:
        """The accuracy at each percent of coverage, for each "method" or "descriptor"."""
        percents = pd.RangeIndex(1, 101, name="coverage")
        columns = {
            name: [accuracy_at(curve, percent) for percent in percents]
            for name, curve in self._of_kind(kind)
        }
        return pd.DataFrame(columns, percents)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        tables = {
            "methods": self.methods,
            "left_out": self.left_out,
            "descriptors": self.descriptors,
            "curves": self.curves().reset_index(),
        }
        counts = {"proteins": self.proteins, "pairs": self.pairs}
        return counts | {name: table.to_dict("records") for name, table in tables.items()}

    def _of_kind(self, kind: str) -> list[tuple[str, Any]]:
        return [(name, curve) for (own, name), curve in self._curves.items() if own == kind]

    def _table(self, kind: str) -> pd.DataFrame:
        rows = [(name, accuracy_at(curve, 50), curve[-1]) for name, curve in self._of_kind(kind)]
        return pd.DataFrame(rows, columns=[kind, "AC50", "mean_score"])

    def _folds(
        self, kb: KnowledgeBase, labels: Labels, linked: Sequence[Sequence[Term]], folds: int | str
    ) -> list[Fold]:
        if isinstance(folds, int):
            return random_folds(labels, linked, folds, self._settings.random_state)
        if folds != "genome":
            raise InputError(f'folds must be a number or "genome", not {folds}.')
        stated = list(kb.facts(GENOME))
        names = grouped_genomes([genome for _, genome in stated], self._settings.genome_groups)
        genomes: dict[str, set[Term]] = {}
        for (protein, _), name in zip(stated, names, strict=True):
            genomes.setdefault(name, set()).add(protein)
        if len(genomes) < 2:
            raise InputError(
                "folds by genome need two genomes that are not grouped as one. "
                "If two files have the same name, tell them apart with `protlog facts --genome`."
            )
        return genome_folds(labels, linked, genomes)

    def _outcomes(self, training: Training, held: Described) -> Iterator[tuple[str, str, Outcome]]:
        settings, table = self._settings, held.table

        def learned(regressor: str, columns: list[str], hits_only: bool = False) -> Outcome:
            rows, offered = (each.is_hit | (not hits_only) for each in (training.own, held))
            scores = training.scorer(regressor, rows, columns).predict(table)
            return _transferred(held, np.where(offered, scores, _UNPAIRED), settings.prototypes)

        used = descriptor_names(settings.groups)
        yield "method", ACHIEVABLE, _by_one_value(held, held.truth)
        fitted = {name: learned(name, used) for name in REGRESSORS}
        yield from (("method", name, outcome) for name, outcome in fitted.items())
        published = [name for name in descriptor_names(PAPER_GROUPS) if name in used]
        if published and training.own.is_hit.any():
            yield "method", AS_PUBLISHED, learned("asnn", published, hits_only=True)
        scores = np.where(held.is_hit, table["sw_score"], _UNPAIRED)
        yield "method", BEST_HIT, _by_one_value(held, scores)
        yield "method", RANDOM, _by_one_value(held, np.zeros(len(table)))
        for name in used:
            values = table[name].to_numpy() * (-1 if name in DISTANCES else 1)
            yield "descriptor", name, _by_one_value(held, np.nan_to_num(values, nan=_UNPAIRED))
        if self._leave_out and len(settings.groups) > 1:
            yield "left_out", "none", fitted[settings.regressor]
            for group in settings.groups:
                dropped = [*GROUPS[group], *_ALSO_NEEDING.get(group, ())]
                kept = [name for name in used if name not in dropped]
                yield "left_out", group, learned(settings.regressor, kept)


def _by_one_value(held: Described, values: Floats) -> Outcome:
    """Of pairs that tie, any might be chosen, so they give their mean."""
    target, count = held.pairs.target, held.classes.shape[0]
    best = (values == highest_of_owner(target, values)) & (values > _UNPAIRED)
    scores = np.full(count, _UNPAIRED)
    scores[target[best]] = values[best]
    sums = (np.bincount(target, best * each, count).astype(float) for each in (held.truth, 1.0))
    return scores, share(*sums)


def _transferred(held: Described, scores: Floats, count: int) -> Outcome:
    """The classes that have at least half the weight of the best prototypes."""
    offered, pairs = scores > _UNPAIRED, held.pairs
    chosen = Chosen.among(pairs.target[offered], pairs.prototype[offered], scores[offered], count)
    best = np.full(held.classes.shape[0], _UNPAIRED)
    best[chosen.target[chosen.best]] = chosen.score[chosen.best]
    called = csr_array(chosen.votes(held.prototype_classes, len(best)) >= 0.5)
    return best, annotation_scores(called, held.classes)
