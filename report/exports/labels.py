"""The classes to learn from next: those that the facts state, as the curator has corrected them."""

from collections.abc import Iterable
from typing import TextIO

from protlog.engine.facts import load_facts
from protlog.engine.rules import Prediction
from protlog.engine.survey import Survey
from protlog.kb import contract
from protlog.kb.terms import Predicate, Term, plain_text
from protlog.report.predictions import write_table
from protlog.report.review import Standing


def corrected_labels(
    rows: Iterable[Prediction], survey: Survey, standing: Standing
) -> list[tuple[str, str]]:
    """A stated class that has been decided on stays only if it is among the rows."""
    stated = survey.texts(survey.target)
    kept = [(protein, name) for protein, name in stated if name not in standing.get(protein, ())]
    return list(dict.fromkeys([*kept, *((row.protein, row.class_) for row in rows if row.class_)]))


def write_labels(labels: Iterable[tuple[str, str]], out: TextIO) -> None:
    write_table(("protein", "class"), labels, out)


def write_facts(labels: list[tuple[str, str]], out: TextIO, survey: Survey) -> None:
    """All the facts, with these labels, and with the classes of the model."""
    kb = load_facts(survey.fact_files)
    kb.relations.pop(Predicate(survey.target, 2), None)
    pairs = [
        (survey.examples[protein], survey.classes.get(name, name))
        for protein, name in labels
        if protein in survey.examples
    ]
    named = {term for term, _ in kb.facts(contract.LABEL)}
    further: dict[str, list[tuple[Term, ...]]] = {survey.target: list(pairs)}
    further["label"] = [
        (term, survey.names[text])
        for text, term in survey.classes.items()
        if text in survey.names and term not in named
    ]
    linked = {tuple(map(plain_text, edge)) for edge in kb.facts(contract.SUBCLASS)}
    further["subclass"] = [
        tuple(survey.classes[plain_text(each)] for each in edge)
        for edge in survey.hierarchy.edges
        if edge not in linked
    ]
    for name, facts in further.items():
        if facts:
            kb.add(name, *zip(*facts, strict=True))
    kb.write_to(out)
