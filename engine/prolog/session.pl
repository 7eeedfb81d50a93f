:- module(protlog_session,
          [ open_session/3,             % +Session, +Trusted, -Done
            close_session/2,            % +Session, -Done
            declare/3,                  % +Session, +Indicators, -Done
            forget/3,                   % +Session, +Indicators, -Done
            predicates/2,               % +Session, -Indicators
            relations/2,                % +Session, -Indicators
            local_predicate/2,          % +Session, ?Head
            private_module/2,           % +Session, -Module
            trusted/1,                  % ?Session
            source_clause/5,            % ?Session, ?Indicator, ?Place, ?Clause, ?Names
            declared/3,                 % ?Session, ?Kind, ?Specification
            symbol_table/3              % ?Session, ?Reader, ?Trie
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).

/** <module> Sessions: one module for each set of files that are loaded together

Every predicate of a session is dynamic, so that the prover can read its clauses.
*/

%!  trusted(?Session) is nondet.
%!  source_clause(?Session, ?Indicator, ?Place, ?Clause, ?VariableNames) is nondet.
%!  declared(?Session, ?Kind, ?Specification) is nondet.
%!  symbol_table(?Session, ?Reader, ?Trie) is nondet.
%
%   What is kept about a session beside its clauses.

:- dynamic trusted/1, source_clause/5, declared/3, symbol_table/3.

%!  open_session(+Session, +Trusted:boolean, -Done) is det.

open_session(Session, Trusted, done) :-
    set_module(Session:base(system)),
    forall(Trusted == true, assertz(trusted(Session))).

%!  close_session(+Session, -Done) is det.
%
%   Free a session's memory, in the background: nobody needs to wait for it.

close_session(Session, done) :-
    thread_create(empty(Session), _, [detached(true)]).

empty(Session) :-
    private_module(Session, Private),
    forall(( member(Module, [Session, Private]), local_predicate(Module, Head) ),
           retractall(Module:Head)),
    retractall(trusted(Session)),
    retractall(source_clause(Session, _, _, _, _)),
    retractall(declared(Session, _, _)),
    retractall(symbol_table(Session, _, _)).

%!  private_module(+Session, -Module) is det.
%
%   Where our own clauses about a session go, out of the reach of its files.

private_module(Session, Module) :-
    atom_concat(Session, '_private', Module).

%!  declare(+Session, +Indicators, -Done) is det.
%
%   Make predicates false, rather than unknown, until they get clauses.

declare(Session, Indicators, done) :-
    forall(member(Indicator, Indicators), dynamic(Session:Indicator)).

%!  forget(+Session, +Indicators, -Done) is det.
%
%   Remove every clause of some of the session's own predicates.

forget(Session, Indicators, done) :-
    forall(( member(Name/Arity, Indicators), functor(Head, Name, Arity), local_predicate(Session, Head) ),
           retractall(Session:Head)).

%!  local_predicate(+Session, ?Head) is nondet.
%
%   Head is defined or declared by the session's own files. Never autoloads a library.

local_predicate(Session, Head) :-
    (   nonvar(Head)
    ->  functor(Head, Name, Arity)
    ;   true
    ),
    current_predicate(Session:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Session:Head, dynamic),
    predicate_property(Session:Head, implementation_module(Session)),
    \+ sub_atom(Name, 0, _, _, $).

%!  predicates(+Session, -Indicators) is det.

predicates(Session, Indicators) :-
    findall(Name/Arity, ( local_predicate(Session, Head), functor(Head, Name, Arity) ), Indicators).

%!  relations(+Session, -Indicators) is det.
%
%   The predicates that got facts from a fact file.

relations(Session, Indicators) :-
    findall(Name/Arity,
            ( local_predicate(Session, Head),
              functor(Head, Name, Arity),
              predicate_property(Session:Head, number_of_clauses(All)),
              aggregate_all(count, source_clause(Session, Name/Arity, _, _, _), Written),
              All > Written
            ),
            Unsorted),
    sort(Unsorted, Indicators).
