:- encoding(utf8).

% A protlog model. To run it on a fact file:
%
%     swipl rules.pl genome.pl
%     ?- predict(P, Class, Confidence).
%
% Each rule(Tree, Id, P, Outcome, Right/Seen) is a leaf of a decision tree. Within a tree, the
% first rule that holds decides. Right/Seen is its record on the training examples, and its
% confidence. The outcome not(C) rejects a class; only(C) chooses none of its subclasses.
% A rule(Tree, Id, P, [Class-Count, ...], Seen) gives each class listed its share of Seen.
%
% You may edit this file. Rules of the tree `curated` are tried before all the learned ones:
%
%     rule(curated, mine1, P, 'G', 1.0) :- interpro(P, 'IPR000023').

rules_format(2).
learned_with(program, 'protlog 0.1.0').
learned_with(learner, tilde).
learned_with(minimal_cases, 8).
learned_with(heuristic, gainratio).
learned_with(pruning, c45).
learned_with(target, class / 2).
learned_with(examples, 40).
learned_with(facts, ['facts.pl']).
learned_with(bias, 'default.s').
learned_with(interpro_terms, ipr).

% A class is called when its confidence reaches this.
call_threshold(0.75).

% These are false until a fact file says otherwise.
:- multifile((blastmatchGo/3, blastmatchSw/3, class/2, coils/2, description/2, disorder/2, evidence/2, fragment/1, gene/4, genome/2, interpro/2, is_a/2, keyword/2, label/2, mm/2, pI/2, protein/1, reviewed/1, secondary/3, sequence/2, signature/2, subclass/2, taxon/2, tm/2, value/3)).
:- dynamic((blastmatchGo/3, blastmatchSw/3, class/2, coils/2, description/2, disorder/2, evidence/2, fragment/1, gene/4, genome/2, interpro/2, is_a/2, keyword/2, label/2, mm/2, pI/2, protein/1, reviewed/1, secondary/3, sequence/2, signature/2, subclass/2, taxon/2, tm/2, value/3)).
:- discontiguous((blastmatchGo/3, blastmatchSw/3, class/2, coils/2, description/2, disorder/2, evidence/2, fragment/1, gene/4, genome/2, interpro/2, is_a/2, keyword/2, label/2, mm/2, pI/2, protein/1, reviewed/1, secondary/3, sequence/2, signature/2, subclass/2, taxon/2, tm/2, value/3)).

:- discontiguous((rule/5, wording/2)).
:- dynamic((class_parent/2, class_prior/2, own_opinion/4, smoothing/1, term_name/2)).

% Each learner's first trees. The first learner that makes a call answers.
learner(tilde, [top('1'), top('2')]).


% === Is it 1 (Metabolism)? ===

% Metabolism. Training examples: 20 '1'.
rule(top('1'), r1, P, '1', 20/20) :-
    interpro(P, enzyme).

% not('1'). Training examples: 20 not('1').
rule(top('1'), r2, _, not('1'), 20/20).


% === Is it 2? ===

% not('2'). Training examples: 20 not('2').
rule(top('2'), r3, P, not('2'), 20/20) :-
    interpro(P, enzyme).

% '2'. Training examples: 20 '2'.
rule(top('2'), r4, _, '2', 20/20).


% === Which kind of 1 (Metabolism)? ===

% Sugars. Training examples: 10 '1.10'.
rule(under('1'), r5, P, '1.10', 10/10) :-
    interpro(P, kinase).                        % Sugar kinase

% '1.1'. Training examples: 10 '1.1'.
rule(under('1'), r6, _, '1.1', 10/10).


% === Which kind of 2? ===

% '2.1'. Training examples: 10 '2.1'.
rule(under('2'), r7, P, '2.1', 10/10) :-
    interpro(P, porin).

% only('2'). Training examples: 10 only('2').
rule(under('2'), r8, _, only('2'), 10/10).


% === Classes and names ===

class_parent('1.1', '1').
class_parent('1.10', '1').
class_parent('2.1', '2').

term_name('1', 'Metabolism').
term_name('1.10', 'Sugars').
term_name(kinase, 'Sugar kinase').


% === How rules become calls ===

known_example(P) :-
    protein(P).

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
