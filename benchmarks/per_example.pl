:- module(per_example, [prove_all/1]).

/** <module> The classic way to score refinements: one proof per test per example

This is given every advantage short of sharing work between tests: each test is compiled to a
clause and the facts' indexes are built with the clock stopped, and a proof ends at its first
solution.
*/

%!  prove_all(+File) is det.
%
%   File holds node(Examples, Kinds), and each kind of test is kind(Example, Goal, Constants),
%   with Variable-Values for each open constant. Prints the seconds spent proving, the number of
%   proofs tried and the number that succeeded.

prove_all(File) :-
    read_file_to_terms(File, Nodes, [encoding(utf8)]),
    aggregate_all(totals(sum(Seconds), sum(Tried), sum(Proved)),
                  ( member(node(Examples, Kinds), Nodes),
                    length(Examples, Tried),
                    member(kind(Example, Goal, Constants), Kinds),
                    maplist(chosen, Constants),
                    prove_test(Examples, Example, Goal, Seconds, Proved)
                  ),
                  totals(AllSeconds, AllTried, AllProved)),
    format('~w ~w ~w~n', [AllSeconds, AllTried, AllProved]).

chosen(Variable-Values) :-
    member(Variable, Values).

:- dynamic holds/1.

prove_test([First|Examples], Example, Goal, Seconds, Proved) :-
    assertz((holds(Example) :- user:Goal), Clause),
    ignore(holds(First)),
    statistics(cputime, Start),
    count_holding([First|Examples], 0, Proved),
    statistics(cputime, End),
    erase(Clause),
    Seconds is End - Start.

count_holding([], Count, Count).
count_holding([Example|Examples], Count0, Count) :-
    (   holds(Example)
    ->  Count1 is Count0 + 1
    ;   Count1 = Count0
    ),
    count_holding(Examples, Count1, Count).
