"""Tables of protein and class, as people keep them in spreadsheets or programs write them."""

import re
from collections.abc import Callable, Collection

from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, opening
from protlog.kb.formats.annotations import (
    eggnog_annotations,
    eggnog_header,
    gaf_annotations,
    is_gaf,
    uniprot_annotations,
)
from protlog.kb.formats.classes import DOTTED_CODE, without_blanks
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import (
    CLASS_HEADINGS,
    MISSING,
    PROTEIN_HEADINGS,
    Row,
    check_width,
    column_named,
    find_header,
    original_text,
    read_rows,
)
from protlog.kb.formats.uniprot_fields import is_uniprot_entries

_HEADINGS = {"protein": PROTEIN_HEADINGS, "class": f"{CLASS_HEADINGS}|label|labels"}
_FROM_PROGRAM = re.compile(r"^!gaf-version|^#query|\tGO:\d{7}\t\w+:", re.MULTILINE)


def read_labels(
    path: FilePath,
    is_protein: Callable[[str], object],
    known: Collection[str] = (),
    column: str | None = None,
) -> dict[str, list[str]]:
    """The classes of each id in the file, which must be among `known` if that is given.

    Rows about other things than our proteins, titles for one, are listed with no classes.
    """
    start = opening(path)
    if is_uniprot_entries(start):
        annotations = uniprot_annotations(path, column)
    else:
        rows = list(read_rows(path, from_program=is_from_program(start)))
        if is_gaf(rows):
            annotations = gaf_annotations(rows, path, is_protein)
        elif header := eggnog_header(rows):
            annotations = eggnog_annotations(rows, header, path, column)
        else:
            return _from_table(rows, path, is_protein, known, column)
    labels: dict[str, list[str]] = {}
    for line, protein, classes in annotations:
        labels.setdefault(protein, []).extend(classes)
        try:
            for name in classes if is_protein(protein) else ():
                _check_known(name, known)
        except InputError as error:
            raise error.at(path, line) from None
    return labels


def is_from_program(start: str) -> bool:
    return bool(_FROM_PROGRAM.search(start))


def _from_table(
    rows: list[Row],
    path: FilePath,
    is_protein: Callable[[str], object],
    known: Collection[str],
    column: str | None,
) -> dict[str, list[str]]:
    # Below the first protein, a row that looks like a header is one with a class named "label".
    top = next((at for at, row in enumerate(rows) if is_protein(row.cells[0])), len(rows))
    header, columns, _ = find_header(
        rows[:top], _HEADINGS | {"class": column or _HEADINGS["class"]}, ["class"]
    )
    if column and not header:
        column_named(column, max(rows[: top or 1], key=lambda row: row.width), path)
    labels: dict[str, list[str]] = {}
    for row in rows[rows.index(header) + 1 if header else 0 :]:
        protein = row.cell(columns.get("protein", int(columns.get("class") == 0)))
        protein = protein if is_protein(protein) else original_text(protein)
        classes = labels.setdefault(protein, [])
        if not is_protein(protein):
            continue
        if header:
            check_width(row, header, path)
        cells = [row.cell(columns["class"])] if header else row.cells[1 : row.width]
        try:
            if len(cells) > 1 and not all(cell in known for cell in cells if cell):
                raise InputError("which column is the class? Add a header, or give --label-column.")
            classes.extend(name for cell in cells for name in _classes(original_text(cell), known))
        except InputError as error:
            raise InputError(str(error), path, row.line) from None
    return labels


def _classes(text: str, known: Collection[str]) -> list[str]:
    """Split a cell only as far as is sure, since a class may itself hold commas and spaces."""
    if text in known:
        return [text]
    if text in MISSING:
        return []
    if terms := re.findall(r"\[(GO:\d{7})\]", text):  # UniProt's names with their ids
        return [name for term in terms for name in _classes(term, known)]
    if re.fullmatch(r"\d+,\d+", text) and (not known or text.replace(",", ".") in known):
        raise InputError(
            f"{text!r} could be one class or two. "
            f"Write {text.replace(',', '.')} or {text.replace(',', '; ')}."
        )
    parts = _parts(text, known)
    if parts != [text]:
        return [name for part in parts for name in _classes(part.strip(), known)]
    _check_known(name := without_blanks(text), known)
    return [name]


def _check_known(name: str, known: Collection[str]) -> None:
    # The list of EC classes stops above the enzymes, which are told apart by a fourth number.
    is_enzyme = (
        name.count(".") == 3
        and name.rpartition(".")[0] in known
        and not any(each.count(".") == 3 for each in known)
    )
    if known and name not in known and not is_enzyme:
        hint = did_you_mean(name, known)
        raise InputError(f"{name!r} is not in the hierarchy.{hint} Correct it, or add it there.")


def _parts(text: str, known: Collection[str]) -> list[str]:
    if len(parts := re.split(r"[;|\n]", text)) > 1:
        return parts
    if len(parts := text.split(",")) > 1:
        if not known and any(" " in without_blanks(part.strip()) for part in parts):
            raise InputError(
                f"{text!r} could be one class or several. "
                "Put semicolons between classes, or list them in a --hierarchy file."
            )
        return parts
    words = text.split()
    codes = all(DOTTED_CODE.fullmatch(without_blanks(w)) or GO_ID.fullmatch(w) for w in words)
    return words if codes or all(word in known for word in words) else [text]
