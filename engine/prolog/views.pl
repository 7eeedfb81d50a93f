:- module(protlog_views,
          [ plain_definitions/2         % +Session, -Definitions
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(session, [declared/3, local_predicate/2]).

/** <module> Background predicates that may be just another name for facts
*/

%!  plain_definitions(+Session, -Definitions) is det.
%
%   A list for each predicate of a few clauses whose bodies are single goals or disjunctions of
%   them. It holds Head-Goal for each such goal. Tabling may select among answers, so it is out.

plain_definitions(Session, Definitions) :-
    findall(Branches, plain_definition(Session, Branches), Definitions).

plain_definition(Session, Branches) :-
    local_predicate(Session, Head),
    predicate_property(Session:Head, number_of_clauses(Count)),
    between(1, 16, Count),
    functor(Head, Name, Arity),
    \+ declared(Session, table, Name/Arity-_),
    findall(Head-Goal, ( clause(Session:Head, Body), branch(Body, Goal) ), Branches),
    \+ ground(Branches),
    \+ ( member(_-Goal, Branches), \+ single_goal(Goal) ).

branch(Body, Goal) :-
    (   subsumes_term((_ ; _), Body)
    ->  arg(_, Body, Side),
        branch(Side, Goal)
    ;   Goal = Body
    ).

single_goal(Goal) :-
    callable(Goal),
    \+ memberchk(Goal, [(_, _), (_ -> _), (_ *-> _), _:_]).
