:- module(protlog_explanation,
          [ explanation/4               % +Session, +P, +Question, -Explanation
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(calls, [specific_calls/3, shortfall/3]).
:- use_module(dependencies, [conjuncts/2]).
:- use_module(problems, [problem/2]).
:- use_module(prover, [prove/3]).

/** <module> Why a protein got its calls, or did not get a class

An explanation is the one structure from which text, JSON and Prolog output are made:

    explanation(P, Answer, Calls, Decisions, Misses)

  - Answer is called, called(Class), no_call(Reason) or not_called(Class, Reason).
  - Calls holds call(Class, Confidence, Rule) for each most specific class.
  - Decisions holds decision(Tree, Rule, Outcome, Support, Steps, Failures) for each tree asked.
    Steps prove the rule; Failures are the tests that stopped the rules before it.
  - Misses holds miss(Tree, Rule, Outcome, Support, Obstacle) for each rule that could have given
    the class asked about. Obstacle is a failure, or `outranked` if the rule holds.

A failure is failed(Steps, Goal): Steps hold, and then Goal does not.
*/

%!  explanation(+Session, +P, +Question, -Explanation) is det.
%
%   Question is `calls` or class(Class).

explanation(Session, P, Question, explanation(P, Answer, Calls, Decisions, Misses)) :-
    (   ground(P),
        Session:to_judge(P)
    ->  true
    ;   problem('~q is not a protein of these facts. Quote ids that start with a capital.', [P])
    ),
    specific_calls(Session, P, Calls),
    Session:verdicts(P, Levels),
    findall(Decision,
            ( member(Level, Levels),
              member(verdict(Tree, _, _, _), Level),
              decision(Session, P, Tree, Decision)
            ),
            Decisions),
    answer(Question, Session, P, Calls, Answer),
    misses(Answer, Session, P, Misses).

answer(calls, Session, P, Calls, Answer) :-
    (   Calls == []
    ->  shortfall(Session, P, Reason),
        Answer = no_call(Reason)
    ;   Answer = called
    ).
answer(class(Class), Session, P, _, Answer) :-
    (   \+ ground(Class)
    ->  problem('name one class. Quote those that start with a capital.', [])
    ;   Session:predict(P, Class, _)
    ->  Answer = called(Class)
    ;   why_not(Session, P, Class, Reason),
        Answer = not_called(Class, Reason)
    ).

why_not(Session, P, Class, Reason) :-
    shortfall(Session, P, Shortfall),
    (   Session:score(P, Class, _)
    ->  Reason = Shortfall
    ;   \+ ( Session:class_or_ancestor(Named, Class), concludes(Session, Named) )
    ->  Reason = no_rule(Class)
    ;   first_unscored(Session, P, Class, Blocker),
        (   Shortfall = disagreement(Classes),
            memberchk(Blocker, Classes)
        ->  Reason = Shortfall
        ;   Reason = not_chosen(Blocker)
        )
    ).

concludes(Session, Class) :-
    clause(Session:rule(_, _, _, Class, _), _).

first_unscored(Session, P, Class, Blocker) :-
    (   Session:class_parent(Class, Parent),
        \+ Session:score(P, Parent, _)
    ->  first_unscored(Session, P, Parent, Blocker)
    ;   Blocker = Class
    ).

decision(Session, P, Tree, decision(Tree, Rule, Outcome, Support, Steps, Failures)) :-
    findall(rule(Id, Named, Counts)-Body,
            clause(Session:rule(Tree, Id, P, Named, Counts), Body),
            Rules),
    append(Earlier, [rule(Rule, Outcome, Support)-Deciding|_], Rules),
    prove(Session, Deciding, Steps),
    !,
    findall(Failure,
            distinct(Failure, ( member(_-Failing, Earlier), failure(Session, Failing, Failure) )),
            Failures).

misses(not_called(Class, not_chosen(Blocker)), Session, P, Misses) :-
    !,
    findall(Rank-miss(Tree, Rule, Outcome, Support, Obstacle),
            ( distinct(Outcome, member(Outcome, [Blocker, Class])),
              clause(Session:rule(Tree, Rule, P, Outcome, Support), Body),
              (   failure(Session, Body, Obstacle)
              ->  true
              ;   Obstacle = outranked
              ),
              nearness(Session, Obstacle, Support, Rank)
            ),
            Ranked),
    sort(1, @>=, Ranked, Nearest),
    findall(Miss, member(_-Miss, Nearest), Misses).
misses(_, _, _, []).

% Rules that are sure enough for a call come first; of those, the ones that nearly apply.
nearness(Session, Obstacle, Support, rank(Sure, Near, Right)) :-
    (   Session:call_threshold(Threshold),
        Support >= Threshold
    ->  Sure = 1
    ;   Sure = 0
    ),
    (   Obstacle = failed([], _)
    ->  Near = 0
    ;   Near = 1
    ),
    (   subsumes_term(_/_, Support)
    ->  Support = Right/_
    ;   Right = 0
    ).

%!  failure(+Session, +Body, -Failure) is semidet.
%
%   The first goal of Body after which no solution is left, with the earlier goals that feed it.
%   If those have one solution it is shown; if several, the failure is that of them all.

failure(Session, Body, Failure) :-
    conjuncts(Body, Goals),
    append(Before, [Goal|_], Goals),
    conjunction(Before, Held),
    \+ Session:(Held, Goal),
    !,
    feeders(Before, [Goal], Feeders),
    append(Feeders, [Goal], Linked),
    conjunction(Feeders, Feed),
    findall(Feed, limit(2, distinct(Feed, Session:Feed)), Solutions),
    (   Solutions = [_]
    ->  once(prove(Session, Feed, Steps)),
        Failure = failed(Steps, Goal)
    ;   conjunction(Linked, Whole),
        Failure = failed([], Whole)
    ),
    !.

% The goals that share a variable with Linked, directly or through one another.
feeders(Goals, Linked, Feeders) :-
    include(shares_variable(Linked), Goals, Sharing),
    append(Sharing, Linked, More),
    include(shares_variable(More), Goals, Wider),
    (   Wider == Sharing
    ->  Feeders = Sharing
    ;   feeders(Goals, More, Feeders)
    ).

shares_variable(Left, Right) :-
    term_variables(Left, Variables),
    term_variables(Right, Others),
    member(Variable, Variables),
    member(Other, Others),
    Variable == Other,
    !.

conjunction([], true).
conjunction([Goal|Goals], Conjunction) :-
    (   Goals == []
    ->  Conjunction = Goal
    ;   Conjunction = (Goal, Rest),
        conjunction(Goals, Rest)
    ).
