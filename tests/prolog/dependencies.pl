:- use_module(fixture).
:- use_module('../../engine/prolog/dependencies').
:- use_module('../../engine/prolog/loader').

:- begin_tests(dependencies).

needs(Goal, Dependencies) :-
    session("a(1). b(1). c(1). unused(1).
             direct(X) :- a(X) ; member(X, [2]).
             nested(L) :- setof(X, Y^(a(X), \\+ b(Y)), L), maplist(c, L).
             apply_to(G, X) :- call(G, X).
             passed(X) :- apply_to(b, X).
             broken(X) :- a(X), missing(X).", Session),
    dependencies(Session, [Goal], Dependencies).

test(pure_clauses, Found == dependencies([a/1, direct/1], [], true)) :-
    needs(direct(_), Found).

test(through_meta_predicates, Found == dependencies([a/1, b/1, c/1, nested/1], [], false)) :-
    needs(nested(_), Found).

test(through_a_higher_order_clause, Local == [apply_to/2, b/1, passed/1]) :-
    needs(passed(_), dependencies(Local, _, _)).

test(unknown_with_its_line, Unknown == [unknown(missing/1, at('test.pl', 6, 0))]) :-
    needs(broken(_), dependencies(_, Unknown, _)).

test(rules_that_are_loaded_later, Before-After == [a/1, rule/5]-[a/1, b/1, rule/5]) :-
    session("a(1). b(1). rule(t, r1, P, c, 1) :- a(P).", Session),
    dependencies(Session, [rule(_, _, _, _, _)], dependencies(Before, _, _)),
    load_quoted(Session, [[more, 1, 'rule(t, r2, P, c, 1) :- b(P)']], _),
    dependencies(Session, [rule(_, _, _, _, _)], dependencies(After, _, _)).

:- end_tests(dependencies).
