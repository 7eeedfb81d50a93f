"""Which examples each fact file holds."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from protlog.engine.facts import load_facts
from protlog.kb import contract
from protlog.kb.files import FilePath
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term


def file_members(
    paths: Iterable[FilePath], target: Predicate = contract.CLASS, key_position: int = 0
) -> dict[str, set[Term]]:
    """The proteins of each file, by its name, or by its path where names repeat.

    Only if no file lists proteins does a file hold the examples that it labels. So labels may be
    kept in a file of their own.
    """
    files = {Path(path): load_facts(path) for path in paths}
    if not any(map(len, files.values())):
        files = {path: _labelled(kb, target, key_position) for path, kb in files.items()}
    distinct = len({path.name for path in files}) == len(files)
    return {path.name if distinct else str(path): set(kb.examples) for path, kb in files.items()}


def _labelled(kb: KnowledgeBase, target: Predicate, key_position: int) -> KnowledgeBase:
    return kb.select(kb.symbols.decode(np.unique(kb.rows(target)[:, key_position])))
