"""A class hierarchy, from a table, a published class list, an ontology or dotted codes alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, opening
from protlog.kb.formats.obo import Ontology
from protlog.kb.formats.table import CLASS_HEADINGS, check_width, find_header, read_lines, read_rows
from protlog.kb.hierarchy import Hierarchy

DOTTED_CODE = re.compile(r"(?:\d+|[A-Z])(?:\.n?\d+)*(?:\.-)*")

_WRITTEN_CODE = re.compile(rf"(?:(?:EC|ec)[: ] ?(?=\d))?({DOTTED_CODE.pattern})\.?")
_ENZYME_LINE = re.compile(r" *(\d+\. *[\d-]+\. *[\d-]+\.-) +(\S.*)")
_CODE_AND_NAME = re.compile(r" *(\d+(?:\.\d+)*) +(?![\d.]+ *$|[,;])([^\t ][^\t]*)")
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
    start = opening(path)
    for line_form in (_ENZYME_LINE, _CODE_AND_NAME):
        lines = [line for line in start.split("\n")[:-1] if line.strip()[:1].isdigit()]
        if (
            lines
            and all(map(line_form.fullmatch, lines))
            and any("." in each.split()[0] for each in lines)
        ):
            return _class_list(path, line_form)
    return _class_table(path)


def ontology_scheme(ontology: Ontology, terms: Iterable[str]) -> ClassScheme:
    """Terms and their ancestors, as classes."""
    closed = sorted(ontology.with_ancestors(terms))
    edges = [(term, parent) for term in closed for parent in ontology.parents.get(term, ())]
    return ClassScheme({term: ontology.names.get(term, "") for term in closed}, edges)


def _class_list(path: FilePath, line_form: re.Pattern[str]) -> ClassScheme:
    """ENZYME's enzclass.txt, or FunCat's scheme: a code and a name on each line."""
    names: dict[str, str] = {}
    wrapped = ""
    for number, line in enumerate(read_lines(path), 1):
        if match := line_form.fullmatch(line):
            code = match[1].replace(" ", "")
            names[code] = " ".join(match[2].split())
            wrapped = code if line_form is _ENZYME_LINE and not names[code].endswith(".") else ""
        elif wrapped and line.strip():
            names[wrapped] += " " + line.strip()
            wrapped = "" if names[wrapped].endswith(".") else wrapped
        elif line.strip()[:1].isdigit():
            raise InputError("this line is not a code and a name. Is the file whole?", path, number)
    stop = "." if line_form is _ENZYME_LINE else ""
    return dotted_scheme({code: name.removesuffix(stop) for code, name in names.items()})


def _class_table(path: FilePath) -> ClassScheme:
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
    """`2.7.7.-`, `EC 2.7.7.-` and `2.7.7.` are the class `2.7.7`."""
    written = _WRITTEN_CODE.fullmatch(code)
    return written[1].rstrip(".-") if written else code


def _links_to_top(code: str) -> Iterable[tuple[str, str]]:
    parts = code.split(".") if DOTTED_CODE.fullmatch(code) else []
    return ((".".join(parts[: n + 1]), ".".join(parts[:n])) for n in range(1, len(parts)))
