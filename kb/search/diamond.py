"""Searching with DIAMOND, where it is installed."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from protlog.kb.cache import cached, scratch_folder, text_digest
from protlog.kb.errors import InputError
from protlog.kb.progress import progress
from protlog.kb.search.alignments import ALIGNMENT, LARGEST_EVALUE, Alignments, worth_keeping

_SETTINGS = (
    f"--very-sensitive --evalue {LARGEST_EVALUE} --max-target-seqs 0 --block-size 0.2 "
    "--ignore-warnings --outfmt 6 qseqid sseqid pident evalue bitscore qend send qstart sstart"
).split()
_QUERIES_PER_RUN = 5000
_MOST_RESIDUES_IN_ONE_CHUNK = 30_000_000


def settings(residues: int) -> list[str]:
    """For subjects of this total length. More chunks give the same hits in less memory, slower."""
    return ["--index-chunks", "1" if residues <= _MOST_RESIDUES_IN_ONE_CHUNK else "4", *_SETTINGS]


def version() -> str:
    return _run("version").split()[-1]


def align(queries: Sequence[str], subjects: Sequence[str], threads: int) -> Alignments:
    def make_database(path: Path) -> None:
        fasta = _numbered_fasta(subjects, range(len(subjects)), path.parent)
        _run("makedb", "--in", fasta, "--db", path, "--threads", threads)

    database = cached(f"indexes/{text_digest(subjects)}-{version()}.dmnd", make_database)
    found, options = [np.empty(0, ALIGNMENT)], settings(sum(map(len, subjects)))
    with scratch_folder() as scratch, progress("proteins", len(queries)) as bar:
        table = Path(scratch, "hits.tsv")
        for start in range(0, len(queries), _QUERIES_PER_RUN):
            numbers = range(len(queries))[start : start + _QUERIES_PER_RUN]
            files = "--query", _numbered_fasta(queries, numbers, Path(scratch)), "--out", table
            _run("blastp", "--db", database, *files, "--threads", threads, *options)
            if table.stat().st_size:
                found.append(worth_keeping(_read(table)))
            bar.update(len(numbers))
    return np.concatenate(found)


def _read(table: Path) -> Alignments:
    rows = np.loadtxt(table, [*ALIGNMENT.descr, ("starts", "i4", 2)], ndmin=1)
    found: Alignments = rows[list(ALIGNMENT.names or ())].astype(ALIGNMENT)
    found["query_span"] -= rows["starts"][:, 0] - 1
    found["subject_span"] -= rows["starts"][:, 1] - 1
    return found


def _numbered_fasta(sequences: Sequence[str], numbers: range, folder: Path) -> Path:
    """Numbers stand for ids, some of which DIAMOND would shorten."""
    path = folder / "sequences.faa"
    with path.open("w", encoding="ascii") as out:
        out.writelines(f">{number}\n{sequences[number]}\n" for number in numbers)
    return path


def _run(*arguments: object) -> str:
    command = ["diamond", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
        if result.returncode < 0:
            raise InputError(
                f"DIAMOND was ended by signal {-result.returncode}, perhaps for lack of memory. "
                "Run the command again, or pass --engine embedded."
            )
        raise InputError(f"DIAMOND failed ({reason}). Upgrade it, or pass --engine embedded.")
    return result.stdout
