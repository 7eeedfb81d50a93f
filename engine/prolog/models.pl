:- module(protlog_models,
          [ add_keys/3                  % +Session, +Local, -Keyed
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(dependencies, [called_goal/2]).
:- use_module(session, [source_clause/5, declared/3]).

/** <module> Background clauses for ACE's models format

There, a clause speaks of "the" example without naming it. The loader gives the facts of each model
its id as their first argument, and the clauses that can reach those facts get one too.
*/

%!  add_keys(+Session, +Local, -Keyed) is det.
%
%   Local lists the predicates that models hold, as they are written. Keyed adds the background
%   predicates that depend on them, all of which now have one more argument.

add_keys(Session, Local, Keyed) :-
    dependents(Session, Local, Keyed),
    findall(source(Indicator, Place, Clause, Names),
            ( member(Indicator, Keyed),
              retract(source_clause(Session, Indicator, Place, Clause, Names)),
              ignore(retract(Session:Clause))
            ),
            Sources),
    findall(Indicator-Tabled,
            ( member(Indicator, Keyed), retract(declared(Session, table, Indicator-Tabled)) ),
            Tables),
    forall(member(Table, Tables), table_keyed(Session, Table)),
    forall(member(Source, Sources), add_keyed(Session, Keyed, Source)).

dependents(Session, Known, All) :-
    findall(Caller,
            ( source_clause(Session, Caller, _, (_ :- Body), _),
              \+ memberchk(Caller, Known),
              once(( called_goal(Body, Goal), calls(Goal, 0, Known) ))
            ),
            Found),
    sort(Found, Callers),
    (   Callers == []
    ->  All = Known
    ;   append(Known, Callers, More),
        dependents(Session, More, All)
    ).

% Goal, with Extra more arguments, is one of the predicates.
calls(Goal, Extra, Indicators) :-
    callable(Goal),
    functor(Goal, Name, Given),
    Arity is Given + Extra,
    memberchk(Name/Arity, Indicators).

table_keyed(Session, Name/Arity-Tabled) :-
    Wider is Arity + 1,
    (   Tabled == Name/Arity
    ->  Keyed = Name/Wider
    ;   with_key(Tabled, index, Keyed)
    ),
    dynamic(Session:Name/Wider),
    table(Session:Keyed),
    assertz(declared(Session, table, Name/Wider-Keyed)).

add_keyed(Session, Keyed, source(Name/Arity, Place, Clause, Names)) :-
    (   Clause = (Head :- Body)
    ->  keyed_goal(Keyed-Key, 0, Body, KeyedBody),
        Rewritten = (KeyedHead :- KeyedBody)
    ;   Head = Clause,
        Rewritten = KeyedHead
    ),
    with_key(Head, Key, KeyedHead),
    (   occurrences_of_var(Key, Rewritten, 1)
    ->  Named = Names
    ;   Named = ['TheModel' = Key|Names]
    ),
    Wider is Arity + 1,
    assertz(Session:Rewritten),
    assertz(source_clause(Session, Name/Wider, Place, Rewritten, Named)).

% Kind is how a meta-predicate declares this argument. The key goes first, so closures take it too.
keyed_goal(Context, Kind, Goal, Rewritten) :-
    Context = Keyed-Key,
    (   \+ callable(Goal)
    ->  Rewritten = Goal
    ;   Kind == ^
    ->  (   Goal = Free^Inner
        ->  Rewritten = Free^KeyedInner,
            keyed_goal(Context, ^, Inner, KeyedInner)
        ;   keyed_goal(Context, 0, Goal, Rewritten)
        )
    ;   \+ integer(Kind)
    ->  Rewritten = Goal
    ;   calls(Goal, Kind, Keyed)
    ->  with_key(Goal, Key, Rewritten)
    ;   argument_kinds(Goal, Kinds)
    ->  Goal =.. [Name|Arguments],
        maplist(keyed_goal(Context), Kinds, Arguments, KeyedArguments),
        Rewritten =.. [Name|KeyedArguments]
    ;   Rewritten = Goal
    ).

argument_kinds(_ >> _, [?, 0]) :-
    !.
argument_kinds(Goal, Kinds) :-
    predicate_property(protlog_libraries:Goal, meta_predicate(Specification)),
    Specification =.. [_|Kinds].

with_key(Goal, Key, Keyed) :-
    Goal =.. [Name|Arguments],
    Keyed =.. [Name, Key|Arguments].
