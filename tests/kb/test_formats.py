import gzip
import re

import pytest
from Bio import SeqIO

from protlog.kb.errors import InputError
from protlog.kb.formats.blast import Hit, read_hits
from protlog.kb.formats.classes import dotted_scheme, read_hierarchy
from protlog.kb.formats.external2go import read_mapping
from protlog.kb.formats.fasta import Protein, read_fasta
from protlog.kb.formats.interpro import read_domains
from protlog.kb.formats.labels import read_labels
from protlog.kb.formats.obo import read_obo
from protlog.kb.formats.uniprot import read_reference


def tabs(text):
    return text.replace(" ", "\t")


HIT = tabs("p1 Q1 81.8 90 9 0 1 90 1 90 1e-19 152")
MATCH = tabs("p1 md5 50 Pfam PF00365 PFK 3 27 1.8E-24 T 02-01-2024")
KNOWN = {"1", "1.1", "1.10", "2", "Cell wall, outer"}


def labels(path, known=KNOWN):
    table = read_labels(path, {"p1", "p2"}.__contains__, known)
    return {protein: classes for protein, classes in table.items() if classes}


@pytest.mark.parametrize(
    "text",
    [
        '>a 5\'-end "x"\nMKLE\n>b\nMEEF\n',
        '\ufeff>a 5\'-end "x"\r\nMK\r\nLE*\r\n\r\n>b\r\nmeef.',
        ';comment\n> a  5\'-end\t"x" \nMK LE\n>b\nMEEF\n>a again\nMKLE\n',
    ],
)
def test_fasta_as_people_save_it(write, text):
    expected = [Protein("a", '5\'-end "x"', "MKLE"), Protein("b", "", "MEEF")]
    assert read_fasta(write("p.faa", text)) == expected


def test_a_short_peptide_among_proteins_is_not_dna(write):
    assert len(read_fasta(write("p.faa", ">a\nMKLE\n>b\nGATCA\n"))) == 2


@pytest.mark.parametrize(
    ("text", "columns", "lengths"),
    [
        (HIT, None, (0, 0)),
        (HIT + tabs(" 100 95"), None, (100, 95)),
        (HIT + tabs(" 77 95"), None, (0, 0)),  # shorter than the alignment: these are coverages
        (HIT + tabs(" 95 100"), "6 std slen qlen", (100, 95)),
        (HIT.replace("\t", ","), None, (0, 0)),
        (HIT.replace("\t", ";").replace(".", ","), None, (0, 0)),
        (tabs("p0 * -1 -1 -1 -1 -1 -1 -1 -1 -1 -1\n") + HIT, None, (0, 0)),
        (tabs("Q1 p1 152 1e-19 0.818"), "sseqid,qseqid,bitscore,evalue,fident", (0, 0)),
        (tabs("qseqid sseqid evalue pident bitscore slen\np1 Q1 1e-19 81.8 152 95"), None, (0, 95)),
        (
            "# BLASTP 2.12.0+\n# Query: p0\n# 0 hits found\n# Fields: query acc.ver, subject id, "
            "subject length, % identity, evalue, bit score\n" + tabs("p1 Q1 95 81.8 1e-19 152"),
            None,
            (0, 95),
        ),
        (
            "# Fields: Query ID, Subject ID, Percentage of identical matches, Expected value, "
            "Bit score, Query length\n" + tabs("p1 Q1 81.8 1e-19 152 100"),
            None,
            (100, 0),
        ),
    ],
)
def test_hit_layouts(write, text, columns, lengths):
    expected = [Hit("p1", "Q1", 81.8, 1e-19, 152, *lengths)]
    assert read_hits(write("hits", text), columns) == expected


def test_a_search_without_hits_is_not_an_empty_file(write):
    assert read_hits(write("hits", "# BLASTP 2.12.0+\n# Query: p0\n# 0 hits found\n")) == []


def test_reference_columns_are_found_by_old_and_new_names(write):
    text = (
        "From\tentry\tGene ontology (GO)\tKeywords\tLength\tProtein names\n"
        'x\tQ1\ttransport [GO:0006810]\tCell wall {ECO:1|a;b}; FAD\t7\t"odd\n'
        "y\tQ2\t\t\t9\n"
    )
    entries = read_reference(write("reference", text)).entries
    assert {name: (e.go_terms, e.keywords, e.length) for name, e in entries.items()} == {
        "Q1": (["GO:0006810"], ["Cell wall", "FAD"], 7),
        "Q2": ([], [], 9),
    }


def test_interproscan_rows_of_every_width(write):
    endings = [
        "",
        "\t-\t-",
        "\t\t\t\t",
        "\tNone\tx",
        '\tIPR000023\t"A" kinase\tGO:0000001(InterPro)',
    ]
    domains = read_domains(write("ips", "".join(f"{MATCH}{ending}\n" for ending in endings)))
    assert domains.entries == [("p1", "IPR000023")]
    assert domains.signatures == [("p1", "PF00365")] * 5
    assert domains.names == {"IPR000023": '"A" kinase'}


def test_interproscan_without_look_up_says_nothing_of_entries(write):
    assert read_domains(write("ips", MATCH)).entries is None
    assert read_domains(write("ips", MATCH + "\t-\t-")).entries == []


@pytest.mark.parametrize(
    "text",
    [
        "p1\tIPR000001\np1\tIPR000002\np2\t-\n",
        "My domains\nprotein,interpro\np1,IPR000001,IPR000002\n",
        "Length\tInterPro\tEntry\n7\tIPR000001;IPR000002;\tp1\n",
    ],
)
def test_domain_tables(write, text):
    domains = read_domains(write("domains", text))
    assert domains.entries == [("p1", "IPR000001"), ("p1", "IPR000002")]
    assert domains.signatures is None


@pytest.mark.parametrize(
    "text",
    [
        "p1\t1.10\np1\t2\np2\t1.1\n",
        "\ufeffLabels, 2024\r\n\r\nProtein ID;Class\r\n p1 ; 1.10, 2 \r\n;\r\np2;1.1\r\n",
        'note,class,locus_tag\n"a, b","1.10;2",p1\n,1.1,p2\n,9,stranger\n',
        "Gen,Klasse\np1,1.10;2\np2,1.1\np2,\n",
        'p1\t"1.10\n2"\np2\t1.1\np2\tNA\n',
        "p1\t1.10 2\np2\t1.1\n",
        "p1 1.10\np1  2\np2 1.1\n",
    ],
)
@pytest.mark.parametrize("known", [KNOWN, ()])
def test_labels_as_people_save_them(write, text, known):
    assert labels(write("labels", text), known) == {"p1": ["1.10", "2"], "p2": ["1.1"]}


def test_a_class_of_the_hierarchy_is_never_split(write):
    path = write("labels", "p1\tCell wall, outer; 2\n")
    assert labels(path) == {"p1": ["Cell wall, outer", "2"]}
    with pytest.raises(InputError, match="one class or several"):
        labels(path, known=())


@pytest.mark.parametrize(
    "text",
    [
        "class\tparent\tname\n1\t\tCell, wall\n1.10\t1\tOdd\n",
        'My classes\n1,,"Cell, wall"\n1.10,1,Odd\n',
        "Name;Code\nCell, wall;1\nOdd;1.10\n",
    ],
)
def test_hierarchy_tables(write, text):
    scheme = read_hierarchy(write("hierarchy", text))
    assert (scheme.names, scheme.edges) == ({"1": "Cell, wall", "1.10": "Odd"}, [("1.10", "1")])


def test_dotted_codes_imply_their_parents():
    scheme = dotted_scheme(dict.fromkeys(["01.01.03", "2.7.-.-", "misc.rna"], ""))
    assert set(scheme.edges) == {("01.01.03", "01.01"), ("01.01", "01"), ("2.7", "2")}


def test_obo(write):
    text = (
        "[Term]\nid: GO:1\nname: a \\{b} \\! c ! comment\nalt_id: GO:7\n"
        'is_a: GO:2 {source="x"} ! two\nrelationship: part_of GO:3 ! three\n'
        "relationship: regulates GO:4\n"
        "[Term]\nid: GO:2\n[Term]\nid: GO:3\n"
        "[Term]\nid: GO:5\nis_obsolete: true\nreplaced_by: GO:7\nreplaced_by: GO:2\n"
        "[Term]\nid: GO:6\nis_obsolete: true\nconsider: GO:1\n"
        "[Typedef]\nid: part_of\nname: part of\n"
    )
    ontology = read_obo(write("go.obo", text))
    assert ontology.names == {"GO:1": "a {b} ! c"}
    assert ontology.parents == {"GO:1": ["GO:2", "GO:3"], "GO:2": [], "GO:3": []}
    current = [ontology.current(term) for term in ("GO:7", "GO:5", "GO:6", "GO:9")]
    assert current == [{"GO:1"}, {"GO:1", "GO:2"}, set(), {"GO:9"}]


def test_mapping(write):
    text = (
        "!comment\nInterPro:IPR000001 A->B; c > GO:3'->5' step ; GO:0000001\n"
        "EC:1.1.1.1 > GO:two ; GO:0000002\nUniProtKB-KW:KW-0997 Cell wall > GO:two ; GO:0000002\n"
    )
    mapping = read_mapping(write("mapping", text))
    assert mapping.accessions == {"IPR000001": {"GO:0000001"}, "1.1.1.1": {"GO:0000002"}}
    assert mapping.keywords == {"kw-0997": {"GO:0000002"}, "cell wall": {"GO:0000002"}}
    assert mapping.go_names == {"GO:0000001": "3'->5' step", "GO:0000002": "two"}


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_fasta, " \n", ": this file is empty"),
        (read_fasta, ">a\nMKLE\n>a\nMKLF\n", ":3: a has another sequence on line 1"),
        (read_fasta, ">a\nMKLE\n>b\n" + "acgt" * 10, ":3: b is DNA"),
        (read_fasta, ">a\nATGAAA\n", ":1: a is DNA"),
        (read_fasta, ">a\nMKLE\n>b", ":3: b has no sequence"),
        (read_fasta, ">a\nMKLE>b\nMK\n", ":2: '>' is not an amino acid"),
        (read_fasta, "LOCUS x\n", ":1: this is not FASTA"),
        (read_hits, tabs("p1 Q1 71.1 90.5 97.4 38 8e-15 59.7"), ":1: this row does not start"),
        (read_hits, f"{HIT}\n{HIT[:20]}", ":2: this row does not start"),
        (read_hits, HIT.replace("1e-19\t152", "152\t1e-19"), ":1: this row does not start"),
        (read_hits, HIT.replace("81.8", "0.818"), ":1: identities are fractions"),
        (read_hits, HIT.replace("81.8", "NaN"), ":1: 'NaN' in column 3 cannot be pident"),
        (read_reference, "Entry\tSequence\nQ1\tMK\n", ":1: a reference needs a header"),
        (read_reference, "Entry\tKeywords\tSequence\nQ1\tFA", ":2: this row has 2 cells"),
        (read_reference, "Entry\tgo_id\nQ1\ttransport", ":2: 'transport' holds no id"),
        (read_reference, "Entry\tKeywords\nQ1\ta\nQ1\tb", ":3: Q1 is listed twice"),
        (read_domains, f"{MATCH}\n{MATCH}\tIPR00", ":2: this is not a whole InterProScan row"),
        (read_domains, f"{MATCH.replace('50', 'NaN')}\n{MATCH}", ":1: this is not a whole"),
        (read_domains, "protein\tclass\np1\tG\n", ":2: 'G' is not an accession"),
        (labels, "p1\t1\np2\t1.2\n", ":2: '1.2' is not in the hierarchy"),
        (labels, "p1;1,1\n", ":1: '1,1' could be one class or two"),
        (labels, "p1\t1\tchecked\n", ":1: which column is the class"),
        (labels, "protein,class\np1,1,2\n", ":2: this row has 3 cells"),
        (labels, 'p1,1\np2,"2\np1,2\n', ":2: a quote here is not closed"),
        (read_hierarchy, "a\tb\nb\ta\n", ": the class hierarchy has a cycle"),
        (read_hierarchy, "metab\t\tM\nC\tmetb\tE\n", ":2: the parent 'metb' is not a class"),
        (read_hierarchy, "1\tCell wall\n", ":1: the parent 'Cell wall' is not a class"),
        (read_obo, "id,name\n", ": there is no [Term]"),
        (read_obo, "[Term]\nid: GO:1\nis_a: GO:", ":3: 1 parents, such as GO:, are not defined"),
        (read_mapping, "InterPro:IPR000001 A > GO:one ; GO:00", ":1: this line does not read"),
    ],
)
def test_bad_input_names_file_line_and_cause(write, reader, text, message):
    with pytest.raises(InputError, match=re.escape(f"input.txt{message}")):
        reader(write("input.txt", text))


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
        return stream.read().splitlines()


@pytest.mark.parametrize("name", ["MED4.refseq.faa.gz", "interproscan5.E_coli_K12.faa.gz"])
def test_real_fasta_agrees_with_biopython(data, name):
    with gzip.open(data / "formats" / name, "rt") as stream:
        expected = {record.id: str(record.seq) for record in SeqIO.parse(stream, "fasta")}
    assert {p.id: p.sequence for p in read_fasta(data / "formats" / name)} == expected


@pytest.mark.parametrize(
    "name",
    ["interproscan5.E_coli_K12.tsv.gz", "interproscan6.PFAM.tsv", "interproscan6.PHOBIUS.tsv"],
)
def test_real_interproscan(data, name):
    domains, rows = read_domains(data / "formats" / name), lines(data / "formats" / name)
    assert len(domains.signatures) == len(rows)
    assert len(domains.entries) == sum("\tIPR" in row for row in rows)


def test_real_hits(data):
    assert len(read_hits(data / "formats/blastp.outfmt6.tabular")) == 6
    own_columns = data / "formats/MED4.tcdb.diamond.tsv.gz"
    with pytest.raises(InputError, match="--hit-columns"):
        read_hits(own_columns)
    hits = read_hits(own_columns, "qseqid sseqid pident qcovhsp scovhsp length evalue bitscore")
    assert (len(hits), hits[0].evalue) == (len(lines(own_columns)), 8.6e-15)


def test_real_ontology_and_mappings(data):
    path = data / "ontologies/go-basic.2015.obo.gz"
    ontology, text = read_obo(path), lines(path)
    assert len(ontology.parents) == text.count("[Term]") - text.count("is_obsolete: true")
    stanzas = [s for s in "\n".join(text).split("[Term]") if "is_obsolete: true" not in s]
    links = (
        set(re.findall(r"^(?:is_a:|relationship: part_of) (GO:\d+)", s, re.M)) for s in stanzas
    )
    assert sum(map(len, ontology.parents.values())) == sum(map(len, links))
    for name in ("interpro2go.gz", "pfam2go.gz"):
        path = data / "ontologies" / name
        pairs = {(row.split()[0], row[-10:]) for row in lines(path) if not row.startswith("!")}
        assert sum(map(len, read_mapping(path).accessions.values())) == len(pairs)
