from random import Random
from xml.etree import ElementTree

import pytest

from protlog.kb.errors import InputError
from protlog.report.rule_lists import read_rule_lists
from protlog.report.tree_outline import outlines
from protlog.report.tree_picture import draw_outlines

GOALS = [
    "d(P, a)",
    "d(P, b)",
    "\\+ d(P, c)",
    "(d(P, a) ; d(P, c))",
    "n(P, X)",
    "n(P, X), X > 2",
    "n(P, X), X > 2, X =< 4",
    "n(P, Y), Y > 4",
    "once((n(P, Z), Z =< 3))",
    "once(n(P, W)), W > 2",
    "n(P, X), \\+ d(P, X)",
    "\\+ d(P, _)",
]


@pytest.fixture
def drawn(write):
    def outline(text, **options):
        return outlines(read_rule_lists(write("rules.pl", f"rules_format(1).\n{text}")), **options)

    return outline


def as_prolog(outline):
    """The outline as nested if-then-else, in which no test sees another's variables."""
    tree = outline.title.removeprefix("Tree ").partition(":")[0]
    lines, tests = iter(outline.lines), []

    def subtree():
        _, test, _, leaf, _ = next(lines)
        then = f"Id = {leaf.record[1:].partition(':')[0] or 'none'}" if leaf else subtree()
        if not test:
            return then
        head = f"'{tree} {len(tests)}'(P)"
        tests.append(f"{head} :- nonvar(P), {test}.\n")
        return f"( {head} -> {then} ; {subtree()} )"

    body = subtree()
    return "".join(tests) + f"drawn('{tree}', P, Id) :- {body}.\n"


def disagreements(swipl, write, trees, *files):
    """How many (tree, protein) pairs were compared, and those that reach another rule."""
    source = ":- discontiguous(drawn/3).\n:- style_check(-singleton).\n" + "".join(
        map(as_prolog, trees)
    )
    goal = """
        setof(T, I^P^O^S^B^clause(rule(T, I, P, O, S), B), Trees),
        findall(Drawn-First,
                ( member(Tree, Trees), format(atom(Name), '~w', [Tree]), protein(Q),
                  drawn(Name, Q, Drawn), ( rule(Tree, First, Q, _, _) -> true ; First = none ) ),
                Pairs),
        length(Pairs, N), findall(X-Y, ( member(X-Y, Pairs), X \\== Y ), Wrong), print(N-Wrong)"""
    return swipl(goal, write("drawn.pl", source), *files)


def test_learned_trees_decide_as_their_rules_do(demo, swipl, write):
    lists = read_rule_lists(demo / "tilde.pl")
    trees = outlines(lists)
    for tree, rules in zip(trees, lists.trees.values(), strict=True):
        assert sum(bool(line.leaf) for line in tree.lines) == len(rules)
    assert max(line.indent for tree in trees for line in tree.lines) > 0
    found = disagreements(swipl, write, trees, demo / "tilde.pl", demo / "h_pylori.pl")
    proteins = (demo / "h_pylori.pl").read_text("utf-8").count("\nprotein(")
    assert found == f"{len(trees) * proteins}-[]"


def test_any_list_of_rules_becomes_an_equivalent_tree(drawn, swipl, write, tmp_path):
    random, rules = Random(1), [":- style_check(-singleton)."]
    for tree in range(150):
        goals = random.sample(GOALS, 4)
        for number in range(8):
            body = random.sample(goals, random.choices(range(4), [1, 8, 8, 4])[0])
            rules.append(f"rule(t{tree}, r{number}, P, x, 1) :- {', '.join(body) or 'true'}.")
    facts = [":- discontiguous((protein/1, d/2, n/2))."]
    for number in range(100):
        facts.append(f"protein(p{number}).")
        facts += [f"d(p{number}, {each})." for each in random.sample("abc35", number % 4)]
        facts += [f"n(p{number}, {each})." for each in random.sample(range(7), number % 3)]
    trees = drawn("\n".join(rules))
    assert max(line.indent for tree in trees for line in tree.lines) > 1
    files = tmp_path / "rules.pl", write("facts.pl", "\n".join(facts))
    assert disagreements(swipl, write, trees, *files) == "15000-[]"


NESTED = """
rule(hmc, r1, P, [a-9, b-8.5], 9) :- once((value(P, x, A), A > 5)), interpro(P, d).
rule(hmc, r2, P, [b-1, a-7], 8) :- value(P, x, A), A > 5.
rule(hmc, r3, P, [], 8) :- value(P, x, A), A > 2.
rule(hmc, r4, _, [c-1, d-2, e-3, f-4, g-5], 10).
term_name(d, 'Kinase'). term_name(a, 'Sugars').
"""


def test_a_dropped_bound_is_restored(drawn):
    assert str(*drawn(NESTED)).splitlines() == [
        "Tree hmc",
        "if value(P, x, A), A > 2",
        "    if value(P, x, A), A > 5",
        "        if interpro(P, d)   % Kinase",
        "            a (Sugars): 9; b: 8.5   [r1: 9]",
        "        else",
        "            a (Sugars): 7; b: 1   [r2: 8]",
        "    else",
        "        no class   [r3: 8]",
        "else",
        "    g: 5; f: 4; e: 3; d (Kinase): 2; and 1 more   [r4: 10]",
    ]


def test_depth(drawn):
    (outline,) = drawn(NESTED, depth=2)
    assert [line.leaf.verdict[:8] for line in outline.lines[1:]] == [
        "... 2 mo",
        "no class",
        "g: 5; f:",
    ]


def test_curated_rules(drawn):
    text = "rule(curated, m1, 'L1', g, 1.0).\nrule(curated, m2, P, C, 0.9) :- hint(P, C), !.\n"
    assert str(*drawn(text)).splitlines()[1:] == [
        "if P = 'L1'",
        "    g   [m1: 1.0]",
        "else if hint(P, Outcome)",
        "    Outcome   [m2: 0.9]",
        "else",
        "    no rule applies",
    ]
    with pytest.raises(InputError, match=r"rules\.pl: the cut in rule m3"):
        drawn("rule(curated, m3, P, g, 1.0) :- hint(P, _), !, fail.")


def test_a_chain_deeper_than_pythons_stack(drawn, tmp_path):
    chain = "".join(f"rule(all, r{n}, P, x, 1) :- interpro(P, d{n}).\n" for n in range(3000))
    (outline,) = drawn(chain)
    assert [line.indent for line in outline.lines] == [0] * 3001
    with pytest.raises(InputError, match=r"3001 rows.*--depth"):
        draw_outlines([outline], tmp_path / "tree.png")


def test_names_stay_text_in_a_picture(drawn, tmp_path):
    trees = drawn("rule(all, r1, _, a, 1).\nterm_name(a, '$\\\\frac$ <b>&\\e').")
    draw_outlines(trees, tmp_path / "tree.svg")
    assert "a ($\\frac$ <b>& )" in ElementTree.parse(tmp_path / "tree.svg").getroot().itertext()
