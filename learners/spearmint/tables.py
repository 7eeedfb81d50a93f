"""From facts to the tables that Spearmint learns on, and from their columns back to terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
lazy from scipy.sparse import csr_array, hstack

from protlog.engine.templates import KEY
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.labels import Labels
from protlog.kb.shelf import Pile
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, Predicate, Term, Var, compound
from protlog.learners.incidence import incidence
from protlog.learners.spearmint.induction import Tables
from protlog.learners.spearmint.stand_ins import StandIns
from protlog.learners.task import Task


@dataclass(frozen=True)
class NamedTables:
    """Columns are in the order of their names, so that the order of the facts changes nothing."""

    blocks: Iterable[Tables]
    """The rows, some at a time."""
    families: list[Term]
    features: list[Compound]
    """Each is a goal about `KEY`."""
    classes: list[Term]
    lineages: csr_array
    """Classes by classes, with 1 for a class itself and for each of its ancestors."""

    @property
    def tables(self) -> Tables:
        return Tables.stacked(self.blocks)


def named_tables(
    task: Task, labels: Labels, group: Predicate, tests: Sequence[Predicate]
) -> NamedTables:
    """A row for each protein of the `labels`, whose classes bring their ancestors."""
    kb, target = task.database.kb, task.bias.target.predicate
    symbols, examples = kb.symbols, kb.symbols.encode(labels)

    def numbering(codes: Codes) -> Codes:
        numbers = np.full(len(symbols.terms), -1, dtype=np.int32)
        numbers[codes] = np.arange(len(codes))
        return numbers

    def own(pairs: Codes) -> Codes:
        rows = numbering(examples)[pairs[:, 0]]
        return np.column_stack([rows, pairs[:, 1]])[rows >= 0]

    facts = {each: own(_relation(task, each)) for each in dict.fromkeys([group, *tests])}
    owners = np.repeat(np.arange(len(labels), dtype=np.int32), list(map(len, labels.values())))
    facts[target] = np.column_stack([owners, symbols.encode(chain(*labels.values()))])
    names = {
        each: sorted(symbols.decode(np.unique(pairs[:, 1])), key=order_key)
        for each, pairs in facts.items()
    }
    columns = {each: numbering(symbols.encode(listed)) for each, listed in names.items()}
    classes = sorted(task.hierarchy.close(names[target]), key=order_key)
    above, lineages = (
        incidence(list(map(task.hierarchy.lineage, each)), classes).astype(np.int32)
        for each in (names[target], classes)
    )

    def tables(size: int, facts: dict[Predicate, Codes]) -> Tables:
        def table(predicate: Predicate) -> csr_array:
            rows, values = facts[predicate].T
            return _ones(rows, columns[predicate][values], (size, len(names[predicate])))

        features = hstack([csr_array((size, 0), dtype=np.int32), *map(table, tests)], format="csr")
        return Tables(table(group), csr_array(features), csr_array(table(target) @ above).sign())

    goals = [compound(each.name, KEY, name) for each in tests for name in names[each]]
    if not isinstance(kb, StandIns):
        return NamedTables([tables(len(labels), facts)], names[group], goals, classes, lineages)
    blocks: Pile[Tables] = Pile(kb.shelf)
    for block in kb.blocks(labels, facts):
        blocks.append(tables(*block))
    return NamedTables(blocks, names[group], goals, classes, lineages)


def _ones(rows: Codes, columns: Codes, shape: tuple[int, int]) -> csr_array:
    """A column of -1 is none."""
    cells = rows[columns >= 0], columns[columns >= 0]
    return csr_array((np.ones(len(cells[0]), dtype=np.int32), cells), shape).sign()


def _relation(task: Task, predicate: Predicate) -> Codes:
    database, target = task.database, task.bias.target.predicate
    arguments = Var("Protein"), Var("Value")
    goal = Compound(predicate.name, arguments)
    is_background = predicate in database.background
    if target in (database.session.dependencies([goal]).local if is_background else [predicate]):
        raise InputError(
            f"{predicate} reads {target}, which is to be learned, and so would give the answer "
            "away. Group and test by something else."
        )
    if is_background:
        answers = database.answers(goal, arguments)
        return database.kb.symbols.encode(term for pair in answers for term in pair).reshape(-1, 2)
    if predicate not in database.kb.relations:
        known = (each.name for each in database.kb.relations if each.arity == 2)
        hint = did_you_mean(predicate.name, known) or (
            " Make the facts from UniProt entries or with --interpro, or name another predicate."
        )
        raise InputError(f"there are no {predicate} facts to group or test by.{hint}")
    return database.kb.rows(predicate)
