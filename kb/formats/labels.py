"""Tables of protein and class, as people keep them in spreadsheets."""

import re
from collections.abc import Callable, Collection

from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath
from protlog.kb.formats.classes import DOTTED_CODE, without_blanks
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import (
    CLASS_HEADINGS,
    MISSING,
    PROTEIN_HEADINGS,
    check_width,
    find_header,
    read_rows,
)

_HEADINGS = {"protein": PROTEIN_HEADINGS, "class": f"{CLASS_HEADINGS}|label|labels"}


def read_labels(
    path: FilePath, is_protein: Callable[[str], object], known: Collection[str] = ()
) -> dict[str, list[str]]:
    """The classes of each id in the table, which must be among `known` if that is given.

    Rows about other things than our proteins, titles for one, are listed with no classes.
    """
    rows = list(read_rows(path))
    # Below the first protein, a row that looks like a header is one with a class named "label".
    top = next((at for at, row in enumerate(rows) if is_protein(row.cells[0])), len(rows))
    header, columns, _ = find_header(rows[:top], _HEADINGS, ["class"])
    labels: dict[str, list[str]] = {}
    for row in rows[rows.index(header) + 1 if header else 0 :]:
        protein = row.cell(columns.get("protein", int(columns.get("class") == 0)))
        classes = labels.setdefault(protein, [])
        if not is_protein(protein):
            continue
        if header:
            check_width(row, header, path)
        cells = [row.cell(columns["class"])] if header else row.cells[1 : row.width]
        try:
            if len(cells) > 1 and not all(cell in known for cell in cells if cell):
                raise InputError("which column is the class? Add a header: protein, class.")
            classes.extend(name for cell in cells for name in _classes(cell, known))
        except InputError as error:
            raise InputError(str(error), path, row.line) from None
    return labels


def _classes(text: str, known: Collection[str]) -> list[str]:
    """Split a cell only as far as is sure, since a class may itself hold commas and spaces."""
    if text in known:
        return [text]
    if text in MISSING:
        return []
    if re.fullmatch(r"\d+,\d+", text) and (not known or text.replace(",", ".") in known):
        raise InputError(
            f"{text!r} could be one class or two. "
            f"Write {text.replace(',', '.')} or {text.replace(',', '; ')}."
        )
    parts = _parts(text, known)
    if parts != [text]:
        return [name for part in parts for name in _classes(part.strip(), known)]
    name = without_blanks(text)
    if known and name not in known:
        hint = did_you_mean(text, known)
        raise InputError(f"{text!r} is not in the hierarchy.{hint} Correct it, or add it there.")
    return [name]


def _parts(text: str, known: Collection[str]) -> list[str]:
    if len(parts := re.split(r"[;|\n]", text)) > 1:
        return parts
    if len(parts := text.split(",")) > 1:
        if not known and any(" " in part.strip() for part in parts):
            raise InputError(
                f"{text!r} could be one class or several. "
                "Put semicolons between classes, or list them in a --hierarchy file."
            )
        return parts
    words = text.split()
    codes = all(DOTTED_CODE.fullmatch(word) or GO_ID.fullmatch(word) for word in words)
    return words if codes or all(word in known for word in words) else [text]
