"""The yeast data sets of Vens et al. (2008), as the HMC benchmarks use them."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import public_data
from protlog.engine.facts import load_facts
from protlog.evaluation.ranking import Ranking, ranking_scores
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.learners.hmc_estimator import HmcClassifier

MINIMAL_CASES = 5


@dataclass
class Yeast:
    """`whole` is `train` followed by `valid`."""

    files: list[Path]
    train: KnowledgeBase
    valid: KnowledgeBase
    whole: KnowledgeBase
    test: KnowledgeBase

    def tuned_tree(self) -> HmcClassifier:
        validation = range(len(self.train), len(self.whole))
        return HmcClassifier(minimal_cases=MINIMAL_CASES).fit(self.whole, validation=validation)


def load(name: str) -> Yeast | None:
    if not (folder := public_data("hmc")):
        return None
    files = [folder / f"{name}.{part}.arff.gz" for part in ("train", "valid", "test")]
    whole = load_facts(files[:2])
    size = sum(".train_" in str(key) for key in whole.examples)
    return Yeast(files, whole[:size], whole[size:], whole, load_facts(files[2]))


def judge(model: HmcClassifier, kb: KnowledgeBase) -> Ranking:
    return ranking_scores(model.scores(kb), class_labels(kb), Hierarchy.of(kb))
