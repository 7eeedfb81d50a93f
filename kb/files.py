"""Reading and writing users' files, plain or compressed."""

import errno
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from lzma import LZMAError
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, BinaryIO, TextIO, cast

from xopen import xopen
lazy from charset_normalizer import CharsetMatch, from_bytes

from protlog.kb import limits
from protlog.kb.crashes import remove_after_a_crash
from protlog.kb.errors import InputError

type FilePath = str | os.PathLike[str]

LENT_FOLDERS: dict[Path | None, Path] = {}
"""In a worker, which may be killed: its parent's temporary folder within each usual place."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PARQUET = re.compile(r"\.(parquet(\.gzip|\.snappy)?|parq|pq)$", re.IGNORECASE)
_COMPRESSED = (".gz", ".bgz", ".xz", ".bz2", ".zst")
_OPENING = 8192
_BLOCK = 2**20


def as_paths(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def is_parquet(path: FilePath) -> bool:
    """A table, or a folder, which can only be one of tables."""
    return is_named_parquet(path) or Path(path).is_dir()


def is_named_parquet(path: FilePath | None) -> bool:
    return bool(path and _PARQUET.search(Path(path).name))


def is_named_compressed(path: Path) -> bool:
    return path.suffix.lower() in _COMPRESSED


def unpacked_name(path: Path) -> Path:
    """Without the ending of a compressed file."""
    return path.with_suffix("") if is_named_compressed(path) else path


class _Limited(io.RawIOBase):
    """A stream that is refused as soon as it passes a limit."""

    def __init__(self, stream: BinaryIO, path: FilePath, whole: bool) -> None:
        self._stream, self._path, self._whole = stream, path, whole
        self._size = self._line = 0
        # A pipe has no size to compare with.
        stored = Path(path).stat().st_size if Path(path).is_file() else sys.maxsize
        self._most = max(limits.FREE_EXPANSION, limits.MOST_EXPANSION * stored)

    def readable(self) -> bool:
        return True

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_BLOCK), b""))

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._size += len(data)
        last_end = max(data.rfind(b"\n"), data.rfind(b"\r"))
        self._line = self._line + len(data) if last_end < 0 else len(data) - last_end - 1
        if self._size > self._most:
            problem = (
                f"this expands to over {limits.MOST_EXPANSION} times its size, which real data "
                "does not. If it is sound, decompress it first."
            )
        elif self._whole and self._size > limits.LARGEST_WHOLE_FILE:
            problem = f"this is over the limit of {limits.LARGEST_WHOLE_FILE >> 30} GB. Split it."
        elif self._line > limits.LONGEST_LINE:
            problem = f"a line is over the limit of {limits.LONGEST_LINE >> 20} MB. Break it up."
        else:
            return len(data)
        raise InputError(problem, self._path)


@contextmanager
def reading(path: FilePath, whole: bool = False) -> Iterator[BinaryIO]:
    """The bytes of a file, decompressed. `whole` says that they will all be held at once."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield io.BufferedReader(_Limited(stream, path, whole), 8 * _OPENING)
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        raise InputError(_why_unreadable(error), path) from error


def read_text(path: FilePath) -> str:
    """The whole text of a file, decompressed and decoded, with `\\n` ending each line."""
    with reading(path, whole=True) as stream:
        decoded = _decoded(stream.read())
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("this is not a text file. Save it as plain text in UTF-8.", path)
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def copy_text(path: FilePath, target: Path) -> None:
    """Save what `read_text` gives as UTF-8. A file that is UTF-8 already is never held whole."""
    with target.open("w", encoding="utf-8", newline="\n") as out:
        with suppress(UnicodeError):
            if Path(path).is_file():  # a pipe could not be read again
                out.writelines(_utf8_blocks(path))
                return
        out.seek(0)
        out.truncate()
        out.write(read_text(path))


def _utf8_blocks(path: FilePath) -> Iterator[str]:
    with reading(path) as stream:
        text = io.TextIOWrapper(stream, "utf_8_sig")
        while block := text.read(_BLOCK):
            if "\0" in block:
                raise UnicodeError
            yield block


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
    with (
        replacing(path) as draft,
        xopen(draft, "wt", encoding="utf-8", newline="\n", threads=0) as stream,
    ):
        yield stream


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Where to make a file or a folder, which gets its name only once it is whole."""
    final = Path(path)
    try:
        if final.exists() and not (final.is_file() or final.is_dir()):
            yield final  # a device or a pipe must be written to, not replaced
            return
        final = final.resolve()
        # Nobody else can read a draft in this folder, and no other run can have its name.
        with TemporaryDirectory(prefix=".unfinished-", dir=final.parent) as folder:
            remove_after_a_crash(folder)
            yield (draft := Path(folder, final.name))
            _take_place(draft, final)
    except OSError as error:
        reason = (os.strerror(error.errno) if error.errno else str(error)).lower()
        raise InputError(f"cannot write this file: {reason}.", path) from error


def _take_place(draft: Path, final: Path) -> None:
    if final.exists():
        shutil.copymode(final, draft)
    if not (draft.is_dir() and final.is_dir()):
        draft.replace(final)
        return
    # Not inside the draft's folder, which a crash between the two steps would remove.
    earlier = draft.parent.with_name(f"{draft.parent.name}-earlier")
    try:
        final.rename(earlier)
        draft.rename(final)
    finally:
        if not final.exists():
            earlier.rename(final)
    shutil.rmtree(earlier)


@contextmanager
def naming_if_full(folder: Path) -> Iterator[None]:
    """A write that fails does not say where, so this tries whether it was on the folder's disk."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT) or _has_room(folder):
            raise
        raise InputError(
            f"cannot keep temporary files here: {os.strerror(error.errno).lower()}. Make room, or "
            "move them with TMPDIR and PROTLOG_CACHE.",
            folder,
        ) from error


def _has_room(folder: Path) -> bool:
    with suppress(OSError):
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_BLOCK))
        return True
    return False


class _Folder(TemporaryDirectory[str]):
    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if isinstance(error, OSError):
                with naming_if_full(Path(self.name).parent):
                    raise error
        finally:
            self.cleanup()


def temporary_folder(
    prefix: str = "protlog-", within: Path | None = None
) -> TemporaryDirectory[str]:
    folder = _Folder(prefix=prefix, dir=LENT_FOLDERS.get(within, within))
    remove_after_a_crash(str(Path(folder.name).absolute()))
    return folder
