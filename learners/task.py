"""A learning task: labelled examples, a checked bias and the database that its tests run on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from protlog.bias.checks import check_bias, note_numbered_examples
from protlog.bias.goals import AGGREGATE, AGGREGATE_CLAUSES
from protlog.bias.implied import with_plain_target
from protlog.bias.language import Bias
from protlog.bias.models import MODEL, keyed_bias
from protlog.bias.target import Target
from protlog.engine.database import Database
from protlog.engine.facts import load_background
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels, group_labels, having_facts, target_predicate
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Term, Var, compound, plain_text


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
    bias: Bias | None,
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
    """Without a bias, the task is one for attributes and values.

    `stated` gives (example, class) pairs in place of the target's facts.

    Without `labels_needed`, proteins with no classes at all are taken to share one.
    """
    bias = bias or Bias("")
    with Session(trust, time_limit) as session:
        session.load_text(bias.background, bias.file, "program")
        load_background(session, kb, background)
        bias = keyed_bias(bias, kb, session) if bias.file else bias
        if target and target_predicate(target) != bias.target.predicate:
            named = Target(target_predicate(target), (0,), bias.target.key_types[:1] or (None,))
            bias = replace(bias, target=named, euclids=[])
        else:
            bias = with_plain_target(bias, kb, session)
        if bias.aggregates:
            if AGGREGATE in {*session.definitions(), *kb.relations}:
                message = f"the bias uses protlog's own {AGGREGATE}. Give yours another name."
                raise InputError(message, bias.file)
            session.load_files(AGGREGATE_CLAUSES, "program")
        session.declare({*contract.ARGUMENTS, *kb.relations, bias.target.predicate})
        database = Database(kb, session)
        unlabelled = bias.target.predicate not in {*kb.relations, *database.background}
        if unlabelled and not labels_needed and len(kb):
            stated = [(example, "unknown") for example in kb.examples]
        pairs = _target_pairs(bias, database) if stated is None else stated
        if contract.SUBCLASS in database.background:
            place = session.definitions()[contract.SUBCLASS].place
            raise InputError("the hierarchy is data. Move subclass/2 to a fact file.", *place)
        if bias.rmodes:
            bias = check_bias(bias, database)
        exclude_classes, require = words(exclude_classes), words(require)
        labels = group_labels(kb, pairs, exclude_classes)
        if require:
            complete = having_facts(kb, require)
            labels = {
                example: classes for example, classes in labels.items() if example in complete
            }
        if not labels:
            raise InputError("no labelled example is left to learn from. Exclude or require less.")
        if bias.rmodes:
            note_numbered_examples(bias, next(iter(labels)))
        titled = (name for name, _ in kb.facts(contract.LABEL))
        hierarchy = hierarchy_for(labels.values(), Hierarchy.of(kb), titled)
        restrictions = {"excluded_classes": exclude_classes, "required_facts": require}
        yield Task(bias, database, labels, hierarchy, restrictions)


def with_stated_classes(
    kb: KnowledgeBase,
    bias: Bias | None,
    background: FilePath | Iterable[FilePath] = (),
    target: str | None = None,
    trust: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> KnowledgeBase:
    """The same facts, with a target's answers as `class/2`, however that target is defined."""
    untested = bias and replace(bias, rmodes=[])
    with open_task(
        kb, untested, background=background, target=target, trust=trust, time_limit=time_limit
    ) as task:
        pairs = [(example, name) for example, names in task.labels.items() for name in names]
    stated = KnowledgeBase(kb.symbols, dict(kb.relations))
    stated.relations.pop(contract.CLASS, None)
    stated.add(contract.CLASS.name, *zip(*pairs, strict=True))
    return stated


def hierarchy_for(
    labels: Iterable[frozenset[Term]],
    hierarchy: Hierarchy,
    named: Iterable[Term],
    optional: bool = True,
) -> Hierarchy:
    """The hierarchy of some labels. `named` may hold top classes that have no subclass.

    An `optional` one that has none of the labels is taken to be for another target.
    """
    used = frozenset().union(*set(labels))
    outside = {name for name in used if name not in hierarchy}
    if outside == used and (optional or not hierarchy.edges):
        return Hierarchy()
    for name in sorted(map(plain_text, outside.difference(named) if outside else ())):
        hint = did_you_mean(name, map(plain_text, hierarchy.classes))
        remedy = hint or " Add it there; or, for a top class with no subclass, give it a name."
        raise InputError(f"the class {name} is not in the hierarchy.{remedy}")
    return hierarchy


def require_two_classes(labels: Iterable[frozenset[Term]]) -> None:
    if len(kinds := set(labels)) == 1:
        only = " and ".join(sorted(map(plain_text, kinds.pop())))
        raise InputError(f"every training example has the class {only}. Add examples of another.")


def words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _target_pairs(bias: Bias, database: Database) -> list[tuple[Term, ...]]:
    target, kb = bias.target, database.kb
    if target.predicate in database.background:
        arguments = tuple(Var(f"Argument{n}") for n in range(target.predicate.arity))
        goal = Compound(target.predicate.name, arguments)
        if bias.has_models:  # whose clauses, with their cuts and negations, speak of one at a time
            goal = compound(",", compound(MODEL.name, arguments[0]), goal)
        pairs = database.answers(goal, arguments)
    else:
        pairs = list(kb.facts(target.predicate))
    if not pairs:
        hint = did_you_mean(str(target.predicate), map(str, kb.relations))
        if target.predicate == contract.CLASS:
            hint = " Give --labels to `protlog facts`, or name another target in the bias."
        message = f"there are no {target.predicate} facts to learn from.{hint}"
        if bias.has_models and target.answers and not target.place:
            classes = " or ".join(map(plain_text, bias.settings.classes))
            message = f"no model holds the fact {classes}. Name the classes in classes([...])."
        raise InputError(message, *(target.place or ()))
    return (
        pairs
        if (target.predicate.arity, target.key_position) == (2, 0)
        else list(map(target.pair, pairs))
    )
