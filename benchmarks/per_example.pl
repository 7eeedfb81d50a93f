:- module(per_example, [prove_all/1]).

/** <module> The classic way to score refinements: one proof per test per example

This is given every advantage short of sharing work between tests: each test is compiled to a
clause, and the facts' indexes are built before the clock starts.
*/

%!  prove_all(+File) is det.
%
%   File holds node(Examples, Tests), where each test is Example-Goal. Prints the seconds spent
%   proving, the number of proofs tried and the number that succeeded.

prove_all(File) :-
    read_file_to_terms(File, Nodes, [encoding(utf8)]),
    forall(( member(node([Example|_], Tests), Nodes), member(Example-Goal, Tests) ),
           ignore(user:Goal)),
    foldl(prove_node, Nodes, 0-0-0, Seconds-Tried-Proved),
    format('~w ~w ~w~n', [Seconds, Tried, Proved]).

prove_node(node(Examples, Tests), Totals0, Totals) :-
    foldl(prove_test(Examples), Tests, Totals0, Totals).

:- dynamic holds/1.

prove_test(Examples, Example-Goal, Seconds0-Tried0-Proved0, Seconds-Tried-Proved) :-
    assertz((holds(Example) :- user:Goal), Clause),
    statistics(cputime, Start),
    count_holding(Examples, Proved0, Proved),
    statistics(cputime, End),
    erase(Clause),
    length(Examples, Count),
    Tried is Tried0 + Count,
    Seconds is Seconds0 + End - Start.

count_holding([], Count, Count).
count_holding([Example|Examples], Count0, Count) :-
    (   holds(Example)
    ->  succ(Count0, Count1)
    ;   Count1 = Count0
    ),
    count_holding(Examples, Count1, Count).
