"""Clus's ARFF files: attributes, and one `hierarchical` attribute that holds the classes."""

import math
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, read_text
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import Term

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")
_MISSING = "?"


class _Column(NamedTuple):
    name: str
    kind: str
    """numeric, nominal, key or hierarchical."""
    values: list[str]


def read_arff(path: FilePath) -> KnowledgeBase:
    """Each row becomes a protein with `value/3` and `class/2` facts.

    Its id is its `key` or first `string` attribute, or else the file's name and the row's number.
    """
    lines = [
        (number, text)
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if (text := line.strip()) and not text.startswith("%")
    ]
    start = next((at for at, (_, text) in enumerate(lines) if text.lower() == "@data"), None)
    if start is None or start + 1 == len(lines):
        raise InputError("there are no rows under @DATA. Is the file cut short?", path)
    columns = [
        _column(text, path, n) for n, text in lines[:start] if text[:9].lower() != "@relation"
    ]
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise InputError(f"two attributes are called {name}. Rename one.", path)
    numbers = [number for number, _ in lines[start + 1 :]]
    rows = [_cells(text, path, number) for number, text in lines[start + 1 :]]
    for number, row in zip(numbers, rows, strict=True):
        if row[0].startswith("{"):
            raise InputError("sparse rows are not read. Write every value out.", path, number)
        if len(row) != len(columns):
            message = f"this row has {len(row)} values, not {len(columns)}. Write every value out."
            raise InputError(message, path, number)
    cells = list(zip(*rows, strict=True))
    stem = re.sub(r"\.arff.*", "", Path(path).name, flags=re.IGNORECASE)
    keyed = (
        list(held) for column, held in zip(columns, cells, strict=True) if column.kind == "key"
    )
    ids = next(keyed, [f"{stem}_{row}" for row in range(1, len(rows) + 1)])
    if len(set(ids)) < len(ids):
        line = next(numbers[row] for row, name in enumerate(ids) if name in ids[:row])
        raise InputError("this row repeats an earlier key. Give each row its own.", path, line)

    kb = KnowledgeBase()
    kb.add("protein", ids)
    keys, values = kb.symbols.encode(ids), []
    for column, held in zip(columns, cells, strict=True):
        try:
            if column.kind == "hierarchical":
                _add_classes(kb, ids, column, held)
            elif column.kind != "key":
                values.append(_value_facts(kb, keys, column, held))
        except InputError as error:
            raise error.at(path) from None
        except KeyError as error:
            cell, problem = error.args
            raise InputError(problem, path, numbers[held.index(cell)]) from None
    if values:
        kb.add_rows(contract.VALUE, np.concatenate(values))
    return kb


def _cells(text: str, path: FilePath, line: int) -> list[str]:
    """Values may be in either kind of quotes, which the csv module cannot mix."""
    if not any(mark in text for mark in "'\"% \t"):
        return text.split(",")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=",")
    lexer.commenters, lexer.escapedquotes, lexer.whitespace_split = "%", "'\"", True
    try:
        tokens = list(lexer)
    except ValueError:
        raise InputError("a quote on this line is never closed. Close it.", path, line) from None
    cells = [""]
    for token in tokens:
        if set(token) == {","}:
            cells += [""] * len(token)
        else:
            cells[-1] += token
    return cells


def _column(text: str, path: FilePath, line: int) -> _Column:
    if match := _ATTRIBUTE.fullmatch(text):
        name, declared = match[1] or match[2] or match[3], match[4]
        kind, _, rest = declared.replace("\t", " ").partition(" ")
        if declared.startswith("{"):
            return _Column(name, "nominal", _cells(declared[1:].rpartition("}")[0], path, line))
        if kind.lower() in _NUMERIC:
            return _Column(name, "numeric", [])
        if kind.lower() in ("key", "string"):
            return _Column(name, "key", [])
        if kind.lower() == "hierarchical":
            return _Column(name, "hierarchical", _cells(rest, path, line))
    raise InputError(
        "expected @ATTRIBUTE, a name, and numeric, string, {a,b} or hierarchical.", path, line
    )


def _value_facts(kb: KnowledgeBase, keys: Codes, column: _Column, held: tuple[str, ...]) -> Codes:
    code_of = {
        cell: kb.symbols.code(_value(column, cell))
        for cell in dict.fromkeys(held)
        if cell != _MISSING
    }
    codes = np.array([code_of.get(cell, -1) for cell in held], dtype=np.int32)
    names = np.full(len(keys), kb.symbols.code(column.name), dtype=np.int32)
    return np.column_stack([keys, names, codes]).compress(codes >= 0, axis=0)


def _value(column: _Column, cell: str) -> Term:
    if column.kind == "nominal":
        if cell not in column.values:
            raise KeyError(
                cell, f"{cell!r} is not a value of {column.name}. Declare it, or write ?."
            )
        return cell
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", cell) or math.isinf(float(cell)):
        raise KeyError(cell, f"{column.name} is numeric, but {cell!r} is not a number. Write ?.")
    return float(cell)


def _add_classes(kb: KnowledgeBase, ids: list[str], column: _Column, held: tuple[str, ...]) -> None:
    """A graph is listed as parent/child edges from `root`, a tree as the path to each class."""
    separator = "/" if any("/" in each for each in column.values) else "."
    parts = [each.rpartition(separator) for each in column.values]
    if any(parent == "root" for parent, _, _ in parts) and all(parent for parent, _, _ in parts):
        edges = [(child, parent) for parent, _, child in parts if parent != "root"]
        classes = {child for _, _, child in parts}
    else:
        paths = [each.split(separator) for each in column.values]
        classes = {separator.join(each[: n + 1]) for each in paths for n in range(len(each))}
        edges = [
            (each, each.rpartition(separator)[0]) for each in sorted(classes) if separator in each
        ]
    hierarchy = Hierarchy(edges)
    kb.add("subclass", [child for child, _ in edges], [parent for _, parent in edges])
    alone = sorted(each for each in classes if each not in hierarchy)
    kb.add("label", alone, alone)  # or they could not be told from misspelt classes
    pairs = [
        (key, name, cell) for key, cell in zip(ids, held, strict=True) for name in cell.split("@")
    ]
    for _, name, cell in pairs:
        if name not in classes and name not in (_MISSING, ""):
            raise KeyError(cell, f"the class {name} is not in the hierarchy. Add it to the header.")
    known = [(key, name) for key, name, _ in pairs if name in classes]
    kb.add("class", [key for key, _ in known], [name for _, name in known])
