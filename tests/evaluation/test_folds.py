import gzip
from collections import Counter
from random import Random

import pytest

from protlog.evaluation.folds import genome_folds, random_folds
from protlog.evaluation.groups import linked_groups, read_groups
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase


def proteins(sequences):
    kb = KnowledgeBase()
    kb.add("protein", sequences)
    kb.add("sequence", sequences, sequences.values())
    return kb


def labelled(ids):
    return dict.fromkeys(ids, frozenset("x"))


@pytest.mark.parametrize("seed", range(5))
def test_no_sequence_or_group_is_on_both_sides(seed):
    random = Random(seed)
    sequences = {f"p{n}": "MK" * random.randrange(1, 400) for n in range(200)}
    clusters = {protein: random.randrange(400) for protein in sequences}
    labels = {protein: frozenset(random.choice("abc")) for protein in sequences}
    groups = linked_groups(proteins(sequences), labels, clusters.items())
    folds = random_folds(labels, groups, 4, seed)
    assert sorted(protein for fold in folds for protein in fold.test) == sorted(labels)
    for _, train, test in folds:
        assert len(test) == 50 and sorted(train + test) == sorted(labels)
        for kind in (sequences, clusters):
            assert not {kind[each] for each in train} & {kind[each] for each in test}


def test_folds_spread_classes_and_depend_on_the_seed_but_not_on_the_order():
    labels = {f"p{n}": frozenset("ab"[n < 6]) for n in range(60)}

    def tests(order, seed):
        return [set(fold.test) for fold in random_folds(labels, [[p] for p in order], 3, seed)]

    assert tests(labels, 0) == tests(reversed(labels), 0) != tests(labels, 1)
    for test in tests(labels, 0):
        assert Counter(name for each in test for name in labels[each]) == {"a": 18, "b": 2}


def test_links_pass_through_unlabelled_proteins_and_ignore_case_and_stops():
    kb = proteins({"a": "MKV", "between": "mkv*", "c": "MAA", "d": "", "e": ""})
    groups = linked_groups(kb, "acde", [("between", "g"), ("c", "g")])
    assert groups == [["a", "c"], ["d"], ["e"]]


def test_a_genome_is_judged_whole_and_its_twins_are_not_learned():
    kb = proteins({"a1": "MA", "a2": "MC", "both": "MD", "b1": "MA", "b2": "ME"})
    labels = labelled(kb.examples)
    genomes = {"a": {"a1", "a2", "both"}, "hierarchy": set(), "b": {"b1", "b2", "both"}}
    assert genome_folds(labels, linked_groups(kb, labels), genomes) == [
        ("a", ["b2"], ["a1", "a2", "both"]),
        ("b", ["a2"], ["both", "b1", "b2"]),
    ]


def test_impossible_folds():
    labels = labelled("abc")
    with pytest.raises(InputError, match="3 labelled examples in 2 groups"):
        random_folds(labels, [["a", "b"], ["c"]], 3)
    with pytest.raises(InputError, match="needs two fact files"):
        genome_folds(labels, [["a"], ["b"], ["c"]], {"one": "abc"})
    with pytest.raises(InputError, match="one: every labelled protein of the other files"):
        genome_folds(labels, [["a"], ["b"], ["c"]], {"one": "abc", "copy": "abc"})


@pytest.mark.parametrize(
    "text",
    [
        "protein\tcluster\na\t1.1\nb\t1.1\nc\t1.10\nd\tNA\ne\tNA\n",
        "Our clusters\n\nsize;Group;Locus tag\n2;1;a\n2;1;b\n1;2;c\n;;d\n",
        "a,1\nb,\uff11\nc,2\n",
        "a\ta\na\tb\nc\tc\nd\td\n",
        "gene\tOG\nlcl|a\tx\nlcl|b\tx\nstranger\tx\n",
    ],
)
def test_tables_of_groups(write, text):
    kb = proteins(dict.fromkeys("abcde", ""))
    pairs = read_groups(write("groups.tsv", text), kb, kb.examples)
    assert linked_groups(kb, kb.examples, pairs) == [["a", "b"], ["c"], ["d"], ["e"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("protein\tcluster\nz\t1\n", "no group to any labelled protein, such as 'a'"),
        ("a\nb\n", "no group to any labelled protein"),
        ("a\tx\nb\tx\t3\n", "groups.tsv:2: which column is the group"),
    ],
)
def test_bad_tables_of_groups(write, text, message):
    with pytest.raises(InputError, match=message):
        read_groups(write("groups.tsv", text), proteins({"a": "", "b": ""}), ["a", "b"])


def test_cyanorak_clusters_stay_whole(data):
    path = data / "cyanorak" / "clusters.tsv.gz"
    cluster = dict(map(str.split, gzip.decompress(path.read_bytes()).decode().splitlines()[1:]))
    kb, labels = proteins(dict.fromkeys(cluster, "")), labelled(cluster)
    groups = linked_groups(kb, labels, read_groups(path, kb, labels))
    assert len(groups) == len(set(cluster.values()))
    for _, train, test in random_folds(labels, groups):
        assert not {cluster[each] for each in train} & {cluster[each] for each in test}
