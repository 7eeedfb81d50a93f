"""A rules file running on facts in SWI-Prolog: its calls, its scores and its proofs."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

lazy import pandas as pd

from protlog.engine import bridge
from protlog.engine.evidence import OPTIONAL_PARTS, check_evidence, read_by_pair_method
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.pairs import PairEvidence, Search
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, read_text
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, plain_text, term_text
lazy from protlog.kb.store import KnowledgeBase

RULES_FORMAT = 2
COLUMNS = ("protein", "class", "name", "confidence", "rule", "note")

NO_FACTS: Iterable[FilePath] = iter(())
"""In place of facts, for an annotator that is to get them later."""

_FORMAT = Predicate("rules_format", 1)
_LEAST_EXAMPLES_PER_THREAD = 200
_JSON_CONSTANTS: dict[Term | None, bool | None] = {"null": None, "true": True, "false": False}


class Prediction(NamedTuple):
    """A most specific class of a protein. With no call, only `protein` and `note` are set."""

    protein: str
    class_: str = ""
    name: str = ""
    confidence: float | None = None
    rule: str = ""
    note: str = ""


class Score(NamedTuple):
    example: Term
    class_: Term
    confidence: float
    rule: Term


@dataclass(frozen=True)
class Explanation:
    """One proof in three forms."""

    text: str
    json: dict[str, Any]
    prolog: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class RulesText:
    """The source of a rules file that is not on disk."""

    text: str
    name: str = "rules.pl"


class Annotator:
    """Rules loaded together with the facts of the proteins that they are to judge.

    `facts` is one or more fact files, or a knowledge base. `threshold` overrides the rules' own,
    and `precision` picks the one that is expected to give that precision.
    Facts that lack a kind of evidence which the rules use are refused, unless `any_evidence`.
    `search` says how proteins are compared with the prototypes of a model that has some.
    `only` names the one protein to judge, which spares comparing the others in full.
    """

    def __init__(
        self,
        rules: FilePath | RulesText,
        facts: FilePath | Iterable[FilePath] | KnowledgeBase,
        *,
        threshold: float | None = None,
        any_evidence: bool = False,
        trust: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
        precision: float | None = None,
        search: Search | None = None,
        only: Term | None = None,
    ) -> None:
        self.session = session = Session(trust, time_limit)
        self.rules, self.facts = rules, facts
        self.threads = os.cpu_count() or 1
        self._source = rules.name if isinstance(rules, RulesText) else str(rules)
        try:
            text = rules.text if isinstance(rules, RulesText) else read_text(rules)
            if _FORMAT.name not in text:
                raise InputError(
                    "this is not a rules file. Give one from `protlog learn`.", self._source
                )
            # Before loading too, since a newer format may hold what cannot be loaded.
            if stated := re.search(rf"\n{_FORMAT.name}\((\d+)\)\.", f"\n{text[:10_000]}"):
                _refuse_unknown_format([int(stated[1])], self._source)
            session.load_text(text, self._source, "program")
            _check_format(session, self._source)
            session.call("rule_checks", "check_rules")
            session.declare([*contract.ARGUMENTS, *OPTIONAL_PARTS])
            needs = session.check(session.call("calls", "model_goals"))
            if precision is not None:
                checked_precision(precision, threshold)
                threshold = threshold_for(precision, _precision_thresholds(session))
            self.examples = self._load_facts(facts, needs.local | read_by_pair_method(session))
            if not any_evidence:
                check_evidence(session)
                if self.examples and contract.VALUE in needs.local:
                    session.call("rule_checks", "check_attributes")
            self.pair_evidence = PairEvidence.of(session)
            self.pair_facts: KnowledgeBase | None = None
            store: Any = facts if hasattr(facts, "relations") else None
            given = self.examples
            if only is not None:
                self.examples = [named(only, given, "protein", "the facts")]
            self.compare(search or Search(), store, given)
            if threshold is not None:
                session.call("calls", "set_threshold", checked_threshold(threshold))
            session.call("rule_index", "index_rules")
        except BaseException:
            session.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.session.close()

    def compare(
        self, search: Search, store: KnowledgeBase | None = None, others: Iterable[Term] = ()
    ) -> None:
        """Make the pair evidence of the examples, if the rules need any."""
        if (pairs := self.pair_evidence) and self.examples:
            self.pair_facts = pairs.add_to(self.session, self.examples, search, store, others)

    def rows(self) -> list[Prediction]:
        """At least one row for every protein, in the order of the facts."""
        each: list[list[Any]] = []
        for own in self.for_each(self.examples, "calls", "prediction_rows"):
            each.append(
                each[-own] if isinstance(own, int) else [as_prediction("", *r)[1:] for r in own]
            )
        return [
            Prediction(protein, *row)
            for protein, own in zip(map(plain_text, self.examples), each, strict=True)
            for row in own
        ]

    def predictions(self) -> pd.DataFrame:
        """`rows` as a frame, with the columns of `protlog annotate`."""
        return predictions_frame(self.rows())

    def scores(self) -> list[Score]:
        """Every answer of `score/3`."""
        return [Score(*row) for row in self.for_each(self.examples, "calls", "score_rows")]

    def explain(self, protein: Term, class_: Term | None = None, full: bool = False) -> Explanation:
        """Why a protein has its calls; or, given a class, why it has or lacks that one."""
        example = named(protein, self.examples, "protein", "the facts")
        question: Term = "calls"
        if class_ is not None:
            question = compound("class", named(class_, self.classes(), "class", "the rules"))
        job = self.session.limited(
            "explain", "renderings", example, question, "full" if full else "short"
        )
        text, json, prolog = bridge.run(job).result
        return Explanation(text, as_json(json), prolog)

    def _load_facts(
        self, facts: FilePath | Iterable[FilePath] | KnowledgeBase, needed: frozenset[Predicate]
    ) -> list[Term]:
        session, selected = self.session, None
        if hasattr(facts, "relations"):
            kb: Any = facts
            session.load_store(kb, needed)
            selected = None if kb.selection is None else kb.examples
        else:
            session.load_files(facts, "facts")
        if selected is None and facts is not NO_FACTS:
            return self.loaded_examples()
        self._refuse_redefining()
        return _told_apart(list(selected or ()))

    def _refuse_redefining(self) -> None:
        session = self.session
        definitions = session.definitions()
        for predicate in session.relations():
            if predicate in definitions and not definitions[predicate].shared:
                message = f"the facts hold {predicate}, which the rules define. Remove it from one."
                raise InputError(message, *definitions[predicate].place)

    def loaded_examples(self) -> list[Term]:
        """Those of the facts that the session holds now."""
        self._refuse_redefining()
        examples: list[Term] = list(bridge.run(self.session.limited("calls", "examples")).result)
        if not examples:
            raise InputError(
                f"the facts name nothing to annotate: they need {contract.PROTEIN} facts, "
                "as `protlog facts` writes, or the relations that the rules were learned from."
            )
        return _told_apart(examples)

    def for_each(self, examples: Sequence[Term], library: str, goal: str, *args: Term) -> list[Any]:
        """The rows of one of our Prolog goals, which takes a share of the examples last."""
        threads = min(self.threads, 1 + len(examples) // _LEAST_EXAMPLES_PER_THREAD)
        size = -(-len(examples) // threads) or 1

        def job(shard: Sequence[Term]) -> bridge.Job:
            def describe(index: int) -> str:
                return f"{self._source}, on {plain_text(shard[index])}"

            return self.session.limited(library, goal, *args, tuple(shard), describe=describe)

        jobs = [job(examples[start : start + size]) for start in range(0, len(examples), size)]
        return [row for reply in bridge.run_together(jobs) for row in reply.result]

    def classes(self) -> list[Term]:
        return list(self.session.call("calls", "classes"))


def _told_apart(examples: list[Term]) -> list[Term]:
    """Prolog keeps 7 and '7' apart, but no output could."""
    seen: dict[str, Term] = {}
    for each in examples:
        if (first := seen.setdefault(plain_text(each), each)) != each:
            raise InputError(
                f"the facts have both the ids {term_text(first)} and {term_text(each)}, which "
                "would be written alike. Use one spelling, or rename one if they are two proteins."
            )
    return examples


def predictions_frame(rows: Sequence[Prediction]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype({"confidence": float})


def checked_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold must be from 0 to 1, not {threshold}.")
    return float(threshold)


def checked_precision(precision: float, threshold: float | None) -> None:
    if threshold is not None:
        raise InputError("a precision chooses the threshold. Give only one of them.")
    if not (isinstance(precision, int | float) and 0 < precision <= 1):
        raise InputError(f"the precision must be a share, such as 0.99, not {precision}.")


def threshold_for(precision: float, known: Iterable[tuple[float, float]]) -> float:
    """From pairs of a precision and the threshold that gave it."""
    known = sorted(known)
    if thresholds := [threshold for reached, threshold in known if reached >= precision]:
        return min(thresholds)
    if not known:
        raise InputError(
            "these rules record no precision for any threshold; those of transfer do. "
            "Give a threshold instead."
        )
    raise InputError(
        f"on held-out training proteins, no threshold gave a precision above {known[-1][0]}. "
        "Ask for that or less."
    )


def _precision_thresholds(session: Session) -> list[Any]:
    pair = Var("Precision"), Var("Threshold")
    session.declare([Predicate("precision_threshold", 2)])
    return session.solutions(pair, Compound("precision_threshold", pair))


def _check_format(session: Session, file: str) -> None:
    version = Var("Version")
    session.declare([_FORMAT])
    _refuse_unknown_format(session.solutions(version, Compound(_FORMAT.name, (version,))), file)


def _refuse_unknown_format(found: list[Term], file: str) -> None:
    if len(found) != 1 or found[0] not in range(1, RULES_FORMAT + 1):
        raise InputError(
            f"these rules are in format {', '.join(map(plain_text, found)) or 'unknown'}, and this "
            f"protlog reads formats up to {RULES_FORMAT}. Upgrade protlog.",
            file,
        )


def as_prediction(example: Term, note: str, *call: Any) -> Prediction:
    if not call:
        return Prediction(plain_text(example), note=note)
    class_, name, rule = map(plain_text, call[:3])
    return Prediction(plain_text(example), class_, name, call[3], rule, note)


def named(wanted: Term, known: Iterable[Term], kind: str, where: str) -> Term:
    """The term that a user means: on a command line, the number 7 and the atom '7' look alike."""
    by_text, text = {plain_text(each): each for each in known}, plain_text(wanted)
    if text not in by_text:
        raise InputError(f"{where} have no {kind} {text}.{did_you_mean(text, by_text)}")
    return by_text[text]


def as_json(term: Term) -> Any:
    """From the shape that `prolog/proof_json.pl` describes."""
    if isinstance(term, (str, int, float)):
        return term
    if isinstance(term, tuple):
        return list(map(as_json, term))
    content = term.args[0] if isinstance(term, Compound) and term.name == "json" else None
    if isinstance(content, tuple):
        pairs = (each.args for each in content if isinstance(each, Compound))
        return {plain_text(key): as_json(value) for key, value in pairs}
    return _JSON_CONSTANTS[content] if content in _JSON_CONSTANTS else plain_text(term)
