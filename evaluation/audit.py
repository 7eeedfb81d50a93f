"""Curated annotations that confident rules contradict, or that look forgotten."""

import logging
from collections.abc import Hashable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, Self

lazy from sklearn.base import clone

from protlog.engine.rules import Annotator, Explanation
from protlog.evaluation.rivals import Rivals, most_specific
from protlog.kb import contract
from protlog.kb.curation import curated
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import Labels, class_labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, plain_text
lazy from protlog.evaluation.crossval import without_labels
lazy from protlog.evaluation.folds import random_folds
lazy from protlog.evaluation.groups import linked_groups

FOLDS = 5
LIMIT = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suspect:
    """A class that a protein has and should perhaps lose, or lacks and should perhaps have."""

    protein: Term
    kind: Literal["contradicted", "forgotten"]
    class_: Term
    confidence: float
    called: Term | None
    """The call that raises the doubt. None where the rules only object to the class."""
    rule: Term | None
    reason: str
    """One sentence."""
    held_out: bool = False
    """Whether the rules are known to have been learned without this protein."""
    explanation: Explanation | None = None
    """The proof of the call, or why the class is not called. None if no proofs were asked for."""

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        names = {"protein": self.protein, "class": self.class_, "called": self.called}
        texts = names | {"rule": self.rule}
        return {key: None if term is None else plain_text(term) for key, term in texts.items()} | {
            "kind": self.kind,
            "confidence": self.confidence,
            "reason": self.reason,
            "held_out": self.held_out,
            "explanation": self.explanation and self.explanation.json,
        }


class Learner(Protocol):
    def task(self, kb: KnowledgeBase) -> AbstractContextManager[Any]: ...
    def fit(self, X: KnowledgeBase) -> Self: ...
    def annotator(self, X: KnowledgeBase) -> Annotator: ...


def audit(
    learner: Learner,
    kb: KnowledgeBase,
    *,
    folds: int = FOLDS,
    groups: Iterable[tuple[Term, Hashable]] = (),
    seed: int = 0,
    limit: int | None = LIMIT,
) -> list[Suspect]:
    """The `limit` surest suspects, each judged by rules that were learned without it.

    Proteins of the same sequence, or the same group in the (protein, group) pairs, are held out
    together. A call is confident if it reaches the learner's threshold.
    """
    # Imported here so that auditing by a rules file is spared scikit-learn's start-up.
    with learner.task(kb) as task:
        labels, target = task.labels, task.bias.target.predicate
    auditor = _Auditor(kb, labels, limit)
    for fold in random_folds(labels, linked_groups(kb, labels, groups), folds, seed):
        log.info(f"fold {fold.name}: learning from {len(fold.train)}, auditing {len(fold.test)}")
        hidden = without_labels(kb, target, {each: labels[each] for each in fold.test})
        model: Learner = clone(learner).fit(hidden.select(fold.train))
        with model.annotator(hidden.select(fold.test)) as annotator:
            auditor.examine(annotator, held_out=True)
    return auditor.suspects()


def audit_rules(
    annotator: Annotator, kb: KnowledgeBase, *, limit: int | None = LIMIT, proofs: bool = True
) -> list[Suspect]:
    """The surest suspects among the annotator's proteins, whose curated classes are in `kb`.

    If the rules were learned from these proteins, each label has vouched for itself: doubts are
    then missed, and `audit` is the better check.
    """
    value = Var("Target")
    target = contract.CLASS
    for each in annotator.session.solutions(value, compound("learned_with", "target", value)):
        match each:
            case Compound("/", (str() as name, 2)):
                target = Predicate(name, 2)
    labels = curated(kb, class_labels(kb, target), target)
    if labels.keys().isdisjoint(annotator.examples):
        raise InputError(
            f"no protein here has a curated {target} fact, so there is nothing to audit. "
            "Give reviewed entries, or facts made with --labels."
        )
    auditor = _Auditor(kb, labels, limit)
    auditor.examine(annotator, held_out=False, proofs=proofs)
    return auditor.suspects()


class _Auditor:
    """Keeps the surest suspects so far, so that few proofs are made in vain."""

    def __init__(self, kb: KnowledgeBase, labels: Labels, limit: int | None) -> None:
        self._labels, self._limit, self._hierarchy = labels, limit, Hierarchy.of(kb)
        self._rivals = Rivals(labels, self._hierarchy)
        self._names = dict(kb.facts(contract.LABEL))  # type: ignore[arg-type, var-annotated]
        self._kept: list[Suspect] = []
        self._found = 0

    def examine(self, annotator: Annotator, held_out: bool, proofs: bool = True) -> None:
        def proved(suspect: Suspect) -> Suspect:
            about = suspect.class_ if suspect.called is None else suspect.called
            proof = annotator.explain(suspect.protein, about) if proofs else None
            return replace(suspect, held_out=held_out, explanation=proof)

        found = list(self._doubts(annotator))
        self._found += len(found)
        ranked = sorted(self._kept + found, key=_rank)[: self._limit]
        self._kept = [each if each.explanation else proved(each) for each in ranked]

    def suspects(self) -> list[Suspect]:
        shown = f"; these are the surest {len(self._kept)}" * (len(self._kept) < self._found)
        log.info(f"{self._found} suspects among {len(self._labels)} proteins{shown}.")
        return self._kept

    def _doubts(self, annotator: Annotator) -> Iterator[Suspect]:
        value = Var("Value")
        threshold: Any = annotator.session.solutions(value, compound("call_threshold", value))[0]
        calls: dict[Term, dict[Term, tuple[float, Term]]] = {}
        for protein, name, confidence, rule in annotator.scores():
            if confidence >= threshold:
                calls.setdefault(protein, {})[name] = confidence, rule
        uncalled = []
        for protein in filter(self._labels.__contains__, dict.fromkeys(annotator.examples)):
            called = calls.get(protein, {})
            unsupported = most_specific(self._labels[protein], self._hierarchy) - called.keys()
            suspects = list(self._against_calls(protein, called, unsupported))
            yield from suspects
            uncalled += [(protein, name) for name in unsupported - {s.class_ for s in suspects}]
        yield from self._objections(annotator, uncalled, threshold)

    def _against_calls(
        self, protein: Term, called: dict[Term, tuple[float, Term]], unsupported: frozenset[Term]
    ) -> Iterator[Suspect]:
        lacking = frozenset(called) - self._hierarchy.close(self._labels[protein])
        specific = most_specific(lacking, self._hierarchy)
        surest = sorted(specific, key=lambda name: (-called[name][0], plain_text(name)))
        spent = set()
        for name in unsupported:
            for call in (each for each in surest if self._rivals(name, each)):
                spent.add(call)
                reason = (
                    f"it is curated as {self._titled(name)}, but the rules call "
                    f"{self._titled(call)}, and the two seldom go together"
                )
                confidence, rule = called[call]
                yield Suspect(protein, "contradicted", name, confidence, call, rule, reason)
                break
        for call in specific - spent:
            reason = f"the rules call {self._titled(call)}, which its curated annotation lacks"
            yield Suspect(
                protein, "forgotten", call, called[call][0], call, called[call][1], reason
            )

    def _objections(
        self, annotator: Annotator, uncalled: list[tuple[Term, Term]], threshold: float
    ) -> Iterator[Suspect]:
        """A rules file may speak against a class itself, with `objection/4`."""
        answer = protein, name, _, _ = tuple(map(Var, ("P", "Class", "Confidence", "Why")))
        objection = Compound("objection", answer)
        each = compound("member", (protein, name), tuple(uncalled))
        rows: list[Any] = annotator.session.solutions(answer, compound(",", each, objection))
        for protein, name, confidence, why in rows:
            if confidence >= threshold:
                reason = f"it is curated as {self._titled(name)}, but {why}"
                yield Suspect(protein, "contradicted", name, confidence, None, None, reason)

    def _titled(self, name: Term) -> str:
        title = plain_text(self._names.get(name, name))
        return title if title == plain_text(name) else f"{plain_text(name)} ({title})"


def _rank(suspect: Suspect) -> tuple[float, str, str]:
    return -suspect.confidence, plain_text(suspect.protein), plain_text(suspect.class_)
