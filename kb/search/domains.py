"""Scanning proteins for domains with HMMER, at each family's gathering cut-off."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

lazy import pyhmmer
lazy from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextSequence
lazy from pyhmmer.plan7 import HMM, HMMFile

from protlog.kb.cache import cached, file_digest, text_digest
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath, reading
from protlog.kb.progress import progress
from protlog.kb.search.engines import searchable

DEFAULT_CUT_OFF = 25.0  # bits: about the usual gathering cut-off in Pfam

log = logging.getLogger(__name__)


def scan(
    sequences: Mapping[str, str], path: FilePath, threads: int | None = None
) -> list[tuple[str, str]]:
    """(protein, family) for each match. A family goes by its accession, or else by its name."""
    residues, ids = searchable(sequences), list(sequences)

    def compute(result: Path) -> None:
        log.info(f"Scanning {len(ids)} proteins with {path}")
        result.write_text(
            json.dumps(list(_matches(residues, path, threads or 0))), encoding="utf-8"
        )

    with reading(path):
        key = text_digest([version("pyhmmer"), file_digest(Path(path)), *residues])
    found = json.loads(cached(f"domains/{key}.json", compute).read_bytes())
    return [(ids[number], family) for number, family in found]


def _matches(sequences: list[str], path: FilePath, threads: int) -> Iterator[tuple[int, str]]:
    amino = Alphabet.amino()
    texts = (TextSequence(name=str(n), sequence=each) for n, each in enumerate(sequences))
    block: Any = DigitalSequenceBlock(amino, [text.digitize(amino) for text in texts])
    with progress("families") as bar:
        for hits in pyhmmer.hmmsearch(
            read_profiles(path), block, cpus=threads, bit_cutoffs="gathering"
        ):
            family = re.sub(r"\.\d+$", "", hits.query.accession or "") or hits.query.name
            yield from ((int(hit.name), family) for hit in hits.included if hit.domains.included)
            bar.update()


def read_profiles(path: FilePath) -> Iterator[HMM[Any]]:
    count = without_cut_off = 0
    with reading(path) as stream:
        try:
            with HMMFile(stream) as profiles:
                for count, profile in enumerate(profiles, 1):
                    if not profile.alphabet.is_amino():
                        raise ValueError(f"profile {count} is not of proteins")
                    if not profile.cutoffs.gathering_available():
                        profile.cutoffs.gathering = DEFAULT_CUT_OFF, DEFAULT_CUT_OFF
                        without_cut_off += 1
                    yield profile
        except (ValueError, EOFError) as error:
            # For another kind of file, HMMER's reason quotes bytes that are not from it.
            reason = f" ({error})" if count else ""
            message = f"this is not a whole file of HMMER protein profiles{reason}."
            raise InputError(f"{message} Give one such as Pfam-A.hmm.", path) from None
    if not count:
        raise InputError("there are no profiles here. Give a file such as Pfam-A.hmm.", path)
    if without_cut_off:
        message = (
            f"{without_cut_off} profiles have no gathering cut-off, and get {DEFAULT_CUT_OFF} bits"
        )
        log.warning(located(message, path))
