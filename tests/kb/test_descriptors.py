import logging
import random

import pandas as pd
import pytest
from Bio.SeqUtils import molecular_weight
from Bio.SeqUtils.IsoelectricPoint import IsoelectricPoint

from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.descriptors.identifiers import IdIndex
from protlog.kb.descriptors.intrinsic import isoelectric_points, masses
from protlog.kb.errors import InputError

COLUMNS = "qseqid sseqid pident evalue"
SEQUENCE = "MKLE" * 25
GO = """
[Term]
id: GO:0000001
name: one
alt_id: GO:0000007
is_a: GO:0000003
[Term]
id: GO:0000002
name: two
[Term]
id: GO:0000003
name: three
[Term]
id: GO:0000008
is_obsolete: true
"""
MAPPING = """
UniProtKB-KW:KW-0813 Transport > GO:one ; GO:0000001
InterPro:IPR000001 A > GO:one ; GO:0000007
InterPro:IPR000001 A > GO:two ; GO:0000002
"""


def facts(kb, name):
    return list(kb.frame(name).itertuples(index=False, name=None))


def table(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def homology(write):
    def build(hits, reference, protein="p1", resources=None, **options):
        return genome_facts(
            write("p.faa", f">{protein}\n{SEQUENCE}\n"),
            Resources.read(reference=write("ref.tsv", table(*reference)), **(resources or {})),
            hits=write("hits.tsv", table(*((protein, *hit) for hit in hits))),
            hit_columns=COLUMNS,
            **options,
        )

    return build


@pytest.mark.parametrize(
    ("alignments", "length", "close"),
    [
        ([(50.1, 9e-5)], 100, True),
        ([(50, 0)], 100, False),
        ([(90, 1e-4)], 100, False),
        ([(90, 0)], 80, True),
        ([(90, 0)], 79, False),
        ([(90, 0)], 125, True),
        ([(90, 0)], 126, False),
        ([(70, 1e-6), (35, 1e-30)], 100, False),
        ([(35, 1e-6), (70, 1e-30)], 100, True),
    ],
)
def test_what_is_a_close_homolog(homology, alignments, length, close):
    hits = [("Q1", *alignment) for alignment in alignments]
    kb = homology(hits, [("Entry", "Keywords", "Length"), ("Q1", "FAD", length)])
    assert facts(kb, "blastmatchSw") == [("p1", "FAD", 1.0)] * close
    assert dict(facts(kb, "evidence"))["blastmatchSw"] == "hits.tsv, ref.tsv"


HITS = [("Q1", 60, 0), ("Q1", 70, 1e-9), ("sp|Q2|X_Y", 60, 0), ("Q3", 60, 0), ("absent", 60, 0)]
REFERENCE = [
    ("Entry", "Gene Ontology IDs", "Keywords", "Length"),
    ("Q1", "GO:0000001; GO:0000007; GO:0000008", "Transport;FAD", 100),
    ("Q2", "GO:0000009", "Transport", 100),
    ("Q3", "", "", 100),
]


def test_fractions_count_each_subject_once(homology):
    kb = homology(HITS, REFERENCE)
    assert facts(kb, "blastmatchSw") == [("p1", "FAD", 0.3333), ("p1", "Transport", 0.6667)]
    assert facts(kb, "blastmatchGo") == [("p1", f"GO:000000{n}", 0.3333) for n in (1, 7, 8, 9)]


def test_keywords_and_old_ids_fold_into_current_terms(homology, write, caplog):
    caplog.set_level(logging.INFO)
    resources = {"go": write("go.obo", GO), "mappings": [write("kw2go", MAPPING)]}
    kb = homology(HITS, REFERENCE, resources=resources)
    assert facts(kb, "blastmatchSw") == [("p1", "FAD", 0.3333)]
    assert facts(kb, "blastmatchGo") == [("p1", "GO:0000001", 0.6667), ("p1", "GO:0000009", 0.3333)]
    assert facts(kb, "is_a") == [("GO:0000001", "GO:0000003")]
    assert facts(kb, "label") == [("GO:0000001", "one"), ("GO:0000003", "three")]
    assert "1 of 4 GO ids are current; 1 were replaced, 1 dropped as obsolete" in caplog.text
    assert "3 of 4 ids are in" in caplog.text


def test_a_protein_is_no_evidence_for_itself(homology):
    reference = [
        ("Entry", "Keywords", "Sequence"),
        ("P12345", "Same accession", SEQUENCE[1:]),
        ("Q1", "Same sequence", SEQUENCE),
        ("Q2", "Homolog", SEQUENCE[:-1] + "W"),
    ]
    arguments = [("P12345.2", 100, 0), ("Q1", 100, 0), ("Q2", 100, 0)], reference, "sp|P12345|A_B"
    assert facts(homology(*arguments), "blastmatchSw") == [("sp|P12345|A_B", "Homolog", 1.0)]
    assert len(facts(homology(*arguments, keep_own_entries=True), "blastmatchSw")) == 3


def test_nor_is_its_entry_under_another_start_codon(homology):
    reference = [
        ("Entry", "Keywords", "Sequence"),
        ("Q1", "Starts earlier", "MAAV" + SEQUENCE[1:]),
        ("Q2", "Starts later", "M" + SEQUENCE[7:]),
        ("Q3", "Homolog", "MW" + SEQUENCE[2:]),
    ]
    kb = homology([("Q1", 99, 0), ("Q2", 99, 0), ("Q3", 99, 0)], reference)
    assert facts(kb, "blastmatchSw") == [("p1", "Homolog", 1.0)]


def test_without_sequences_a_perfect_hit_of_equal_length_is_the_protein(homology):
    reference = [("Entry", "Keywords", "Length"), ("Q1", "Own", 100), ("Q2", "Longer", 110)]
    kb = homology([("Q1", 100, 0), ("Q2", 100, 0)], reference)
    assert facts(kb, "blastmatchSw") == [("p1", "Longer", 1.0)]


def test_lengths_are_never_assumed(homology):
    with pytest.raises(InputError, match="the length of Q1 is unknown"):
        homology([("Q1", 90, 0)], [("Entry", "Keywords"), ("Q1", "FAD")])


def test_mapped_entries_become_go_terms_and_others_stay(write):
    match = ("p1", "md5", 100, "Pfam", "PF00001", "x", 1, 9, "-", "T", "01-01-2024")
    rows = table((*match, "IPR000001", "Mapped"), (*match, "IPR000002", "Kept"))
    resources = Resources.read(go=write("go.obo", GO), mappings=[write("ipr2go", MAPPING)])
    kb = genome_facts(
        write("p.faa", f">p1\n{SEQUENCE}"), resources, interpro=write("ips.tsv", rows)
    )
    assert [term for _, term in facts(kb, "interpro")] == ["GO:0000001", "GO:0000002", "IPR000002"]
    assert facts(kb, "signature") == [("p1", "PF00001")]
    assert list(dict(facts(kb, "label")).values()) == ["one", "two", "three", "Kept"]
    assert {("interpro", "ips.tsv, ipr2go"), ("signature", "ips.tsv")} < {*facts(kb, "evidence")}


@pytest.mark.parametrize("option", ["labels", "interpro"])
def test_a_file_about_other_proteins_is_refused(write, option):
    other = write("other.tsv", "x1\tIPR000001\n")
    with pytest.raises(InputError, match=r"other.tsv: none of its ids, such as 'x1'"):
        genome_facts(write("p.faa", ">p1\nMKLE"), **{option: other})


@pytest.mark.parametrize(
    ("option", "row"),
    [
        ("interpro", "p1\tmd5\t{}\tPfam\tPF00001\tx\t1\t9\t-\tT\t01-01-2024\n"),
        ("hits", "qseqid\tsseqid\tpident\tevalue\tqlen\np1\tQ1\t90\t0\t{}\n"),
    ],
)
def test_another_genomes_file_with_the_same_ids_is_refused(write, option, row):
    reference = write("ref.tsv", "Entry\tKeywords\tSequence\nQ1\tFAD\tMKW\n")
    arguments = write("p.faa", f">p1\n{SEQUENCE}*"), Resources.read(reference=reference)
    assert len(genome_facts(*arguments, **{option: write("ours", row.format(101))})) == 1
    with pytest.raises(InputError, match=r"other: 1 of 1 .* p1 has 250 residues here and 100"):
        genome_facts(*arguments, **{option: write("other", row.format(250))})


@pytest.mark.parametrize(
    ("classes", "hierarchy", "names"),
    [
        (["1.1", "3"], None, [("3", "3")]),
        (["1", "3"], None, [("1", "1"), ("3", "3")]),
        (["1.1", "other"], None, [("other", "other")]),
        (["a1", "b"], "a\t\na1\ta\nb\t\nc\t\tSea\n", [("b", "b"), ("c", "Sea")]),
        (["kinase", "pump"], None, []),
    ],
)
def test_a_top_class_with_no_subclass_and_no_name_is_stated(write, classes, hierarchy, names):
    kb = genome_facts(
        write("p.faa", ">p1\nMKLE\n>p2\nMKLW\n"),
        Resources.read(hierarchy=hierarchy and write("hierarchy.tsv", hierarchy)),
        labels=write("labels.tsv", table(*zip(["p1", "p2"], classes, strict=True))),
    )
    assert facts(kb, "label") == names


@pytest.mark.parametrize(
    "cell", ["EC 2.7.7.-, EC 1.1.1.1", "EC:2.7.7.- ec:1.1.1.1", "2.7.7.; 1.1.1.1"]
)
def test_codes_are_read_as_people_write_them(write, cell):
    kb = genome_facts(write("p.faa", ">p1\nMKLE"), labels=write("labels.tsv", f"p1\t{cell}\n"))
    assert facts(kb, "class") == [("p1", "1.1.1.1"), ("p1", "2.7.7")]
    assert ("2.7.7", "2.7") in facts(kb, "subclass")


def test_files_that_cover_few_proteins_say_so(write, caplog):
    caplog.set_level(logging.INFO)
    proteins = write("p.faa", "".join(f">p{n}\nMKLE\n" for n in range(3)))
    genes = [("c", "-", "CDS", 100 * n + 1, 100 * n + 15, ".", "+", 0, f"ID=p{n}") for n in (0, 1)]
    genome_facts(proteins, genes=write("g", table(*genes)), interpro=write("d", "p0\tIPR000001"))
    assert "g: 1 of 3 proteins, such as p2, have no gene" in caplog.text
    assert "d: 1 of 3 proteins have a match" in caplog.text
    with pytest.raises(InputError, match=r"cut.gff3: 2 of 3 proteins, such as p1, have no gene"):
        genome_facts(proteins, genes=write("cut.gff3", table(genes[0])))


def test_a_file_that_holds_no_profiles_is_refused_in_plain_words(write):
    proteins = write("p.faa", ">p1\nMKLE\n")
    with pytest.raises(InputError, match=r"p.faa: this is not a whole .* profiles\. Give one"):
        genome_facts(proteins, Resources.read(hmm=proteins))


def test_ids_match_across_spellings_only_when_that_is_sure():
    index = IdIndex({"sp|P12345|A_B", "gnl|lab|b1", "WP_000001.1", "g7.1", "lcl|x", "ref|x|"}, "f")
    asked = ["P12345", "b1", "gi|5|ref|WP_000001.1|", "WP_000001", "lcl|x", "g7.2", "g7"]
    found = ["sp|P12345|A_B", "gnl|lab|b1", "WP_000001.1", "WP_000001.1", "lcl|x", None, None]
    assert list(map(index.find, asked)) == found
    with pytest.raises(InputError, match="x could be"):
        index.find("x")


def test_pi_and_mass_agree_with_biopython():
    chance = random.Random(0)
    sequences = ["D" * 50, "R" * 50, "G", "UO"] + [
        "".join(chance.choices("ACDEFGHIKLMNPQRSTVWY", k=chance.randint(1, 600)))
        for _ in range(300)
    ]
    points = [IsoelectricPoint(sequence).pi() for sequence in sequences]
    assert isoelectric_points(sequences) == pytest.approx(points, abs=1e-3)
    weights = [molecular_weight(sequence, "protein") for sequence in sequences]
    assert masses(sequences) == pytest.approx(weights)


def test_ambiguous_residues_and_stops():
    ambiguous, acid, amide, stopped = masses(["MBK", "MDK", "MNK", "MD*K"])
    assert (ambiguous, stopped) == pytest.approx(((acid + amide) / 2, acid))
    assert len(set(isoelectric_points(["MDK", "MDXXK", "MD*K"]))) == 1


def test_real_keywords_agree_with_a_pandas_reading(data, write):
    path = data / "uniprot/ecoli.tsv.gz"
    entries = pd.read_csv(path, sep="\t").dropna(subset=["Sequence"])
    entries["size"] = entries.Sequence.str.len()
    # Each query is a real protein, hit against itself and against a seeded sample of the others.
    queries = entries.sample(40, random_state=0)
    pairs = queries.merge(
        pd.concat([queries, entries.sample(150, random_state=1)]).drop_duplicates("Entry"),
        how="cross",
        suffixes=("_query", ""),
    )
    fasta = "".join(f">q{row.Entry}\n{row.Sequence}\n" for row in queries.itertuples())
    hits = table(*((f"q{row.Entry_query}", row.Entry, 60, 0) for row in pairs.itertuples()))
    kb = genome_facts(
        write("q.faa", fasta),
        Resources.read(reference=path),
        hits=write("hits.tsv", hits),
        hit_columns=COLUMNS,
    )
    sizes = pairs[["size", "size_query"]]
    similar = 5 * sizes.min(axis=1) >= 4 * sizes.max(axis=1)
    close = pairs[similar & (pairs.Sequence != pairs.Sequence_query)]
    shares = close.Keywords.str.get_dummies(";").groupby("q" + close.Entry_query).mean().stack()
    found = {(protein, word): share for protein, word, share in facts(kb, "blastmatchSw")}
    assert len(found) > 1000
    assert found == pytest.approx(shares[shares > 0].to_dict(), abs=1e-4)
