%!  predict(?P, ?Class, ?Confidence) is nondet.
%
%   Every class that is called for P, ancestors included.

predict(P, Class, Confidence) :-
    score(P, Class, Confidence),
    call_threshold(Threshold),
    Confidence >= Threshold.

%!  score(?P, ?Class, ?Confidence) is nondet.
%
%   Every class that the trees propose for P, however unsure they are.

score(P, Class, Confidence) :-
    to_judge(P),
    opinions(P, Opinions),
    deciding_opinion(Opinions, opinion(_, _, Scores)),
    lists:member(scored(Class, Confidence, _), Scores).

%!  to_judge(?P) is nondet.
%
%   Each example once, in the order of the facts.

to_judge(P) :-
    ground(P),
    !,
    once(known_example(P)).
to_judge(P) :-
    findall(Example, known_example(Example), Found),
    lists:list_to_set(Found, Examples),
    lists:member(P, Examples).

%!  opinions(+P, -Opinions) is det.
%
%   opinion(Learner, Levels, Scores) for each learner in turn, until one makes a call. Levels has a
%   list of verdict(Tree, Rule, Outcome, Support) for each step down the hierarchy. Scores has
%   scored(Class, Confidence, Rule) for each class proposed, and never a class surer than its parent.

opinions(P, Opinions) :-
    (   tree_verdict(P, curated, _)
    ->  Learners = [curated-[curated]]
    ;   findall(Name-Trees, learner(Name, Trees), Learners)
    ),
    opinions_of(Learners, P, Opinions).

opinions_of([Name-Trees|Learners], P, [Opinion|Later]) :-
    Opinion = opinion(Name, Levels, Scores),
    (   own_opinion(Name, P, Levels, Scores)
    ->  true
    ;   verdicts_from(Trees, P, Levels),
        (   Name == hmc
        ->  vote_scores(Levels, Scores)
        ;   verdict_scores(Levels, Scores)
        )
    ),
    (   ( Learners == [] ; makes_call(Opinion) )
    ->  Later = []
    ;   opinions_of(Learners, P, Later)
    ).

makes_call(opinion(_, _, Scores)) :-
    call_threshold(Threshold),
    lists:member(scored(_, Confidence, _), Scores),
    Confidence >= Threshold,
    !.

%!  deciding_opinion(+Opinions, -Opinion) is det.
%
%   The one that makes a call, or else the first.

deciding_opinion([First|Others], Opinion) :-
    (   lists:member(Other, Others),
        makes_call(Other)
    ->  Opinion = Other
    ;   Opinion = First
    ).

% The next level is asked only if just one tree names a class.
verdicts_from(Trees, P, Levels) :-
    findall(Verdict, ( lists:member(Tree, Trees), tree_verdict(P, Tree, Verdict) ), Level),
    (   Level == []
    ->  Levels = []
    ;   level_claims(Level, [verdict(_, _, Class, _)])
    ->  Levels = [Level|Lower],
        verdicts_from([under(Class)], P, Lower)
    ;   Levels = [Level]
    ).

tree_verdict(P, Tree, verdict(Tree, Rule, Outcome, Support)) :-
    once(rule(Tree, Rule, P, Outcome, Support)).

level_claims([], []).
level_claims([Verdict|Verdicts], Claims) :-
    (   arg(3, Verdict, Outcome),
        ( Outcome = not(_) ; Outcome = only(_) ; Outcome = [_|_] )
    ->  Claims = Later
    ;   Claims = [Verdict|Later]
    ),
    level_claims(Verdicts, Later).

verdict_scores(Levels, Scores) :-
    findall(Scored, level_score(Levels, 1.0, Scored), All),
    sort(2, @>=, All, Surest),
    sort(1, @<, Surest, Scores).

level_score([Level|Lower], Ceiling, Scored) :-
    level_claims(Level, [verdict(_, Rule, Named, Support)]),
    (   Support = record(_, Stated)
    ->  true
    ;   Stated = Support
    ),
    Confidence is min(Ceiling, float(Stated)),
    (   class_or_ancestor(Named, Class),
        Scored = scored(Class, Confidence, Rule)
    ;   level_score(Lower, Confidence, Scored)
    ).

class_or_ancestor(Class, Class).
class_or_ancestor(Class, Ancestor) :-
    class_parent(Class, Parent),
    class_or_ancestor(Parent, Ancestor).

% A class's confidence is its share of the leaf, averaged over the trees.
vote_scores([], []).
vote_scores([Verdicts], Scores) :-
    findall(Class-Share, ( lists:member(Verdict, Verdicts), leaf_share(Verdict, Class, Share) ), All),
    keysort(All, Sorted),
    pairs:group_pairs_by_key(Sorted, Votes),
    length(Verdicts, Trees),
    (   Verdicts = [verdict(_, Only, _, _)]
    ->  Rule = Only
    ;   Rule = vote
    ),
    findall(scored(Class, Confidence, Rule),
            ( lists:member(Class-Shares, Votes),
              lists:sum_list(Shares, Sum),
              Confidence is round(Sum / Trees * 1.0e9) / 1.0e9
            ),
            Scores).

leaf_share(verdict(_, _, Counts, Seen), Class, Share) :-
    lists:member(Class-Count, Counts),
    (   smoothing(Extra),
        class_prior(Class, Prior)
    ->  Share is (Count + Extra * Prior) / (Seen + Extra)
    ;   Share is Count / Seen
    ).
