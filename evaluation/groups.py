"""Which proteins are too alike to stand on both sides of a fold."""

import logging
from collections.abc import Collection, Hashable, Iterable
from unicodedata import normalize

lazy from scipy.cluster.hierarchy import DisjointSet

from protlog.kb.contract import SEQUENCE
from protlog.kb.descriptors.identifiers import IdIndex
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.table import (
    MISSING,
    PROTEIN_HEADINGS,
    Row,
    check_width,
    find_header,
    read_rows,
)
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term, plain_text

_HEADINGS = {
    "protein": f"{PROTEIN_HEADINGS}|member",
    "group": "cluster|cluster id|group|group id|orthogroup|family|representative",
}

log = logging.getLogger(__name__)


def linked_groups(
    kb: KnowledgeBase, examples: Iterable[Term], memberships: Iterable[tuple[Term, Hashable]] = ()
) -> list[list[Term]]:
    """Partition the examples. Two stay together if shared sequences or groups connect them."""
    links: list[tuple[Term, Hashable]] = [(each, ("group", group)) for each, group in memberships]
    for protein, residues in kb.facts(SEQUENCE):
        if sequence := plain_text(residues).upper().rstrip("*"):
            links.append((protein, ("sequence", sequence)))
    examples = list(examples)
    sets = DisjointSet([*examples, *(end for link in links for end in link)])
    for link in links:
        sets.merge(*link)
    groups: dict[Hashable, list[Term]] = {}
    for example in examples:
        groups.setdefault(sets[example], []).append(example)
    return list(groups.values())


def read_groups(
    path: FilePath, kb: KnowledgeBase, labelled: Collection[Term]
) -> list[tuple[Term, str]]:
    """The (protein, group) pairs of a table. A protein may be in several groups, or in none."""
    terms = {plain_text(each): each for each in (*labelled, *kb.examples)}
    ids = IdIndex(terms, "the facts")
    rows, protein, group = _table(path, ids)
    pairs = [
        (terms[found], normalize("NFKC", row.cell(group)))
        for row in rows
        if (found := ids.find(row.cell(protein))) and row.cell(group) not in MISSING
    ]
    grouped = {each for each, _ in pairs}
    alone = [plain_text(each) for each in labelled if each not in grouped]
    if len(alone) == len(labelled):
        message = f"this gives no group to any labelled protein, such as {alone[0]!r}."
        raise InputError(f"{message} It needs a column of their ids and one of groups.", path)
    if alone:
        message = f"{len(alone)} of {len(labelled)} labelled proteins, such as {alone[0]!r},"
        log.warning(located(f"{message} have no group here: each counts as its own", path))
    return pairs


def _table(path: FilePath, ids: IdIndex) -> tuple[list[Row], int, int]:
    """The rows, and the positions of the protein and the group in them."""
    rows = list(read_rows(path))
    top = next((at for at, row in enumerate(rows) if any(map(ids.find, row.cells))), len(rows))
    header, columns, _ = find_header(rows[:top], _HEADINGS, ["group"])
    rows = rows[top:]
    if header and len(columns) == len(_HEADINGS):
        for row in rows:
            check_width(row, header, path)
        return rows, columns["protein"], columns["group"]
    for row in rows:
        if row.width > 2:
            message = "which column is the group? Add a header with the columns protein and group."
            raise InputError(message, path, row.line)
    # MMseqs2 and DIAMOND put a representative first, so both columns may hold proteins.
    first, second = ({ids.find(row.cell(column)) for row in rows} - {None} for column in (0, 1))
    return (rows, 0, 1) if len(first) >= len(second) else (rows, 1, 0)
