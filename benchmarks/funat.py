"""FUNAT beside the best Smith-Waterman hit on curated genomes, and its time to train.

Both choose among the same prototypes, in the same folds. Every setting is the default.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import public_data
from protlog.evaluation.measures import hierarchical_scores, table_text
from protlog.kb import example
from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.learners.funat.arrays import best_of_each
from protlog.learners.funat.estimator import FunatClassifier
from protlog.learners.funat.regressors import REGRESSORS
from protlog.learners.funat.study import BEST_HIT, Study

_CYANOBACTERIA = ("med4", "mit9313", "ss120", "wh8102")
_PAIRS_TO_TIME = 100_000


def run() -> None:
    genomes = example.example_facts([*example.TRAINING_GENOMES, example.TEST_GENOME])
    kb = KnowledgeBase.joined(genomes.values())
    _new_genome(kb, genomes[example.TEST_GENOME])
    _speed(kb)
    subtiwiki, cyanorak, trees = map(public_data, ("subtiwiki", "cyanorak", "ontologies"))
    if subtiwiki and trees:
        kb = _facts(subtiwiki, ["b_subtilis"], trees)
        _report("SubtiWiki, 5 folds", Study(FunatClassifier(), kb, leave_out=True))
    if cyanorak and trees:
        kb = _facts(cyanorak, _CYANOBACTERIA, trees)
        _report("Cyanorak, by genome", Study(FunatClassifier(), kb, "genome"))
        grouped = FunatClassifier(groups=cyanorak / "clusters.tsv.gz")
        _report("Cyanorak, 5 folds of clusters", Study(grouped, kb, leave_out=True))


def _facts(folder: Path, genomes, ontologies: Path) -> KnowledgeBase:
    tree = ontologies / "ParentChildTreeFile.2011.txt.gz"
    resources = Resources.read(hierarchy=folder / "hierarchy.tsv", terms=[tree])
    endings = {"interpro": "interpro.tsv.gz", "labels": "labels.tsv", "genes": "gff3.gz"}
    return KnowledgeBase.joined(
        genome_facts(
            folder / f"{name}.faa.gz",
            resources,
            **{option: folder / f"{name}.{ending}" for option, ending in endings.items()},
        )
        for name in genomes
    )


def _report(title: str, study: Study) -> None:
    methods = study.methods.set_index("method")
    errors = 1 - methods["AC50"]
    methods["error_ratio"] = errors / errors[BEST_HIT]
    print(f"\n{title}: {study.proteins} proteins, {study.pairs} pairs")
    for table in (methods.reset_index(), study.left_out, study.descriptors.head(8)):
        if len(table):
            print(table.to_string(index=False, float_format="{:.4f}".format), flush=True)


def _new_genome(kb: KnowledgeBase, test: KnowledgeBase) -> None:
    labels, hierarchy, true = class_labels(kb), Hierarchy.of(kb), class_labels(test)
    known = {protein: classes for protein, classes in labels.items() if protein not in true}
    model = FunatClassifier().fit(kb.select(known))
    calls = model.annotate(test).dropna(subset="confidence").groupby("protein")["class"].agg(list)
    held = model.training(kb, known, hierarchy).describe(true)
    pairs, targets, classes = held.pairs, list(true), list(known.values())
    hits = np.flatnonzero(held.is_hit)
    best = hits[best_of_each(pairs.target[hits], held.table["sw_score"].to_numpy()[hits])]
    copied = {targets[pairs.target[n]]: classes[pairs.prototype[n]] for n in best}
    rows = (
        {"method": name} | hierarchical_scores(called, true, hierarchy).overall()
        for name, called in (("funat", calls.to_dict()), (BEST_HIT, copied))
    )
    print(f"Three genomes to {example.TEST_GENOME}")
    print(table_text(pd.DataFrame(rows)[["method", "hP", "hR", "hF", "prediction_rate"]]))


def _speed(kb: KnowledgeBase) -> None:
    """Pairing more liberally than by default takes the four genomes past 100,000 pairs."""
    model = FunatClassifier(hits=40, domain_prototypes=30)
    model.training(kb, class_labels(kb), Hierarchy.of(kb))  # which caches the search
    print(f"\nWhole fits, without the search, to at least {_PAIRS_TO_TIME} pairs")
    for regressor in REGRESSORS:
        start, used = time.perf_counter(), time.process_time()
        pairs = model.set_params(regressor=regressor).fit(kb).model_.settings["pairs"]
        assert pairs >= _PAIRS_TO_TIME
        times = time.perf_counter() - start, time.process_time() - used
        print(
            "{:9}{} pairs {:6.1f} s, {:.1f} s of CPU".format(regressor, pairs, *times), flush=True
        )
