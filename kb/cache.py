"""The user's cache: what was computed from some content, and where that content was last seen."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from protlog.kb.errors import InputError
from protlog.kb.files import temporary_folder

_DIGEST_LENGTH = 16


def cache_folder() -> Path:
    return Path(os.environ.get("PROTLOG_CACHE") or user_cache_path("protlog")).absolute()


def text_digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode() + b"\n")
    return digest.hexdigest()[:_DIGEST_LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:_DIGEST_LENGTH]


def scratch_folder() -> TemporaryDirectory[str]:
    """On the cache's own disk, so that a finished file moves into place in one step."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        return temporary_folder("unfinished-", cache_folder())
    except OSError as error:
        message = f"cannot write here: {error.strerror}. Set PROTLOG_CACHE to another folder."
        raise InputError(message, cache_folder()) from None


def store(name: str, make: Callable[[Path], object]) -> Path:
    """Have `make` write a file, which appears in the cache only once it is whole."""
    final = cache_folder() / name
    with scratch_folder() as scratch:
        draft = Path(scratch, final.name)
        make(draft)
        final.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(final)
    return final


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """As `store`, unless the file is there. Its name must hold a digest of all it depends on."""
    final = cache_folder() / name
    return final if final.exists() else store(name, make)
