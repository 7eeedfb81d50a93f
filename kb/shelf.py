"""Lists that wait on disk."""

import io
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from protlog.kb.cache import cache_folder
from protlog.kb.files import naming_if_full

_HELD_BYTES = 2**24


@contextmanager
def open_shelf() -> Iterator[IO[bytes]]:
    """Room for any number of piles: in memory while they are small, then in a nameless file."""
    with suppress(OSError):  # which matters only if they grow
        cache_folder().mkdir(parents=True, exist_ok=True)
    shelf = SpooledTemporaryFile(_HELD_BYTES, dir=str(cache_folder()))  # noqa: SIM115
    try:
        with naming_if_full(cache_folder()):
            yield shelf
    finally:
        with suppress(OSError):  # what could not be written is no longer wanted
            shelf.close()


class Pile[Item]:
    """A list whose items are read back one at a time."""

    def __init__(self, shelf: IO[bytes]) -> None:
        self._shelf = shelf
        self._spans: list[tuple[int, int]] = []

    def append(self, item: Item) -> None:
        self._add(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))

    def __iter__(self) -> Iterator[Item]:
        return map(pickle.loads, self._packed())

    def detached(self) -> Pile[Item]:
        """A copy in memory, which can go to another process with its items still packed."""
        copy: Pile[Item] = Pile(io.BytesIO())
        for packed in self._packed():
            copy._add(packed)
        return copy

    def _add(self, packed: bytes) -> None:
        self._spans.append((self._shelf.seek(0, os.SEEK_END), self._shelf.write(packed)))

    def _packed(self) -> Iterator[bytes]:
        for start, size in self._spans:
            self._shelf.seek(start)
            yield self._shelf.read(size)
