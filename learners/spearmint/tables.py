"""From facts to the tables that Spearmint learns on, and from their columns back to terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from protlog.engine.templates import KEY
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.labels import Labels
from protlog.kb.symbols import Codes, order_key
from protlog.kb.terms import Compound, Predicate, Term, Var, compound
from protlog.learners.spearmint.induction import Tables
from protlog.learners.task import Task


@dataclass(frozen=True)
class NamedTables:
    """Columns are in the order of their names, so that the order of the facts changes nothing."""

    tables: Tables
    families: list[Term]
    features: list[Compound]
    """Each is a goal about `KEY`."""
    classes: list[Term]
    lineages: csr_array
    """Classes by classes, with 1 for a class itself and for each of its ancestors."""


def named_tables(
    task: Task, labels: Labels, group: Predicate, tests: Sequence[Predicate]
) -> NamedTables:
    """A row for each of the `labels`, whose classes bring their ancestors."""
    symbols = task.database.kb.symbols
    proteins = symbols.encode(labels)

    def table(pairs: Codes) -> tuple[csr_array, list[Term]]:
        row_of = np.full(len(symbols.terms), -1, dtype=np.int32)
        row_of[proteins] = np.arange(len(proteins))
        pairs = pairs[row_of[pairs[:, 0]] >= 0]
        names = sorted(symbols.decode(np.unique(pairs[:, 1])), key=order_key)
        column_of = np.zeros_like(row_of)
        column_of[symbols.encode(names)] = np.arange(len(names))
        cells = row_of[pairs[:, 0]], column_of[pairs[:, 1]]
        return _ones(*cells, (len(proteins), len(names))), names

    relations = {each: table(_relation(task, each)) for each in dict.fromkeys([group, *tests])}
    classes = sorted(task.hierarchy.close(frozenset().union(*labels.values())), key=order_key)
    number = {name: position for position, name in enumerate(classes)}

    def class_table(sets: Iterable[frozenset[Term]]) -> csr_array:
        rows = [[number[name] for name in names] for names in sets]
        owners = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        columns = np.array([column for row in rows for column in row], dtype=np.int32)
        return _ones(owners, columns, (len(rows), len(classes)))

    lineages = class_table(map(task.hierarchy.lineage, classes))
    nothing = csr_array((len(proteins), 0), dtype=np.int32)
    tables = Tables(
        relations[group][0],
        csr_array(hstack([nothing, *(relations[each][0] for each in tests)], format="csr")),
        csr_array(class_table(labels.values()) @ lineages).sign(),
    )
    goals = [compound(each.name, KEY, name) for each in tests for name in relations[each][1]]
    return NamedTables(tables, relations[group][1], goals, classes, lineages)


def _ones(rows: Codes, columns: Codes, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape).sign()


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
