"""The set-at-a-time path against stock SWI-Prolog, on seeded random data and biases."""

import itertools
import math
import os
import random
from collections import Counter

import numpy as np
import pytest

from protlog.bias.goals import enclosed
from protlog.bias.reader import parse_bias
from protlog.engine.facts import load_facts
from protlog.engine.templates import Choices
from protlog.kb.terms import COMPARISONS, substitute, term_text
from protlog.learners import methods, tilde
from protlog.learners.regression import regression_tree
from protlog.learners.rules_file import rules_text
from protlog.learners.task import open_task

OBJECTS = ["a", "b", "c", "D e", 1]
COLOURS = ["red", "green", "Blue", 1.0]
NUMBERS = [-2, 0, 0.5, 1, 1.0, 3, 7.25]
CONSTANTS = [*OBJECTS, *COLOURS, "big", "small", "any"]

BACKGROUND = """
linked(K, X, Y) :- edge(K, X, Y) ; edge(K, Y, X).
:- table reaches/3.
reaches(K, X, Y) :- edge(K, X, Y).
reaches(K, X, Z) :- reaches(K, X, Y), edge(K, Y, Z).
plain(K, X) :- \\+ colour(K, X, _).
size(K, X, big) :- weight(K, X, W), W > 1, !.
size(_, _, small).
degree(K, X, N) :- aggregate_all(count, edge(K, X, _), N).
same(X, Y) :- X == Y.
warm(red).
warm(1.0).
cut_off(0).
cut_off(1).
band(0, 1).
band(0.5, 3).
"""
# The aggregates by way of SWI-Prolog's own library, not of the clauses that rules files carry.
AGGREGATES = """
aggregate(F, G, V, R) :- findall(V, distinct(G), Xs), over(F, Xs, R).
over(count, Xs, N) :- aggregate_all(count, member(_, Xs), N).
over(count_dist, Xs, N) :- aggregate_all(count, X, member(X, Xs), N).
over(sum, Xs, S) :- aggregate_all(sum(X), member(X, Xs), Exact), S is float(Exact).
over(avg, Xs, A) :- Xs = [_|_], over(sum, Xs, S), over(count, Xs, N), A is float(S) / N.
over(min, Xs, M) :- min_member(M, Xs).
over(max, Xs, M) :- max_member(M, Xs).
over(mode, Xs, M) :-
    findall(N-X, (member(X, Xs), aggregate_all(sum(-1), member(X, Xs), N)), All),
    msort(All, [_-M|_]).
"""
TYPES = """
type(node(key, obj)). type(edge(key, obj, obj)). type(colour(key, obj, colour)).
type(weight(key, obj, number)). type(score(key, number)). type(linked(key, obj, obj)).
type(reaches(key, obj, obj)). type(plain(key, obj)). type(size(key, obj, size)).
type(degree(key, obj, number)). type(same(T, T)). type(warm(colour)). type(friend(key, key)).
type(pair(key, _)). type(number < number). type(number >= number). type(obj \\== obj).
to_be_discretized(score(_, S), 2, [S]).
"""
SOURCES = [  # always present, so that every other mode can apply
    "rmode(node(+K, -X)).",
    "rmode(node(+K, #)).",
    "rmode(1: edge(+K, -X, -Y)).",
    "rmode(1: colour(+K, -X, -C)).",
    "rmode(1: weight(+K, -X, -W)).",
]
MODES = [
    "rmode(2: edge(+K, +-X, +-Y)).",
    "rmode(1: edge(+K, #, -Y)).",
    "rmode(colour(+K, +-X, #)).",
    "rmode(colour(+K, #, #[red, 'Blue', absent])).",
    "rmode(2: colour(+K, +X, +-C)).",
    "rmode(warm(+C)).",
    "rmode(1: linked(+K, +X, -Y)).",
    "rmode(linked(+K, +X, #)).",
    "rmode(reaches(+K, +X, +Y)).",
    "rmode(plain(+K, +X)).",
    "rmode(size(+K, +X, #)).",
    "rmode(size(+K, +X, #[small, any])).",
    "rmode(same(+X, #[a, red, 1])).",
    "rmode(+X \\== +Y).",
    "rmode(1: friend(+K, -Other)).",
    "rmode(1: pair(+K, p(_, #))).",
    "rmode(1: weight(+K, +-X, -W)).",
    "rmode(+W >= #[0, 1, 3]).",
    "rmode(+V < +W).",
    "rmode((score(+K, -S), S > #S)).",
    "rmode((score(+K, -S), S =< #)).",
    "rmode((score(+K, -S), #[0, 1.0, 5] > S)).",
    "rmode((score(+K, -S), S > #[0, 1], S =< #[1, 3])).",
    "rmode((score(+K, -S), S =:= #[1, 3])).",
    "rmode((score(+K, -S), S * 2 > #[1, 2])).",
    "rmode((degree(+K, +X, -N), N >= #N)).",
    "rmode(#(C: cut_off(C), (weight(+K, #, -W), W < C))).",
    "rmode(1: node(+K, \\X)).",
    "rmode(1: edge(+K, +\\X, -\\Y)).",
    "rmode(colour(+K, #1, #1)).",
    "rmode(colour(+K, #(1, [a, b]), #(1, [red, green]))).",
    "rmode((weight(+K, -X, -W), edge(K, #(1, X), _), W >= #(1, W))).",
    "rmode(#(3*1*C: score(_, C), (score(+K, -S), S >= C))).",
    "rmode(#(inf*2*(X, C): colour(_, X, C), colour(+K, X, C))).",
    "rmode(#(colour(_, _, C):[vars=[C], models=8, min=2], colour(+K, +X, C))).",
    "rmode(#([L, H]: band(L, H), (score(+K, -S), S >= L, S < H))).",
    "rmode(#(C: threshold(score(_, S), [S], C), (score(+K, -V), V > C))).",
    "warmode(1: edge(+key, +obj, +-obj)).",
    ":- modeb(*, colour(+key, +obj, #colour)).",
    "rmode(\\+ edge(+K, +X, _)).",
    "rmode(not(colour(+K, +-X, #))).",
    "rmode(\\+ (node(+K, -X), \\+ colour(K, X, #[red, absent]))).",
    "rmode(\\+ (node(+K, +-X), node(K, \\Y))).",
    "rmode(\\+ reaches(+K, +X, X)).",
    "rmode((aggregate(count, edge(+K, +-X, _), _, N), N >= #N)).",
    "rmode((aggregate(count, (node(+K, -X), \\+ edge(K, X, _)), _, N), N > #N)).",
    "rmode((aggregate(count_dist, colour(+K, -X, #), X, N), N > #[0, 1])).",
    "rmode((aggregate(#[min, max, sum, avg], weight(+K, _, -W), W, R), R >= #R)).",
    "rmode((aggregate(mode, colour(+K, _, -C), C, R), same(R, #[red, green]))).",
    "rmode((aggregate(avg, (linked(+K, +X, -Y), weight(K, Y, -W)), W, R), R < #[0.5, 3])).",
    "rmode(1: aggregate(max, score(+K, -S), S, -R)).",
    "aggcondition([count, sum], weight(+K, +-X, -W), W, [>=, '=<'], [1, 2]).",
]
SETTINGS = [
    "exhaustive_lookahead(1). max_query_len(3).",
    "auto_lookahead(edge(K, X, Y), [Y]). max_query_len(4).",
    "constraint(edge(K, X, Y), X \\== Y). constraint(node(K, X), not_occurs(colour(K, _, _))).",
    "root((label(K, _), node(K, X))).",
    "intra_literal_sharing(no). m_estimate(laplace).",
    "tilde_mode(regression). ftest(1).",
    "",
    "",
    "",
]
LOOKAHEADS = [
    "lookahead(node(K, X), colour(K, X, #)).",
    "lookahead(node(K, X), edge(K, X, +-Y)).",
    "lookahead(node(K, a), plain(K, a)).",
    "lookahead(node(K, X), (weight(K, X, W), W >= #W)).",
    "lookahead(edge(K, X, Y), size(K, Y, #[big])).",
]


def random_facts(rng, numeric=False):
    lines = []
    for key in range(30):
        objects = rng.sample(OBJECTS, rng.randint(0, 4))
        facts = [("label", name) for name in rng.sample("xyz", rng.choice([1, 1, 1, 2]))]
        facts = [("label", rng.choice(NUMBERS))] if numeric else facts
        facts += [("score", rng.choice(NUMBERS)) for _ in range(rng.randint(0, 2))]
        facts += [("friend", f"k{rng.randrange(30)}") for _ in range(rng.randint(0, 2))]
        for one in objects:
            facts += [("node", one)] * rng.randint(1, 2)
            facts += [("edge", one, other) for other in objects if rng.random() < 0.3]
            facts += [("colour", one, name) for name in COLOURS if rng.random() < 0.3]
            facts += [("weight", one, rng.choice(NUMBERS)) for _ in range(rng.randint(0, 2))]
            lines.append(f"pair(k{key}, p({term_text(one)}, {term_text(rng.choice(COLOURS))})).")
        lines += [f"{name}(k{key}, {term_text(tuple(rest))[1:-1]})." for name, *rest in facts]
    return "\n".join(sorted(lines, key=lambda line: line.split("(")[0]))


def random_bias(rng, seed):
    """Every mode and every setting has its turn, whatever else is drawn."""
    setting = SETTINGS[seed % len(SETTINGS)]
    in_pairs = "exhaustive" in setting  # which squares the number of tests
    sources = SOURCES[::4] if in_pairs else SOURCES
    modes = dict.fromkeys([*MODES[seed % 27 :: 27], *rng.sample(MODES, 0 if in_pairs else 5)])
    return "\n".join(
        [
            "predict(label(+key, -class)). pruning(none). tilde_maxdepth(4). typed_language(yes).",
            f"heuristic({rng.choice(['gain', 'gainratio'])}). minimal_cases({rng.randint(1, 3)}).",
            f"max_lookahead({rng.randint(0, 2)}).",
            TYPES,
            setting,
            *rng.sample([*sources, *modes], len(sources) + len(modes)),
            *rng.sample(LOOKAHEADS, 0 if in_pairs else 2),
        ]
    )


def instances(template, coverage):
    """Every test of a template: those that the fast path lists, and any that it could have lost."""
    listed = dict(coverage.tests())
    yield from listed.items()
    compared = {arg for each in template.literals if each.name in COMPARISONS for arg in each.args}
    for slot in (slot for name, slot in template.slots if name in compared):
        if not isinstance(slot, Choices) or len(set(slot.values)) < len(slot.values):
            return  # its thresholds come from the data, or hold both 1 and 1.0, which are one
    if any(map(enclosed, template.literals)) and None in dict(template.slots).values():
        return  # there, `#` offers only the constants that some example has
    if any(each.name == "size" for each in template.literals):
        return  # its cut can hide a constant from `#`, which offers only those that are returned
    names = [name for name, _ in template.slots]
    options = [
        slot.values if isinstance(slot, Choices) else CONSTANTS for _, slot in template.slots
    ]
    for values in itertools.product(*options):
        filled = dict(zip(names, values, strict=True))
        literals = tuple(substitute(each, filled) for each in template.literals)
        if literals not in listed:
            yield literals, np.empty(0, dtype=np.int32)


def walk(task, language, problem, nodes):
    """Each node that was split or could have been, with its query and its candidates."""
    symbols = task.database.kb.symbols
    keys = symbols.encode(problem.labels)
    root, _ = tilde.root_query(language, problem)
    pending = [(nodes[0], root, (), np.arange(len(keys), dtype=np.int32), 0)]
    while pending:
        node, query, path, examples, depth = pending.pop()
        if depth == 4:
            continue
        here = set(symbols.decode(keys[examples]))
        candidates = [
            (literals, here.intersection(symbols.decode(passing)))
            for refinement, coverage in query.offered()
            if coverage is not None  # a comparison of something that is not a number
            for literals, passing in instances(refinement.template, coverage)
        ]
        if node.test:
            # Its threshold may be a value from further up, which divides this node the same way.
            chosen = node.test.feature, node.test.level
            passing = here.intersection(symbols.decode(node.test.coverage.passing(*chosen)))
            candidates.append((node.test.coverage.test(*chosen), passing))
        yield node, path, sorted(here), candidates
        if node.test:
            yes = np.isin(
                keys[examples], node.test.coverage.passing(node.test.feature, node.test.level)
            )
            after, longer = query.after(node.test, examples[yes]), path + node.test.literals
            pending.append((nodes[node.yes], after, longer, examples[yes], depth + 1))
            rest = examples[~yes]
            pending.append((nodes[node.no], query.without(rest), path, rest, depth + 1))


def information(counts):
    total = sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts if count)


def score(task, here, passing):
    settings = task.bias.settings
    if min(len(passing), len(here) - len(passing)) < settings.minimal_cases:
        return 0
    if task.bias.is_regression:
        parts = [[min(task.labels[key]) for key in keys] for keys in (passing, set(here) - passing)]
        whole, left = np.var(parts[0] + parts[1]), sum(np.var(each) * len(each) for each in parts)
        return 1 - left / len(here) / whole if whole > 1e-9 else 0
    whole, yes = (Counter(c for key in keys for c in task.labels[key]) for keys in (here, passing))
    sides = [yes, whole - yes]
    gain = information(whole.values())
    gain -= sum(side.total() / whole.total() * information(side.values()) for side in sides)
    return (
        gain / information([each.total() for each in sides])
        if settings.heuristic == "gainratio"
        else gain
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROTLOG_SEEDS", "45"))))
def test_every_refinement_covers_what_prolog_proves(seed, write, swipl):
    rng = random.Random(seed)
    bias, background = parse_bias(random_bias(rng, seed)), write("bg.pl", BACKGROUND)
    facts = write("facts.pl", random_facts(rng, bias.is_regression))
    with open_task(load_facts(facts), bias, background=background) as task:
        (problem,), language = tilde.problems(task), tilde.task_language(task)
        if bias.is_regression:
            nodes = regression_tree(language, task.labels, tilde.minimal_cases(task))
        else:
            nodes = tilde.grow_tree(task, language, problem)
        visited = list(walk(task, language, problem, nodes))
        learned = methods.learn(task)
    rules, model = learned.parts["tilde"].rules(), write("rules.pl", rules_text(learned))

    asked = [
        (f"case({term_text(tuple(here))}, Key, ({', '.join(map(str, path + literals))})).", passing)
        for _, path, here, candidates in visited
        for literals, passing in candidates
    ]
    cases = write(
        "cases.pl", "\n".join([":- style_check(-singleton).", AGGREGATES, *(c for c, _ in asked)])
    )
    goal = "forall(case(Ks, K, G), (findall(K, (member(K, Ks), once(G)), Ps), writeln(Ps)))"
    proved = swipl(goal, facts, background, cases).splitlines()
    assert len(asked) > 50
    for (case, passing), line in zip(asked, proved, strict=True):
        assert set(filter(None, line[1:-1].split(","))) == passing, case

    # The grower takes the best test; of equals, a shortest.
    for node, _, here, candidates in visited:
        scores = [score(task, here, passing) for _, passing in candidates]
        if node.test is None:
            assert max(scores, default=0) < 1e-9 or (
                not bias.is_regression and node.counts.max() == node.size
            )
            continue
        best = [
            literals
            for (literals, _), s in zip(candidates, scores, strict=True)
            if s > max(scores) - 1e-9
        ]
        chosen = node.test.coverage.test(node.test.feature, node.test.level)
        assert chosen in best
        assert len(chosen) == min(map(len, best))

    # Run as Prolog, each rule gets exactly the examples of its leaf.
    fired = swipl("forall(to_judge(K), (once(rule(all, R, K, _, _)), writeln(R)))", model, facts)
    assert Counter(fired.split()) == {f"r{i}": rule.size for i, rule in enumerate(rules, 1)}
