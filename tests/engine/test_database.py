"""Conjunctions solved for all examples at once, against stock SWI-Prolog."""

from protlog.engine.bindings import Bindings
from protlog.engine.canonical import parse
from protlog.engine.database import Database
from protlog.engine.facts import load_facts
from protlog.engine.session import Session
from protlog.engine.templates import KEY
from protlog.kb.terms import Var, conjuncts, term_text

FACTS = """
edge(k1, a, b). edge(k1, b, c). edge(k1, c, c). edge(k1, a, b). edge(k2, a, 1). edge(k2, 1.0, a).
part(k1, at(a, [1, 2])). part(k2, at(b, [])). part(k3, "text"). part(k3, at(c, [3])).
sum(k1, 1 + 2). sum(k2, 1). sum(k2, 5).
"""
# Some of these only rename facts or equality, and the others nearly do.
BACKGROUND = """
either(K, X, Y) :- edge(K, X, Y) ; edge(K, Y, X).
loop(K, X) :- edge(K, X, X).
end(K, X) :- edge(K, X, _).
end(K, X) :- edge(K, _, X).
from_a(K, X) :- edge(K, a, X).
twice(K, X, X) :- edge(K, _, X).
owner(K) :- edge(K, _, _).
tagged(K, X, one) :- edge(K, X, _).
ignoring(K, _) :- edge(K, _, _).
first(K, X) :- edge(K, X, _), !.
guarded(K, X) :- ( edge(K, X, _) -> true ; part(K, X) ).
mixed(K, X) :- edge(K, X, _).
mixed(k3, z).
:- table least(_, min).
least(K, X) :- edge(K, X, _).
:- table reaches/3.
reaches(K, X, Y) :- edge(K, X, Y).
reaches(K, X, Z) :- reaches(K, X, Y), edge(K, Y, Z).
same(X, X).
same_if(X, X) :- atom(X).
anything(_, _).
other(X, Y) :- Y \\== X.
path(K, X, Z) :- either(K, X, Y), ( edge(K, Y, Z), X \\== Z ; loop(K, Y), Z = X ), \\+ loop(K, X).
apart(K, X, Y) :- edge(K, X, _), edge(K, Y, _), edge(K, _, _).
late(K, X, Y) :- X = Y, edge(K, Y, _).
unset(K, X, Y) :- X \\== Y, edge(K, X, Y).
open(K, X) :- ignoring(K, X), part(K, X).
above(K, N) :- sum(K, N), N > 2.
total([], 0).
total([X|Xs], N) :- total(Xs, M), N is M + X.
"""
GOALS = [
    "path(Key,A,B)",
    "','(end(Key,B),path(Key,A,B))",
    "','(path(Key,A,A),apart(Key,A,B))",
    "late(Key,A,B)",
    "unset(Key,A,B)",
    "','(open(Key,A),above(Key,B))",
    "','(tagged(Key,A,one),twice(Key,B,B))",
    "either(Key,A,B)",
    "','(either(Key,A,X),','(either(Key,X,Y),either(Key,Y,B)))",
    "','(loop(Key,A),end(Key,B))",
    "','(from_a(Key,A),twice(Key,A,B))",
    "','(owner(Key),tagged(Key,A,B))",
    "','(part(Key,A),','(ignoring(Key,A),first(Key,B)))",
    "','(guarded(Key,A),mixed(Key,B))",
    "','(least(Key,X),reaches(Key,A,B))",
    "','(least(Key,A),same(A,B))",
    "','(edge(Key,A,X),','(edge(Key,Y,B),same(A,B)))",
    "','(end(Key,A),same_if(A,B))",
    "','(edge(Key,A,B),anything(A,B))",
    "','(edge(Key,A,B),other(A,B))",
    "','(part(Key,at(A,X)),total(X,B))",
    "','(part(Key,at(b,[])),edge(Key,A,B))",
    "','(edge(Key,A,X),=(B,f(A,X)))",
    "','(either(Key,A,B),\\+(','(edge(Key,B,X),\\+(loop(Key,X)))))",
    "','(either(Key,A,B),\\+(same(A,c)))",
]


def test_background_means_what_it_does_in_prolog(write, swipl):
    facts, background = write("facts.pl", FACTS), write("background.pl", BACKGROUND)
    kb, wanted, found = load_facts(facts), (KEY, Var("A"), Var("B")), []
    with Session() as session:
        session.load_files(background, "program")
        session.declare(kb.relations)
        database = Database(kb, session)
        start = Bindings.of_examples(kb.symbols.encode(["k1", "k2", "k3"]))
        for goal in GOALS:
            table = database.solve(start, list(conjuncts(parse(goal))), wanted).columns(wanted)
            found.append(term_text(tuple(tuple(kb.symbols.decode(row)) for row in table)))
    cases = [f"case([Key, A, B], {goal}, {rows})." for goal, rows in zip(GOALS, found, strict=True)]
    check = """forall(case([K|Rest], Goal, Ours),
        ( findall([K|Rest], (member(K, [k1, k2, k3]), Goal), Found), sort(Found, Theirs),
          ( Theirs = [_|_], msort(Ours, Theirs) -> writeln(same) ; writeln(Goal-Ours) ) ))"""
    listed = write("cases.pl", ":- style_check(-singleton).\n" + "\n".join(cases))
    assert swipl(check, facts, background, listed).splitlines() == ["same"] * len(GOALS)
