"""Learning from more proteins than can be searched against one another, and judging only one."""

import re

import numpy as np
import pytest
from made_genomes import families

from protlog.engine.rules import Annotator
from protlog.kb.contract import SEQUENCE
from protlog.learners import prototypes
from protlog.learners.registry import make_learner


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(prototypes, "_MOST_PAIRS", 0)
    monkeypatch.setattr(prototypes, "_FEWEST_SAMPLED", 40)


def with_paralogs():
    kb = families("a", "b", "c", "d")
    for protein, residues in list(kb.facts(SEQUENCE))[::10]:
        twin = [f"{protein}_twin"]
        kb.add("protein", twin)
        kb.add("genome", twin, [protein[0]])
        kb.add("sequence", twin, [residues[5:]])
        kb.add("class", twin, ["it's 0"])
    return kb


def test_a_sample_is_of_whole_genomes_but_for_the_last(small_samples):
    genomes = list("abcde") * 15
    chosen = prototypes.sample(genomes, np.random.default_rng(0))
    assert len(set(chosen)) == 40
    assert sorted(np.unique(np.take(genomes, chosen), return_counts=True)[1]) == [10, 15, 15]


def test_genomes_outside_the_sample_keep_their_paralogs(request, tmp_path):
    def paralogs():
        make_learner("transfer", engine="embedded").fit(with_paralogs()).save(tmp_path / "rules.pl")
        beyond_chance = r"(?m)^prototype_paralog\(\w+, \d{3}\)"
        return re.findall(beyond_chance, (tmp_path / "rules.pl").read_text())

    whole = paralogs()
    request.getfixturevalue("small_samples")
    assert len(whole) == 24
    assert paralogs() == whole


@pytest.mark.parametrize("learner", ["transfer", "funat"])
def test_a_sample_keeps_every_prototype_and_one_protein_gets_the_same_proof(
    learner, small_samples, tmp_path
):
    rules, new = tmp_path / "rules.pl", families("new")
    make_learner(learner, engine="embedded").fit(families("a", "b", "c", "d")).save(rules)
    assert rules.read_text().count("\nprototype(") == 120
    with Annotator(rules, new) as everyone, Annotator(rules, new, only="new7") as one:
        assert [row.class_ for row in everyone.rows()] == [f"it's {n % 3}" for n in range(30)]
        assert one.rows() == everyone.rows()[7:8]
        assert one.explain("new7", full=True) == everyone.explain("new7", full=True)
