"""Homology search behind one interface."""

import logging
import re
import shutil
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path

lazy import numpy as np
lazy from joblib import cpu_count

from protlog.kb.errors import InputError
from protlog.kb.formats.blast import Hit
lazy from protlog.kb.cache import cached, text_digest
lazy from protlog.kb.search import diamond
lazy from protlog.kb.search.alignments import ALIGNMENT, Alignments

LONGEST_SEQUENCE = 100_000

# Cached results and the facts name this. Raise it whenever a change alters any engine's hits.
_METHOD = 1
_UNSCORED = re.compile("[JOU*]")

log = logging.getLogger(__name__)


class Engine(StrEnum):
    DIAMOND = "diamond"
    EMBEDDED = "embedded"

    @classmethod
    def best_installed(cls) -> Engine:
        return cls.DIAMOND if shutil.which("diamond") else cls.EMBEDDED

    def with_version(self) -> str:
        if self is Engine.EMBEDDED:
            return f"{self} {_METHOD}"
        if Engine.best_installed() is not self:
            raise InputError("DIAMOND is not installed. Install it, or pass --engine embedded.")

        return f"{self} {diamond.version()}"


def search(
    queries: Mapping[str, str],
    subjects: Mapping[str, str],
    engine: Engine | None = None,
    threads: int | None = None,
) -> list[Hit]:
    """Hits with an e-value up to 1e-3: each query's best 100, and all above 35% identity.

    Both mappings give upper-case sequences by id. Hits come by query, best first, one for each
    pair. A protein that is on both sides finds itself. Results are cached by content.
    """
    query_ids, subject_ids = list(queries), list(subjects)
    ours, theirs = searchable(queries), searchable(subjects)
    return [
        Hit(query_ids[query], subject_ids[subject], *scores, len(ours[query]), len(theirs[subject]))  # type: ignore[call-arg]
        for query, subject, *scores, _, _ in alignments(ours, theirs, engine, threads).tolist()
    ]


def alignments(
    queries: Sequence[str],
    subjects: Sequence[str],
    engine: Engine | None = None,
    threads: int | None = None,
) -> Alignments:
    """The hits of `search` as a table, for `searchable` sequences. An empty one has no hit."""
    ours, theirs = (list(filter(None, side)) for side in (queries, subjects))
    if not (ours and theirs):
        return np.empty(0, ALIGNMENT)
    chosen = engine or Engine.best_installed()

    def compute(path: Path) -> None:
        if chosen is Engine.DIAMOND:
            from protlog.kb.search.diamond import align
        else:
            from protlog.kb.search.embedded import align

        log.info(f"Searching {len(ours)} proteins against {len(theirs)} ({chosen} engine)")
        np.save(path, align(ours, theirs, threads or cpu_count()))

    key = text_digest([str(_METHOD), chosen.with_version(), *map(text_digest, (ours, theirs))])
    found: Alignments = np.load(cached(f"hits/{key}-spans.npy", compute))
    for column, side in (("query", queries), ("subject", subjects)):
        found[column] = np.flatnonzero(list(map(len, side)))[found[column]]
    return found


def searchable(sequences: Mapping[str, str]) -> list[str]:
    for name, sequence in sequences.items():
        if len(sequence) > LONGEST_SEQUENCE:
            raise InputError(
                f"{name} has {len(sequence)} residues, and a search takes at most "
                f"{LONGEST_SEQUENCE}. Check that it is one protein."
            )
    return [
        _UNSCORED.sub("X", each) if any(map(each.__contains__, "JOU*")) else each
        for each in sequences.values()
    ]
