:- module(protlog_spill,
          [ spill_file/7,               % +Session, +Path, +Name, +Outlets, +Shared, +Others, -Done
            facts_text/3                % +Session, +Indicators, -Text
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [offset/2]).
:- use_module(loader, [load_facts/4]).
:- use_module(session, [source_clause/5]).

/** <module> Reading a fact file that is too large to hold
*/

:- thread_local route/2.                % Head, a stream or `keep`

%!  spill_file(+Session, +Path, +Name, +Outlets, +Shared, +Others, -Done) is det.
%
%   Outlets lists Indicator-File. Each fact of such a predicate becomes a line of its File: the
%   first argument, a tab and the fact. Facts of the predicates in Shared are loaded. Others is
%   `all` to load the remaining facts too, or `one` to load one for each predicate.

spill_file(Session, Path, Name, Outlets, Shared, Others, done) :-
    forall(( member(Functor/Arity, Shared), functor(Head, Functor, Arity) ),
           assertz(route(Head, keep))),
    spill(Outlets, load_facts(Session, Path, Name, protlog_spill:divert(Others))).

spill([], Load) :-
    call(Load).
spill([Functor/Arity-File|Outlets], Load) :-
    functor(Head, Functor, Arity),
    open(File, write, Out, [encoding(utf8), newline(posix)]),
    assertz(route(Head, Out)),
    catch(spill(Outlets, Load), Error, ( close(Out, [force(true)]), throw(Error) )),
    close(Out).

:- public divert/2.

% Fails for a fact that is to be loaded.
divert(Others, Fact) :-
    (   route(Fact, Out)
    ->  Out \== keep,
        (   Out == drop
        ->  true
        ;   arg(1, Fact, Key),
            format(Out, '~k\t~k.\n', [Key, Fact])
        )
    ;   Others == one,
        functor(Fact, Functor, Arity),
        functor(Head, Functor, Arity),
        assertz(route(Head, drop)),
        fail
    ).

%!  facts_text(+Session, +Indicators, -Text:string) is det.
%
%   The facts that fact files gave these predicates, which follow any clauses of the rules file.

facts_text(Session, Indicators, Text) :-
    with_output_to(string(Text),
                   forall(loaded_fact(Session, Indicators, Fact), format('~k .~n', [Fact]))).

loaded_fact(Session, Indicators, Fact) :-
    member(Functor/Arity, Indicators),
    functor(Fact, Functor, Arity),
    aggregate_all(count, source_clause(Session, Functor/Arity, _, _, _), Written),
    offset(Written, clause(Session:Fact, _)).
