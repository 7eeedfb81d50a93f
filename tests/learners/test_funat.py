import bz2
import json
import math
from random import Random

import numpy as np
import pandas as pd
import pytest
from Bio import Align
from scipy.stats import poisson
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor

from protlog.engine.rules import Annotator, RulesText
from protlog.evaluation.coverage import accuracy_at, coverage_curve
from protlog.kb.contract import SEQUENCE
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.labels import class_labels
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Var, compound
from protlog.learners.funat import network
from protlog.learners.funat.arrays import annotation_scores
from protlog.learners.funat.choice import Calibration, Chosen
from protlog.learners.funat.domains import DomainIndex
from protlog.learners.funat.estimator import FunatClassifier
from protlog.learners.funat.pairs import Library
from protlog.learners.funat.proteins import low_complexity
from protlog.learners.funat.regressors import REGRESSORS, Scorer, Training
from protlog.learners.funat.study import Study

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
FAMILIES = 8


def genomes(names="abc"):
    """Each family has two kinds, which only a domain tells apart. The best hit is a toss-up."""
    random, kb = Random(0), KnowledgeBase()
    roots = [random.choices(LETTERS, k=70 + 5 * n) for n in range(FAMILIES)]
    for genome in names:
        random.seed(genome)
        kb.add("evidence", ["genome", "interpro", "gene"], [genome, "scan.tsv", "genes.gff"])
        for rank in range(2 * FAMILIES):
            family, kind = divmod(rank, 2)
            residues = (
                x if random.random() < 0.8 else random.choice(LETTERS) for x in roots[family]
            )
            facts = {
                "protein": (),
                "genome": (genome,),
                "sequence": ("".join(residues),),
                "class": (f"{family}.{kind}",),
                "interpro": (f"IPR{rank:06}",),
                "gene": ("contig", 30 * family + kind, "+"),
                "pI": (round(random.uniform(4, 10), 2),),
            }
            for name, values in facts.items():
                kb.add(name, [f"{genome}{rank}"], *([value] for value in values))
    leaves = [f"{family}.{kind}" for family in range(FAMILIES) for kind in (0, 1)]
    kb.add("subclass", leaves, [leaf[0] for leaf in leaves])
    return kb


def funat(**settings):
    return FunatClassifier(engine="embedded", threads=1, **settings)


def described(kb, **settings):
    """The training pairs, by the ids of target and prototype."""
    labels = class_labels(kb)
    own = funat(**settings).training(kb, labels, Hierarchy.of(kb)).own
    ids = np.array(list(labels))
    return own.table.assign(truth=own.truth).set_index(
        [ids[own.pairs.target], ids[own.pairs.prototype]]
    )


@pytest.fixture(scope="module")
def model():
    return funat().fit(genomes())


def test_the_annotation_score_of_the_papers_example():
    ours, theirs = {"01.01.03.03", "01.05", "70.03"}, {"01.01.03.03.01", "70.03"}
    names = {name[:end] for name in ours | theirs for end in range(5, len(name) + 1, 3)}
    hierarchy = Hierarchy((name, name[:-3]) for name in names)
    classes = Library(None, [ours, theirs], hierarchy, []).classes
    assert annotation_scores(classes[[0]], classes[[1]]).tolist() == [6 / 8]


def test_descriptors_of_one_pair():
    kb = genomes()
    kb.add("secondary", ["a0", "b0"], [0.5, 0.2], [0.0, 0.4])
    kb.add("coils", ["a0", "b0"], [3, 1])
    sequences, points = (dict(kb.frame(name).to_numpy()) for name in ("sequence", "pI"))
    x, y = sequences["a0"], sequences["b0"]
    table = described(kb)
    pair = table.loc["a0", "b0"]
    aligner = Align.PairwiseAligner(scoring="blastp", mode="local")
    sizes = [len(bz2.compress(each.encode())) for each in (x, y, x + y)]
    expected = {
        "sw_score": aligner.score(x, y),
        "global_similarity": aligner.score(x, y) / max(aligner.score(s, s) for s in (x, y)),
        "length_difference": 0,
        "compression": (sizes[2] - min(sizes[:2])) / max(sizes[:2]),
        "common_domains": 1,
        "domain_log_score": math.log(48 / 3),
        "pI": abs(points["a0"] - points["b0"]),
        "secondary": math.dist((0.5, 0, 0.5), (0.2, 0.4, 0.4)),
        "fold_class": 1,
        "coils": 2,
        # The one neighbour, a1, hits a protein beside 4 of the 48 prototypes.
        "synteny": -math.log10(poisson.sf(0, 4 / 48)),
        "closeness": 0,
        "truth": 1,
    }
    assert pair[list(expected)].to_dict() == pytest.approx(expected)
    assert 0.5 < pair["identity"] < 0.9 < pair["overlap"]
    assert table.loc[("a0", "b1"), "truth"] == 1 / 3
    assert table.loc["a0", "c0"][["secondary", "disorder"]].isna().all()


def test_domain_measures_follow_the_hierarchy():
    prototypes = [frozenset(each) for each in ({"left"}, {"right", "x"}, {"x"}, {"x"})]
    index = DomainIndex(prototypes, [("left", "parent"), ("right", "parent")])
    found = pd.DataFrame(index.measures([prototypes[:2], prototypes[1:3], prototypes[::2]]))
    rare, parent, x = math.log(4), math.log(2), math.log(4 / 3)
    expected = [
        [3, 0, 0, 0, 1 / 4, parent / rare, 2 * parent],
        [2, 1, 1 / 2, x, 1 / 3, 2 * x / (rare + x), 2 * x],
        [2, 0, 0, 0, 0, 0, 0],
    ]
    assert found.to_numpy() == pytest.approx(np.array(expected))


def test_low_complexity():
    assert low_complexity(LETTERS * 3) == low_complexity("QQQ") == 0
    assert low_complexity("Q" * 30) == 1
    # A window with 6 other letters has 2.29 bits, and one with 7 has 2.62.
    assert low_complexity("A" * 20 + LETTERS[1:]) == 26 / 39


def test_pairs_are_of_different_genomes_or_groups(write):
    def linked(kb, **settings):
        return {ours[0] + theirs[0] for ours, theirs in described(kb, **settings).index}

    assert linked(genomes()) == {"ab", "ac", "ba", "bc", "ca", "cb"}
    assert linked(genomes(), genome_groups=[["a", "b"]]) == {"ac", "bc", "ca", "cb"}
    rows = "".join(f"{genome}{n}\tcluster{n}\n" for genome in "abc" for n in range(2 * FAMILIES))
    apart = described(genomes(), groups=write("groups.tsv", rows))
    assert set(apart["truth"]) == {1 / 3}
    alone = described(genomes("a"))
    assert all(ours != theirs for ours, theirs in alone.index)
    assert alone.loc["a0", "a1"][["closeness", "same_strand"]].tolist() == [1, 1]


def test_no_descriptor_reads_the_targets_own_classes():
    kb, other = genomes(), genomes()
    other.add("class", ["a0"], ["5.1"])
    before, after = (described(each, same_genome=True).loc["a0"] for each in (kb, other))
    kept = before.columns.difference(["truth", "class_frequency"])
    pd.testing.assert_frame_equal(before[kept], after[kept])
    assert (after["truth"] < before["truth"]).all()


def test_domains_that_are_the_target_describe_nothing():
    assert funat().settings.kinds(genomes()) == ["gene", "interpro", "pI"]
    assert funat(target="interpro").settings.kinds(genomes()) == ["gene", "pI"]


def test_the_gradient_is_that_of_the_cross_entropy():
    random = np.random.default_rng(0)
    rows, truth, weights = random.random((6, 3)), random.random((6, 1)), random.normal(size=(13, 2))
    counted = random.random((6, 2)) < 0.7

    def loss(flat):
        hidden = np.tanh(rows @ flat[:9].reshape(3, 3))
        output = 1 / (1 + np.exp(-hidden @ flat[9:12] - flat[12]))
        return (
            -1.0
            * counted[:, 1]
            @ (truth[:, 0] * np.log(output) + (1 - truth[:, 0]) * np.log1p(-output))
        )

    slopes = [(loss(weights[:, 1] + d) - loss(weights[:, 1] - d)) / 2e-6 for d in np.eye(13) * 1e-6]
    assert network.gradient(weights, rows, truth, counted)[:, 1] == pytest.approx(slopes, abs=1e-6)


def test_the_regressors_on_a_curved_target():
    inputs = np.random.default_rng(0).random((2000, 2))
    table, truth = pd.DataFrame(inputs, columns=["x", "y"]), abs(inputs[:, 0] - inputs[:, 1])
    fitted = {n: Scorer.fit(n, table[:1500], truth[:1500], np.arange(1500), 0) for n in REGRESSORS}
    errors = {n: abs(each.predict(table) - truth)[1500:].mean() for n, each in fitted.items()}
    assert errors.pop("linear") > 0.15 > 0.04 > max(errors.values())
    assert fitted["asnn"].tables["network"].shape == (100, 3 * 3 + 3 + 1)


def test_stored_numbers_predict_as_scikit_learn_does(monkeypatch):
    random = np.random.default_rng(0)
    inputs, new = random.random((2, 300, 3))
    truth, boosters = inputs[:, 0] * inputs[:, 1], []
    fit = GradientBoostingRegressor.fit
    monkeypatch.setattr(
        GradientBoostingRegressor,
        "fit",
        lambda *given: boosters.append(given[0]) or fit(*given),
    )
    training = Training(inputs, truth, np.arange(300), random)
    tables = {name: REGRESSORS[name].fit(training) for name in ("boosting", "knn")}
    k = int(tables["knn"]["neighbours"][0])
    peers = {"boosting": boosters[0], "knn": KNeighborsRegressor(k).fit(inputs, truth)}
    for name, peer in peers.items():
        stored = {key: np.atleast_2d(each) for key, each in tables[name].items()}
        assert REGRESSORS[name].predict(stored, new) == pytest.approx(peer.predict(new))


def test_calibration_undoes_the_optimism_of_choosing():
    random = np.random.default_rng(0)
    truth, targets = random.random(30_000), np.arange(30_000) // 10
    scores = truth + random.normal(0, 0.3, len(truth))
    chosen = Chosen.among(targets, targets, scores, 1)
    observed = truth[chosen.positions]
    expected = Calibration.fit(chosen.score[:2000], observed[:2000]).expected(chosen.score[2000:])
    assert chosen.score.mean() > observed.mean() + 0.2
    assert expected.mean() == pytest.approx(observed[2000:].mean(), abs=0.02)
    assert np.all(np.diff(expected[np.argsort(chosen.score[2000:])]) >= 0)


def test_accuracy_against_coverage():
    curve = coverage_curve([0.1, 0.9, 0.5, 0.5, -np.inf], [0.5, 1, 1, 0, 0])
    assert curve == pytest.approx([1, 1.5 / 2, 2 / 3, 2.5 / 4, 2.5 / 5])
    assert accuracy_at(curve, 50) == pytest.approx(2 / 3)


@pytest.mark.parametrize("settings", [{}, {"regressor": "linear", "prototypes": 3}])
def test_a_new_genome_gets_its_classes(model, settings):
    new = genomes("d")
    fitted = clone(model).set_params(**settings).fit(genomes()) if settings else model
    calls = fitted.annotate(new)
    assert calls["class"].tolist() == new.frame("class")["class"].tolist()
    proof = str(fitted.explain(new, "d3"))
    assert "of c scores" in proof or "of b scores" in proof or "of a scores" in proof
    assert "it shares IPR000003 with" in proof
    assert "Smith-Waterman score" in proof


def test_a_new_genome_that_has_an_old_ones_name_loses_no_prototypes():
    def paired(kb):
        with fitted.annotator(kb) as annotator:
            goal = compound("chosen_prototype", Var("_"), Var("Q"), Var("_"), Var("_"))
            return {each[0] for each in annotator.session.solutions(Var("Q"), goal)}

    fitted = funat(regressor="linear", prototypes=4).fit(genomes("ab"))
    new = genomes("d")
    del new.relations["genome", 2]
    new.add("genome", new.examples, ["a"] * len(new.examples))
    assert paired(new) == {"a", "b"}
    assert paired(genomes("a")) == {"b"}


def test_stock_prolog_gives_the_same_calls(model, protlog, swipl, tmp_path):
    rules, facts, saved = (tmp_path / name for name in ("rules.pl", "d.pl", "saved.pl"))
    model.save(rules)
    genomes("d").write(facts)
    protlog("annotate", rules, facts, "--engine", "embedded", "--save-facts", saved)
    printed = swipl("forall(score(P, C, S), format('~w ~w ~w~n', [P, C, S]))", rules, saved)
    scores = model.scores(genomes("d")).itertuples(index=False)
    assert printed.splitlines() == [" ".join(map(str, row)) for row in scores]
    unsaved = swipl("catch(predict(_, _, _), Error, print(Error))", rules, facts)
    assert "--save-facts" in unsaved


def test_a_fasta_file_gets_the_calls_of_its_facts(model, protlog, write, tmp_path):
    model.save(rules := tmp_path / "rules.pl")
    records = genomes("d").facts(SEQUENCE)
    fasta = write("d.faa", "".join(f">{name}\n{residues}\n" for name, residues in records))
    protlog("facts", fasta, "--no-search", "-o", tmp_path / "d.pl")
    options = "--engine", "embedded", "--any-evidence", "--threshold", "0.1"
    calls = protlog("annotate", rules, fasta, *options).stdout
    assert calls == protlog("annotate", rules, tmp_path / "d.pl", *options).stdout
    assert len(calls.splitlines()) > 2 * FAMILIES


def test_proteins_with_nothing_to_compare_get_no_call(model):
    kb = KnowledgeBase()
    kb.add("protein", ["bare", "odd"])
    kb.add("sequence", ["odd"], ["MU*WWWWWWWWWWWWWWWO"])
    calls = model.annotate(kb)
    assert calls["class"].tolist() == ["", ""]
    assert set(calls["note"]) == {"no evidence points to any class"}
    assert "no evidence points to any class" in model.explain(kb, "bare").text


def test_missing_evidence_and_damaged_numbers_are_refused(model):
    kb = KnowledgeBase()
    kb.add("protein", ["p"])
    kb.add("evidence", ["genome", "interpro"], ["new", "scan.tsv"])
    with pytest.raises(InputError, match="the rules test gene"):
        model.annotate(kb)
    damaged = model.rules_.replace("funat_row(network, [", "funat_row(network, [1,", 1)
    with pytest.raises(InputError, match="data section of these rules is damaged"):
        Annotator(RulesText(damaged), genomes("d"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"regressor": "svm"}, "no regressor svm"),
        ({"without": "domain"}, "Did you mean domains"),
        ({"prototypes": 0}, "whole number from 1"),
        ({"genome_groups": ["a", "b"]}, "named together"),
        ({"genome_groups": 5}, "named together"),
        ({"genome_groups": ["a,z"]}, "no genome z"),
        ({"genome_groups": ["a,b,c"], "same_genome": False}, "nothing to learn from"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        funat(**settings).fit(genomes())


def test_the_study_finds_what_matters():
    estimator = funat(regressor="linear", without=["agreement", "synteny"], genome_groups=["a,b"])
    study = Study(estimator, genomes("abcd"), "genome", leave_out=True)
    methods = study.methods.set_index("method")["mean_score"]
    assert (methods["achievable"], methods["asnn"]) == (1, 1)
    assert methods["random"] == pytest.approx((1 + 1 / 3) / 2)
    assert methods["best hit"] < 0.85
    left_out = study.left_out.set_index("left_out")["mean_score"]
    assert left_out.drop("domains").min() == 1 > left_out["domains"]
    assert study.descriptors["group"][0] == "domains"
    assert study.proteins == 64


def test_the_command(protlog, tmp_path):
    genomes().write(tmp_path / "all.pl")
    arguments = "--folds 2 --set engine=embedded --json --plot curves.svg".split()
    report = json.loads(protlog("funat", "all.pl", *arguments, cwd=tmp_path).stdout)
    assert report["proteins"] == 48
    assert report["curves"][49]["best hit"] == report["methods"][-2]["AC50"]
    assert "achievable" in (tmp_path / "curves.svg").read_text()
