:- module(protlog_views,
          [ plain_definitions/2         % +Session, -Definitions
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(session, [declared/3, local_predicate/2]).

/** <module> Background predicates that may be no more than joins of facts
*/

%!  plain_definitions(+Session, -Definitions) is det.
%
%   A list for each predicate that has a few branches, all of plain goals. It holds [Head|Goals]
%   for each way through a clause's disjunctions. Tabling may select among answers, so it is out.

plain_definitions(Session, Definitions) :-
    findall(Branches, plain_definition(Session, Branches), Definitions).

plain_definition(Session, Branches) :-
    Most = 16,
    local_predicate(Session, Head),
    functor(Head, Name, Arity),
    \+ declared(Session, table, Name/Arity-_),
    findall([Head|Goals],
            limit(Most, ( clause(Session:Head, Body), phrase(branch(Body), Goals) )),
            Branches),
    \+ length(Branches, Most),
    \+ ground(Branches),
    forall(( member(Branch, Branches), member(Goal, Branch) ), plain(Goal)).

branch(Body) -->
    (   { var(Body) }
    ->  [Body]
    ;   { Body = (First, Second) }
    ->  branch(First),
        branch(Second)
    ;   { Body = (Either ; Or) }
    ->  ( branch(Either) ; branch(Or) )
    ;   { Body == true }
    ->  []
    ;   [Body]
    ).

plain(Goal) :-
    subsumes_term(\+ _, Goal),
    !,
    arg(1, Goal, Negated),
    plain(Negated).
plain(Goal) :-
    compound(Goal),
    \+ ( arg(_, Goal, Argument), compound(Argument) ).
