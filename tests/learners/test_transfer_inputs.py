"""Transfer with edited rules, saved facts, and users' own facts and tests."""

import json
import re

import pytest
from made_genomes import families

from protlog.engine.pairs import Search
from protlog.engine.rules import Annotator, RulesText
from protlog.kb.errors import InputError
from protlog.kb.search.engines import Engine
from protlog.learners.transfer.estimator import BaselineClassifier, TransferClassifier

HEAD = "predict(has(+protein, +class, -answer)).\n"


def fitted(kb=None, **settings):
    return TransferClassifier(engine="embedded", **settings).fit(kb or families("a", "b"))


def annotator(rules, kb):
    return Annotator(RulesText(rules), kb, search=Search(Engine.EMBEDDED))


def with_every_class_a_candidate(*genomes):
    kb = families(*genomes)
    kb.add("signature", kb.examples, ["everywhere"] * len(kb))
    return kb


@pytest.fixture(scope="module")
def model():
    return fitted()


def test_a_curated_rule_comes_first(model):
    curated = "\nrule(curated, mine, P, special, 1.0) :- signature(P, d0).\nrule("
    with annotator(model.rules_.replace("\nrule(", curated, 1), families("d")) as running:
        first, second = running.rows()[:2]
    assert (first.class_, first.rule, second.class_) == ("special", "mine", "it's 1")


@pytest.mark.parametrize("name, more", [("homolog", 5), ("candidates", 1), ("compared", 1)])
def test_a_users_facts_are_not_replaced_by_evidence(model, name, more):
    kb = families("d")
    kb.add(name, ["d0"], *[["mine"]] * more)
    with pytest.raises(InputError, match=f"{name}/{more + 1} itself"):
        model.annotate(kb)


def test_learning_refuses_the_names_of_evidence(write):
    kb = families("a", "b")
    kb.add("ortholog", ["a0"], ["b0"], [0.5])
    with pytest.raises(InputError, match="ortholog/3 itself"):
        fitted(kb)
    with pytest.raises(InputError, match=r"my\.pl:1.*top_hit/3 itself"):
        fitted(background=write("my.pl", "top_hit(P, P, 1)."))


def test_saved_evidence_is_made_afresh(model):
    kb = families("a", "b")
    with model.annotator(kb) as running:
        kb.extend(running.pair_facts)
    assert fitted(kb).rules_ == model.rules_
    assert model.score(kb) == 1


def test_models_that_read_different_evidence_do_not_share_saved_facts():
    kb, methods = families("a", count=2), ("best-hit", "diamond-score")
    texts = (BaselineClassifier(method=each).fit(kb).rules_ for each in methods)
    assert len({re.search(r"\npair_evidence\(transfer, (.*?),", each)[1] for each in texts}) == 2


def test_a_genome_that_only_shares_its_name_has_orthologs():
    model, new = fitted(families("a")), families("d")
    del new.relations["genome", 2]
    new.add("genome", new.examples, ["a"] * len(new))
    assert set(model.annotate(new)["rule"]) == {"o1"}


def test_a_protein_may_stand_in_any_argument_of_a_users_facts(write):
    kb, new = (with_every_class_a_candidate(*each) for each in ("ab", "d"))
    for facts in (kb, new):
        facts.add("lists", (f"it's {int(each[1:]) % 3}" for each in facts.examples), facts.examples)
    bias = write("my.s", HEAD + "rmode(s(+P, +C)).\ns(P, C) :- lists(C, P).")
    assert fitted(kb, bias=bias).score(new) == 1


def test_background_may_read_the_prior_but_not_name_a_protein(write):
    clause = "s(P, C) :- closest_vote(P, C, Share), class_prior(C, Prior), Share > Prior."
    bias = write("my.s", f"{HEAD}rmode(s(+P, +C)).\n{clause}")
    assert fitted(with_every_class_a_candidate("a", "b"), bias=bias).score(families("d")) == 1
    with pytest.raises(InputError, match="names the protein a3"):
        fitted(bias=write("named.s", f"{HEAD}rmode(s(+P)).\ns(a3)."))


def test_bad_data_and_settings_get_a_message(model):
    with pytest.raises(InputError, match="lost their prototype"):
        annotator(re.sub(r"(?m)^prototype\(.*", "", model.rules_), families("d"))
    with pytest.raises(InputError, match="x needs a list of classes"):
        annotator(model.rules_ + "prototype(x, g, abc, 'MKKL').\n", families("d"))
    kb = families("a", "b")
    kb.add("gene", ["a0"], ["contig"], ["first"], ["+"])
    with pytest.raises(InputError, match="a0 the rank 'first'"):
        fitted(kb)
    for name in ("max_rules", "random_state"):
        with pytest.raises(InputError, match=f"{name} must be a whole number"):
            fitted(**{name: [1]})


def test_a_rival_learns_the_target_of_the_bias(protlog, write, tmp_path):
    kb = families("a", "b", "c", "d", count=3)
    kb.add("role", kb.examples, (f"role{each[1:]}" for each in kb.examples))
    kb.write(tmp_path / "kb.pl")
    bias = write("my.s", "predict(role(+protein, -role)).\nrmode(signature(+P, #)).")
    options = "--bias", bias, "--folds", 2, "--against", "best-hit", "--json"
    result = json.loads(protlog("crossval", tmp_path / "kb.pl", *options).stdout)
    assert result["comparison"][1]["hF"] == 1
