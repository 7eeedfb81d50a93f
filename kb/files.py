"""Reading and writing users' files, plain or compressed."""

import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import BinaryIO, TextIO, TypeAlias, cast

from charset_normalizer import CharsetMatch, from_bytes
from xopen import xopen

from protlog.kb.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OPENING = 8192


def as_paths(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    """The bytes of a file, decompressed."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        raise InputError(_why_unreadable(error), path) from error


def read_text(path: FilePath) -> str:
    """The whole text of a file, decompressed and decoded, with `\\n` ending each line."""
    with reading(path) as stream:
        decoded = _decoded(stream.read())
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("this is not a text file. Save it as plain text in UTF-8.", path)
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


@contextmanager
def streaming(path: FilePath) -> Iterator[TextIO]:
    """The text of a file that may be too large to hold, in UTF-8 or UTF-16."""
    with reading(path) as stream:
        start = _decoded(cast(io.BufferedReader, stream).peek(_OPENING)[:4])
        encoding = "utf_16" if start and start.encoding == "utf_16" and start.bom else "utf_8_sig"
        yield io.TextIOWrapper(stream, encoding, errors="replace")


def opening(path: FilePath) -> str:
    """The start of a file, to tell its format by. Empty for a pipe, which is read only once."""
    if not Path(path).is_file():
        return ""
    with streaming(path) as stream:
        return stream.read(_OPENING)


def _decoded(data: bytes) -> CharsetMatch | None:
    """The first encoding that fits: by their looks, cp1252 can beat valid UTF-8."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    return min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)


def _why_unreadable(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"cannot read this file: {error.strerror.lower()}."
    return f"the compressed file is damaged or cut short ({error}). Get a whole copy."


@contextmanager
def writing(path: FilePath | None) -> Iterator[TextIO]:
    """Write UTF-8 text, compressed as the suffix says; `None` or `-` is standard output.

    The file appears under its name only once it is whole, so a failure leaves an earlier one
    as it was.
    """
    if path is None or path == "-" or path == Path("-"):
        yield sys.stdout
        return
    final = Path(path)
    # A device or a pipe must be written to, not replaced.
    in_place = final.exists() and not final.is_file()
    final = final if in_place else final.resolve()
    draft = final if in_place else final.with_name(f".{os.getpid()}.{final.name}")
    try:
        with xopen(draft, "wt", encoding="utf-8", newline="\n", threads=0) as stream:
            yield stream
        if not in_place:
            draft.replace(final)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot write this file: {reason}.", path) from error
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
