:- module(protlog_proof_json,
          [ explanation_json/3          % +Session, +Explanation, -Json
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(calls, [runners_up/3]).
:- use_module(wording).

/** <module> Explanations in the shape of JSON

An object is json([Key-Value, ...]) and null is json(null). Python writes the text.
*/

%!  explanation_json(+Session, +Explanation, -Json) is det.

explanation_json(Session, Explanation, json(Pairs)) :-
    Explanation = explanation(P, Answer, Calls, Learners, Decisions, Votes, Misses),
    answer_text(Session, Explanation, Text),
    Answer =.. [Kind|Arguments],
    answer_parts(Kind, Arguments, Class, Reason),
    maplist(call_json(Session), Calls, CallsJson),
    maplist(decision_json(Session), Decisions, DecisionsJson),
    maplist(standing_json(Session), Learners, LearnersJson),
    maplist(vote_json(Session), Votes, VotesJson),
    maplist(miss_json(Session), Misses, MissesJson),
    runners_up(Session, P, Ranked),
    findall(json([class-Runner, confidence-Confidence]), member(Confidence-Runner, Ranked), RunnersJson),
    Pairs = [ protein-P, class-Class, answer-Kind, reason-Reason, text-Text, calls-CallsJson,
              learners-LearnersJson, decisions-DecisionsJson, votes-VotesJson, misses-MissesJson,
              runners_up-RunnersJson ].

answer_parts(called, [], json(null), json(null)).
answer_parts(called, [Class], Class, json(null)).
answer_parts(no_call, [Reason], json(null), Name) :-
    functor(Reason, Name, _).
answer_parts(not_called, [Class, Reason], Class, Name) :-
    functor(Reason, Name, _).

call_json(Session, call(Class, Confidence, Rule),
          json([class-Class, name-Name, confidence-Confidence, rule-Rule])) :-
    (   name_of(Session, Class, Name)
    ->  true
    ;   Name = json(null)
    ).

standing_json(Session, Standing, json([learner-Learner, standing-Kind, text-Text])) :-
    Standing =.. [Kind, Learner|_],
    standing_text(Session, Standing, Text).

vote_json(Session, vote(Class, For, Trees, Carriers),
          json([class-Class, for-For, trees-Trees, carriers-CarriersJson])) :-
    maplist(carrier_json(Session), Carriers, CarriersJson).

carrier_json(Session, Count-Carrier, json([trees-Count|Pairs])) :-
    (   Carrier = failed(_, _)
    ->  failure_json(Session, Carrier, json(Failure)),
        Pairs = [kind-failed|Failure]
    ;   step_json(Session, Carrier, json(Pairs))
    ).

decision_json(Session, decision(Tree, Rule, Outcome, Support, Steps, Failures), json(Pairs)) :-
    maplist(step_json(Session), Steps, StepsJson),
    maplist(failure_json(Session), Failures, FailuresJson),
    decision_text(Session, Tree, Outcome, Text),
    (   is_list(Outcome)
    ->  format(atom(Record), 'like ~w training examples', [Support])
    ;   support_text(Support, Record)
    ),
    rule_pairs(Tree, Rule, Outcome, Support, Pairs,
               [text-Text, record-Record, proof-StepsJson, failed-FailuresJson]).

miss_json(Session, miss(Tree, Rule, Outcome, Support, Obstacle), json(Pairs)) :-
    (   Obstacle == outranked
    ->  Failure = json(null)
    ;   failure_json(Session, Obstacle, Failure)
    ),
    rule_pairs(Tree, Rule, Outcome, Support, Pairs, [failed-Failure]).

rule_pairs(Tree, Rule, Counts, Seen, Pairs, Rest) :-
    is_list(Counts),
    !,
    Pairs = [tree-Tree, rule-Rule, counts-json(Counts), seen-Seen|Rest].
rule_pairs(Tree, Rule, Outcome, Support, Pairs, Rest) :-
    support_parts(Support, Record, Confidence),
    (   Record = Right/Seen
    ->  true
    ;   Right = json(null),
        Seen = json(null)
    ),
    Pairs = [ tree-Tree, rule-Rule, outcome-Outcome, confidence-Confidence, right-Right, seen-Seen
            | Rest ].

step_json(Session, Step, json([kind-Kind, goal-Source, text-Text, proof-Inner])) :-
    Step =.. [Kind, Goal|More],
    goal_text(Goal, Source),
    step_text(Session, Step, Text),
    (   More = [Steps]
    ->  maplist(step_json(Session), Steps, Inner)
    ;   Inner = []
    ).

failure_json(Session, Failure, json([goal-Source, text-Text, held-Held])) :-
    Failure = failed(Steps, Goal),
    goal_text(Goal, Source),
    failure_text(Session, Failure, Text),
    maplist(step_json(Session), Steps, Held).
