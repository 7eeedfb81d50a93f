"""Learning a model by name. The command line and the estimators both come through here."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields

import numpy as np

from protlog.bias.reader import read_bias
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Term
from protlog.learners import tilde
from protlog.learners.context import Context, context_of
from protlog.learners.model import Model, Part, RuleList, Shares
from protlog.learners.task import Task, open_task, require_two_classes
lazy from protlog.learners import ensembles, hmc
lazy from protlog.learners.attributes.table import Table, table_of_facts

PAPER_THRESHOLD = 0.75
DEPTH_WEIGHT = 0.75

ORDERS = {
    "tilde": ("tilde",),
    "hmc": ("hmc",),
    "combined-hmc": ("hmc", "tilde"),
    "combined-tilde": ("tilde", "hmc"),
}


@dataclass
class Options:
    """The estimators' docstrings say what each means. None leaves a default."""

    learner: str = "tilde"
    bias: FilePath | None = None
    background: FilePath | Sequence[FilePath] = ()
    target: str | None = None
    exclude_classes: Sequence[str] = ()
    require: Sequence[str] = ()
    minimal_cases: int | None = None
    heuristic: str | None = None
    pruning: str | None = None
    f_test: float | None = None
    smoothing: float | None = None
    depth_weight: float = DEPTH_WEIGHT
    ensemble: str | None = None
    trees: int | None = None
    max_features: float | None = None
    random_state: int = 0
    n_jobs: int = -1
    trust: bool = False
    time_limit: float = DEFAULT_TIME_LIMIT

    def __post_init__(self) -> None:
        if self.learner not in ORDERS:
            raise InputError(f"the learner must be one of {', '.join(ORDERS)}, not {self.learner}.")
        if self.ensemble not in (None, "random-forest", "extra-trees"):
            raise InputError(f"ensemble must be random-forest or extra-trees, not {self.ensemble}.")
        for name in ("f_test", "depth_weight", "max_features"):
            if (share := getattr(self, name)) is not None and not (
                isinstance(share, int | float) and 0 < share <= 1
            ):
                raise InputError(f"{name} must be above 0 and at most 1, not {share}.")
        for name, least in (
            ("minimal_cases", 1),
            ("trees", 1),
            ("smoothing", 0),
            ("random_state", 0),
        ):
            kind = int | float if name == "smoothing" else int
            if (n := getattr(self, name)) is not None and not (isinstance(n, kind) and n >= least):
                raise InputError(f"{name} must be a whole number from {least}, not {n}.")
        if self.learner == "tilde" and (self.ensemble or self.f_test):
            raise InputError("the F-test and ensembles belong to hmc. Add --learner hmc.")
        if not self.ensemble and (self.trees or self.max_features):
            raise InputError("the number of trees and max_features need an ensemble. Name one.")
        if self.learner == "hmc" and self.bias and self.ensemble:
            raise InputError("an ensemble tests attributes and takes no bias. Leave one out.")

    def task(
        self, kb: KnowledgeBase, stated: Iterable[tuple[Term, Term]] | None = None
    ) -> AbstractContextManager[Task]:
        bias = read_bias(self.bias) if self.bias or self.learner != "hmc" else None
        for name in ("minimal_cases", "heuristic", "pruning"):
            if bias and (value := getattr(self, name)) is not None:
                bias.settings.assign(name, value)
        return open_task(
            kb,
            bias,
            background=self.background,
            target=self.target,
            stated=stated,
            exclude_classes=self.exclude_classes,
            require=self.require,
            trust=self.trust,
            time_limit=self.time_limit,
        )


@dataclass
class _Learned:
    parts: dict[str, Part] = field(default_factory=dict)
    settings: dict[str, Term] = field(default_factory=dict)
    literals: set[Compound] = field(default_factory=set)
    shares: Shares | None = None

    def add_rules(self, name: str, part: RuleList) -> None:
        self.parts[name] = part
        self.literals.update(literal for rule in part.listed for literal in rule.body)


def learn(
    task: Task,
    options: Options | None = None,
    sources: Sequence[FilePath] = (),
    validation: Collection[Term] = (),
) -> Model:
    """`sources` names the fact files. HMC is tuned on the `validation` examples, if any."""
    options = options or Options()
    require_two_classes(task.labels.values())
    if options.learner != "tilde" and (
        task.bias.is_regression or len(task.bias.target.key_positions) > 1
    ):
        raise InputError("regression, and a target with several keys, need --learner tilde.")
    if validation and (options.learner == "tilde" or options.ensemble):
        raise InputError("only a single hmc tree is tuned. Leave out the validation examples.")
    if validation and task.labels.keys().isdisjoint(validation):
        raise InputError("no validation example has a class, so there is nothing to tune on.")
    learned, kb = _Learned(settings={"learner": options.learner}), task.database.kb
    for name in ORDERS[options.learner]:
        if name == "tilde":
            settings = task.bias.settings
            learned.add_rules(name, RuleList(tilde.learn_rules(task)))
            learned.settings["minimal_cases"] = tilde.minimal_cases(task)
            named = ("tilde_mode", "ftest") if task.bias.is_regression else ("heuristic", "pruning")
            learned.settings |= {each: getattr(settings, each) for each in named}
        else:
            keys, first_order = list(task.labels), options.learner == "hmc" and options.bias
            source = task if first_order else table_of_facts(kb, keys)
            held_out = [index for index, key in enumerate(keys) if key in validation]
            _add_hmc(learned, source, list(task.labels.values()), task.hierarchy, options, held_out)
    # Outside protein annotation, a lone TILDE tree always answers.
    target = task.bias.target
    is_usual = (target.predicate, target.key_type) == (contract.CLASS, "protein")
    has_proteins = contract.PROTEIN in kb.relations or is_usual
    always = options.learner == "tilde" and not (has_proteins or task.hierarchy.edges)
    always = always or task.bias.is_regression
    context = context_of(task, learned.literals, sources)
    threshold = 0.0 if always else PAPER_THRESHOLD
    return Model(learned.parts, context, learned.settings, threshold, learned.shares)


def learn_table(
    table: Table,
    labels: list[frozenset[Term]],
    hierarchy: Hierarchy,
    options: Options,
    held_out: Sequence[int] = (),
) -> Model:
    """HMC on a table that did not come from facts."""
    require_two_classes(labels)
    learned = _Learned(settings={"learner": "hmc"})
    _add_hmc(learned, table, labels, hierarchy, options, held_out)
    context = Context(hierarchy, [("examples", len(labels))])
    return Model(learned.parts, context, learned.settings, PAPER_THRESHOLD, learned.shares)


def _add_hmc(
    learned: _Learned,
    source: Task | Table,
    labels: list[frozenset[Term]],
    hierarchy: Hierarchy,
    options: Options,
    held_out: Sequence[int],
) -> None:
    # Imported here because SciPy's start-up would slow every TILDE run.
    if len(held_out) == len(labels):
        raise InputError("every example is in the validation set. Leave some to learn from.")
    if not isinstance(source, Task) and not source.attributes and not source.nominal:
        raise InputError("there is no descriptor or value/3 fact to test. Add some, or a --bias.")
    classes = hmc.Classes(labels, hierarchy, options.depth_weight)
    choices = hmc.tuning_options(options.f_test, options.smoothing)
    unseen = (
        np.array(held_out, dtype=np.int32)
        if len(held_out)
        else hmc.random_third(len(labels), options.random_state)
    )
    minimal_cases = options.minimal_cases or tilde.PAPER_MINIMAL_CASES
    if isinstance(source, Task):
        minimal_cases = source.bias.settings.minimal_cases or minimal_cases
        rules, tuned = hmc.first_order_tree(source, classes, minimal_cases, choices, unseen)
        learned.add_rules("hmc", RuleList(rules))
    else:
        if options.ensemble:
            given = {each.name: getattr(options, each.name) for each in fields(ensembles.Plan)}
            plan = ensembles.Plan(**{name: v for name, v in given.items() if v is not None})
            trees = ensembles.ensemble(source, classes, plan, options.n_jobs)
            minimal_cases, tuned = (
                plan.minimal_cases,
                hmc.Tuned(plan.f_test, options.smoothing or 0),
            )
            learned.settings |= {
                "ensemble": plan.ensemble,
                "trees": plan.trees,
                "max_features": plan.max_features,
            }
        else:
            trees, tuned = hmc.table_tree(source, classes, minimal_cases, choices, unseen)
        learned.parts["hmc"] = trees
        learned.literals.update(trees.goals())
    learned.settings |= {
        "hmc_minimal_cases": minimal_cases,
        "f_test": tuned.f_test,
        "seed": options.random_state,
    }
    learned.shares = Shares(classes.names, classes.priors(), tuned.smoothing)
