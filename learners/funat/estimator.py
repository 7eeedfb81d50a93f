"""FUNAT as a scikit-learn estimator."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.evaluation.groups import linked_groups, read_groups
from protlog.kb.files import FilePath
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Term, Var
from protlog.learners.context import context_of
from protlog.learners.estimator import RuleClassifier, stated_pairs, store_parameters
from protlog.learners.funat.method import Fitted, Settings, Training
from protlog.learners.funat.pairs import Library
from protlog.learners.funat.proteins import DOMAIN_FACTS, predicate_named
from protlog.learners.funat.stored import commented_facts, data_section
from protlog.learners.model import Model, RuleList
from protlog.learners.stated import plain_value
from protlog.learners.task import Task, open_task, require_two_classes

_PROGRAM = Path(__file__).with_name("program.pl")
# Where these are missing, a pair would read as unlike. A missing property counts as unknown.
_NEEDED = (*DOMAIN_FACTS, "gene", "tm")
_CALIBRATION = (
    "calibration(Least, Accuracy, Count): a score is too hopeful, being chosen as the highest.\n"
    "% Accuracy is the mean annotation score of Count held-out best pairs that scored from Least"
)


class FunatClassifier(RuleClassifier):
    """Transfers the classes of the prototype whose pair has the best predicted annotation score.

    Parameters
    ----------
    regressor : "asnn" (the associative neural network), "linear", "knn" or "boosting".
    prototypes : how many of the best prototypes vote.
    hits : how many of a protein's best hits are paired with it.
    domain_prototypes : how many of the prototypes with the most similar domains are, too.
    same_genome : whether a pair may be of one genome; by default, only if there is no other.
    genome_groups : lists of the names of genomes that count as one.
    groups : a table of protein and group. No training pair is within a group, which suits the
        model to proteins whose family has no labelled member.
    without : groups of descriptors to leave out.
    threshold : the confidence that a call needs; by default, that with the best hF in training.
    engine, threads : for the search among the prototypes.

    See `RuleClassifier` for the rest.
    """

    target: str | None
    background: FilePath | Sequence[FilePath]
    exclude_classes: Sequence[str]
    groups: FilePath | None

    def __init__(
        self,
        *,
        regressor: str = "asnn",
        prototypes: int = 1,
        hits: int = 20,
        domain_prototypes: int = 10,
        same_genome: bool | None = None,
        genome_groups: Sequence[Sequence[str]] = (),
        groups: FilePath | None = None,
        without: Sequence[str] = (),
        target: str | None = None,
        background: FilePath | Sequence[FilePath] = (),
        threshold: float | None = None,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        engine: str | None = None,
        threads: int | None = None,
        random_state: int = 0,
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    @property
    def settings(self) -> Settings:
        return Settings(*(plain_value(getattr(self, each.name)) for each in fields(Settings)))

    def task(self, kb: KnowledgeBase, y: Any = None) -> AbstractContextManager[Task]:
        names = "background target exclude_classes require trust time_limit".split()
        options = {name: getattr(self, name) for name in names}
        return open_task(kb, None, stated=stated_pairs(kb, y), **options)

    def fit(self, X: Any, y: Any = None) -> Self:
        kb, settings = self._facts(X), self.settings
        with self.task(kb, y) as task:
            require_two_classes(task.labels.values())
            needed = [predicate_named(name) for name in settings.kinds(kb) if name in _NEEDED]
            literals = [Compound(name, (Var("_"),) * arity) for name, arity in needed]
            context = context_of(task, literals, ())
        training = self.training(kb, task.labels, task.hierarchy)
        fitted = training.fit()
        record: dict[str, Term] = {
            "learner": "funat",
            "regressor": settings.regressor,
            "descriptors": tuple(settings.groups),
            "pairs": len(training.own.pairs),
            "random_state": settings.random_state,
        }
        model = Model(
            {"funat": RuleList([])},
            context,
            record,
            fitted.threshold,
            program=_program(fitted, training.library),
            pairs=data_section(training, fitted.scorer),
        )
        return self._keep(model, task.labels.values())

    def training(self, kb: KnowledgeBase, labels: Labels, hierarchy: Hierarchy) -> Training:
        """The described pairs of some labelled proteins."""
        linked = self.linked(kb, labels) if self.groups else []
        groups = {protein: number for number, group in enumerate(linked) for protein in group}
        return Training(kb, labels, hierarchy, self.settings, self._search, groups)

    def linked(self, kb: KnowledgeBase, labels: Labels) -> list[list[Term]]:
        """The labelled proteins that share a sequence or one of `groups`."""
        return linked_groups(
            kb, labels, read_groups(self.groups, kb, labels) if self.groups else ()
        )


def _program(fitted: Fitted, library: Library) -> str:
    steps = list(zip(*(column.tolist() for column in fitted.calibration), strict=True))
    shares = np.asarray(library.classes.mean(axis=0)).round(4).tolist()
    return "\n".join(
        [
            _PROGRAM.read_text(encoding="utf-8"),
            commented_facts(_CALIBRATION, "calibration", reversed(steps)),
            commented_facts(
                "Each class's share of the prototypes",
                "class_prior",
                zip(library.names, shares, strict=True),
            ),
        ]
    )
