import pytest

from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.kb.formats.arff import read_arff
from protlog.kb.hierarchy import Hierarchy

TREE = """% a comment
@RELATION 'yeast'
@ATTRIBUTE 'heat shock' numeric
@attribute strand {w, c}
@ATTRIBUTE class hierarchical 01,01/10,01/10/03,99

@DATA
0.5,w,01/10/03@99
?, c, 01
"""


def rows(kb, name):
    return kb.frame(name).to_numpy().tolist()


def test_a_tree_is_listed_by_paths(write):
    kb = read_arff(write("y.train.arff", TREE))
    assert sorted(rows(kb, "value"), key=str) == [
        ["y.train_1", "heat shock", 0.5],
        ["y.train_1", "strand", "w"],
        ["y.train_2", "strand", "c"],
    ]
    assert rows(kb, "class") == [
        ["y.train_1", "01/10/03"],
        ["y.train_1", "99"],
        ["y.train_2", "01"],
    ]
    assert rows(kb, "subclass") == [["01/10", "01"], ["01/10/03", "01/10"]]


def test_a_graph_is_listed_by_edges_and_a_key_names_the_rows(write):
    text = (
        "@attribute id key\n@attribute c hierarchical root/a,root/b,a/c,b/c\n@data\nYAL1,c\nYAL2,?"
    )
    kb = read_arff(write("g.arff", text))
    assert Hierarchy.of(kb).lineage("c") == {"a", "b", "c"}
    assert (kb.examples, rows(kb, "class")) == (["YAL1", "YAL2"], [["YAL1", "c"]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?, c, 01", "?, c, 02", ":9: the class 02 is not in the hierarchy"),
        ("?, c, 01", "?, x, 01", ":9: 'x' is not a value of strand"),
        ("0.5,w", "0,5,w", ":8: this row has 4 values, not 3"),
        ("0.5,w", "high,w", ":8: heat shock is numeric, but 'high' is not a number"),
        ("0.5,w", "1e999,w", ":8: heat shock is numeric"),
        ("0.5,w", "'0.5,w", ":8: a quote on this line is never closed"),
        ("0.5,w,01/10/03@99", "{0 1,1 w,2 01}", ":8: sparse rows are not read"),
        ("strand", "'heat shock'", "two attributes are called heat shock"),
        ("numeric", "date", ":3: expected @ATTRIBUTE"),
        ("@DATA", "", "there are no rows under @DATA"),
    ],
)
def test_faults_name_their_line(write, old, new, message):
    with pytest.raises(InputError, match=message):
        read_arff(write("y.arff", TREE.replace(old, new)))


def test_quotes_spaces_and_comments(write):
    text = "@attribute id string\n@attribute c hierarchical a,b % two\n@data\n"
    kb = read_arff(write("q.arff", text + "\"5'UTR, x\", a @ b % both\n'it\\'s',\n"))
    assert (kb.examples, rows(kb, "class")) == (
        ["5'UTR, x", "it's"],
        [["5'UTR, x", "a"], ["5'UTR, x", "b"]],
    )


def test_two_files_of_one_name_are_refused(write, tmp_path):
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="the same ids"):
        load_facts([write("y.arff", TREE), write("other/y.arff", TREE)])


def test_the_commands_take_arff_files(protlog, write):
    data = TREE + "0.1,c,01\n0.9,w,99\n" * 20
    train, valid, test = (write(f"{name}.arff", data) for name in ("train", "valid", "test"))
    rules = train.with_name("rules.pl")
    protlog("learn", train, "--validation", valid, "--learner", "hmc", "-o", rules)
    calls = write("calls.tsv", protlog("annotate", rules, test).stdout)
    assert calls.read_text().splitlines()[-1].startswith("test_42\t99\t")
    renamed = write("renamed.arff", data.replace("heat shock", "heat").replace("strand", "side"))
    assert "no value anywhere" in protlog("annotate", rules, renamed, ok=False).stderr
    assert "hF" in protlog("evaluate", calls, test).stdout
    assert "hF" in protlog("crossval", train, "--learner", "hmc").stdout


def test_a_published_set_has_its_published_size(data):
    kb = read_arff(data / "hmc" / "eisen_FUN.train.arff.gz")
    assert (len(kb), len(rows(kb, "value"))) == (1058, 1058 * 79 - 1645)
