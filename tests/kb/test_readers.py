"""The readers of genomes, UniProt entries, helices, terms and other programs' labels."""

import gzip
import json
import logging
import re
from collections import Counter
from io import StringIO

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.descriptors.hydropathy import count_helices
from protlog.kb.errors import InputError
from protlog.kb.formats.classes import read_hierarchy
from protlog.kb.formats.external2go import read_mapping
from protlog.kb.formats.interpro import read_domains
from protlog.kb.formats.labels import read_labels
from protlog.kb.formats.proteins import read_genes, read_proteins
from protlog.kb.formats.term_lists import read_terms
from protlog.kb.formats.transmembrane import read_helices
from protlog.kb.formats.uniprot import items, read_entries, read_reference


def facts(kb, name):
    return list(kb.frame(name).itertuples(index=False, name=None))


def tabs(text):
    return text.replace(" ", "\t")


def text_of(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        return stream.read()


def any_labels(path, column=None):
    return read_labels(path, lambda name: name != "Entry", column=column)


FLAT = """\
ID   KIN_ECOLI               Reviewed;          12 AA.
AC   P12345; Q99999;
DE   RecName: Full=A "kinase" {ECO:0000255|HAMAP-Rule:MF_1,
DE            ECO:0000269};
DE            EC=2.7.1.- {ECO:0000255};
DE   Flags: Fragment;
GN   Name=kin; OrderedLocusNames=b0001, JW1;
OC   Bacteria; Pseudomonadota;
OC   Escherichia.
DR   GO; GO:0016301; F:kinase activity; IEA:InterPro.
DR   Gene3D; 3.40.50.450; -; 1.
DR   InterPro; IPR000023; Kinase.
DR   Pfam; PF00365; PFK; 1.
KW   ATP-binding {ECO:0000256|HAMAP-Rule:MF_00339,
KW   ECO:0000256|SAAS:SAAS1}; Cell inner
KW   membrane.
FT   TRANSMEM        2..9
SQ   SEQUENCE   12 AA;  1400 MW;  0000000000000000 CRC64;
     MKLEWYHFCC DE
//
"""
XML = """<?xml version="1.0" encoding="UTF-8"?>
<uniprot xmlns="https://uniprot.org/uniprot"><entry dataset="Swiss-Prot">
<accession>P12345</accession><accession>Q99999</accession><name>KIN_ECOLI</name>
<protein><recommendedName><fullName>A "kinase"</fullName><ecNumber>2.7.1.-</ecNumber>
</recommendedName></protein><gene><name type="ordered locus">b0001</name></gene>
<organism><lineage><taxon>Bacteria</taxon><taxon>Pseudomonadota</taxon><taxon>Escherichia</taxon>
</lineage></organism>
<dbReference type="GO" id="GO:0016301"/><dbReference type="Gene3D" id="3.40.50.450"/>
<dbReference type="InterPro" id="IPR000023"/><dbReference type="Pfam" id="PF00365"/>
<keyword id="KW-0067">ATP-binding</keyword><keyword id="KW-0997">Cell inner membrane</keyword>
<sequence length="12" fragment="single">MKLEWYHFCC
DE</sequence></entry></uniprot>
"""
TSV = (
    "Entry\tReviewed\tProtein names\tFragment\tGene Names (ordered locus)\tTaxonomic lineage\t"
    "Keywords\tGene Ontology IDs\tEC number\tInterPro\tPfam\tGene3D\tSequence\n"
    'P12345\treviewed\tA "kinase"\tfragment\tb0001 JW1\tcellular organisms (no rank), '
    "Bacteria (domain), Pseudomonadota (phylum), Escherichia (genus)\t"
    "ATP-binding;Cell inner membrane\tGO:0016301\t2.7.1.-\tIPR000023;\tPF00365;\t3.40.50.450;\t"
    "MKLEWYHFCCDE\n"
)


@pytest.mark.parametrize("text", [FLAT, XML, TSV], ids=["flat", "xml", "tsv"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_uniprots_three_formats_give_the_same_facts(tmp_path, write, text, encoding):
    path = tmp_path / "entries"
    path.write_bytes(gzip.compress(text.replace("\n", "\r\n").encode(encoding)))
    kb = genome_facts(path, labels=write("labels.tsv", "b0001\tG\n"))
    expected = {
        "sequence": ["MKLEWYHFCCDE"],
        "description": ['A "kinase"'],
        "keyword": ["ATP-binding", "Cell inner membrane"],
        "taxon": ["Bacteria", "Pseudomonadota", "Escherichia"],
        "interpro": ["IPR000023"],
        "signature": ["G3DSA:3.40.50.450", "PF00365"],
        "class": ["G"],
    }
    assert {name: [value for _, value in facts(kb, name)] for name in expected} == expected
    assert facts(kb, "reviewed") == facts(kb, "fragment") == [("P12345",)]
    assert read_reference(path).entries["P12345"].go_terms == ["GO:0016301"]
    assert any_labels(path, "EC number") == {"P12345": ["2.7.1"]}


#         gene b, on +  gene c, on -        gene a runs from here across the origin
BASES = "TTCTAA" + "GTGGAATTATGA" + "TTACTCTTTCAT" + "ATGTAATAA" + "ATGCAT"
GFF = tabs(
    "##gff-version\x003\n"
    "c1 x CDS 19 30 . - 0 ID=cds-c;locus_tag=c;product=5'%2C%203%3B\n"
    "c1 x CDS 7 18 . + 0 ID=cds-b;locus_tag=b;protein_id=gnl|Prokka|b\n"
    "c1 x CDS 31 39 . + 0 ID=broken;pseudo=true\n"
    "c1 x CDS 40 51 . + 0 ID=cds-a;locus_tag=a;protein_id=WP_000001.1\n"
    f"##FASTA\n>c1\n{BASES}\n"
).replace("\0", " ")


def genome(kind):
    def cds(location, **qualifiers):
        return SeqFeature(location, "CDS", qualifiers={"transl_table": 11, **qualifiers})

    features = [
        cds(
            SimpleLocation(39, 45, 1) + SimpleLocation(0, 6, 1),
            locus_tag="a",
            protein_id="WP_000001.1",
        ),
        cds(SimpleLocation(6, 18, 1), locus_tag="b", protein_id="gnl|Prokka|b", translation="MEL"),
        cds(SimpleLocation(18, 30, -1), locus_tag="c", product="5', 3;"),
        cds(SimpleLocation(30, 39, 1), locus_tag="broken", pseudo=None),
    ]
    notes = {"molecule_type": "DNA", "topology": "circular"}
    return SeqRecord(Seq(BASES), "c1", "c1", features=features, annotations=notes).format(kind)


GENBANK = genome("genbank")
PROKKA = re.sub(r"c1 +45 bp", "NODE_1_length_45_cov_12.545 bp", GENBANK)


@pytest.mark.parametrize(
    "text",
    [GENBANK, genome("embl"), GFF, PROKKA, "\ufeff" + GENBANK.replace("\n", "\r\n\r\n")],
    ids=["genbank", "embl", "gff", "prokka", "windows"],
)
def test_a_genome_in_every_form(write, text):
    kb = genome_facts(write("genome", text), labels=write("labels", "a\t1\n"))
    assert dict(facts(kb, "sequence")) == {"WP_000001.1": "MHF", "b": "MEL", "c": "MKE"}
    assert facts(kb, "gene") == [
        ("b", "c1", 1, "+"),
        ("c", "c1", 2, "-"),
        ("WP_000001.1", "c1", 4, "+"),
    ]
    assert facts(kb, "description") == [("c", "5', 3;")]
    assert facts(kb, "class") == [("WP_000001.1", "1")]


def test_valid_utf8_is_never_taken_for_another_encoding(write):
    path = write("enzclass.txt", ENZYMES + "2. 8. -.-  With a quinone as acceptor. 秤崩酬凤\n")
    assert read_hierarchy(path).names["2.8"].endswith("秤崩酬凤")


def test_a_uniprot_table_may_have_its_columns_in_any_order(write):
    kb = genome_facts(write("entries", "Keywords\tEntry\nCell\xa0wall\tP12345\n"))
    assert facts(kb, "keyword") == [("P12345", "Cell wall")]


def test_exons_are_one_gene_and_a_repeated_protein_is_two(write):
    rows = [(1, "w", "g1"), (50, "w", "g1"), (100, "x", "g2"), (200, "w", "g3")]
    gff = "".join(
        tabs(f"c . CDS {at} {at + 9} . + 0 ID=cds-{p};protein_id={p};Parent={g}\n")
        for at, p, g in rows
    )
    kb = genome_facts(write("p.faa", ">w\nMKLE\n>x\nMKLF\n"), genes=write("g.gff", gff))
    assert [(name, rank) for name, _, rank, _ in facts(kb, "gene")] == [
        ("w", 1),
        ("x", 2),
        ("w", 3),
    ]


MATCHES = [("PHOBIUS", "TRANSMEMBRANE", "", [5, 40]), ("PFAM", "PF00365", "IPR000023", [3])]
SCAN_TSV = "".join(
    tabs(f"{name} md5 90 {library} {signature} - {start} 80 - T 01-01-2024 {entry or '-'} PFK\n")
    for name in ("a", "b")
    for library, signature, entry, starts in MATCHES
    for start in starts
)
SCAN_JSON = json.dumps(
    {
        "results": [
            {
                "xref": [{"id": "a"}, {"id": "b"}],
                "matches": [
                    {
                        "signature": {
                            "accession": signature,
                            "signatureLibraryRelease": {"library": library},
                            "entry": {"accession": entry, "description": "PFK"} if entry else None,
                        },
                        "locations": [{"start": start} for start in starts],
                    }
                    for library, signature, entry, starts in MATCHES
                ],
            }
        ]
    }
)
SCAN_XML = """<protein-matches xmlns="https://ftp.ebi.ac.uk/pub/software/unix/iprscan/5/schemas">
<protein><xref id="a"/><xref id="b"/><matches>
<phobius-match><signature ac="TRANSMEMBRANE"><signature-library-release library="PHOBIUS"/>
</signature><locations><phobius-location start="5"/><phobius-location start="40"/></locations>
</phobius-match>
<match><signature ac="PF00365"><entry ac="IPR000023" desc="PFK"/>
<signature-library-release library="Pfam"/></signature><locations><location start="3"/></locations>
</match></matches></protein></protein-matches>"""


@pytest.mark.parametrize("text", [SCAN_TSV, SCAN_JSON, SCAN_XML], ids=["tsv", "json", "xml"])
def test_interproscans_three_formats_give_the_same_facts(write, text):
    fasta = write("p.faa", f">a\n{'MKE' * 30}\n>b\n{'MKE' * 30}\n>c\nMK" + "L" * 21)
    kb = genome_facts(fasta, interpro=write("scan", text))
    assert facts(kb, "interpro") == [("a", "IPR000023"), ("b", "IPR000023")]
    assert facts(kb, "label") == [("IPR000023", "PFK")]
    assert facts(kb, "tm") == [("a", 2), ("b", 2), ("c", 0)]
    estimated = genome_facts(fasta, interpro=write("scan", text), estimate_tm=True)
    assert facts(estimated, "tm") == [("a", 0), ("b", 0), ("c", 1)]


TMHMM = "# a Length: 70\n" + tabs(
    "a TMHMM2.0 TMhelix 1 20\na TMHMM2.0 inside 21 49\na TMHMM2.0 TMhelix 50 70\n"
    "b TMHMM2.0 outside 1 9\n"
)
PHOBIUS = "ID   a\nFT   TRANSMEM  1 20\nFT   TRANSMEM 50 70\n//\nID   b\nFT   SIGNAL 1 9\n//\n"


@pytest.mark.parametrize(
    "text",
    [
        TMHMM,
        PHOBIUS,
        tabs(
            "a len=70 ExpAA=4 First60=2 PredHel=2 Topology=o1-20i\nb len=9 x PredHel=0 Topology=o"
        ),
        "SEQENCE ID    TM SP PREDICTION\na    2  0 o1-20i50-70o\nb    0  Y n3-5c8/9o\n",
        tabs("a TMhelix 1 20   \na TMhelix 50 70   \n//\nb Beta\0sheet 1 9\n").replace("\0", " "),
        ">a | TM\nMKLEW\nMMIMO\n>b | BETA\nMKL\nSBO\n",
        "protein;tm\na;2\nb;0\n",
    ],
)
def test_helices_from_every_predictor(write, text):
    assert read_helices(write("tm", text)).counts == {"a": 2, "b": 0}


def test_the_estimate_counts_hydrophobic_stretches_but_not_a_signal_peptide():
    loop, helix = "DKRSEGNQ" * 4, "LIVFALLAVILGLVAFLIA"
    assert [count_helices(loop + (helix + loop) * n) for n in range(4)] == [0, 1, 2, 3]
    weak = "LALAAVGAGLALASAALAA"
    assert (count_helices("MK" + weak + loop), count_helices(loop + weak + loop)) == (0, 1)
    assert count_helices("MUXB*") == 0


def gaf(*rows):
    return "!gaf-version: 2.2\n" + "".join(
        tabs(
            f'DB {name} sym {relation} GO:000000{n} PMID:1 {code}  P "odd x|b2 protein '
            "taxon:1 20240101 DB  \n"
        )
        for name, relation, n, code in rows
    )


def test_gaf_labels_follow_the_ontology_and_leave_out_denials(write, caplog):
    caplog.set_level(logging.INFO)
    obo = (
        "[Term]\nid: GO:0000001\nalt_id: GO:0000007\nis_a: GO:0000003\n[Term]\nid: GO:0000002\n"
        "[Term]\nid: GO:0000003\nname: top\n[Term]\nid: GO:0000008\nis_obsolete: true\n"
    )
    labels = gaf(
        ("p1", "enables", 7, "IDA"),
        ("p1", "NOT|enables", 2, "IDA"),
        ("p1", "enables", 8, "IEA"),
        ("p1", "enables", 3, "ND"),
        ("Q1", "", 3, "IEA"),
    )
    for option in ("go", "hierarchy"):
        resources = Resources.read(**{option: write("go.obo", obo)})
        fasta = write("p.faa", ">p1\nMKLE\n>b2\nMKLF")
        kb = genome_facts(fasta, resources, labels=write("x.gaf", labels))
        assert facts(kb, "class") == [("p1", "GO:0000001"), ("b2", "GO:0000003")]
        assert facts(kb, "subclass") == [("GO:0000001", "GO:0000003")]
    assert "1 of 3 GO ids are current; 1 were replaced, 1 dropped as obsolete" in caplog.text


EGGNOG = tabs("##\n#query seed_ortholog COG_category EC\na x EG 1.1.1.1,2.7.-.-\nb y S -\n")
ENZYMES = "---\nRelease: 2019\n1. -. -.-  Oxido.\n1. 1. 1.-    With NAD(+), or\n"
ENZYMES += "     NADP.\n2. 7. -.-  P.\n"


def test_eggnog_columns_and_enzymes_below_their_classes(write):
    table = write("x.annotations", EGGNOG)
    assert any_labels(table) == {"a": ["E", "G"], "b": []}
    resources = Resources.read(hierarchy=write("enzclass.txt", ENZYMES))
    kb = genome_facts(write("p.faa", ">a\nMKLE"), resources, labels=table, label_column="ec")
    assert facts(kb, "class") == [("a", "1.1.1.1"), ("a", "2.7")]
    assert dict(facts(kb, "subclass")) == {
        "1.1.1.1": "1.1.1",
        "1.1.1": "1.1",
        "1.1": "1",
        "2.7": "2",
    }
    assert dict(facts(kb, "label"))["1.1.1"] == "With NAD(+), or NADP"


INTERPRO_XML = """<interprodb><interpro id="IPR000002"><name>Two</name>
<parent_list><rel_ref ipr_ref="IPR000001"/></parent_list>
<member_list><db_xref db="PFAM" dbkey="PF00002"/></member_list>
<external_doc_list><db_xref db="EC" dbkey="1.1.1.1"/></external_doc_list></interpro></interprodb>"""


def test_interpros_own_list_gives_entries_names_and_parents(write):
    resources = Resources.read(terms=[write("interpro.xml", INTERPRO_XML)])
    kb = genome_facts(write("p.faa", ">a\nMKLE"), resources, interpro=write("d", "a\tPF00002\n"))
    assert facts(kb, "interpro") == [("a", "IPR000002")]
    assert facts(kb, "is_a") == [("IPR000002", "IPR000001")]
    assert facts(kb, "label") == [("IPR000002", "Two")]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_proteins, FLAT + FLAT[:200], ":21: this entry is damaged or cut short"),
        (
            read_proteins,
            FLAT.replace("CC DE", "CC"),
            ":1: this entry is damaged or cut short (it has 10",
        ),
        (read_proteins, FLAT + FLAT.replace("MKLE", "MKLF"), ":21: P12345 is listed twice"),
        (read_proteins, XML[:300], ":5: this XML is damaged or cut short"),
        (read_proteins, GENBANK.replace(" bp ", " aa "), ":1: this record is a protein"),
        (read_proteins, GENBANK[:-20], ":1: this record has no closing //"),
        (read_proteins, GENBANK + GENBANK.replace('"MEL"', '"MEF"'), ":43: b has another sequence"),
        (read_proteins, GENBANK.replace("CDS ", "gene"), ": there are no CDS features"),
        (read_proteins, GFF.partition("##FASTA")[0], ": there are genes here but no sequences"),
        (read_proteins, GFF[:-30], ":2: the sequence of c1 stops before this CDS"),
        (
            read_proteins,
            "##sequence-region c1 1 45\n" + GFF[:-4],
            ":1: the sequence of c1 is short",
        ),
        (read_genes, GFF[:30], ":2: this is not a whole GFF3 line"),
        (read_reference, "", ": this file is empty"),
        (read_domains, SCAN_JSON[:99], ":1: this JSON is damaged or cut short"),
        (read_domains, '{"a": 1}', ": this is not InterProScan's JSON"),
        (read_domains, XML, ": there are no matches here"),
        (read_helices, PHOBIUS[:-4], ":5: this is not a whole prediction"),
        (
            read_helices,
            TMHMM[: TMHMM.index("a\tTMHMM2.0\tin")],
            ":2: this is not a whole prediction",
        ),
        (read_helices, ">a\nMKLE\n", ":1: this is not a whole prediction"),
        (read_helices, SCAN_TSV.replace("PHOBIUS", "Coils"), ": this scan ran none of TMHMM"),
        (any_labels, gaf(("p1", "", 1, "IEA"))[:50], ":2: this is not a whole GAF row"),
        (any_labels, EGGNOG + "c\tz", ":5: this row has 2 cells"),
        (any_labels, FLAT, ": say which are the classes"),
        (lambda path: any_labels(path, "COG"), EGGNOG, ":2: there is no column COG."),
        (read_terms, "IPR000001::a::\n----IPR000002::b::\n", ":2: this line does not read"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_bad_input_names_file_line_and_cause(write, reader, text, message):
    with pytest.raises(InputError, match=re.escape(f"input.txt{message}")):
        reader(write("input.txt", text))


def test_real_genbank_and_gff3_of_one_genome_agree(data):
    from_genbank, from_gff = (
        genome_facts(data / f"formats/bakta.{end}.gz") for end in ("gbff", "gff3")
    )
    assert len(from_genbank) == text_of(data / "formats/bakta.gbff.gz").count("/translation=") == 92
    for name in ("gene", "sequence", "description"):
        assert facts(from_genbank, name) == facts(from_gff, name)


def test_real_refseq_files(data):
    path = data / "formats/ecoli_GCF_000005845.2.gbff.gz"
    proteome, text = read_proteins(path), text_of(path)
    assert len(proteome.genes) == text.count("\n     CDS  ")
    stated = re.findall(r'/protein_id="(.*?)".*?/translation="(.*?)"', text, re.DOTALL)
    assert {p.id: p.sequence for p in proteome.proteins} == {
        name: "".join(residues.split()) for name, residues in stated
    }
    gff = data / "formats/MED4.refseq.gff.gz"
    kb = genome_facts(data / "formats/MED4.refseq.faa.gz", genes=gff)
    loci = set(
        re.findall(r"\tCDS\t.*\t([+-])\t.*Parent=([^;]+).*protein_id=([^;\n]+)", text_of(gff))
    )
    assert Counter((p, strand) for p, _, _, strand in facts(kb, "gene")) == Counter(
        (p, strand) for strand, _, p in loci
    )


@pytest.mark.parametrize(
    "name", ["bpertussis", "mgenitalium", "pputida", "sflexneri", "soneidensis"]
)
def test_real_uniprot_xml(data, name):
    path = data / f"uniprot/{name}.xml.gz"
    entries, text = list(read_entries(path)), text_of(path)
    assert len(entries) == text.count("</entry>")
    assert sum(bool(each["reviewed"]) for each in entries) == text.count('dataset="Swiss-Prot"')
    assert sum(len(items(each["keywords"])) for each in entries) == text.count("</keyword>")
    assert sum(len(items(each["interpro"])) for each in entries) == text.count('type="InterPro"')
    lengths = re.findall(r'<sequence [^>]*length="(\d+)"', text)
    assert [len(each["sequence"]) for each in entries] == list(map(int, lengths))


def test_a_real_flat_file_agrees_with_biopython(data):
    path = data / "uniprot/human_excerpt.dat.gz"
    with StringIO(text_of(path) + "//\n") as stream:
        expected = [
            (r.id, str(r.seq), r.annotations["keywords"]) for r in SeqIO.parse(stream, "swiss")
        ]
    found = [(e["accession"], e["sequence"], items(e["keywords"])) for e in read_entries(path)]
    assert found == expected


@pytest.mark.parametrize(
    "name", ["uniprot/ecoli", "uniprot/phosphatases", "formats/uniprot_ecoli_download"]
)
def test_real_uniprot_tables_agree_with_pandas(data, name):
    table = pd.read_csv(data / f"{name}.tsv.gz", sep="\t").set_index("Entry")
    kb = genome_facts(data / f"{name}.tsv.gz")
    assert kb.examples == list(table.index)
    assert set(facts(kb, "keyword")) == set(
        table.Keywords.dropna().str.split(";").explode().items()
    )


def test_real_predictions_of_helices(data):
    def counts(name):
        return read_helices(data / "formats" / name).counts

    assert counts("deeptmhmm.TMRs.gff3") == {"sequence": 13}
    assert list(counts("tmhmm2.galaxy.tabular").values()) == [0, 0, 2, 7]
    for name, mark in {
        "phobius.long.out.gz": "TRANSMEM ",
        "interproscan6.PHOBIUS.tsv": "\tTRANSMEMBRANE\t",
    }.items():
        assert sum(counts(name).values()) == text_of(data / "formats" / name).count(mark) > 0


def test_real_labels(data):
    path = data / "formats/b_subtilis.gaf.gz"
    rows = pd.read_csv(path, sep="\t", header=None, keep_default_na=False)
    rows = rows[~rows[3].str.contains("NOT", case=False) & (rows[6] != "ND")]
    assert {p: terms for p, terms in any_labels(path).items() if terms} == dict(
        rows.groupby(1)[4].agg(list)
    )
    path = data / "formats/MED4.emapper.annotations.gz"
    table = pd.read_csv(path, sep="\t", skiprows=4, quoting=3).dropna(subset="seed_ortholog")
    letters = table.set_index("#query").COG_category.str.findall("[A-QT-Z]")
    assert any_labels(path) == dict(letters)


def test_real_class_and_term_lists(data):
    folder = data / "ontologies"
    for name, code in {"enzclass.txt": r"^\d\. ?[ \d]", "funcat-2.1_scheme": r"^\d\d"}.items():
        scheme = read_hierarchy(folder / name)
        assert sum(map(bool, scheme.names.values())) == len(
            re.findall(code, text_of(folder / name), re.M)
        )
    assert ("01.01.03", "01.01") in scheme.edges
    path = folder / "interpro_entry.list.gz"
    assert len(read_terms(path).names) == text_of(path).count("\nIPR")
    path = folder / "ParentChildTreeFile.2011.txt.gz"
    tree = read_terms(path)
    assert tree.parents.keys() == set(re.findall(r"--(IPR\d+)::", text_of(path)))
    assert tree.parents["IPR013655"] == ["IPR000014"]
    path = folder / "keywlist.txt.gz"
    keywords = read_terms(path).parents
    assert keywords.keys() == set(re.findall(r"^ID   (.*)\.$", text_of(path), re.M))
    assert keywords["2Fe-2S"] == ["Iron-sulfur", "Metal-binding"]
    path = folder / "uniprotkb_kw2go.gz"
    ids = {key for key in read_mapping(path).keywords if key.startswith("kw-")}
    assert len(ids) == len(set(re.findall(r":(KW-\d+)", text_of(path))))
