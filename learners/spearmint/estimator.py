"""Spearmint as a scikit-learn estimator."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from typing import Any, Self

import numpy as np

from protlog.engine.facts import load_facts
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.templates import KEY
from protlog.evaluation.groups import linked_groups
from protlog.kb import curation
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, as_paths
from protlog.kb.labels import Labels, having_facts, target_predicate
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import order_key
from protlog.kb.terms import Predicate, Term, compound
from protlog.learners.context import context_of
from protlog.learners.estimator import RuleClassifier, stated_pairs, store_parameters
from protlog.learners.model import Model, RuleList
from protlog.learners.spearmint import calibration
from protlog.learners.spearmint.confidence import least_right, wilson
from protlog.learners.spearmint.criterion import Growth
from protlog.learners.spearmint.induction import Leaf, Tables, positive_leaves
from protlog.learners.spearmint.program import OWN_PREDICATES, leaf_rule, program_text
from protlog.learners.spearmint.stand_ins import StandIns, stand_ins
from protlog.learners.spearmint.tables import NamedTables, named_tables
from protlog.learners.stated import plain_value
from protlog.learners.task import Task, open_task, words

PAPER_THRESHOLD = 0.67
PAPER_LEAST_CONFIDENCE = 0.5
USUAL_TESTS = ("taxon", "signature", "interpro")
_SWITCHES = ("veto", "fragments", "hypothetical", "unreviewed", "unlabelled")

log = logging.getLogger(__name__)


class SpearmintClassifier(RuleClassifier):
    """A C4.5 tree for each family and class, kept as the rules that give the class.

    See `RuleClassifier` for the other parameters.

    Parameters
    ----------
    target : by default `keyword` if the facts have keywords, and otherwise `class`.
    group : the predicate of arity 2 that gives a protein's families.
    tests : the predicates of arity 2 that trees may test; by default those of `taxon`,
        `signature` and `interpro` that have facts.
    minimal_cases : the fewest proteins on each side of a test.
    least_confidence : the Wilson bound below which a leaf is no rule; by default 0.5, or 0 with
        `error_rate`.
    veto : withhold a call if, in another family of the protein, no training protein has the class.
    error_rate : the share of wrong calls to allow. A call's confidence then weighs all the
        protein's families, and the weights and the threshold are fitted on folds of the training
        proteins.
    threshold : the confidence that a call needs; by default 0.67, or what `error_rate` gives.
    fragments, hypothetical, unreviewed : learn from such entries too.
    unlabelled : take a protein with no class to have none, as one without an EC number is no
        enzyme. By default nothing is known of it.
    random_state : fixes the folds of `error_rate`.
    n_jobs : the processes that share the families of a large task; -1 for one on each core.

    Attributes
    ----------
    weights_ : what `error_rate` fitted, or None.
    """

    target: str | None
    group: str
    tests: str | Sequence[str] | None
    error_rate: float | None

    def __init__(
        self,
        *,
        target: str | None = None,
        group: str = "interpro",
        tests: str | Sequence[str] | None = None,
        background: FilePath | Sequence[FilePath] = (),
        minimal_cases: int = 2,
        least_confidence: float | None = None,
        veto: bool = True,
        error_rate: float | None = None,
        threshold: float | None = None,
        fragments: bool = False,
        hypothetical: bool = False,
        unreviewed: bool = False,
        unlabelled: bool = False,
        exclude_classes: Sequence[str] = (),
        require: Sequence[str] = (),
        random_state: int = 0,
        n_jobs: int | None = -1,
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        store_parameters(self, locals())

    @contextmanager
    def task(self, kb: KnowledgeBase, y: Any = None) -> Iterator[Task]:
        """The curated entries. Fragments and hypothetical proteins among them are only judged."""
        self._check_parameters()
        has_keywords = curation.KEYWORD in kb.relations and y is None
        with open_task(
            kb,
            None,
            background=self.background,
            target=self.target or ("keyword" if has_keywords else "class"),
            stated=stated_pairs(kb, y),
            exclude_classes=self.exclude_classes,
            require=self.require,
            trust=self.trust,
            time_limit=self.time_limit,
        ) as task:
            labels = task.labels
            if self.unlabelled:
                complete = having_facts(kb, task.restrictions["required_facts"])
                labels = {p: frozenset[Term]() for p in kb.examples if p in complete} | labels
            target = task.bias.target.predicate
            labels = curation.curated(kb, labels, target, self.unreviewed, _counter(kb))
            if not any(labels.values()):
                raise InputError(
                    "no reviewed entry has a class to learn, and technical keywords are none. "
                    "Add Swiss-Prot entries, or --set unreviewed=true."
                )
            yield replace(task, labels=labels)

    def fit_files(self, paths: FilePath | Iterable[FilePath]) -> Self:
        """As `fit(load_facts(paths))`, without holding the facts."""
        self._check_parameters()
        files = as_paths(paths)
        # Background clauses may read any fact, and folds need every protein's id and sequence.
        if not self.background and self.error_rate is None:
            names = [self.target] if self.target else ["keyword", "class"]
            tested = [_tested(self.group), *self._tests]
            restrictions = words(self.require), words(self.exclude_classes)
            with stand_ins(files, list(map(target_predicate, names)), tested, *restrictions) as kb:
                if kb is not None:
                    return self.fit(kb)
        return self.fit(load_facts(files))

    def fit(self, X: Any, y: Any = None) -> Self:
        with self.task(self._facts(X), y) as whole:
            task = replace(whole, labels=self._fit_to_learn_from(whole))
            group, tests = self._predicates(task)
            named = named_tables(task, task.labels, group, tests)
            if not named.families:
                raise InputError(f"no protein to learn from has a {group} fact. Add some.")
            leaves = self._leaves(named.blocks)
            used = {max(test, ~test) for leaf in leaves for test in leaf.tests}
            families = (compound(group.name, KEY, family) for family in named.families)
            context = context_of(task, [*families, *map(named.features.__getitem__, used)], ())
            examples = _counter(X)(task.labels)
            context.record = [(n, examples if n == "examples" else v) for n, v in context.record]
            for predicate in sorted(OWN_PREDICATES & {*X.relations, *task.database.background}):
                raise InputError(f"rules files define {predicate}. Give yours another name.")
        if not leaves:
            log.warning("note: no family has enough proteins that agree on a class to give a rule.")
        settings: dict[str, Term] = {
            "learner": "spearmint",
            "group": group.as_term(),
            "tests": tuple(each.as_term() for each in tests),
            "minimal_cases": plain_value(self.minimal_cases),
            "least_confidence": self._least_confidence,
            **{name: str(getattr(self, name)).lower() for name in _SWITCHES},
        }
        threshold, weights = PAPER_THRESHOLD, None
        if self.error_rate is not None:
            tuned = self._calibrate(X, task.labels, named, self.error_rate)
            threshold, weights = tuned.threshold, tuned.weights
            settings |= {"error_rate": float(self.error_rate), "seed": int(self.random_state)}
        rules = RuleList([leaf_rule(leaf, named, group, self.veto) for leaf in leaves])
        self.weights_, program = weights, program_text(named, group, weights)
        model = Model({"spearmint": rules}, context, settings, threshold, program=program)
        return self._keep(model, task.labels.values())

    @property
    def _least_confidence(self) -> float:
        default = PAPER_LEAST_CONFIDENCE if self.error_rate is None else 0.0
        return default if self.least_confidence is None else float(self.least_confidence)

    def _leaves(self, blocks: Iterable[Tables]) -> list[Leaf]:
        least = self._least_confidence
        growth = Growth(least_right(least), int(self.minimal_cases))
        leaves = positive_leaves(blocks, growth, self.n_jobs)
        return [leaf for leaf in leaves if wilson(leaf.right, leaf.seen) >= least]

    def _fit_to_learn_from(self, task: Task) -> Labels:
        kb = task.database.kb
        unfit = set() if self.fragments else curation.flagged(kb, "fragment")
        unfit |= set() if self.hypothetical else curation.hypothetical(kb)
        labels = {
            each: task.labels[each] for each in sorted(task.labels.keys() - unfit, key=order_key)
        }
        if not any(labels.values()):
            raise InputError(
                "every labelled protein is hypothetical or a fragment. To learn from them all the "
                "same, --set hypothetical=true and fragments=true."
            )
        if left_out := _counter(kb)(task.labels.keys() - labels.keys()):
            log.info(f"{left_out} hypothetical proteins and fragments are not learned from.")
        return labels

    def _predicates(self, task: Task) -> tuple[Predicate, list[Predicate]]:
        """The one that groups, and those that are tested."""
        tests = self._tests
        if self.tests is None:
            known = {*task.database.kb.relations, *task.database.background}
            tests = [each for each in tests if each in known - {task.bias.target.predicate}]
        return _tested(self.group), tests

    @property
    def _tests(self) -> list[Predicate]:
        given = USUAL_TESTS if self.tests is None else self.tests
        names = given.split(",") if isinstance(given, str) else given
        return list(dict.fromkeys(_tested(str(name).strip()) for name in names if name))

    def _calibrate(
        self, kb: KnowledgeBase, labels: Labels, named: NamedTables, error_rate: float
    ) -> calibration.Calibration:
        # Folds that spread each set of classes evenly would part orthologs more than chance does.
        groups, row = linked_groups(kb, labels), {protein: n for n, protein in enumerate(labels)}
        Random(int(self.random_state)).shuffle(groups)
        held_out = (
            np.array(
                [row[protein] for group in groups[fold :: calibration.FOLDS] for protein in group]
            )
            for fold in range(min(calibration.FOLDS, len(groups)))
        )
        tuned = calibration.calibrate(
            named.tables, self._leaves, held_out, named.lineages, self.veto, error_rate
        )
        log.info(
            f"On folds of the training proteins, a threshold of {tuned.threshold} covers "
            f"{tuned.coverage:.1%} of their classes with at most {error_rate:.1%} wrong calls."
        )
        return tuned

    def _check_parameters(self) -> None:
        values = {name: plain_value(value) for name, value in self.get_params().items()}
        for name in ("least_confidence", "error_rate"):
            share = values[name]
            if share is not None and not (isinstance(share, int | float) and 0 <= share < 1):
                raise InputError(f"{name} must be a share from 0 to below 1, not {share}.")
        for name in _SWITCHES:
            if values[name] not in (True, False):
                raise InputError(f"{name} must be true or false, not {values[name]}.")
        for name, least in (("minimal_cases", 1), ("random_state", 0)):
            if not (isinstance(values[name], int) and values[name] >= least):
                raise InputError(f"{name} must be a whole number from {least}, not {values[name]}.")
        if not isinstance(values["n_jobs"], int | None) or values["n_jobs"] == 0:
            raise InputError(f"n_jobs must be a number of processes or -1, not {values['n_jobs']}.")
        if not isinstance(self.group, str) or not isinstance(self.tests, Sequence | None):
            raise InputError("group names one predicate and tests several, as in taxon,signature.")


def _counter(kb: KnowledgeBase) -> Callable[[Collection[Term]], int]:
    """How many proteins some examples are."""
    return kb.count if isinstance(kb, StandIns) else len


def _tested(name: str) -> Predicate:
    try:
        return target_predicate(name)
    except InputError:
        raise InputError(
            f"proteins cannot be grouped or tested by {name!r}. Name a predicate of arity 2, "
            "like interpro."
        ) from None
