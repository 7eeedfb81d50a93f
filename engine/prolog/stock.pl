:- module(protlog_stock,
          [ unedited/2                  % +Session, +Indicator
          ]).
:- use_module(session, [source_clause/5]).

/** <module> The clauses of a rules file whose meaning some shortcuts rely on

A file in which they differ, whether edited or of another version, is run without the shortcut.
*/

%!  unedited(+Session, +Indicator) is semidet.

unedited(Session, Indicator) :-
    findall(Clause, source_clause(Session, Indicator, _, Clause, _), Clauses),
    stock(Indicator, Stock),
    Clauses =@= Stock.

% These learn of a protein only through opinions/2.
stock(predict/3,
      [ (predict(P, Class, Sure) :- score(P, Class, Sure), call_threshold(Least), Sure >= Least) ]).
stock(score/3,
      [ (score(P, Class, Sure) :- to_judge(P), opinions(P, Opinions),
                                  deciding_opinion(Opinions, opinion(_, _, Scores)),
                                  lists:member(scored(Class, Sure, _), Scores)) ]).
% With one learner and no curated rule, these learn of it only through verdicts_from/3.
stock(opinions/2,
      [ (opinions(P, Opinions) :-
            (   tree_verdict(P, curated, _)
            ->  Learners = [curated-[curated]]
            ;   findall(Name-Trees, learner(Name, Trees), Learners)
            ),
            opinions_of(Learners, P, Opinions)) ]).
stock(opinions_of/3,
      [ (opinions_of([Name-Trees|Learners], P, [Opinion|Later]) :-
            Opinion = opinion(Name, Levels, Scores),
            (   own_opinion(Name, P, Levels, Scores)
            ->  true
            ;   verdicts_from(Trees, P, Levels),
                ( Name == hmc -> vote_scores(Levels, Scores) ; verdict_scores(Levels, Scores) )
            ),
            (   ( Learners == [] ; makes_call(Opinion) )
            ->  Later = []
            ;   opinions_of(Learners, P, Later)
            )) ]).
stock(tree_verdict/3,
      [ (tree_verdict(P, Tree, verdict(Tree, Rule, Outcome, Support)) :-
            once(rule(Tree, Rule, P, Outcome, Support))) ]).
% These heed only the verdicts that name a class.
stock(verdicts_from/3,
      [ (verdicts_from(Trees, P, Levels) :-
            findall(V, ( lists:member(Tree, Trees), tree_verdict(P, Tree, V) ), Level),
            (   Level == []
            ->  Levels = []
            ;   level_claims(Level, [verdict(_, _, Class, _)])
            ->  Levels = [Level|Lower], verdicts_from([under(Class)], P, Lower)
            ;   Levels = [Level]
            )) ]).
stock(level_claims/2,
      [ level_claims([], []),
        (level_claims([V|Verdicts], Claims) :-
            (   arg(3, V, Outcome), ( Outcome = not(_) ; Outcome = only(_) ; Outcome = [_|_] )
            ->  Claims = Later
            ;   Claims = [V|Later]
            ),
            level_claims(Verdicts, Later))
      ]).
stock(verdict_scores/2,
      [ (verdict_scores(Levels, Scores) :- findall(S, level_score(Levels, 1.0, S), All),
                                           sort(2, @>=, All, Surest), sort(1, @<, Surest, Scores)) ]).
stock(level_score/3,
      [ (level_score([Level|Lower], Ceiling, S) :-
            level_claims(Level, [verdict(_, Rule, Named, Support)]),
            ( Support = record(_, Stated) -> true ; Stated = Support ),
            Sure is min(Ceiling, float(Stated)),
            (   class_or_ancestor(Named, Class), S = scored(Class, Sure, Rule)
            ;   level_score(Lower, Sure, S)
            )) ]).
stock(makes_call/1,
      [ (makes_call(opinion(_, _, Scores)) :-
            call_threshold(Least), lists:member(scored(_, Sure, _), Scores), Sure >= Least, !) ]).
stock(deciding_opinion/2,
      [ (deciding_opinion([First|Others], Opinion) :-
            ( lists:member(Other, Others), makes_call(Other) -> Opinion = Other ; Opinion = First )) ]).
% Given a protein, these ask about no other. Given none, they list protein/1 in order.
stock(known_example/1, [(known_example(P) :- protein(P))]).
stock(to_judge/1,
      [ (to_judge(P) :- ground(P), !, once(known_example(P))),
        (to_judge(Q) :- findall(E, known_example(E), Found),
                        lists:list_to_set(Found, Examples),
                        lists:member(Q, Examples))
      ]).
% Given a protein that has a genome, these find only proteins of that genome.
stock(neighbour/2,
      [ (neighbour(P, Q) :- gene(P, C, Rank, _), member(Step, [-1, 1]), Next is Rank + Step,
                            other_gene(P, Q, C, Next, _)) ]).
stock(same_operon/2,
      [ (same_operon(P, Q) :- gene(P, C, Rank, S), member(Step, [-1, 1]),
                              along_strand(3, P, C, Rank, Step, S, Q)) ]).
stock(along_strand/7,
      [ (along_strand(Reach, P, C, Rank, Step, S, Q) :-
            Reach > 0, Next is Rank + Step, other_gene(P, Here, C, Next, S),
            ( Q = Here ; Left is Reach - 1, along_strand(Left, P, C, Next, Step, S, Q) )) ]).
stock(other_gene/5,
      [ (other_gene(P, Q, C, Rank, S) :-
            gene(Q, C, Rank, S), Q \== P, \+ ( genome(P, _), \+ ( genome(P, G), genome(Q, G) ) )) ]).
