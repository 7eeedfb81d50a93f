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
    verdicts(P, Levels),
    verdict_scores(Levels, Scores),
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

%!  verdicts(+P, -Levels) is det.
%
%   What the trees say of P: a list of verdict(Tree, Rule, Outcome, Confidence) for each level,
%   from the top down. The next level is asked only if just one tree names a class.

verdicts(P, Levels) :-
    (   tree_verdict(P, curated, _)
    ->  Trees = [curated]
    ;   first_trees(Trees)
    ),
    verdicts_from(Trees, P, Levels).

verdicts_from(Trees, P, Levels) :-
    findall(Verdict, ( lists:member(Tree, Trees), tree_verdict(P, Tree, Verdict) ), Level),
    (   Level == []
    ->  Levels = []
    ;   level_claims(Level, [verdict(_, _, Class, _)])
    ->  Levels = [Level|Lower],
        verdicts_from([under(Class)], P, Lower)
    ;   Levels = [Level]
    ).

tree_verdict(P, Tree, verdict(Tree, Rule, Outcome, Confidence)) :-
    rule(Tree, Rule, P, Outcome, Support),
    !,
    Confidence is float(Support).

level_claims([], []).
level_claims([Verdict|Verdicts], Claims) :-
    (   arg(3, Verdict, Outcome),
        ( Outcome = not(_) ; Outcome = only(_) )
    ->  Claims = Later
    ;   Claims = [Verdict|Later]
    ),
    level_claims(Verdicts, Later).

%!  verdict_scores(+Levels, -Scores) is det.
%
%   scored(Class, Confidence, Rule) for each class named and each of its ancestors. A class is
%   never surer than its parent.

verdict_scores(Levels, Scores) :-
    findall(Scored, level_score(Levels, 1.0, Scored), All),
    sort(2, @>=, All, Surest),
    sort(1, @<, Surest, Scores).

level_score([Level|Lower], Ceiling, Scored) :-
    level_claims(Level, [verdict(_, Rule, Named, Own)]),
    Confidence is min(Ceiling, Own),
    (   class_or_ancestor(Named, Class),
        Scored = scored(Class, Confidence, Rule)
    ;   level_score(Lower, Confidence, Scored)
    ).

class_or_ancestor(Class, Class).
class_or_ancestor(Class, Ancestor) :-
    class_parent(Class, Parent),
    class_or_ancestor(Parent, Ancestor).
