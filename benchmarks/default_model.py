"""The shipped model: its confidences on L. lactis, shuffled sequences, and its time."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import public_data
from protlog.engine.rules import Annotator
from protlog.evaluation.measures import evaluate
from protlog.kb import example
from protlog.kb.contract import SEQUENCE
from protlog.kb.descriptors import genome_facts
from protlog.kb.search.engines import Engine, alignments, searchable
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Var, compound
from protlog.learners.transfer import DEFAULT_MODEL

_DESCRIPTORS = ("signature", "interpro", "blastmatchGo")


def run() -> None:
    (kb,) = example.example_facts([example.TEST_GENOME]).values()
    for title, absent in (("all evidence", ()), ("sequences alone", _DESCRIPTORS)):
        relations = {each: rows for each, rows in kb.relations.items() if each.name not in absent}
        for precision in (None, 0.99):
            facts = KnowledgeBase(kb.symbols, relations)
            with Annotator(DEFAULT_MODEL, facts, precision=precision) as annotator:
                result = evaluate(annotator.predictions(), kb)
                prototypes = annotator.session.solutions(*_prototype_sequences())
            print(
                f"{title}, precision {precision}: hP {result.hP:.3f} hR {result.hR:.3f} "
                f"hF {result.hF:.3f}; {result.trust}".replace("\n", "; ")
            )
    _shuffled(kb)
    if folder := public_data("formats"):
        _time(genome_facts(folder / "interproscan5.E_coli_K12.faa.gz"), prototypes)


def _prototype_sequences():
    return Var("S"), compound("prototype", Var("_"), Var("_"), Var("_"), Var("S"))


def _shuffled(kb: KnowledgeBase) -> None:
    shuffler, decoys = random.Random(0), KnowledgeBase()
    ids, sequences = zip(*kb.facts(SEQUENCE), strict=True)
    decoys.add("protein", ids)
    decoys.add("sequence", ids, ("".join(shuffler.sample(each, len(each))) for each in sequences))
    with Annotator(DEFAULT_MODEL, decoys) as annotator:
        print(f"shuffled: {sum(bool(row.class_) for row in annotator.rows())} calls on {len(ids)}")


def _time(genome: KnowledgeBase, prototypes: list[str]) -> None:
    """Each run has a new cache, so both sides index the prototypes and search."""
    sequences = dict(list(genome.facts(SEQUENCE))[:4000])
    command, cache = Path(sys.executable).with_name("protlog"), os.environ.get("PROTLOG_CACHE", "")
    with TemporaryDirectory() as folder:
        fasta = Path(folder, "proteins.faa")
        fasta.write_text("".join(f">{name}\n{each}\n" for name, each in sequences.items()))
        for engine in dict.fromkeys([Engine.best_installed(), Engine.EMBEDDED]):
            searches, commands = [], []
            for attempt in range(3):
                os.environ["PROTLOG_CACHE"] = f"{folder}/search-{engine}-{attempt}"
                start = time.perf_counter()
                alignments(searchable(sequences), searchable(dict(enumerate(prototypes))), engine)
                searches.append(time.perf_counter() - start)
                os.environ["PROTLOG_CACHE"] = f"{folder}/annotate-{engine}-{attempt}"
                start = time.perf_counter()
                arguments = [command, "annotate", "default", fasta, "--engine", engine]
                subprocess.run(arguments, check=True, capture_output=True)
                commands.append(time.perf_counter() - start)
            search, whole = min(searches), min(commands)
            print(f"{engine}: search {search:.2f} s, annotate {whole:.2f} s, {whole / search:.2f}x")
    os.environ["PROTLOG_CACHE"] = cache
