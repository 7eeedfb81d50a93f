"""Learning from facts that wait on disk gives what learning from facts in memory does."""

from random import Random

import pytest

from protlog.engine.facts import load_facts
from protlog.kb import shelf
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase, write_parts
from protlog.learners.spearmint import estimator, induction, stand_ins
from protlog.learners.spearmint.estimator import SpearmintClassifier


def some_entries(seed):
    random, kb = Random(seed), KnowledgeBase()
    kb.add("subclass", ["1.1", "1.2", "2.1"], ["1", "1", "2"])
    kb.add("label", ["1.1", "f1"], ["first", "a family"])
    for number in range(120):
        protein, family, taxon = f"p'é,{seed}({number}", random.randrange(6), random.choice("aB")
        for chance, name, *values in [
            (1, "protein"),
            (1, "sequence", f"MK{'L' * number}"),
            (0.8, "reviewed"),
            (0.1, "fragment"),
            (0.9, "interpro", f"f{family}"),
            (0.5, "interpro", f"it's ü).{family % 2}"),
            (0.9, "taxon", taxon),
            (0.7, "signature", f"s{random.randrange(3)}"),
            (0.7, "extent", family % 3),
            (0.7, "blastmatchGo", "GO:0000001", 0.5),
            (0.9, "description", random.choice(["Kinase"] * 9 + ["An Uncharacterized one"])),
            (0.8, "keyword", f"k{family % 3}"),
            (0.8, "keyword", f"in {taxon}"),
            (0.5, "keyword", "Plasmid"),
            (0.05, "keyword", "Hypothetical protein"),
            (0.8, "class", ["1.1", "1.2", "2.1"][family % 3]),
            (0.1, "class", "1.2"),
        ]:
            if random.random() < chance:
                kb.add(name, [protein], *([each] for each in values))
    kb.add("interpro", ["stranger"], ["f9"])
    return kb


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entries")
    write_parts([some_entries(0), some_entries(1)], folder / "first.parquet")
    some_entries(2).write(folder / "second.pl.gz")
    return folder


def outcome(fit, facts):
    try:
        return fit(facts).rules_
    except InputError as error:
        return str(error)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "\\+ opposing_family(P, k0, _)"),
        ({"unreviewed": True, "fragments": True, "hypothetical": True}, "candidate('in B', f1)"),
        ({"target": "class", "exclude_classes": ["1.2"]}, "candidate('1', f0)"),
        (
            {"target": "class", "unlabelled": True, "require": ["blastmatchGo"]},
            "candidate('2', f2)",
        ),
        ({"group": "extent", "tests": "taxon"}, "extent(P, 2)"),
        ({"exclude_classes": ["k9"]}, "there is no class k9"),
        ({"require": ["tm"]}, "there are no tm facts"),
        ({"group": "extnet"}, "Did you mean extent?"),
    ],
)
def test_files_give_the_same_rules_and_messages(settings, expected, folder, monkeypatch, caplog):
    files = sorted(folder.iterdir())
    model = SpearmintClassifier(n_jobs=1, least_confidence=0.3, **settings)
    caplog.set_level("INFO")
    held, messages = outcome(model.fit, load_facts(files)), caplog.messages
    caplog.clear()
    monkeypatch.setattr(stand_ins, "_PROTEINS_AT_ONCE", 100)
    monkeypatch.setattr(induction, "_BATCH_MEMBERS", 100)
    monkeypatch.setattr(shelf, "_HELD_BYTES", 1000)
    monkeypatch.delattr(estimator, "load_facts")
    assert outcome(model.fit_files, files) == held
    assert expected in held and caplog.messages == messages


def test_examples_that_are_no_proteins(write):
    facts = "".join(f'class(e({n}), f(x, [1])). interpro(e( {n} ), "g").\n' for n in range(5))
    path, model = write("kb.pl", facts), SpearmintClassifier()
    assert model.fit_files(path).rules_ == model.fit(load_facts(path)).rules_
    assert "record(5/5" in model.rules_


def test_an_id_with_two_sequences_is_refused(folder, write):
    other = write("other.pl", "sequence('p\\'é,1(7', 'MW').")
    with pytest.raises(InputError, match=r"p'é,1\(7 has two different sequences"):
        SpearmintClassifier().fit_files([folder / "first.parquet", other])
