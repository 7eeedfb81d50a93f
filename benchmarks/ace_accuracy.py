"""Ten-fold accuracy on ACE's applications, each on the folds that come with it."""

import logging
from pathlib import Path

from benchmarks.common import public_data
from protlog.engine.facts import load_facts
from protlog.evaluation.crossval import CrossValidation
from protlog.evaluation.given_folds import given_folds
from protlog.learners.estimator import TildeClassifier

# A title, the application, its folds, and a bias to use in place of its own.
RUNS = [
    ("Bongard, keys", "bongard_keys/bongard", "folds/bongard.csv", None),
    ("Bongard, models", "bongard_models/bongard", "folds/bongard.csv", None),
    ("Mutagenesis 230", "mutagenesis/muta", "folds/muta230.csv", None),
    ("Carcinogenesis", "carcinogenesis/canc-d", "carcinogenesis/folds", None),
    ("Yeast", "yeast/yeast", "yeast/folds", None),
    ("Mutagenesis 188", "mutagenesis/muta", "folds/muta188.csv", "mutagenesis.s"),
]


def run() -> None:
    if not (folder := public_data("ilp")):
        return
    logging.getLogger("protlog").setLevel(logging.ERROR)
    for title, name, folds, own in RUNS:
        path = folder / name
        bias = Path(__file__).with_name(own) if own else path.with_suffix(".s")
        learner = TildeClassifier(bias=bias, background=list(path.parent.glob("*.bg")))
        kb = load_facts(path.with_suffix(".kb"))
        with learner.task(kb) as task:
            labels, target = task.labels, task.bias.target.predicate
        splits = given_folds(str(folder / folds), kb, labels)
        agreement = CrossValidation(learner, kb, labels, splits, target).pooled.agreement
        print(f"{title:18}{bias.name:16}{str(agreement).splitlines()[0]}", flush=True)
