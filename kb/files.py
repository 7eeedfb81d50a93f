"""Reading and writing users' files, plain or compressed."""

import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import TextIO, TypeAlias

from charset_normalizer import from_bytes
from xopen import xopen

from protlog.kb.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_paths(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def read_text(path: FilePath) -> str:
    """The whole text of a file, decompressed and decoded, with `\\n` ending each line."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            data = stream.read()
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        raise InputError(_why_unreadable(error), path) from error
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("this is not a text file. Save it as plain text in UTF-8.", path)
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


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
