import csv
import io
import json
import subprocess
from datetime import date
from urllib.parse import unquote

import pytest
from Bio import SeqIO
from Bio.UniProt import GOA

from protlog.engine.facts import load_facts
from protlog.engine.rules import Annotator, Prediction
from protlog.engine.survey import Survey
from protlog.kb.errors import InputError
from protlog.kb.formats.labels import read_labels
from protlog.report.exports import gaf
from protlog.report.exports.cafa import write_cafa
from protlog.report.exports.export import export
from protlog.report.exports.genome import write_genbank, write_gff
from protlog.report.exports.settings import ExportSettings, Format
from protlog.report.review import Decision, Review

GFF = """\
##gff-version 3
##sequence-region c1 1 60
# a comment
c1\tme\tgene\t1\t9\t.\t+\t.\tID=g1;locus_tag=k1
c1\tme\tCDS\t1\t9\t.\t+\t0\tID=cds1;Parent=g1;Ontology_term=GO:0005524;product=a%2C b;
c1\tme\tCDS\t11\t16\t.\t+\t0\tID=rib
c1\tme\tCDS\t21\t26\t.\t+\t0\tID=rib
c1\tme\tCDS\t31\t39\t.\t-\t0\tID=other;Note=left  alone;
"""
GENBANK = """\
LOCUS       c1                        18 bp    DNA     linear   BCT 01-JAN-2020
DEFINITION  two genes.
ACCESSION   c1
COMMENT     Odd   spacing stays.
FEATURES             Location/Qualifiers
     CDS             1..9
                     /locus_tag="k1"
                     /note="mine"
                     /translation="MKV"
     CDS             complement(10..18)
                     /locus_tag="rib"
                     /db_xref="GO:0005840"
                     /translation="MKV"
ORIGIN
        1 atgaaataat tatttcat
//
"""


def exported(survey, format_, review=None, **settings):
    out = io.StringIO()
    export(survey, Format(format_), out, ExportSettings(**settings), review=review)
    return out.getvalue()


def written(writer, rows, *more):
    out = io.StringIO()
    writer(iter(rows), out, *more)
    return out.getvalue()


@pytest.fixture
def rows(small):
    return [
        Prediction("k1", small.kinase, "kinase activity", 1.0, "r1"),
        Prediction("k1", small.transport, small.nasty_text + ' a "long" name' * 9, 0.9, "r2"),
        Prediction("rib", small.ribosome, "", None, "curator"),
    ]


@pytest.fixture
def review(small, tmp_path):
    review = Review(tmp_path / "review.sqlite", model="older", create=True)
    decisions = [
        Decision("k2", small.transport, "rejected"),
        Decision("k2", small.kinase, "accepted", "kinase activity", 1.0, "r1"),
        Decision("k2", "GO:0003674", "accepted"),
        Decision(small.nasty_id, small.ribosome, "accepted", "ribosome"),
        Decision("rib", small.ribosome, "rejected"),
    ]
    review.record(decisions, "=ada", small.nasty_text + "\nmore")
    return review


def test_gff3_is_valid_and_keeps_the_rest(rows, survey, write, program):
    text = written(write_gff, rows, write("in.gff3", GFF.replace(";Onto", "; Onto")), survey)
    subprocess.run([program("gt"), "gff3validator", write("out.gff3", text)], check=True)
    lines, before = text.split("\n"), GFF.split("\n")
    assert lines[:4] + lines[7:] == before[:4] + before[7:]
    attributes = dict(pair.split("=") for pair in lines[4].split("\t")[8].split(";"))
    assert attributes["Ontology_term"] == "GO:0005524,GO:0016301,GO:0006810"
    assert attributes["product"] == "a%2C b"
    assert list(map(unquote, attributes["protlog_name"].split(","))) == [r.name for r in rows[:2]]
    assert lines[5].split("\t")[8] == lines[6].split("\t")[8] != "ID=rib"


@pytest.mark.parametrize("kind", ["genbank", "embl"])
def test_biopython_reads_genbank_and_embl_with_only_lines_added(rows, survey, write, kind):
    original = SeqIO.read(io.StringIO(GENBANK), "genbank")
    source = GENBANK if kind == "genbank" else original.format("embl")
    text = written(write_genbank, rows, write("in.txt", source), survey)
    remaining = iter(text.split("\n"))
    assert all(line in remaining for line in source.split("\n"))
    record = SeqIO.read(io.StringIO(text), kind)
    first, second = (feature.qualifiers for feature in record.features)
    assert (record.seq, first["translation"]) == (original.seq, ["MKV"])
    assert first["note"][:2] == [
        "mine",
        "protlog: GO:0016301 (kinase activity); confidence 1; rule r1",
    ]
    assert first["note"][2].endswith("a 'long' name); confidence 0.9; rule r2")
    assert (first["db_xref"], second["db_xref"]) == (["GO:0016301", "GO:0006810"], ["GO:0005840"])


@pytest.mark.parametrize(("writer", "source"), [(write_gff, GFF), (write_genbank, GENBANK)])
def test_a_second_export_replaces_the_first(rows, survey, write, writer, source):
    genome = write("genome", source)
    annotated = write("annotated", written(writer, rows, genome, survey))
    assert written(writer, rows[:1], annotated, survey) == written(writer, rows[:1], genome, survey)
    with pytest.raises(InputError, match="no CDS here has the id of a protein, such as 'k1'"):
        written(writer, rows, write("other", source.replace("k1", "x").replace("rib", "y")), survey)


def test_another_genome_with_the_same_ids_gets_no_calls(survey, write):
    with pytest.raises(InputError, match="such as 'k1', have another sequence"):
        exported(survey, "genbank", into=write("other.gbk", GENBANK.replace("MKV", "MAA")))


def test_an_accepted_class_does_not_follow_an_old_locus_tag(survey, review, write):
    renamed = write("in.gff3", GFF.replace("ID=rib", "ID=rib;old_locus_tag=k2"))
    assert "protlog_" not in exported(survey, "gff3", review, into=renamed)


def write_gaf(rows, out, survey, settings):
    gaf.write_gaf(gaf.gaf_lines(rows, survey, settings, date.today()), out, settings, date.today())


def test_biopython_reads_the_gaf(small, survey, review):
    def records(review=None):
        text = exported(survey, "gaf", review, taxon=562)
        assert {len(line.split("\t")) for line in text.splitlines()[3:]} == {17}
        return {each["DB_Object_ID"]: each for each in GOA.gafiterator(io.StringIO(text))}

    called = records()
    kinase, nasty = called["P0A796"], called["'" + small.nasty_id]
    assert [kinase[key] for key in ("DB", "Qualifier", "GO_ID", "Evidence", "Aspect")] == [
        *("UniProtKB", ["enables"], small.kinase, "IEA", "F")
    ]
    assert kinase["Taxon_ID"] == ["taxon:562"]
    assert all(each["With"][0].startswith("protlog:r") for each in called.values())
    assert kinase["With"][0].endswith(",InterPro:IPR000023")
    assert (nasty["Qualifier"], nasty["Aspect"]) == (["acts_upstream_of_or_within"], "P")
    assert nasty["DB_Object_Name"].startswith("'=HYPERLINK")
    assert (called["rib"]["Qualifier"], called["rib"]["Aspect"]) == (["part_of"], "C")
    assert [each["Evidence"] for each in records(review).values()] == ["ISM", "RCA"]
    earlier = records(review)["k2"]
    assert (earlier["DB:Reference"], earlier["With"]) == (["protlog:older"], ["protlog:r1"])
    tagged = [Prediction("gnl|lab|b1", small.kinase)]
    assert "\nprotlog\tb1\tb1\t" in written(write_gaf, tagged, survey, ExportSettings(taxon=1))


def test_what_a_format_cannot_hold_is_refused(survey):
    settings = ExportSettings(taxon=1)
    with pytest.raises(InputError, match="only GO terms, and G is not"):
        written(write_gaf, [Prediction("k1", "G")], survey, settings)
    with pytest.raises(InputError, match="aspect is unknown"):
        written(write_gaf, [Prediction("k1", "GO:0000001")], survey, settings)
    mixed = [Prediction("k1", "GO:0000001"), Prediction("k1", "GO:0016301")]
    assert written(write_gaf, mixed, survey, settings).endswith("unknown: GO:0000001\n")
    with pytest.raises(InputError, match="no blank in an id"):
        written(write_cafa, [Prediction("k1", "Cell wall", confidence=1)])
    for format_, remedy in {"gaf": "--taxon", "gff3": "--into", "labels": "--review"}.items():
        with pytest.raises(InputError, match=remedy):
            exported(survey, format_)


def test_cafa_has_the_best_scores_first_and_no_zeros(small, survey):
    rows = [Prediction("p", f"GO:{n:07}", confidence=n / 2000) for n in range(2001)]
    lines = written(write_cafa, [*rows, Prediction("q", "GO:1", confidence=1e-4)]).splitlines()
    assert (len(lines), lines[0], lines[-1][:6]) == (1500, "p\tGO:0002000\t1.000", "p\tGO:0")
    own = [line for line in exported(survey, "cafa").splitlines() if line.startswith("k1")]
    assert sorted(own) == ["k1\tGO:0003674\t1.000", f"k1\t{small.kinase}\t1.000"]


def test_json_lines_have_the_proofs_of_explain(small, survey):
    lines = list(map(json.loads, exported(survey, "jsonl").splitlines()))
    assert [each["protein"] for each in lines] == ["k1", "k2", "P0A796", small.nasty_id, "rib"]
    for line in lines:
        whole = survey.annotator.explain(line["protein"]).json
        assert line["calls"] == whole["calls"]
        assert [each["proof"] for each in line["proof"]["decisions"]] == [
            each["proof"] for each in whole["decisions"]
        ]


def test_the_accepted_table_stays_text_in_a_spreadsheet(small, survey, review):
    _, first, second = csv.reader(io.StringIO(exported(survey, "tsv", review)), "excel-tab")
    assert first[:5] == ["k2", small.kinase, "kinase activity", "1.0", "r1"]
    assert second[:5] == ["'" + small.nasty_id, small.ribosome, "ribosome", "", "curator"]
    assert second[5].startswith("accepted by =ada on ")
    assert second[5].endswith(f": {small.nasty_text}\nmore")


def test_corrected_labels_serve_the_next_learning(small, survey, review, write, swipl):
    expected = {"k1": [small.kinase], "k2": [small.kinase], small.nasty_id: [small.ribosome]}
    table = write("labels.tsv", exported(survey, "labels", review))
    assert read_labels(table, survey.examples.__contains__) == expected
    facts = write("reviewed.pl", exported(survey, "facts", review))
    printed = swipl("forall(class(P, C), format('~w ~w~n', [P, C]))", facts)
    assert printed.splitlines() == [f"{protein} {name}" for protein, (name,) in expected.items()]
    assert load_facts(facts).examples == load_facts(small.genome).examples
    with Annotator(small.rules, facts) as annotator:
        assert exported(Survey(annotator), "tsv") == exported(survey, "tsv")


def test_the_command_exports_a_review_into_a_genome(small, review, write, protlog):
    genome = write("in.gff3", GFF.replace("k1", "k2"))
    command = "annotate", small.rules, small.genome, "--review", review.path, "--into", genome
    result = protlog(*command, "--format", "gff3")
    assert result.stdout.count("protlog_class=") == result.stdout.count("class=GO:0016301") == 1
    assert "1 proteins with calls" in result.stderr
    assert "input files" in protlog(*command, "-o", review.path, ok=False).stderr
    protlog(*command, "-o", named := genome.with_name("out.GFF3"))
    assert named.read_text() == result.stdout
