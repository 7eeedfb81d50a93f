:- module(protlog_proof_text,
          [ print_explanation/3,        % +Session, +Explanation, +Detail
            moot/3,                     % +Session, +Explanation, +Decision
            print_steps/3               % +Session, +Steps, +Indent
          ]).
:- use_module(library(apply), [partition/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(calls, [candidate_tree/2, runners_up/3]).
:- use_module(failures, [nearly_held/1]).
:- use_module(wording).

/** <module> Explanations as text
*/

%!  print_explanation(+Session, +Explanation, +Detail) is det.
%
%   Detail is `full`, or `short` to list only the first few of a tree's failed tests.

print_explanation(Session, Explanation, Detail) :-
    Explanation = explanation(P, Answer, _, Learners, Decisions, Votes, Misses),
    answer_text(Session, Explanation, Text),
    format('~w~n', [Text]),
    forall(( Learners = [_, _|_], Answer \= no_call(_), member(Standing, Learners) ),
           ( standing_text(Session, Standing, Line), format('  ~w~n', [Line]) )),
    forall(member(Vote, Votes), print_vote(Session, Vote, Detail)),
    forall(( member(Decision, Decisions),
             ( Detail == full -> true ; \+ moot(Session, Explanation, Decision) )
           ),
           print_decision(Session, Decision, Answer, Detail)),
    print_runners_up(Session, P, Answer, Decisions),
    (   Misses == []
    ->  true
    ;   format('~nThe rules that could have given it:~n'),
        print_some(Misses, Detail, 5, 2, print_miss(Session))
    ).

%!  moot(+Session, +Explanation, +Decision) is nondet.
%
%   One tree of many, the choice among the subclasses of a class that was not called, or a candidate
%   that the answer does not name.

moot(_, _, decision(tree(_), _, _, _, _, _)).
moot(Session, Explanation, decision(under(Parent), _, _, _, _, _)) :-
    arg(1, Explanation, P),
    \+ Session:predict(P, Parent, _).
moot(_, explanation(_, Answer, Calls, _, _, _, _), decision(Tree, _, _, _, _, _)) :-
    candidate_tree(Tree, Class),
    \+ memberchk(Answer, [called(Class), not_called(Class, _), no_call(unsure(Class, _, _))]),
    \+ ( Answer \= not_called(_, _), memberchk(call(Class, _, _), Calls) ).

print_runners_up(Session, P, Answer, Decisions) :-
    (   Answer \= not_called(_, _),
        member(decision(Tree, _, _, _, _, _), Decisions),
        candidate_tree(Tree, _),
        runners_up(Session, P, Ranked),
        Ranked = [_|_]
    ->  format('~nRunners-up:~n'),
        forall(( member(Confidence-Class, Ranked),
                 titled(Session, Class, Title),
                 confidence_text(Confidence, Shown)
               ),
               format('  ~w ~w~n', [Shown, Title]))
    ;   true
    ).

print_decision(Session, decision(Tree, Rule, Outcome, Support, Steps, Failures), Answer, Detail) :-
    (   is_list(Outcome)
    ->  print_leaf(Session, Tree, Rule, Outcome, Support, Detail)
    ;   decision_text(Session, Tree, Outcome, Question),
        support_text(Support, Record),
        format('~n~w~n  by rule ~w, ~w~n', [Question, Rule, Record])
    ),
    partition(subsumes_term(context(_)), Steps, Context, Proof),
    (   Proof == []
    ->  format('  which applies when no earlier rule does~n')
    ;   format('  because~n'),
        print_steps(Session, Proof, 4)
    ),
    (   Context == []
    ->  true
    ;   format('  and this is known too~n'),
        forall(( member(Step, Context), step_text(Session, Step, Text) ), format('    ~w~n', [Text]))
    ),
    (   Failures == []
    ->  true
    ;   Detail == short,
        ( Outcome = not(_), Answer \= no_call(no_claim) ; candidate_tree(Tree, _), Answer == called )
    ->  length(Failures, Count),
        format('  earlier tests that failed: ~d~n', [Count])
    ;   format('  after these tests failed~n'),
        partition(nearly_held, Failures, Near, Others),
        append(Near, Others, Ordered),
        print_some(Ordered, Detail, 3, 4, print_failure(Session))
    ).

print_leaf(Session, Tree, Rule, Counts, Seen, Detail) :-
    format('~nWhich classes? By rule ~w of ~w, it is like ~w training examples:~n', [Rule, Tree, Seen]),
    sort(2, @>=, Counts, Commonest),
    print_some(Commonest, Detail, 4, 4, print_count(Session)),
    forall(( Session:smoothing(Extra), Extra > 0 ),
           format('  (confidences add ~w examples with the classes\' overall frequencies)~n', [Extra])).

print_count(Session, Class-Count) :-
    titled(Session, Class, Title),
    format('    ~w of ~w~n', [Count, Title]).

print_vote(Session, vote(Class, For, Trees, Carriers), Detail) :-
    titled(Session, Class, Title),
    format('~n~d of ~d trees vote for ~w~n', [For, Trees, Title]),
    print_some(Carriers, Detail, 5, 2, print_carrier(Session)).

print_carrier(Session, Count-failed(Steps, Goal)) :-
    !,
    failure_text(Session, failed(Steps, Goal), Text),
    format('  ~d as ~w~n', [Count, Text]).
print_carrier(Session, Count-Step) :-
    format('  ~d by ', [Count]),
    print_steps(Session, [Step], 0).

print_miss(Session, miss(_, Rule, Outcome, Support, Obstacle)) :-
    (   Obstacle == outranked
    ->  Why = 'it holds, but a rule above decided first'
    ;   failure_text(Session, Obstacle, Why)
    ),
    (   Support = record(Record, _)
    ->  true
    ;   Record = Support
    ),
    format('  ~w for ~w (~w): ~w~n', [Rule, Outcome, Record, Why]).

print_failure(Session, Failure) :-
    failure_text(Session, Failure, Text),
    format('    ~w~n', [Text]).

:- meta_predicate print_some(+, +, +, +, 1).

print_some(Items, Detail, Most, Indent, Print) :-
    length(Shown, Most),
    (   Detail == short,
        append(Shown, Hidden, Items),
        Hidden = [_, _|_]
    ->  forall(member(Item, Shown), call(Print, Item)),
        length(Hidden, Count),
        format('~*c... and ~d more~n', [Indent, 0'\s, Count])
    ;   forall(member(Item, Items), call(Print, Item))
    ).

%!  print_steps(+Session, +Steps, +Indent) is det.
%
%   Each goal as Prolog, then its meaning as a comment, then the steps that prove it.

print_steps(Session, Steps, Indent) :-
    forall(member(Step, Steps), print_step(Session, Step, Indent)).

print_step(Session, Step, Indent) :-
    (   Step = absent(Absent)
    ->  Goal = (\+ Absent)
    ;   arg(1, Step, Goal)
    ),
    goal_text(Goal, Source),
    step_text(Session, Step, Meaning),
    (   Meaning == ''
    ->  format('~*c~w~n', [Indent, 0'\s, Source])
    ;   format('~*c~w   % ~w~n', [Indent, 0'\s, Source, Meaning])
    ),
    Deeper is Indent + 2,
    forall(Step = derived(_, Inner), print_steps(Session, Inner, Deeper)).
