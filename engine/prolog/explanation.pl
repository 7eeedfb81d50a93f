:- module(protlog_explanation,
          [ explanation/4,              % +Session, +P, +Question, -Explanation
            explanation/5               % +Session, +P, +Question, :Wanted, -Explanation
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(calls, [candidate_tree/2, no_call_reason/3, shortfall/3, specific_calls/3, standing/3]).
:- use_module(dependencies, [conjuncts/2]).
:- use_module(failures, [body_failure/3, earlier_failure/5, nearly_held/1]).
:- use_module(problems, [problem/2]).
:- use_module(prover, [prove/3]).
:- use_module(wording, [support_parts/3]).

/** <module> Why a protein got its calls, or did not get a class

An explanation is the one structure from which text, JSON and Prolog output are made:

    explanation(P, Answer, Calls, Learners, Decisions, Votes, Misses)

  - Answer is called, called(Class), no_call(Reason) or not_called(Class, Reason).
  - Calls holds call(Class, Confidence, Rule) for each most specific class.
  - Learners holds answered(Learner) or declined(Learner, Reason) for each learner asked.
  - Decisions holds decision(Tree, Rule, Outcome, Support, Steps, Failures) for each tree asked.
    Steps prove the rule; Failures are the tests that stopped the rules before it; for a tree of
    an ensemble, only the first three. For a candidate class, Steps end with context(Goal) for each
    further piece of evidence that the model's grounds/3 lists.
  - Votes holds, for an ensemble, vote(Class, For, Trees, Carriers) for each class in question:
    For of its Trees give the class at least half of their leaf. Carriers holds Count-Step for
    the facts on which those trees relied, and then Count-Failure for their failed tests.
  - Misses holds miss(Tree, Rule, Outcome, Support, Obstacle) for each rule that could have given
    the class asked about. Obstacle is a failure, or `outranked` if the rule holds.

failures.pl says what a failure is.
*/

%!  explanation(+Session, +P, +Question, -Explanation) is det.
%!  explanation(+Session, +P, +Question, :Wanted, -Explanation) is det.
%
%   Question is `calls` or class(Class). Only the trees with call(Wanted, Explanation, Tree) get a
%   decision; by then, the answer and the calls are known.

:- meta_predicate explanation(+, +, +, 2, -).

explanation(Session, P, Question, Explanation) :-
    explanation(Session, P, Question, any_tree, Explanation).

any_tree(_, _).

explanation(Session, P, Question, Wanted, Explanation) :-
    Explanation = explanation(P, Answer, Calls, Learners, Decisions, Votes, Misses),
    (   ground(P),
        Session:to_judge(P)
    ->  true
    ;   problem('~q is not a protein of these facts. Quote ids that start with a capital.', [P])
    ),
    specific_calls(Session, P, Calls),
    Session:opinions(P, Opinions),
    maplist(standing(Session), Opinions, Learners),
    answer(Question, Session, P, Calls, Answer),
    findall(Decision,
            ( member(opinion(_, Levels, _), Opinions),
              member(Level, Levels),
              member(verdict(Tree, Rule, _, _), Level),
              call(Wanted, Explanation, Tree),
              decision(Session, P, Tree, Rule, Decision)
            ),
            Decisions),
    votes(Answer, Calls, Learners, Decisions, Votes),
    misses(Answer, Session, P, Misses).

answer(calls, Session, P, Calls, Answer) :-
    (   Calls == []
    ->  Session:opinions(P, Opinions),
        no_call_reason(Session, Opinions, Reason),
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
    Session:opinions(P, Opinions),
    Session:deciding_opinion(Opinions, Deciding),
    shortfall(Session, Deciding, Shortfall),
    (   Session:score(P, Class, Confidence),
        Session:call_threshold(Threshold)
    ->  Reason = unsure(Class, Confidence, Threshold)
    ;   clause(Session:rule(Tree, _, _, Outcome, _), _),
        var(Outcome),
        candidate_tree(Tree, _)
    ->  Reason = no_evidence(Class)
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
    clause(Session:rule(_, _, _, Outcome, Support), _),
    gives(Outcome, Support, Class, _).

% A rule names one class, or gives each class of its leaf a share.
gives(Outcome, Support, Class, Record) :-
    (   is_list(Outcome)
    ->  memberchk(Class-Count, Outcome),
        Record = Count/Support
    ;   Outcome = Class,
        Record = Support
    ).

first_unscored(Session, P, Class, Blocker) :-
    (   Session:class_parent(Class, Parent),
        \+ Session:score(P, Parent, _)
    ->  first_unscored(Session, P, Parent, Blocker)
    ;   Blocker = Class
    ).

decision(Session, P, Tree, Rule, decision(Tree, Rule, Outcome, Support, Steps, Failures)) :-
    clause(Session:rule(Tree, Rule, P, Outcome, Support), Deciding, Clause),
    Session:Deciding,
    !,
    once(prove(Session, Deciding, Proof)),
    findall(context(Goal),
            ( candidate_tree(Tree, Class),
              Session:grounds(P, Class, Goal),
              \+ ( member(Step, Proof), arg(1, Step, Goal) )
            ),
            Context),
    append(Proof, Context, Steps),
    (   Tree = tree(_)
    ->  Most = 3
    ;   Most = infinite
    ),
    findall(Failure, limit(Most, earlier_failure(Session, Clause, Tree, P, Failure)), Failures).

votes(Answer, Calls, Learners, Decisions, Votes) :-
    findall(Decision, ( member(Decision, Decisions), arg(1, Decision, tree(_)) ), Leaves),
    findall(Vote,
            ( Leaves = [_|_],
              distinct(Class, in_question(Answer, Calls, Learners, Class)),
              vote(Leaves, Class, Vote)
            ),
            Votes).

in_question(called(Class), _, _, Class).
in_question(not_called(Class, _), _, _, Class).
in_question(_, Calls, Learners, Class) :-
    (   memberchk(answered(hmc), Learners)
    ->  member(call(Class, _, _), Calls)
    ;   memberchk(declined(hmc, unsure(Class, _, _)), Learners)
    ).

vote(Leaves, Class, vote(Class, For, Trees, Carriers)) :-
    length(Leaves, Trees),
    findall(Steps-Failures,
            ( member(decision(_, _, Counts, Seen, Steps, Failures), Leaves),
              memberchk(Class-Count, Counts),
              2 * Count >= Seen
            ),
            Voters),
    length(Voters, For),
    commonest(Step, ( member(Steps-_, Voters), sort(Steps, Once), member(Step, Once), Step = fact(_) ), Held),
    commonest(Failure, ( member(_-Failures, Voters), member(Failure, Failures) ), Failed),
    append(Held, Failed, Carriers).

:- meta_predicate commonest(?, 0, -).

commonest(Item, Goal, Ranked) :-
    findall(Key-Item, ( Goal, variant_sha1(Item, Key) ), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(Count-First, ( member(_-[First|Rest], Groups), length([First|Rest], Count) ), Counted),
    sort(0, @>=, Counted, Ranked).

misses(not_called(Class, Reason), Session, P, Misses) :-
    (   Reason = not_chosen(Blocker)
    ;   Reason = unsure(Blocker, _, _)
    ),
    !,
    findall(Rank-miss(Tree, Rule, Outcome, Support, Obstacle),
            ( distinct(Outcome, member(Outcome, [Blocker, Class])),
              clause(Session:rule(Tree, Rule, P, Given, Seen), Body),
              Tree \= tree(_),
              \+ for_another_family(Session, Tree, Body),
              gives(Given, Seen, Outcome, Support),
              ( is_list(Given) -> 2 * Support >= 1 ; true ),
              \+ ( once(Session:rule(Tree, Fired, P, _, _)), Fired == Rule, Session:score(P, Outcome, _) ),
              (   body_failure(Session, Body, Obstacle)
              ->  true
              ;   Obstacle = outranked
              ),
              nearness(Session, Obstacle, Support, Rank)
            ),
            Ranked),
    sort(1, @>=, Ranked, Nearest),
    findall(Miss, member(_-Miss, Nearest), Misses).
misses(_, _, _, []).

% The rules of candidate(Class, Family) start by asking for that family.
for_another_family(Session, candidate(_, Family), Body) :-
    conjuncts(Body, [First|_]),
    compound(First),
    arg(2, First, Named),
    Named == Family,
    \+ Session:First.

% Rules that are sure enough for a call come first; of those, the ones that nearly apply.
nearness(Session, Obstacle, Support, rank(Sure, Near, Right)) :-
    support_parts(Support, Record, Confidence),
    (   Session:call_threshold(Threshold),
        Confidence >= Threshold
    ->  Sure = 1
    ;   Sure = 0
    ),
    (   ( Obstacle == outranked ; nearly_held(Obstacle) )
    ->  Near = 1
    ;   Near = 0
    ),
    (   Record = Right/_
    ->  true
    ;   Right = 0
    ).
