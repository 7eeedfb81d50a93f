"""Moving facts and answers between SWI-Prolog and the fact store."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count, filterfalse

import numpy as np

from protlog.engine import bridge
from protlog.engine.session import Session, distinct_tables, is_arff
from protlog.kb.files import FilePath, as_paths, is_parquet
from protlog.kb.formats.arff import read_arff
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes, Symbols
from protlog.kb.terms import Predicate, Term, Var
lazy from protlog.kb.formats.parquet import read_tables

QUOTED_CLAUSE = Predicate("quoted_clause", 3)
"""The file, line and text of each clause that stood among the facts of a `.kb` file."""

_importer_numbers = count()


class Importer:
    """Brings tables from one session into one symbol table."""

    def __init__(self, session: Session, symbols: Symbols) -> None:
        self._session = session
        self._symbols = symbols
        self._name = next(_importer_numbers)
        self._ours = np.empty(0, dtype=np.int32)  # our code for each of the session's

    def relation(self, predicate: Predicate) -> Codes:
        if not predicate.arity:
            return np.empty((1, 0), dtype=np.int32)
        job = self._session.limited("columns", "relation_codes", self._name, predicate.as_term())
        return self._table(job, predicate.arity)

    def answers(
        self,
        goal: Term,
        inputs: Sequence[Var],
        outputs: Sequence[Var],
        rows: Codes,
        describe: Callable[[tuple[Term, ...]], str],
    ) -> tuple[Codes, Codes]:
        """Call a goal for each row of inputs. Gives each answer's row number and its outputs."""
        values = tuple(tuple(self._symbols.decode(row)) for row in rows)
        job = self._session.limited(
            "columns",
            "answer_codes",
            self._name,
            tuple(inputs),
            goal,
            tuple(outputs),
            values,
            describe=lambda index: describe(values[index]),
        )
        table = self._table(job, 1 + len(outputs))
        return self._symbols.numbers[table[:, 0]].astype(np.int32), table[:, 1:]

    def _table(self, job: bridge.Job, width: int) -> Codes:
        reply = bridge.run(job)
        self._ours = np.concatenate([self._ours, self._symbols.encode(reply.result)])
        return self._ours[np.fromstring(reply.codes, dtype=np.int32, sep=" ")].reshape(-1, width)


def load_facts(paths: FilePath | Iterable[FilePath]) -> KnowledgeBase:
    """Read fact files, Parquet tables or Clus's ARFF files into one knowledge base."""
    kb, paths = KnowledgeBase(), distinct_tables(as_paths(paths))
    if paths and all(map(is_parquet, paths)) and (tables := read_tables(paths)) is not None:
        return tables
    for path in filter(is_arff, paths):  # which need not go through Prolog
        table = read_arff(path)
        ours = kb.symbols.encode(table.symbols.terms)
        for predicate, rows in table.relations.items():
            kb.add_rows(predicate, ours[rows])
    with Session() as session:
        session.load_files(filterfalse(is_arff, paths), "facts")
        importer = Importer(session, kb.symbols)
        for predicate in session.relations():
            kb.add_rows(predicate, importer.relation(predicate))
    return kb


def load_background(
    session: Session, kb: KnowledgeBase, paths: FilePath | Iterable[FilePath]
) -> None:
    """Load background files, and the clauses that came with the facts."""
    session.load_files(paths, "program")
    if QUOTED_CLAUSE in kb.relations:
        session.call("loader", "load_quoted", tuple(dict.fromkeys(kb.facts(QUOTED_CLAUSE))))
