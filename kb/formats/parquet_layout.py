"""Which Parquet files hold facts, of which predicate, and which columns are its arguments."""

import json
import os
import re
from glob import glob
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

lazy import pyarrow as pa

from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.files import is_parquet
from protlog.kb.terms import Predicate

STATED_PREDICATE = b"protlog.predicate"

_PART = re.compile(r"(?:part|data)(?:[_-]?\d.*)?|[\d_-]+|[\da-f-]{32,}")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__", "NULL"
_KNOWN = {each.name: each for each in contract.ARGUMENTS}


class Layout(NamedTuple):
    predicate: Predicate
    columns: list[str]
    constants: dict[str, Any]
    """The columns that are not in the file, but in the names of its folders: `entry=X`."""


def files_in(folder: Path) -> list[Path]:
    """Without what Spark and others keep beside the tables, under names with . or _ in front."""
    found = [Path(each) for each in glob("**", root_dir=folder, recursive=True)]  # noqa: PTH207
    if any(each.name == "_delta_log" for each in found):
        raise InputError("a Delta table keeps deleted rows too. Export it as Parquet.", folder)
    shown = (folder / each for each in found if not re.search("/_", f"/{each.as_posix()}"))
    files = [each for each in shown if is_parquet(each) and not each.is_dir()]
    if not files:
        raise InputError("this folder holds no Parquet tables. Name the fact files in it.", folder)
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def layout_of(path: Path, schema: Any, given: Path) -> Layout:
    """`given` is the file or folder that the user named."""
    folders = Path(os.path.abspath(path)).parent.parts[::-1]  # noqa: PTH100, as links keep names
    hive = [each.split("=", 1) for each in takewhile(lambda name: "=" in name, folders)][::-1]
    columns, stem = _columns(schema), path.name.partition(".")[0]
    is_part = bool(_PART.fullmatch(stem))
    keys = {unquote(k): unquote(v) for k, v in hive if is_part and unquote(k) not in columns}
    if (stated := (schema.metadata or {}).get(STATED_PREDICATE)) and stem not in _KNOWN:
        name, arity = json.loads(stated)
        if arity == len(columns) and (name, arity) not in contract.ARGUMENTS:
            return Layout(Predicate(name, arity), columns, {})
    else:
        folder = folders[len(hive)].partition(".")[0]
        is_inner = given not in path.parents[: len(hive) + 1] and given != path
        name = _name(folder if is_part else stem, folder, is_inner, [*columns, *keys])
    columns = _arguments(_KNOWN[name], columns, list(keys)) if name in _KNOWN else [*columns, *keys]
    if not columns or len(set(columns)) < len(columns):
        raise InputError("a table needs columns, each with a name of its own.")
    predicate = Predicate(name, len(columns))
    arguments = contract.ARGUMENTS.get(predicate) or [None] * len(columns)
    placed = zip(columns, arguments, strict=True)
    return Layout(predicate, columns, {c: _value(keys[c], a) for c, a in placed if c in keys})


def _columns(schema: Any) -> list[str]:
    """pandas saves an index last, though it is shown first. Mere row numbers are left out."""
    listed = (schema.pandas_metadata or {}).get("index_columns", ())
    index = [each for each in listed if each in schema.names]
    return [
        each
        for each in (*index, *(each for each in schema.names if each not in index))
        if not (each.startswith("__index_level_") or (each == "index" and each in index))
        or not pa.types.is_integer(schema.field(each).type)
    ]


def _name(own: str, folder: str, is_inner: bool, columns: list[str]) -> str:
    """A name that only resembles a known predicate's needs that predicate's columns as well."""
    if own in _KNOWN:
        return own
    for name, predicate in _KNOWN.items():
        fits = set(contract.ARGUMENTS[predicate]) <= set(map(str.lower, columns))
        if fits and re.fullmatch(rf"{name}([_-]?\d+)?", own, re.IGNORECASE):
            return name
        if folder == name and (is_inner or (fits and predicate.arity > 1)):
            return name
    return own


def _arguments(predicate: Predicate, columns: list[str], keys: list[str]) -> list[str]:
    """Columns with the arguments' names take their places, and the others fill the rest."""
    arguments = contract.ARGUMENTS[predicate]
    by_name = {each.lower(): each for each in (*keys, *columns)} | {each: each for each in columns}
    named = {each: by_name[each] for each in arguments if each in by_name}
    others = [each for each in columns if each not in named.values()]
    if len(named) < len(arguments) != len(named) + len(others):
        raise InputError(f"a table of {predicate.name} needs the columns {', '.join(arguments)}.")
    return [named.get(each) or others.pop(0) for each in arguments]


def _value(text: str, argument: str | None) -> Any:
    if text in _NO_VALUE:
        return None
    may_be_number = argument in (None, "value", *contract.NUMERIC_ARGUMENTS)
    is_number = may_be_number and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text)
    return json.loads(text) if is_number else text
