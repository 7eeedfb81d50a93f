"""The context bias and its background predicates."""

import random

import pytest

from protlog.bias.reader import read_bias
from protlog.kb.errors import InputError
from protlog.kb.provenance import refuse_uneven

GENES = [
    f"gene({p}, c1, {n}, '{s}'). genome({p}, one)."
    for n, (p, s) in enumerate(zip("abcdefg", "+++++-+", strict=True), 1)
]
FACTS = "\n".join(
    [
        ":- discontiguous((gene/4, genome/2)).",
        *GENES,
        "gene(z, c1, 2, '+'). genome(z, two). gene(y, c2, 2, '+'). genome(y, one).",
        "interpro(b, low). blastmatchGo(b, sure, 0.6). blastmatchGo(b, unsure, 0.5).",
        "is_a(low, left). is_a(low, right). is_a(left, top). is_a(right, top).",
    ]
)


@pytest.mark.parametrize(
    ("goal", "answers"),
    [
        ("neighbour(a, X)", "b"),
        ("neighbour(e, X)", "d,f"),
        ("same_operon(a, X)", "b,c,d"),
        ("same_operon(e, X)", "b,c,d"),
        ("same_operon(g, X)", ""),
        ("has_term(b, X)", "left,low,right,sure,top"),
        ("(same_operon(e, Q), own_term(Q, X))", "low,sure"),
        ("(neighbour(d, Q), own_term(Q, X))", ""),
    ],
)
def test_background_predicates_in_stock_prolog(swipl, write, goal, answers):
    files = write("context.pl", read_bias("context").background), write("facts.pl", FACTS)
    assert (
        swipl(f"findall(X, {goal}, Xs), sort(Xs, Sorted), write(Sorted)", *files) == f"[{answers}]"
    )


def operons(prefix, count):
    """Pairs of genes, of which only the first has the domain that tells the class of both."""
    chance, lines = random.Random(prefix), []
    for n in range(count):
        kind, first, second = chance.choice("xy"), f"{prefix}{n}a", f"{prefix}{n}b"
        lines.append(f"interpro({first}, {kind}). protein({first}).")
        lines.append(f"protein({second}). class({second}, {kind}).")
        lines += [f"gene({p}, {prefix}, {3 * n + i}, '+')." for i, p in enumerate((first, second))]
    return "\n".join(lines)


def test_a_class_that_only_the_neighbours_tell_is_learned(protlog, write, tmp_path):
    rules, new = tmp_path / "rules.pl", write("new.pl", operons("n", 12))
    options = "--learner", "tilde", "--bias", "context", "-o", rules
    protlog("learn", write("train.pl", operons("t", 40)), *options)
    for row in protlog("annotate", rules, new).stdout.splitlines()[2::2]:
        protein, name = row.split("\t")[:2]
        assert f"class({protein}, {name})." in new.read_text()


def test_two_genomes_of_one_name_cannot_share_their_contigs():
    evidence = [
        ("genome", "bakta #1"),
        ("gene", "a.gff"),
        ("genome", "bakta #2"),
        ("gene", "a.gff"),
    ]
    refuse_uneven(evidence, ["pI"])
    with pytest.raises(InputError, match="two genomes are both called bakta"):
        refuse_uneven(evidence, ["gene"])
