"""What reports and exports ask of an annotator, in bulk and with every id as text."""

import hashlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from protlog.engine import bridge
from protlog.engine.rules import Annotator, Prediction, RulesText, as_json, as_prediction, named
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, read_text
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.terms import Compound, Term, Var, compound, plain_text

Json = dict[str, Any]

_FIRST, _SECOND = Var("First"), Var("Second")
# Wordings are written for proofs, where every value is known. These close the blanks of a rule.
_BLANKS = (
    (r"^\.{3} of \.{3}", "some"),
    (r"\.{3} of (?=the|its|all)", "some of "),
    (r" (with \.{3} bits|over \.{3}|in \.{3} of \.{3} labelled proteins)", ""),
    (r"is \.{3} identical (?=over|with)", "aligns "),
    (r"is \.{3} with", "has"),
    (r"is \.{3} identical,? and ", ""),
    (r"(?:^|the )(homolog|domain|term) \.{3}", r"a \1"),
    (r"(?<=hit) \.{3}", ""),
)


class Outlook(NamedTuple):
    """A protein's rows, the best classes that were not called, and the rules that decided."""

    predictions: list[Prediction]
    runners_up: list[tuple[str, float]]
    rules: list[str]


class WordedRule(NamedTuple):
    """It was `right` for so many of the training examples that it had `seen`."""

    id: str
    tree: str
    title: str
    right: float | None
    seen: float | None
    confidence: float | None
    conditions: list[str]
    source: str
    line: int


class Survey:
    """Everything is fetched at its first use. The annotator must stay open."""

    def __init__(self, annotator: Annotator) -> None:
        self.annotator, self._session = annotator, annotator.session

    @cached_property
    def examples(self) -> dict[str, Term]:
        return {plain_text(each): each for each in self.annotator.examples}

    @cached_property
    def classes(self) -> dict[str, Term]:
        """Those that the model knows."""
        return {
            plain_text(each): each
            for each in self.annotator.classes()
            if not (isinstance(each, Compound) and each.name in ("not", "only"))
        }

    @cached_property
    def names(self) -> dict[str, str]:
        pairs = reversed([*self.texts("term_name"), *self.texts("label")])
        return {term: name for term, name in pairs if name != term}

    @cached_property
    def descriptions(self) -> dict[str, str]:
        return dict(self.texts("description"))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy([*self.texts("class_parent"), *self.texts("subclass")])

    @cached_property
    def learned_with(self) -> dict[Term, Any]:
        return dict(self._pairs("learned_with"))

    @property
    def target(self) -> str:
        """The predicate that the rules predict."""
        stated = self.learned_with.get("target")
        return plain_text(stated.args[0]) if isinstance(stated, Compound) else "class"

    @cached_property
    def threshold(self) -> float:
        found: Any = self._session.solutions(_FIRST, compound("call_threshold", _FIRST))
        return float(found[0])

    @cached_property
    def _rules_text(self) -> str:
        rules = self.annotator.rules
        return rules.text if isinstance(rules, RulesText) else read_text(rules)

    @cached_property
    def digest(self) -> str:
        """Tells one rules file from another."""
        return _digest(self._rules_text)

    @cached_property
    def rules_file(self) -> Path:
        """A copy, which stays as it is if the rules are learned anew while a server runs."""
        folder = tempfile.mkdtemp(prefix="protlog-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        (copy := Path(folder, "rules.pl")).write_text(self._rules_text, "utf-8")
        return copy

    @property
    def fact_files(self) -> list[FilePath]:
        facts = self.annotator.facts
        sources: list[Any] = list(facts) if isinstance(facts, list | tuple) else [facts]
        if not all(isinstance(each, str | os.PathLike) for each in sources):
            raise InputError("this needs the facts as files. Save them first.")
        return sources

    def texts(self, name: str) -> list[tuple[str, str]]:
        """The facts of a predicate of two arguments."""
        return [(plain_text(first), plain_text(second)) for first, second in self._pairs(name)]

    def checksums(self, proteins: Iterable[str]) -> dict[str, str]:
        """A digest of each sequence, or nothing where there is none."""
        terms = {protein: self.examples[protein] for protein in proteins}
        chosen = compound("member", _FIRST, tuple(terms.values()))
        goal = compound(",", chosen, compound("sequence", _FIRST, _SECOND))
        sequences: Any = self._session.solutions((_FIRST, _SECOND), goal)
        found = {plain_text(each): _digest(plain_text(residues)) for each, residues in sequences}
        return dict.fromkeys(terms, "") | found

    def outlooks(self) -> Iterator[Outlook]:
        """One for each of the `examples`."""
        examples = list(self.examples.values())
        for rows, runners, rules in self.annotator.for_each(examples, "survey", "outlook_rows"):
            yield Outlook(
                [as_prediction(*row) for row in rows],
                [(plain_text(name), score) for name, score in runners],
                list(map(plain_text, rules)),
            )

    def proofs(
        self, proteins: Iterable[str], class_: str | None = None, full: bool = False
    ) -> dict[str, Json]:
        """As `Annotator.explain` gives them. Unless `full`, the long lists are cut short."""
        proteins = list(proteins)
        question: Term = "calls"
        if class_ is not None:
            known = self.classes.values()
            question = compound("class", named(class_, known, "class", "the rules"))
        examples, detail = [self.examples[each] for each in proteins], "full" if full else "short"
        rows = self.annotator.for_each(examples, "survey", "proof_rows", question, detail)
        return dict(zip(proteins, map(as_json, rows), strict=True))

    def evidence(self, proteins: Iterable[str]) -> dict[str, list[list[Any]]]:
        """[predicate, value, name, share] for each descriptor; the last two may be empty."""
        proteins = list(proteins)
        examples = [self.examples[each] for each in proteins]
        rows = self.annotator.for_each(examples, "survey", "evidence_rows")
        return dict(zip(proteins, map(as_json, rows), strict=True))

    def rules(self) -> list[WordedRule]:
        """Of an ensemble, those of its first tree."""
        rows = bridge.run(self._session.limited("survey", "rule_rows")).result
        return [
            WordedRule._make(
                [plain_text(name), tree, title]
                + [None if each == "none" else each for each in numbers]
                + [list(map(_fluent, conditions)), source, line]
            )
            for name, tree, title, *numbers, conditions, source, line in rows
        ]

    def words(self, tests: Sequence[tuple[Term, Term, Term]]) -> list[Sequence[str]]:
        """A sentence for each condition of each (protein, class, body)."""
        asked = tuple(compound("test", *each) for each in tests)
        found = bridge.run(self._session.limited("survey", "test_words", asked)).result
        return [list(map(_fluent, sentences)) for sentences in found]

    def _pairs(self, name: str) -> list[Any]:
        goal = compound(name, _FIRST, _SECOND)
        self._session.declare([goal.predicate])
        return self._session.solutions((_FIRST, _SECOND), goal)


def _fluent(sentence: str) -> str:
    for pattern, words in _BLANKS if "..." in sentence else ():
        sentence = re.sub(pattern, words, sentence)
    return sentence


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
