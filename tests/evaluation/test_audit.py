import json

import pytest
from typer.testing import CliRunner

from protlog.cli.main import app
from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator
from protlog.evaluation.audit import audit, audit_rules
from protlog.evaluation.rivals import Rivals
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.learners.registry import make_learner


@pytest.fixture(scope="module")
def slips(toy, tmp_path_factory):
    """A porin that is labelled as a lyase, and a kinase whose label stops at the top class."""
    path = tmp_path_factory.mktemp("audit") / "slips.pl"
    text = (toy / "train.pl").read_text()
    text = text.replace("class(p2, '2.1')", "class(p2, '1.1')")
    path.write_text(text.replace("class(p1, '1.10')", "class(p1, '1')"))
    return path


def found(suspects):
    return {(each.protein, each.kind, each.class_, each.called) for each in suspects}


EXPECTED = {("p2", "contradicted", "1.1", "2.1"), ("p1", "forgotten", "1.10", "1.10")}


@pytest.mark.parametrize("learner", ["tilde", "hmc"])
def test_any_learner_finds_the_slips_and_proves_them(slips, learner):
    suspects = audit(make_learner(learner, minimal_cases=2), load_facts(slips), folds=3)
    assert found(suspects) == EXPECTED
    assert all(each.held_out for each in suspects)
    proofs = {each.protein: each.explanation.text for each in suspects}
    assert "interpro(p2, porin)" in proofs["p2"]
    assert "p1 is called 1.10 (Sugars)" in proofs["p1"]


def test_a_label_does_not_vouch_for_itself(slips, write):
    """With a domain of its own, a wrong label gets a leaf of its own in a model that saw it."""
    kb = load_facts(write("odd.pl", slips.read_text() + "interpro(p2, odd).\n"))
    learner = make_learner("hmc", minimal_cases=1, f_test=1.0, smoothing=0)
    with learner.fit(kb).annotator(kb) as annotator:
        assert "p2" not in {each.protein for each in audit_rules(annotator, kb)}
    assert "p2" in {each.protein for each in audit(learner, kb, folds=3)}


def test_a_rules_file_audits_other_facts(toy, slips):
    kb = load_facts(slips)
    with Annotator(toy / "rules.pl", kb) as annotator:
        suspects = audit_rules(annotator, kb)
        assert audit_rules(annotator, kb, limit=1) == suspects[:1]
    assert found(suspects) == EXPECTED
    assert not any(each.held_out for each in suspects)


def test_facts_without_labels_are_refused(toy, write):
    kb = load_facts(write("bare.pl", "protein(q). interpro(q, porin).\n"))
    with Annotator(toy / "rules.pl", kb) as annotator, pytest.raises(InputError, match="nothing"):
        audit_rules(annotator, kb)


def test_among_keywords_only_common_ones_that_never_meet_are_rivals():
    labels = {n: frozenset({"in" if n % 2 else "out", "zinc", f"rare{n % 50}"}) for n in range(100)}
    rivals = Rivals(labels, Hierarchy())
    assert rivals("in", "out")
    assert not rivals("in", "zinc")
    assert not rivals("in", "rare0")


def test_the_command_writes_three_formats(toy, slips):
    def run(*options):
        arguments = ["audit", str(slips), "--rules", str(toy / "rules.pl"), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert "1. p1, forgotten: the rules call 1.10 (Sugars), which its curated" in run()
    assert run("--format", "tsv").splitlines()[2].startswith("p2\tcontradicted\t1.1\t1.0\t2.1\t")
    (first,) = json.loads(run("--format", "json", "--top", "1"))
    assert first["explanation"]["protein"] == first["protein"] == "p1"
    with pytest.raises(InputError, match="nothing is learned"):
        run("--learner", "hmc")
