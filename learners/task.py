"""A learning task: labelled examples, a checked bias and the database that its tests run on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from protlog.bias.checks import check_bias
from protlog.bias.reader import Bias
from protlog.engine.database import Database
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels, group_labels, having_facts, target_predicate
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Term, Var


@dataclass
class Task:
    bias: Bias
    database: Database
    labels: Labels
    hierarchy: Hierarchy
    """Empty if no label belongs to the knowledge base's hierarchy."""
    restrictions: dict[str, tuple[str, ...]]
    """How the labelled examples were narrowed down, for the record."""


@contextmanager
def open_task(
    kb: KnowledgeBase,
    bias: Bias,
    *,
    background: FilePath | Iterable[FilePath] = (),
    target: str | None = None,
    stated: Iterable[tuple[Term, Term]] | None = None,
    exclude_classes: Iterable[str] = (),
    require: Iterable[str] = (),
    labels_needed: bool = True,
    trust: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Iterator[Task]:
    """`stated` gives (example, class) pairs in place of the target's facts.

    Without `labels_needed`, proteins with no classes at all are taken to share one.
    """
    if target and target_predicate(target) != bias.target.predicate:
        named = replace(bias.target, predicate=target_predicate(target), key_position=0, place=None)
        bias = replace(bias, target=named)
    with Session(trust, time_limit) as session:
        session.load_text(bias.background, bias.file, "program")
        session.load_files(background, "program")
        session.declare({*contract.ARGUMENTS, *kb.relations, bias.target.predicate})
        database = Database(kb, session)
        unlabelled = bias.target.predicate not in {*kb.relations, *database.background}
        if unlabelled and not labels_needed and len(kb):
            stated = [(example, "unknown") for example in kb.examples]
        pairs = _target_pairs(bias, database) if stated is None else stated
        bias = check_bias(bias, database)
        exclude_classes, require = tuple(exclude_classes), tuple(require)
        labels = group_labels(kb, pairs, exclude_classes)
        if require:
            complete = having_facts(kb, require)
            labels = {
                example: classes for example, classes in labels.items() if example in complete
            }
        if not labels:
            raise InputError("no labelled example is left to learn from. Exclude or require less.")
        hierarchy = Hierarchy.of(kb)
        in_use = any(name in hierarchy for classes in set(labels.values()) for name in classes)
        restrictions = {"excluded_classes": exclude_classes, "required_facts": require}
        yield Task(bias, database, labels, hierarchy if in_use else Hierarchy(), restrictions)


def _target_pairs(bias: Bias, database: Database) -> list[tuple[Term, ...]]:
    target, kb = bias.target, database.kb
    if target.predicate in database.background:
        arguments = Var("First"), Var("Second")
        pairs = database.answers(Compound(target.predicate.name, arguments), arguments)
    else:
        pairs = list(kb.facts(target.predicate))
    if not pairs:
        hint = did_you_mean(str(target.predicate), map(str, kb.relations))
        if target.predicate == contract.CLASS:
            hint = " Give --labels to `protlog facts`, or name another target in the bias."
        message = f"there are no {target.predicate} facts to learn from.{hint}"
        raise InputError(message, *(target.place or ()))
    return [pair[::-1] for pair in pairs] if target.key_position else pairs
