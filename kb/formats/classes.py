"""A class hierarchy, from a table of class, parent and name or from dotted codes alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath
from protlog.kb.formats.table import CLASS_HEADINGS, check_width, find_header, read_rows
from protlog.kb.hierarchy import Hierarchy

DOTTED_CODE = re.compile(r"(?:\d+|[A-Z])(?:\.n?\d+)*(?:\.-)*")

_HEADINGS = {
    "class": f"{CLASS_HEADINGS}|child|subclass|id",
    "parent": "parent|parent id|parent class|superclass",
    "name": "name|class name|label|description",
}


@dataclass(frozen=True)
class ClassScheme:
    """Every class with its name, which may be empty, and the (child, parent) links."""

    names: dict[str, str]
    edges: list[tuple[str, str]]


def read_hierarchy(path: FilePath) -> ClassScheme:
    header, columns, rows = find_header(read_rows(path), _HEADINGS, ["parent", "name"])
    class_at, parent_at, name_at = (
        (columns.get("class", 0), columns.get("parent"), columns.get("name"))
        if header
        else (0, 1, 2)
    )
    names: dict[str, str] = {}
    lines: dict[tuple[str, str], int] = {}
    lists_top_classes = False
    for row in rows:
        name, parent = row.cell(class_at), row.cell(parent_at)
        if name.startswith("#") or (row.width == 1 and " " in name and not (header or names)):
            continue
        if header:
            check_width(row, header, path)
        if not name:
            raise InputError("this row has no class. Give it one, or remove it.", path, row.line)
        names[name] = names.get(name) or " ".join(row.cell(name_at).split())
        if parent in ("", "-", name):
            lists_top_classes = True
        else:
            lines.setdefault((name, parent), row.line)
    if not names:
        raise InputError("there are no classes here. List class, parent and name.", path)
    if parent_at is None:
        return dotted_scheme(names)
    for (_, parent), line in lines.items():
        # A bare list of links need not list its top classes. Otherwise this is a slip, or a name.
        if parent not in names and (lists_top_classes or (header is None and " " in parent)):
            raise InputError(
                f"the parent {parent!r} is not a class.{did_you_mean(parent, names)} Give it a "
                "row, or say what the columns are with a header: class, parent, name.",
                path,
                line,
            )
    try:
        Hierarchy(lines)
    except InputError as cycle:
        raise InputError(str(cycle), path) from None
    return ClassScheme({parent: "" for _, parent in lines} | names, list(lines))


def dotted_scheme(names: dict[str, str]) -> ClassScheme:
    """Put `3.5.2` under `3.5` and that under `3`. Other classes are top classes."""
    names = {without_blanks(code): name for code, name in names.items()}
    edges = dict.fromkeys(edge for code in names for edge in _links_to_top(code))
    return ClassScheme({parent: "" for _, parent in edges} | names, list(edges))


def without_blanks(code: str) -> str:
    """The EC number `2.7.7.-` is the class `2.7.7`."""
    return code.rstrip(".-") if DOTTED_CODE.fullmatch(code) else code


def _links_to_top(code: str) -> Iterable[tuple[str, str]]:
    parts = code.split(".") if DOTTED_CODE.fullmatch(code) else []
    return ((".".join(parts[: n + 1]), ".".join(parts[:n])) for n in range(1, len(parts)))
