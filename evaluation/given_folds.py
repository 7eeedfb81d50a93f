"""Folds that come with a data set: a table, a folder of lists, or ACE's `testid` facts."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from protlog.evaluation.folds import Fold
from protlog.kb.errors import InputError, located
from protlog.kb.formats.table import (
    MISSING,
    PROTEIN_HEADINGS,
    check_width,
    find_header,
    heading_key,
    read_lines,
    read_rows,
)
from protlog.kb.labels import Labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text

_HEADINGS = {"example": f"example|key|model|{PROTEIN_HEADINGS}", "fold": "fold|testid|test fold"}
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+(?:[eE]\+?0+)?")

log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    example: str
    fold: str
    file: Path | None = None
    line: int | None = None


def given_folds(source: str, kb: KnowledgeBase, labels: Labels) -> list[Fold]:
    """`source` is a file, a folder or a predicate's name.

    An example that a file does not list is left out. One without a fact of the predicate is always
    learned from, as in ACE.
    """
    from_facts = not Path(source).exists() and Predicate(source, 2) in kb.relations
    exact = {plain_text(each): each for each in labels}
    # Prolog files often hold ids in lower case and without punctuation.
    loose: dict[str, list[Term]] = {}
    for text, example in exact.items():
        loose.setdefault(heading_key(normalize("NFC", text)), []).append(example)
    fold_of: dict[Term, str] = {}
    unknown = []
    stated = kb.facts(Predicate(source, 2)) if from_facts else ()
    entries = [_Entry(plain_text(example), plain_text(fold)) for example, fold in stated]
    for text, fold, file, line in entries or _entries(Path(source)):
        alike = loose.get(heading_key(normalize("NFC", text)), []) if text[:1].isalpha() else []
        if text not in exact and len(alike) != 1:
            unknown.append(text)
        elif (
            fold_of.setdefault(example := exact[text] if text in exact else alike[0], fold) != fold
        ):
            message = f"{text} is in the folds {fold_of[example]} and {fold}. Keep one."
            raise InputError(message, file, line)
    names = sorted(set(fold_of.values()), key=lambda name: (len(name), name))
    members = [each for each in labels if from_facts or each in fold_of]
    if not names or len(set(map(fold_of.get, members))) < 2:
        raise InputError(
            f"this puts labelled examples, such as {next(iter(exact))}, in {len(names)} folds. "
            "It needs their ids, and at least two folds.",
            source,
        )
    if unknown:
        message = f"{len(unknown)} ids, such as {unknown[0]}, are not labelled examples: skipped"
        log.warning(located(message, source))
    if left_out := len(labels) - len(members):
        log.warning(located(f"{left_out} of {len(labels)} examples have no fold: left out", source))
    return [
        Fold(
            name,
            [each for each in members if fold_of.get(each) != name],
            [each for each in members if fold_of.get(each) == name],
        )
        for name in names
    ]


def _entries(path: Path) -> Iterator[_Entry]:
    if path.is_dir():
        for file in sorted(path.glob("[!.]*")):
            for number, line in enumerate(read_lines(file), 1):
                if line.strip(" \t."):
                    yield _Entry(re.split(r":?\s", f"{line.strip()} ")[0], file.stem, file, number)
    else:
        yield from _table(path)


def _table(path: Path) -> Iterator[_Entry]:
    header, columns, rows = find_header(read_rows(path), _HEADINGS, ["fold"])
    fold = columns.get("fold", 1)
    example = columns.get("example", int(fold == 0))
    for row in rows:
        if header:
            check_width(row, header, path)
        elif row.width > 2:
            message = "which column is the fold? Add a header with the columns id and fold."
            raise InputError(message, path, row.line)
        if row.cell(fold) not in MISSING and row.cells != (header and header.cells):
            name = normalize("NFKC", row.cell(fold))
            if re.fullmatch(r"#.*[!?]", name):
                raise InputError(f"{name} is a spreadsheet's error. Give a fold.", path, row.line)
            whole = _WHOLE_NUMBER.fullmatch(name)
            yield _Entry(row.cell(example), whole[1] if whole else name, path, row.line)
