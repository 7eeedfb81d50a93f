:- use_module(fixture).
:- use_module('../../engine/prolog/models').

:- begin_tests(models).

keyed(Session, Keyed) :-
    session("spare(gear).
             bad(X) :- worn(X), \\+ spare(X).
             all_worn(L) :- maplist(worn, L).
             some(L) :- setof(X, Y^(bad(X), spare(Y)), L).
             each(L) :- maplist([X]>>bad(X), L).", Session),
    add_keys(Session, [worn/1], Keyed),
    forall(member(Fact, [worn(1, gear), worn(1, motor), worn(2, gear)]), assertz(Session:Fact)).

test(only_what_reaches_a_model, Sorted == [all_worn/1, bad/1, each/1, some/1, worn/1]) :-
    keyed(_, Keyed),
    sort(Keyed, Sorted).

test(through_negation_and_setof, Found == [1-[motor]]) :-
    keyed(Session, _),
    findall(Model-Parts, ( member(Model, [1, 2]), Session:some(Model, Parts) ), Found).

test(through_closures, Found == [1]) :-
    keyed(Session, _),
    findall(Model,
            ( member(Model, [1, 2]), Session:all_worn(Model, [motor]), Session:each(Model, [motor]) ),
            Found).

:- end_tests(models).
