"""Homology search against blastp: what each engine finds, and how fast.

The queries come from genomes that the prefilter was not tuned to. To search a larger reference
than the embedded one, name a UniProt file in PROTLOG_REFERENCE, and set PROTLOG_QUERIES lower.
"""

import os
import random
import shutil
import subprocess
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from joblib import cpu_count

from benchmarks.common import best_of, public_data
from protlog.kb.descriptors.homology import best_alignments, is_close
from protlog.kb.example import FOLDER
from protlog.kb.formats.blast import Hit, read_hits
from protlog.kb.formats.proteins import read_proteins
from protlog.kb.formats.uniprot import read_reference
from protlog.kb.search.engines import Engine, search

GENOMES = ["cyanorak/wh8102.faa.gz", "uniprot/soneidensis.xml.gz"]
QUERIES = int(os.environ.get("PROTLOG_QUERIES", 1500))


def timed[Result](work: Callable[[], Result]) -> tuple[float, float, Result]:
    """Seconds on the clock, and seconds of processor time, which other load disturbs less."""
    before = sum(os.times()[:4])
    seconds, result = best_of(1, work)
    return seconds, sum(os.times()[:4]) - before, result


def blastp(
    queries: Mapping[str, str], subjects: Mapping[str, str], folder: Path
) -> tuple[float, float, list[Hit]]:
    """The times of the search alone, without building its database, and the hits."""
    for name, sequences in {"queries": queries, "subjects": subjects}.items():
        (folder / name).write_text("".join(f">{id_}\n{each}\n" for id_, each in sequences.items()))
    call = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    call("makeblastdb -in subjects -dbtype prot".split())
    command = (
        "blastp -query queries -db subjects -evalue 1e-3 -max_target_seqs 100000 -out hits.tsv "
        f"-num_threads {cpu_count()} -mt_mode 1 -outfmt"
    )
    seconds, cpu, _ = timed(lambda: call([*command.split(), "6 std qlen slen"]))
    return seconds, cpu, read_hits(folder / "hits.tsv")


def close_pairs(hits: list[Hit]) -> set[tuple[str, str]]:
    return {pair for pair, hit in best_alignments(hits).items() if is_close(hit)}


def compare(queries: Mapping[str, str], subjects: Mapping[str, str], folder: Path) -> None:
    blast_time, blast_cpu, expected = blastp(queries, subjects, folder)
    close = close_pairs(expected)
    best = set({hit.query: hit.subject for hit in reversed(expected)}.items())
    print(f"{len(queries)} queries, {len(subjects)} subjects, {cpu_count()} cores")
    print(f"blastp: {blast_time:.1f} s, {len(close)} close homologs, {len(best)} best hits")
    print(
        "engine    seconds  speed-up  in CPU  close found  best found  close by its own alignment"
    )
    for engine in dict.fromkeys([Engine.EMBEDDED, Engine.best_installed()]):
        search({"warm-up": "MKLEWYHFCC" * 9}, {"warm-up": "MKLEWYHFCC" * 9}, engine)
        seconds, cpu, hits = timed(partial(search, queries, subjects, engine))
        found, own = set(best_alignments(hits)), close_pairs(hits)
        print(
            f"{engine:8}{seconds:9.1f}{blast_time / seconds:9.1f}x{blast_cpu / cpu:7.1f}x"
            f"{len(close & found) / len(close):13.2%}{len(best & found) / len(best):12.2%}"
            f"  {len(close & own) / len(close):.2%}, and {len(own - close)} others"
        )


def run() -> None:
    if not shutil.which("blastp"):
        print("skipped: blastp is not installed")
        return
    reference = read_reference(os.environ.get("PROTLOG_REFERENCE", FOLDER / "reference.tsv.xz"))
    for genome in filter(None, map(public_data, GENOMES)):
        print(genome.name)
        sample = random.Random(0).sample(read_proteins(genome).proteins, QUERIES)
        with TemporaryDirectory() as folder, patch.dict(os.environ, PROTLOG_CACHE=folder):
            compare({each.id: each.sequence for each in sample}, reference.sequences, Path(folder))
