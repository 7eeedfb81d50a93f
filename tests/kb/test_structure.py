import pytest

from protlog.kb.descriptors import genome_facts
from protlog.kb.errors import InputError

PROTEINS = ">a\nMKLVDEFWYQ\n>b\nMKKLLDEF\n"


def rows(kb, name):
    return kb.frame(name).to_numpy().tolist()


def test_overlapping_regions_of_a_scan_count_once(write):
    found = [
        ("Coils", "Coil", 1, 3),
        ("COILS", "Coil", 5, 9),
        ("MobiDBLite", "mobidb-lite", 1, 9),
        ("MobiDBLite", "mobidb-lite", 2, 4),
        ("MobiDB-lite", "mobidb-lite", 6, 8),
    ]
    scan = "".join("a\tmd5\t10\t{}\t{}\t-\t{}\t{}\t-\tT\tdate\t-\t-\n".format(*f) for f in found)
    kb = genome_facts(write("p.faa", PROTEINS), interpro=write("scan.tsv", scan))
    assert rows(kb, "coils") == [["a", 2], ["b", 0]]
    assert rows(kb, "disorder") == [["a", 1], ["b", 0]]


@pytest.mark.parametrize(
    "text",
    [
        ">a\nCHHHH\nHEECC\n>b some name\ncccceeee\n",
        ">b\nMKKLLDEF\nCCCCEEEE\n>a\nMKLVDEFWYQ\n-HHGGIEBTS\n",
    ],
)
def test_secondary_structure_gives_shares(write, text):
    kb = genome_facts(write("p.faa", PROTEINS), secondary=write("s.fas", text))
    assert rows(kb, "secondary") == [["a", 0.5, 0.2], ["b", 0.0, 0.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROTEINS, "not a whole secondary structure"),
        (">a\nHHH\n", "another length"),
        (">a\nHHHHHHHHHH\n>a\nEEEEEEEEEE\n", "listed twice"),
        ("1 M C 0.9 0.0 0.1\n", "one letter for each residue"),
    ],
)
def test_what_is_not_secondary_structure_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        genome_facts(write("p.faa", PROTEINS), secondary=write("s.fas", text))
