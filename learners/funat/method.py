"""The method's settings, and its steps from labelled proteins to a calibrated model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from protlog.engine.pairs import Search
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels, target_predicate
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text
from protlog.learners.funat.arrays import Floats, annotation_scores
from protlog.learners.funat.choice import Calibration, Chosen, best_threshold
from protlog.learners.funat.descriptors import GROUPS, describe, descriptor_names
from protlog.learners.funat.pairs import Library, Pairing, Pairs, grouped_genomes
from protlog.learners.funat.proteins import (
    DOMAIN_FACTS,
    PROPERTY_FACTS,
    Proteins,
    Reader,
    predicate_named,
)
from protlog.learners.funat.regressors import REGRESSORS, Scorer
from protlog.learners.prototypes import sample

_CALIBRATION_FOLDS = 3
_FACTS_OF = {
    "domains": DOMAIN_FACTS,
    "synteny": ("gene",),
    "neighbours": ("gene",),
    "properties": PROPERTY_FACTS,
}

log = logging.getLogger(__name__)


@dataclass
class Settings:
    """The estimator's docstring says what each means."""

    regressor: str
    prototypes: int
    hits: int
    domain_prototypes: int
    same_genome: bool | None
    genome_groups: Sequence[Any]
    without: Sequence[str]
    target: str | None
    random_state: int

    def __post_init__(self) -> None:
        self.without = _listed(self.without)
        given = self.genome_groups
        self.genome_groups = list(
            map(_listed, given if isinstance(given, list | tuple) else [given])
        )
        if any(len(each) < 2 for each in self.genome_groups):
            raise InputError(
                "genomes that count as one are named together, as in a,b. For several groups, "
                'write --set genome_groups=\'[["a","b"],["c","d"]]\'.'
            )
        for name, least in {
            "prototypes": 1,
            "hits": 1,
            "domain_prototypes": 0,
            "random_state": 0,
        }.items():
            if type(n := getattr(self, name)) is not int or n < least:
                raise InputError(f"{name} must be a whole number from {least}, not {n}.")
        if self.same_genome not in (None, True, False):
            raise InputError(f"same_genome must be true or false, not {self.same_genome}.")
        _check_names([str(self.regressor)], list(REGRESSORS), "regressor")
        _check_names(self.without, list(GROUPS), "group of descriptors")
        if not self.groups:
            raise InputError("every group of descriptors is left out. Keep one.")

    @property
    def groups(self) -> list[str]:
        return [group for group in GROUPS if group not in self.without]

    def kinds(self, kb: KnowledgeBase) -> list[str]:
        """The predicates that the descriptors read, of those with facts. Never the target."""
        wanted = dict.fromkeys(name for group in self.groups for name in _FACTS_OF.get(group, ()))
        stated = kb.relations.keys() - {target_predicate(self.target or "class")}
        return [name for name in wanted if predicate_named(name) in stated]

    def pairing(self, genomes: Sequence[Term]) -> Pairing:
        """`genomes` are those of the prototypes."""
        several = len(set(grouped_genomes(genomes, self.genome_groups))) > 1
        same = not several if self.same_genome is None else bool(self.same_genome)
        neighbours = "neighbours" in self.groups
        return Pairing(self.hits, self.domain_prototypes, neighbours, same, self.genome_groups)


def _listed(names: Any) -> tuple[str, ...]:
    """A list, or names with commas between them."""
    listed = names if isinstance(names, list | tuple) else str(names).split(",")
    return tuple(name for each in listed if (name := str(each).strip()))


def _check_names(names: Sequence[str], known: list[str], kind: str) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" There are: {', '.join(known)}."
            raise InputError(f"there is no {kind} {name}.{hint}")


class Described(NamedTuple):
    """Pairs of labelled targets, with their descriptors and their true annotation scores."""

    pairs: Pairs
    table: pd.DataFrame
    truth: Floats
    classes: csr_array
    """Targets by classes."""
    prototype_classes: csr_array
    """With the same columns."""

    @property
    def is_hit(self) -> NDArray[np.bool_]:
        return self.table["identity"].to_numpy() > 0


class Fitted(NamedTuple):
    scorer: Scorer
    calibration: Calibration
    threshold: float


class Training:
    """Labelled proteins as prototypes, and a sample of them described against the others."""

    def __init__(
        self,
        kb: KnowledgeBase,
        labels: Labels,
        hierarchy: Hierarchy,
        settings: Settings,
        search: Search,
        groups: Mapping[Term, int] | None = None,
    ) -> None:
        self.settings, self.kinds = settings, settings.kinds(kb)
        self._read: Reader = lambda name, arity: kb.facts(Predicate(name, arity))
        self._search = search
        proteins = Proteins.read(self._read, list(labels), self.kinds)
        if not any(proteins.sequences):
            raise InputError(
                "FUNAT compares sequences, and the labelled proteins have no sequence/2 facts. "
                "Make the facts from a FASTA or GenBank file."
            )
        genomes = sorted({plain_text(genome) for _, genome in self._read("genome", 2)})
        _check_names([name for each in settings.genome_groups for name in each], genomes, "genome")
        links = list(dict.fromkeys(self._read("is_a", 2))) if any(proteins.domains) else []
        self.library = Library(proteins, list(labels.values()), hierarchy, links)
        self.pairing = settings.pairing(proteins.genomes)
        chosen = np.sort(sample(proteins.genomes, np.random.default_rng(settings.random_state)))
        labels = {proteins.ids[n]: labels[proteins.ids[n]] for n in chosen}
        self.own = self.describe(labels, groups)
        numbers = np.array([groups[p] for p in labels]) if groups else np.arange(len(labels))
        self._units = np.unique(numbers[self.own.pairs.target], return_inverse=True)[1]
        if self._units.max(initial=0) + 1 < _CALIBRATION_FOLDS:
            remedy = "" if self.pairing.same_genome else ", or pass --set same_genome=true"
            raise InputError(
                f"fewer than {_CALIBRATION_FOLDS} labelled proteins resemble another that could "
                f"be their prototype, so there is nothing to learn from. Add proteins{remedy}."
            )

    def describe(self, labels: Labels, groups: Mapping[Term, int] | None = None) -> Described:
        targets = Proteins.around(self._read, list(labels), self.kinds)
        pairs = Pairs(targets, len(labels), self.library, self.pairing, self._search, groups)
        log.info(f"Describing {len(pairs)} pairs of {len(labels)} proteins")
        classes = self.library.class_table(list(labels.values()))
        known = self.library.classes
        theirs = csr_array(
            (known.data, known.indices, known.indptr), (known.shape[0], classes.shape[1])
        )
        truth = annotation_scores(classes[pairs.target], theirs[pairs.prototype])
        return Described(pairs, describe(pairs), truth, classes, theirs)

    def scorer(
        self, regressor: str, rows: Any = slice(None), columns: Sequence[str] = ()
    ) -> Scorer:
        """Fitted to some of the pairs, or with some of the descriptors."""
        names = list(columns) or descriptor_names(self.settings.groups)
        chosen = self.own.table.loc[rows, names], self.own.truth[rows], self._units[rows]
        return Scorer.fit(regressor, *chosen, self.settings.random_state)

    def fit(self) -> Fitted:
        """The calibration and the threshold come from pairs whose targets were held out."""
        pairs, table, truth, classes, theirs = self.own
        regressor, random = (
            self.settings.regressor,
            np.random.default_rng(self.settings.random_state),
        )
        folds = random.permutation(self._units.max() + 1)[self._units] % _CALIBRATION_FOLDS
        scores = np.zeros(len(pairs))
        for held in (folds == fold for fold in range(_CALIBRATION_FOLDS)):
            scores[held] = self.scorer(regressor, ~held).predict(table[held])
        chosen = Chosen.among(pairs.target, pairs.prototype, scores, self.settings.prototypes)
        best = chosen.score[chosen.best]
        calibration = Calibration.fit(best, truth[chosen.positions[chosen.best]])
        expected = np.zeros(classes.shape[0])
        expected[chosen.target[chosen.best]] = calibration.expected(best)
        confidences = csr_array(chosen.votes(theirs, len(expected)).multiply(expected[:, None]))
        return Fitted(self.scorer(regressor), calibration, best_threshold(confidences, classes))
