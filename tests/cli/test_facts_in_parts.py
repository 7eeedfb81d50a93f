"""A file that is cut into parts gives the facts that it gives whole."""

import lzma
import re
from random import Random

import pytest
from typer.testing import CliRunner

from protlog.cli import fact_tasks
from protlog.cli.main import app
from protlog.engine.facts import load_facts
from protlog.kb.descriptors import excerpts
from protlog.kb.errors import InputError
from protlog.kb.example import FOLDER
from protlog.kb.formats import parts
from protlog.kb.terms import Predicate


@pytest.fixture
def facts(monkeypatch, tmp_path):
    """The lines of the fact file, with the input whole or in parts of a size."""

    def run(*arguments, size=None, threads=1, output="out.pl"):
        monkeypatch.setattr(fact_tasks, "_READ_WHOLE", 0 if size else 2**30)
        monkeypatch.setattr(fact_tasks, "_WORTH_WORKERS", 0)
        monkeypatch.setattr(parts, "PROTEINS_AT_ONCE", size)
        monkeypatch.setattr(excerpts, "_ROWS_AT_ONCE", 70)
        words = ["facts", *arguments, "--no-search", "--threads", threads, "-o", tmp_path / output]
        CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        text = (tmp_path / output).read_text() if output == "out.pl" else ""
        return re.sub(r" #\w+'", "'", text).splitlines()

    return run


def example(name):
    return lzma.decompress((FOLDER / name).read_bytes()).decode()


def test_a_genome_with_shuffled_files_about_it(facts, write, tmp_path, caplog):
    records = example("h_pylori.faa.xz").split("\n>")[:200]
    ids = {each.lstrip(">").split()[0] for each in records}

    def shuffled(name, text, *more):
        lines = [each for each in text.splitlines() if each.split("\t")[0] in ids]
        Random(0).shuffle(lines)
        return write(name, "\n".join([*lines, *more]))

    # Only the last rows tell that every protein was scanned for helices and coils.
    late = (
        f"{min(ids)}\t-\t0\t{analysis}\t{signature}\t-\t1\t20\t-\tT\t-"
        for analysis, signature in [("TMHMM", "TMhelix"), ("Coils", "Coil")]
    )
    hits = shuffled("hits.tsv", example("h_pylori.hits.tsv.xz"))
    hit = {line.split("\t")[1] for line in hits.read_text().splitlines()}
    header, *entries = example("reference.tsv.xz").splitlines()
    reference = [header, *(each for each in entries if each.split("\t")[0] in hit)]
    labels = (FOLDER / "h_pylori.labels.tsv").read_text()
    arguments = [
        write("p.faa", "\n>".join([*records, *records[20:90]])),
        *("--hits", hits, "--reference", write("reference.tsv", "\n".join(reference))),
        *("--interpro", shuffled("scan.tsv", example("h_pylori.interpro.tsv.xz"), *late)),
        *("--labels", shuffled("labels.tsv", labels, "x\tJ", "y\tJ")),
        *("--hierarchy", FOLDER / "hierarchy.tsv", "--go", FOLDER / "go.obo.xz"),
    ]
    whole, cut = facts(*arguments), facts(*arguments, size=30)
    assert set(cut) == set(whole) and cut.count(":- encoding(utf8).") == 7
    for start in ("protein(", "blastmatchGo(", "interpro(", "class(", "coils(", "tm("):
        ours, theirs = ([each for each in side if each.startswith(start)] for side in (cut, whole))
        assert ours == theirs and len(ours) > 50
    for start in ("is_a(", "subclass(", "label("):
        ours, theirs = ([each for each in side if each.startswith(start)] for side in (cut, whole))
        assert sorted(ours) == sorted(theirs) and len(ours) > 10
    assert re.search(r"labels.tsv: \d+ of \d+ rows .* such as 'y', are left out", caplog.text)
    assert facts(*arguments, size=30, threads=2) == cut


ENTRIES = "Entry\tEntry Name\tGene Names (ordered locus)\tSequence\n" + "".join(
    f"P1000{n}\tN{n}_X\t{'shared' if n in (0, 5) else f'b{n}'}\tMKLE\n" for n in range(6)
)
GAF = "DB\t{}\t{}\t\tGO:000000{}\tREF:1\tIDA\t\tF\t\t\tprotein\ttaxon:1\t2020\tDB\n"


@pytest.mark.parametrize(
    "labels",
    [
        "class,protein\nA,sp|P10001.2|N1_X\nB,N4_X\nC,b3\nD,shared\n",
        GAF.format("other", "b3", 1) + GAF.format("P10001", "x", 2) + GAF.format("P10004", "y", 3),
    ],
)
def test_other_names_lead_to_their_parts(labels, facts, write):
    arguments = write("u.tsv", ENTRIES), "--labels", write("labels.csv", labels)
    cut = facts(*arguments, size=2)
    assert set(cut) == set(facts(*arguments))
    assert sum(each.startswith("class(") for each in cut) == 3


FASTA = "".join(f">P1000{n}.1\nMKLE\n" for n in range(6))


def test_a_row_that_every_part_gets_is_about_one_version_of_a_protein(facts, write):
    fasta, labels = write("p.faa", f"{FASTA}>P10000.2\nMW\n"), write("l.tsv", "P10000.1\tA\n")
    cut = facts(fasta, "--labels", labels, size=2)
    assert [each for each in cut if each.startswith("class(")] == ["class('P10000.1', 'A')."]


@pytest.mark.parametrize(
    ("proteins", "labels", "message"),
    [
        (f"{FASTA}>P10001.1\nMW\n", "P10000\tA", "p:13: P10001.1 has another sequence on line 3"),
        (f"{ENTRIES}P10001\tN\tb\tMW\n", "P10000\tA", "p:8: P10001 is listed twice"),
        (f"{FASTA}>x\nM\nK1\n", "P10000\tA", "p:15: '1' is not an amino acid"),
        (f"{FASTA}>P10000.2\nMW\n", "P10000\tA", "P10000 could be"),
        (FASTA, "x\tA", "none of its ids, such as 'x'"),
        (FASTA, "P10000\tA\n" * 60 + "P10005\t1,2", "l:61: '1,2' could be one class or two"),
        (FASTA, "protein,class\nP10000,\nP10004,", "l: no protein has a class"),
        ("", "x\tA", "no sequences here"),
    ],
)
def test_faults_are_named_across_parts(proteins, labels, message, facts, write, tmp_path):
    with pytest.raises(InputError, match=message):
        facts(write("p", proteins), "--labels", write("l", labels), size=2)
    assert not (tmp_path / "out.pl").exists()


def test_workers_keep_the_order_of_genomes_and_their_messages(facts, write, tmp_path, caplog):
    files = [write(f"{n}.faa", f">p{n}\nMKLE\n") for n in range(5)]
    caplog.set_level("INFO", "protlog")
    facts(*files, threads=2, output="out.pq")
    assert caplog.messages == [f"{each}: 1 proteins" for each in files]
    genomes = load_facts(tmp_path / "out.pq").facts(Predicate("genome", 2))
    assert list(genomes) == [(f"p{n}", str(n)) for n in range(5)]
