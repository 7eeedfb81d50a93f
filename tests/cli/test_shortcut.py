"""Rules on a genome that is not yet a fact file, and facts that differ in their evidence."""

import random
import subprocess
import sys

import pytest

from protlog.engine.rules import Annotator, RulesText
from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.errors import InputError
from protlog.kb.provenance import EMBEDDED_GO
from protlog.kb.search.engines import Engine

CALLS = "forall(predict(P, C, _), (write(P-C), nl))"
NEW_CALLS = [["nx0", "x"], ["ny0", "y"]]
LETTERS = "ACDEFGHIKLMNPQRSTVWY"
FAMILIES = {name: "".join(random.Random(n).choices(LETTERS, k=90)) for n, name in enumerate("xy")}


def relatives(prefix, count):
    """Shuffling a stretch leaves mass and charge alone, so only homology tells families apart."""
    chance = random.Random(prefix)
    both = {
        "x": FAMILIES["x"] + FAMILIES["y"][::-1],
        "y": FAMILIES["y"] + FAMILIES["x"][::-1],
    }
    return {
        f"{prefix}{name}{n}": "M"
        + each[:40]
        + "".join(chance.sample(each[40:52], 12))
        + each[52:]
        + "G"
        for name, each in both.items()
        for n in range(count)
    }


def fasta(sequences):
    return "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items())


@pytest.fixture(scope="module")
def folder(tmp_path_factory, protlog):
    """Rules learned from homologs, others learned from domains, and a new genome."""
    folder = tmp_path_factory.mktemp("shortcut")
    training = relatives("t", 10)
    files = {
        "train.faa": fasta(training),
        "new.faa": fasta(relatives("n", 1)),
        "labels.tsv": "".join(f"{name}\t{name[1]}\n" for name in training),
        "domains.tsv": "".join(f"{name}\tIPR00000{'xy'.index(name[1])}\n" for name in training),
        "ref.tsv": "Entry\tKeywords\tSequence\n"
        + "".join(
            f"{name}\t{name[1].upper()}\t{each}\n" for name, each in relatives("r", 1).items()
        ),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    for name, options in {
        "homologs": ["--reference", "ref.tsv", "--engine", "embedded"],
        "domains": ["--interpro", "domains.tsv", "--no-search"],
    }.items():
        protlog(
            "facts",
            "train.faa",
            "--labels",
            "labels.tsv",
            *options,
            "-o",
            f"{name}.kb.pl",
            cwd=folder,
        )
        protlog("learn", f"{name}.kb.pl", "--learner", "tilde", "-o", f"{name}.pl", cwd=folder)
    return folder


def calls(result):
    return [line.split("\t")[:2] for line in result.stdout.splitlines()[1:]]


def test_a_fasta_file_is_described_as_the_training_genome_was(protlog, swipl, folder, tmp_path):
    rules, saved = folder / "homologs.pl", tmp_path / "saved.pl"
    assert str(folder) not in rules.read_text()
    result = protlog("annotate", rules, folder / "new.faa", "--save-facts", saved)
    assert calls(result) == NEW_CALLS
    assert "(embedded engine)" in result.stderr
    assert "2/2" in result.stderr
    assert swipl(CALLS, rules, saved) == "nx0-x\nny0-y\n"
    assert "nx0 is called x" in protlog("explain", rules, folder / "new.faa", "nx0").stdout


def test_a_reference_that_cannot_be_found_is_asked_for(protlog, folder, empty_cache):
    error = protlog("annotate", "homologs.pl", "new.faa", cwd=folder, ok=False).stderr
    assert "learned with ref.tsv, which is not on this machine" in error


def test_the_small_reference_says_so_and_does_not_pass_for_another(protlog, folder, tmp_path):
    result = protlog("facts", folder / "new.faa", "--engine=embedded", "-o", tmp_path / "new.pl")
    assert "the embedded reference is a small one" in result.stderr
    assert "evidence(reference, 'reference.tsv.xz #" in (tmp_path / "new.pl").read_text()
    rules = (folder / "homologs.pl").read_text().replace("blastmatchSw", "blastmatchGo")
    with pytest.raises(InputError, match="the small embedded one"):
        Annotator(RulesText(rules), tmp_path / "new.pl")


def test_absent_evidence_stops_the_run_until_it_is_given(protlog, folder, profiles, write):
    earlier = write("calls.tsv", "earlier")
    arguments = "annotate", folder / "domains.pl", folder / "new.faa"
    error = protlog(*arguments, "-o", earlier, ok=False).stderr
    assert "new.faa: the rules test interpro, but" in error
    assert earlier.read_text() == "earlier"
    members = write("members.csv", "pfam,interpro\nPF00000,IPR000000\nPF00001,IPR000001\n")
    result = protlog(*arguments, "--hmm", profiles()[0], "--terms", members)
    assert calls(result) == NEW_CALLS


def test_a_rule_added_by_hand_needs_its_evidence_too(folder):
    rules = (
        folder / "homologs.pl"
    ).read_text() + "rule(curated, mine, P, x, 1.0) :- gene(P, _, 1, _)."
    with pytest.raises(InputError, match="the rules test gene, but"):
        Annotator(RulesText(rules), folder / "homologs.kb.pl")


def test_signatures_mapped_to_go_do_not_pass_for_interpro_entries(folder, write):
    resources = Resources.read(mappings=[write("pfam2go", "Pfam:PF00001 a > GO:b ; GO:0000001")])
    genome_facts(folder / "new.faa", resources, interpro=write("d", "nx0\tPF00001\n")).write(
        facts := write("new.pl", "")
    )
    with pytest.raises(InputError, match="the rules test interpro, but"):
        Annotator(folder / "domains.pl", facts)


def test_genomes_that_differ_in_their_evidence_are_refused_together(protlog, folder, write):
    labels, unscanned = write("labels", "nx0\tx\n"), write("new.pl", "")
    genome_facts(folder / "new.faa", labels=labels).write(unscanned)
    files, message = (
        [unscanned, folder / "domains.kb.pl"],
        "train has interpro evidence but new was",
    )
    for order in (files, files[::-1]):
        with pytest.raises(InputError, match=message):
            Annotator(folder / "domains.pl", order)
    assert message in protlog("learn", *files, "--learner", "tilde", ok=False).stderr
    with Annotator(folder / "domains.pl", files, any_evidence=True) as annotator:
        assert len(annotator.rows()) == 22


def test_one_genomes_evidence_may_come_in_several_files(folder):
    with Annotator(
        folder / "domains.pl", [folder / "homologs.kb.pl", folder / "domains.kb.pl"]
    ) as both:
        assert [row.class_ for row in both.rows()] == ["x"] * 10 + ["y"] * 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["domains.kb.pl", "--interpro", "domains.tsv"], "--interpro adds nothing to a fact file"),
        (["new.faa", "train.faa", "--interpro", "domains.tsv"], "--interpro describes one genome"),
        (["new.faa", "--interpro", "domains.tsv", "-o", "domains.tsv"], "one of the input files"),
        (["new.faa", "--save-facts", "new.faa"], "this is one of the input files"),
        (["new.faa", "--save-facts", "a", "-o", "a"], "name the same file"),
    ],
)
def test_options_that_would_be_ignored_or_lose_data(protlog, folder, options, message):
    assert message in protlog("annotate", "domains.pl", *options, cwd=folder, ok=False).stderr


def test_the_reference_that_was_found_again_is_not_overwritten(protlog, folder):
    result = protlog("annotate", "homologs.pl", "new.faa", "-o", "ref.tsv", cwd=folder, ok=False)
    assert "one of the input files" in result.stderr


def test_evidence_of_the_users_own_is_needed_too(protlog, folder, write):
    induced = "".join(f"induced({name}, {name[1]}).\n" for name in relatives("t", 10))
    bias = write("own.s", "predict(class(+protein, -class)).\nrmode(induced(+P, #)).\n")
    rules, training = write("rules.pl", ""), (folder / "domains.kb.pl", write("t.pl", induced))
    protlog("learn", *training, "--learner", "tilde", "--bias", bias, "-o", rules)
    error = protlog("annotate", rules, folder / "new.faa", ok=False).stderr
    assert "the rules test induced, but" in error
    own = write("n.pl", "induced(nx0, x). induced(ny0, y).")
    assert calls(protlog("annotate", rules, folder / "new.faa", own)) == NEW_CALLS


def test_a_fact_file_may_bring_the_evidence_that_a_fasta_file_lacks(protlog, folder, write):
    own = write("n.pl", "interpro(nx0, 'IPR000000'). interpro(ny0, 'IPR000001').")
    assert calls(protlog("annotate", folder / "domains.pl", folder / "new.faa", own)) == NEW_CALLS


def test_saved_facts_of_two_genomes_are_accepted_again(protlog, folder, tmp_path):
    rules, saved = folder / "homologs.pl", tmp_path / "saved.pl"
    genomes = folder / "new.faa", folder / "train.faa"
    first = protlog("annotate", rules, *genomes, "--save-facts", saved)
    assert len(calls(first)) == 22
    assert protlog("annotate", rules, saved).stdout == first.stdout


def test_a_scan_beside_interproscan_is_repeated(protlog, folder, profiles, write):
    options = "--no-search", "--labels", folder / "labels.tsv", "--hmm", profiles()[0]
    given = write("t.tsv", "tx0\tIPR000009\n")
    bias = write("own.s", "predict(class(+protein, -class)).\nrmode(signature(+P, #)).\n")
    facts, rules = write("facts.pl", ""), write("rules.pl", "")
    protlog("facts", folder / "train.faa", *options, "--interpro", given, "-o", facts)
    protlog("learn", facts, "--learner", "tilde", "--bias", bias, "-o", rules)
    given = write("n.tsv", "nx0\tPF09999\n")
    assert calls(protlog("annotate", rules, folder / "new.faa", "--interpro", given)) == NEW_CALLS


def test_keywords_that_a_mapping_took_away_do_not_read_as_absent(protlog, folder, write):
    mapping = write("kw2go", "UniProtKB-KW:KW-0001 X > GO:a ; GO:0000001\n")
    resources = Resources.read(reference=folder / "ref.tsv", mappings=[mapping])
    labels = write("labels", "nx0\tx\n")
    genome_facts(folder / "new.faa", resources, labels=labels, engine=Engine.EMBEDDED).write(
        mapped := write("new.pl", "")
    )
    with pytest.raises(InputError, match="learned without keywords mapped to GO"):
        Annotator(folder / "homologs.pl", mapped)
    result = protlog("learn", folder / "homologs.kb.pl", mapped, "--learner", "tilde", ok=False)
    assert "new was made with keywords mapped to GO" in result.stderr


def test_genomes_of_which_one_was_mapped_to_go_are_not_learned_from(protlog, folder, write):
    mapping = write("interpro2go", "InterPro:IPR000000 A > GO:a ; GO:0000001\n")
    files = {"labels": write("labels", "nx0\tx\n"), "interpro": write("d", "nx0\tIPR000000\n")}
    genome_facts(folder / "new.faa", Resources.read(mappings=[mapping]), **files).write(
        mapped := write("new.pl", "")
    )
    result = protlog("learn", folder / "domains.kb.pl", mapped, "--learner", "tilde", ok=False)
    assert "new was made with InterPro entries mapped to GO" in result.stderr


@pytest.mark.parametrize(
    ("dropped", "message"),
    [
        ({"terms": []}, "learned with the links between InterPro entries"),
        ({"go": None}, "learned with the links between GO terms"),
        ({"go": EMBEDDED_GO}, "would lack most ancestors"),
    ],
)
def test_missing_ancestors_do_not_read_as_absent(protlog, folder, write, dropped, message):
    shared = {
        "go": write("go.obo", "[Term]\nid: GO:0000001\nname: one\n"),
        "terms": [write("tree", "IPR000009::A::\n--IPR000000::B::\n")],
    }
    files = {"labels": folder / "labels.tsv", "interpro": folder / "domains.tsv"}
    facts, rules = write("facts.pl", ""), write("rules.pl", "")
    genome_facts(folder / "train.faa", Resources.read(**shared), **files).write(facts)
    protlog("learn", facts, "--learner", "tilde", "--bias", "context", "-o", rules)
    Annotator(rules, facts).close()
    genome_facts(folder / "train.faa", Resources.read(**shared | dropped), **files).write(facts)
    with pytest.raises(InputError, match=message):
        Annotator(rules, facts)


def test_dotted_labels_with_a_lone_top_class_are_learned_from(protlog, folder, write):
    labels = "".join(f"{p}\t{'1.1' if 'x' in p else '3'}\n" for p in relatives("t", 10))
    files = {"labels": write("labels", labels), "interpro": folder / "domains.tsv"}
    facts, rules = write("facts.pl", ""), write("rules.pl", "")
    genome_facts(folder / "train.faa", **files).write(facts)
    protlog("learn", facts, "--learner", "tilde", "-o", rules)
    assert {name for _, name in calls(protlog("annotate", rules, facts))} == {"1.1", "3"}


@pytest.mark.parametrize(
    ("text", "message"), [("", "new.faa: this file is empty"), ("MKVL\n", "new.faa:1: this is not")]
)
def test_a_damaged_genome_is_not_taken_for_facts(protlog, folder, write, text, message):
    result = protlog("annotate", folder / "homologs.pl", write("new.faa", text), ok=False)
    assert message in result.stderr


def test_an_arff_file_is_not_taken_for_a_uniprot_table(protlog, folder, write):
    head = "@relation r\n@attribute kind {entry,exit}\n@attribute class hierarchical a,b\n@data\n"
    table, rules = write("x.arff", head + "entry,a\nexit,b\n" * 20), write("rules.pl", "")
    protlog("learn", table, "--learner", "hmc", "-o", rules)
    assert [name for _, name in calls(protlog("annotate", rules, table))] == ["a", "b"] * 20
    error = protlog("annotate", rules, folder / "new.faa", ok=False).stderr
    assert "the rules test value, but" in error


def test_a_fact_file_is_annotated_without_the_heavy_libraries(folder):
    code = "from protlog.cli.main import *; app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "annotate", "domains.pl", "domains.kb.pl"]
    loaded = subprocess.check_output(command, cwd=folder, text=True).split()
    assert "tx0" in loaded
    assert not {"numpy", "pandas", "Bio"} & set(loaded)


def test_a_real_genbank_file_is_annotated_with_one_command(protlog, folder, data):
    result = protlog("annotate", folder / "homologs.pl", data / "formats/bakta.gbff.gz")
    assert [name for name, _ in calls(result)] == [
        f"MEGJMN_{n:03}" for n in range(1, 94) if n != 24
    ]
