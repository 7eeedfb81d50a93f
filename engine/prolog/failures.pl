:- module(protlog_failures,
          [ body_failure/3,             % +Session, +Body, -Failure
            earlier_failure/5,          % +Session, +Rule, +Tree, +P, -Failure
            nearly_held/1               % +Failure
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(dependencies, [conjuncts/2]).
:- use_module(prover, [prove/3]).
:- use_module(session, [private_module/2]).

/** <module> Why a rule does not hold

A failure is failed(Steps, Goal): Steps hold, and then Goal does not. Goal is the first of the body
after which no solution is left, and Steps prove the earlier goals that feed it. If those have several
solutions, Goal includes them and there are no Steps.
*/

%!  body_failure(+Session, +Body, -Failure) is semidet.

body_failure(Session, Body, Failure) :-
    conjuncts(Body, Goals),
    Count = held(0),
    counted(Goals, 1, Count, Counted),
    \+ Session:Counted,
    Count = held(Held),
    obstacle_after(Held, Goals, [], Obstacle),
    failure(Obstacle, Session, Failure).

%!  earlier_failure(+Session, +Rule, +Tree, +P, -Failure) is nondet.
%
%   The distinct failures of the rules of Tree that come before the clause reference Rule, in order.
%   A report asks this of hundreds of rules for each protein, so what depends on a rule alone is kept
%   as clauses in the session's private module.

earlier_failure(Session, Rule, Tree, P, Failure) :-
    private_module(Session, Memory),
    dynamic([Memory:counting/5, Memory:obstacle/5]),
    trie_new(Seen),
    clause(Session:rule(Tree, _, P, _, _), _, Earlier),
    (   Earlier == Rule
    ->  !,
        fail
    ;   obstacle(Session, Memory, Earlier, Tree, P, Obstacle),
        trie_insert(Seen, Obstacle),
        failure(Obstacle, Session, Failure),
        ( Failure == Obstacle -> true ; is_new(Seen, Failure) )
    ).

% A trie refuses variables that a goal such as dif/2 has constrained.
is_new(Seen, Failure) :-
    copy_term_nat(Failure, Plain),
    trie_insert(Seen, Plain).

%!  nearly_held(+Failure) is semidet.
%
%   The protein has what the test is about, just not enough of it. Every protein has a mass.

nearly_held(failed([Step|_], _)) :-
    \+ memberchk(Step, [fact(mm(_, _)), fact(pI(_, _)), fact(tm(_, _))]).

obstacle(Session, Memory, Rule, Tree, P, Obstacle) :-
    Count = held(0),
    (   Memory:counting(Rule, Tree, P, Count, Holds)
    ->  true
    ;   keep_counting(Session, Memory, Rule),
        once(Memory:counting(Rule, Tree, P, Count, Holds))
    ),
    Holds == false,
    Count = held(Held),
    (   Memory:obstacle(Rule, Held, Tree, P, Obstacle)
    ->  true
    ;   keep_obstacle(Session, Memory, Rule, Held),
        once(Memory:obstacle(Rule, Held, Tree, P, Obstacle))
    ).

keep_counting(Session, Memory, Rule) :-
    clause(Session:rule(Tree, _, P, _, _), Body, Rule),
    conjuncts(Body, Goals),
    counted(Goals, 1, Count, Counted),
    assertz(Memory:(counting(Rule, Tree, P, Count, Holds) :-
                        ( \+ Session:Counted -> Holds = false ; Holds = true ))).

% Running the conjunction leaves in Count the most goals that held together.
counted([Goal], _, _, Goal) :-
    !.
counted([Goal|Goals], Number, Count, (Goal, protlog_failures:reached(Number, Count), Rest)) :-
    Next is Number + 1,
    counted(Goals, Next, Count, Rest).

:- public reached/2.

reached(Number, Count) :-
    Count = held(Most),
    (   Number > Most
    ->  nb_setarg(1, Count, Number)
    ;   true
    ).

keep_obstacle(Session, Memory, Rule, Held) :-
    clause(Session:rule(Tree, _, P, _, _), Body, Rule),
    conjuncts(Body, Goals),
    term_variables(Tree-P, Given),
    obstacle_after(Held, Goals, Given, Obstacle),
    assertz(Memory:obstacle(Rule, Held, Tree, P, Obstacle)).

% An obstacle is a failure, or fed(Feed, Goal, Whole) where that depends on the solutions of Feed.
% The Given variables will be bound, so they link no goals.
obstacle_after(Held, Goals, Given, Obstacle) :-
    length(Before, Held),
    append(Before, [Goal|_], Goals),
    feeders(Before, Given, [Goal], Feeders),
    (   Feeders == []
    ->  Obstacle = failed([], Goal)
    ;   append(Feeders, [Goal], Linked),
        comma_list(Feed, Feeders),
        comma_list(Whole, Linked),
        Obstacle = fed(Feed, Goal, Whole)
    ).

% The goals that share a variable with Linked, directly or through one another.
feeders(Goals, Given, Linked, Feeders) :-
    include(shares_variable(Given, Linked), Goals, Sharing),
    append(Sharing, Linked, More),
    include(shares_variable(Given, More), Goals, Wider),
    (   Wider == Sharing
    ->  Feeders = Sharing
    ;   feeders(Goals, Given, More, Feeders)
    ).

shares_variable(Given, Left, Right) :-
    term_variables(Left, Variables),
    term_variables(Right, Others),
    member(Variable, Variables),
    among(Variable, Others),
    \+ among(Variable, Given),
    !.

among(Variable, Variables) :-
    member(Other, Variables),
    Other == Variable,
    !.

failure(failed(Steps, Goal), _, failed(Steps, Goal)).
failure(fed(Feed, Goal, Whole), Session, Failure) :-
    (   findall(Feed, limit(2, distinct(Feed, Session:Feed)), [_])
    ->  once(prove(Session, Feed, Steps)),
        Failure = failed(Steps, Goal)
    ;   Failure = failed([], Whole)
    ).
