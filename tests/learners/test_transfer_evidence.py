"""Transfer's evidence against a plain reading of its definitions, on seeded random cases."""

import math
import random

import numpy as np
import pytest

from protlog.kb.hierarchy import Hierarchy
from protlog.kb.search.alignments import ALIGNMENT
from protlog.kb.store import KnowledgeBase
from protlog.learners.prototypes import Prototypes
from protlog.learners.transfer.evidence import Comparison
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import Proteins
from protlog.learners.transfer.tables import PREDICATES

HIERARCHY = Hierarchy([("a1", "a"), ("a2", "a"), ("b1", "b"), ("ab", "a"), ("ab", "b")])


def library_of(classes, domains=None, paralog_scores=None):
    count = len(classes)
    ids = [f"t{n}" for n in range(count)]
    prototypes = Prototypes(
        ids, ["old"] * count, list(map(frozenset, classes)), ["A" * 100] * count
    )
    scores = np.array(paralog_scores or [0] * count, dtype=float)
    return Library(prototypes, HIERARCHY, scores, domains or [set()] * count, [set()] * count, [])


def evidence(library, ids, hits, visible=None, **facts):
    """`hits` are (query, subject, bits), or with an e-value too."""
    facts = {
        "protein": [(p,) for p in ids],
        "genome": [(p, "new") for p in ids],
        "sequence": [(p, "A" * 100) for p in ids],
    } | facts
    proteins = Proteins.read(lambda name, _: facts.get(name, []), ids, ["old"])
    hits = sorted(hits, key=lambda hit: (hit[0], -hit[2]))
    table = np.array([(q, s, 40, (*e, 0)[0], bits, 80, 90) for q, s, bits, *e in hits], ALIGNMENT)
    comparison, kb = Comparison(library, proteins, table), KnowledgeBase()
    writer, visible = comparison.writer(kb), visible or [True] * len(library)
    for batch in comparison.batches(np.arange(len(ids)), np.array(visible)):
        for each in batch.tables:
            writer.add(each, kb.symbols.encode(ids))
    writer.finish()
    return {name: set(kb.facts(predicate)) for name, predicate in PREDICATES.items()}


@pytest.mark.parametrize("seed", range(20))
def test_homologs_and_domains(seed):
    chance, ids = random.Random(seed), [f"p{n}" for n in range(6)]
    classes = [chance.sample(HIERARCHY.classes, chance.randint(1, 2)) for _ in range(12)]
    domains = [set(chance.sample("uvwxyz", chance.randint(0, 2))) for _ in range(18)]
    visible = [chance.random() < 0.8 for _ in classes]
    scores = iter(chance.sample(range(100, 200), 72))
    hits = [(q, s, next(scores)) for q in range(6) for s in range(12) if chance.random() < 0.3]
    stated = [(p, each) for p, own in zip(ids, domains[12:], strict=True) for each in own]
    found = evidence(library_of(classes, domains[:12]), ids, hits, visible, signature=stated)

    closed, seen = list(map(HIERARCHY.close, classes)), [n for n in range(12) if visible[n]]
    homologs, numbers = set(), {"homolog_vote": {}, "homolog_lead": {}, "domain_points": {}}
    for q, protein in enumerate(ids):
        own = sorted(((bits, s) for at, s, bits in hits if at == q and visible[s]), reverse=True)
        for name in HIERARCHY.classes:
            if having := [hit for hit in own if name in closed[hit[1]]]:
                rival = max((bits for bits, s in own if name not in closed[s]), default=0)
                homologs.add((protein, name, f"t{having[0][1]}", having[0][0], 0.4, 0.8))
                votes = (sum(bits for bits, _ in side) for side in (having, own))
                numbers["homolog_vote"][protein, name] = next(votes) / next(votes)
                numbers["homolog_lead"][protein, name] = (having[0][0] - rival) / own[0][0]
            for domain in domains[12 + q]:
                sharing = [n for n in seen if domain in domains[n]]
                if k := sum(name in closed[n] for n in sharing):
                    n = len(sharing)
                    bound = (k + 0.5 - math.sqrt(k * (n - k) / n + 0.25)) / (n + 1)
                    best = numbers["domain_points"]
                    best[protein, name] = max(bound, best.get((protein, name), 0))
    assert found["homolog"] == homologs
    for name, expected in numbers.items():
        assert {fact[:2]: fact[-1] for fact in found[name]} == pytest.approx(expected, abs=0.0051)


def test_an_ortholog_is_a_mutual_best_hit_that_beats_the_paralogs():
    library = library_of([["a1"], ["b1"]], paralog_scores=[0, 300])
    found = evidence(library, ["p", "q", "r"], [(0, 0, 200), (1, 0, 150), (2, 1, 250)])
    assert found["ortholog"] == {("p", "t0", 0.4)}
    assert found["ortholog_class"] == {("p", "a1", "t0", 0.4), ("p", "a", "t0", 0.4)}


def test_a_weak_hit_is_marked_unless_other_evidence_backs_it():
    library = library_of([["a"], ["b"]], [set(), {"x"}])
    hits = [(0, 0, 36, 5e-4), (1, 0, 36, 5e-4)]
    found = evidence(library, ["p", "q"], hits, signature=[("q", "x")])
    assert found["weak_hit_alone"] == {("p", 36)}


def test_neighbours_vote_by_distance_and_strand():
    library = library_of([["a"], ["b"], ["b1"]])
    genes = [("t1", "c", 1, "-"), ("p", "c", 2, "+"), ("t2", "c", 3, "+"), ("t0", "c", 4, "+")]
    found = evidence(library, ["p", "t0", "t1", "t2"], [], [True, True, False], gene=genes)
    votes = {fact[1:] for fact in found["neighbour_vote"] if fact[0] == "p"}
    assert votes == {("a", round(0.6 / 1.3, 2)), ("b", round(0.2 / 1.3, 2))}
