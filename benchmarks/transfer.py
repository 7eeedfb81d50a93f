"""The transfer learner beside the best hit and DiamondScore, on five tasks.

Every setting is the default. Facts are made with the embedded reference and interpro2go.
"""

import os

import pandas as pd

from benchmarks.common import public_data
from protlog.evaluation.crossval import CrossValidation
from protlog.evaluation.folds import Fold, random_folds
from protlog.evaluation.groups import linked_groups, read_groups
from protlog.evaluation.measures import table_text
from protlog.kb import example
from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.learners.registry import make_learner

_CYANOBACTERIA = ("med4", "mit9313", "ss120", "wh8102")
_ENDINGS = {"interpro": "interpro.tsv.gz", "labels": "labels.tsv", "genes": "gff3.gz"}


def run() -> None:
    genomes = example.example_facts([*example.TRAINING_GENOMES, example.TEST_GENOME])
    _report("three genomes to L. lactis", *_by_genome(genomes, [example.TEST_GENOME]))
    subtiwiki, cyanorak, ontologies = map(public_data, ("subtiwiki", "cyanorak", "ontologies"))
    if cyanorak and ontologies:
        genomes = _facts(cyanorak, _CYANOBACTERIA, ontologies)
        two = {name: genomes[name] for name in ("med4", "wh8102")}
        _report("MED4 to WH8102", *_by_genome(two, ["wh8102"]))
        kb, folds = _by_genome(genomes, _CYANOBACTERIA)
        _report("Cyanorak, from the other genomes", kb, folds)
        labels = class_labels(kb)
        clusters = linked_groups(kb, labels, read_groups(cyanorak / "clusters.tsv.gz", kb, labels))
        _report("Cyanorak, 5 folds of clusters", kb, random_folds(labels, clusters, 5), clusters)
    if subtiwiki and ontologies:
        (kb,) = _facts(subtiwiki, ["b_subtilis"], ontologies).values()
        ids = sorted(class_labels(kb))
        folds = [Fold(str(n), sorted({*ids} - {*ids[n::5]}), ids[n::5]) for n in range(5)]
        _report("SubtiWiki, 5 folds", kb, folds)


def _facts(folder, genomes, ontologies):
    """With PROTLOG_UNMAPPED set, InterPro entries are not mapped to GO."""
    mapped = not os.environ.get("PROTLOG_UNMAPPED")
    resources = Resources.read(
        reference=example.FOLDER / "reference.tsv.xz",
        hierarchy=folder / "hierarchy.tsv",
        go=ontologies / "go-basic.2015.obo.gz" if mapped else example.FOLDER / "go.obo.xz",
        mappings=[ontologies / "interpro2go.gz"] if mapped else [],
    )
    return {
        name: genome_facts(
            folder / f"{name}.faa.gz",
            resources,
            **{option: folder / f"{name}.{ending}" for option, ending in _ENDINGS.items()},
        )
        for name in genomes
    }


def _by_genome(genomes, judged):
    kb, labelled = KnowledgeBase.joined(genomes.values()), {}
    for name, genome in genomes.items():
        labelled[name] = list(class_labels(genome))
    return kb, [
        Fold(
            name, [p for other in genomes if other != name for p in labelled[other]], labelled[name]
        )
        for name in judged
    ]


def _report(title, kb, folds, groups=None) -> None:
    labels = class_labels(kb)
    results = {
        name: CrossValidation(make_learner(name), kb, labels, folds)
        for name in ("transfer", "best-hit", "diamond-score")
    }
    table = results["transfer"].compared("transfer", results, groups or linked_groups(kb, labels))
    pooled = pd.DataFrame(each.pooled.overall() for each in results.values())
    table = table.join(pooled[["hP", "hR", "prediction_rate"]])
    table["less_error"] = 1 - (1 - table["hF"]) / (1 - results["best-hit"].pooled.hF)
    print(f"\n{title}\n{table_text(table)}", flush=True)
