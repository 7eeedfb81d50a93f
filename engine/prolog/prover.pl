:- module(protlog_prover,
          [ prove/3                     % +Session, +Goal, -Steps
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(session, [local_predicate/2]).

/** <module> A meta-interpreter that records why a goal holds

A proof is a list of steps:

  - fact(Goal): a stored fact.
  - derived(Goal, Steps): a clause whose body holds by Steps.
  - test(Goal): a built-in or library goal that succeeded.
  - absent(Goal): a goal without a solution, under a negation or in a condition.
*/

%!  prove(+Session, +Goal, -Steps) is nondet.
%
%   Gives the answers of Goal, in Prolog's order, cuts included.

prove(Session, Goal, Steps) :-
    phrase(opaque(Goal, in(Session, [])), Steps).

% A cut inside Goal stays inside it.
opaque(Goal, Context) -->
    { prolog_current_choice(Cut) },
    solve(Goal, Context, Cut).

solve(Goal, _, _) -->
    { var(Goal) },
    !,
    { call(Goal) }.
solve(aggregate(Function, Goal, Variable, Result), in(Session, _), _) -->
    !,
    { Session:aggregate(Function, Goal, Variable, Result) },
    [test(aggregate(Function, Goal, Variable, Result))].
solve(Goal, in(Session, Tabled), _) -->
    { local_predicate(Session, Goal) },
    !,
    (   { predicate_property(Session:Goal, tabled) }
    ->  { tabled_step(Goal, Session, Tabled, Step) }
    ;   { clause_step(Goal, in(Session, Tabled), Step) }
    ),
    [Step].
solve(true, _, _) -->
    !.
solve(!, _, Cut) -->
    !,
    { prolog_cut_to(Cut) }.
solve((First, Second), Context, Cut) -->
    !,
    solve(First, Context, Cut),
    solve(Second, Context, Cut).
solve((If -> Then ; Else), Context, Cut) -->
    !,
    (   opaque(If, Context)
    ->  solve(Then, Context, Cut)
    ;   absent(If),
        solve(Else, Context, Cut)
    ).
solve((If *-> Then ; Else), Context, Cut) -->
    !,
    (   opaque(If, Context)
    *-> solve(Then, Context, Cut)
    ;   absent(If),
        solve(Else, Context, Cut)
    ).
solve((Either ; Or), Context, Cut) -->
    !,
    (   solve(Either, Context, Cut)
    ;   solve(Or, Context, Cut)
    ).
solve((If -> Then), Context, Cut) -->
    !,
    solve((If -> Then ; fail), Context, Cut).
solve((If *-> Then), Context, Cut) -->
    !,
    solve((If *-> Then ; fail), Context, Cut).
solve(once(Goal), Context, Cut) -->
    !,
    solve((Goal -> true), Context, Cut).
solve(Negation, in(Session, _), _) -->
    { Negation = (\+ Goal) ; Negation = not(Goal) },
    !,
    { \+ Session:Goal },
    absent(Goal).
solve(Call, Context, _) -->
    { Call =.. [call, Closure|More],
      callable(Closure),
      Closure \= _:_
    },
    !,
    { Closure =.. Parts,
      append(Parts, More, All),
      Goal =.. All
    },
    opaque(Goal, Context).
solve(Goal, in(Session, _), _) -->
    { Session:Goal },
    [test(Goal)].

% Copied, or a later binding would change what was found to be absent.
absent(Goal) -->
    { copy_term(Goal, Copy) },
    [absent(Copy)].

clause_step(Goal, Context, Step) :-
    Context = in(Session, _),
    prolog_current_choice(Cut),
    clause(Session:Goal, Body),
    (   Body == true
    ->  Step = fact(Goal)
    ;   Step = derived(Goal, Steps),
        phrase(solve(Body, Context, Cut), Steps)
    ).

% The table gives the answers. Each has a proof that does not use itself, so the search ends.
tabled_step(Goal, Session, Tabled, Step) :-
    Session:Goal,
    \+ ( member(Ancestor, Tabled), Ancestor =@= Goal ),
    once(clause_step(Goal, in(Session, [Goal|Tabled]), Step)).
