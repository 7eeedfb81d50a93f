:- use_module(fixture).
:- use_module('../../engine/prolog/prover').

:- begin_tests(prover).

program("n(1). n(2). n(3).
         first(X) :- n(X), !.
         first(9).
         size(X, S) :- n(X), ( X > 1 -> S = big ; S = small ).
         soft(X) :- ( n(X) *-> true ; X = none ).
         local_cut(X) :- ( call((n(X), !)) ; X = after ).
         odd(X) :- n(X), \\+ X =:= 2.
         all(L) :- findall(X, n(X), L).
         passed(X) :- call(n, X).
         :- table path/2.
         path(X, Z) :- path(X, Y), edge(Y, Z).
         path(X, Y) :- edge(X, Y).
         edge(a, b). edge(b, a). edge(b, c).").

test(same_answers_as_prolog,
     [ forall(member(Goal, [ first(_), size(_, _), soft(_), local_cut(_), odd(_), all(_),
                             passed(_), path(a, _), (n(_), once(n(_))) ])),
       Proved == Called
     ]) :-
    program(Text),
    session(Text, Session),
    findall(Goal, Session:Goal, Called),
    findall(Goal, prove(Session, Goal, _), Proved).

test(steps_go_down_to_facts, Steps == [derived(odd(3), [fact(n(3)), absent(3 =:= 2)])]) :-
    program(Text),
    session(Text, Session),
    once(prove(Session, odd(3), Steps)).

test(a_left_recursive_table_has_a_finite_proof,
     Steps == [derived(path(a, c), [derived(path(a, b), [fact(edge(a, b))]), fact(edge(b, c))])]) :-
    program(Text),
    session(Text, Session),
    once(prove(Session, path(a, c), Steps)).

:- end_tests(prover).
