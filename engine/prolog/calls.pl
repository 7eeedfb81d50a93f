:- module(protlog_calls,
          [ model_goals/2,              % +Session, -Goals
            examples/2,                 % +Session, -Examples
            classes/2,                  % +Session, -Classes
            solutions/4,                % +Session, +Template, +Goal, -Solutions
            set_threshold/3,            % +Session, +Threshold, -Done
            prediction_rows/3,          % +Session, +Examples, -Rows
            prediction_row/3,           % +Session, +P, -Row
            score_rows/3,               % +Session, +Examples, -Rows
            specific_calls/3,           % +Session, +P, -Calls
            runners_up/3,               % +Session, +P, -Ranked
            standing/3,                 % +Session, +Opinion, -Standing
            no_call_reason/3,           % +Session, +Opinions, -Reason
            candidate_tree/2,           % +Tree, -Class
            shortfall/3                 % +Session, +Opinion, -Reason
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(guard, [check_goals/3]).
:- use_module(jobs, [each_item/3, working_on/1]).
:- use_module(stock, [unedited/2]).
:- use_module(wording, [name_of/3, reason_text/3, standing_text/3]).

/** <module> Running a rules file

Calls always come from the file's own predict/3, so they are those that stock SWI-Prolog gives,
whatever has been edited.
*/

%!  model_goals(+Session, -Goals) is det.
%
%   Every goal of a session that predictions and explanations call. The guard must pass them all.

model_goals(_, [ predict(_, _, _), score(_, _, _), to_judge(_), opinions(_, _), makes_call(_),
                 deciding_opinion(_, _), level_claims(_, _), rule(_, _, _, _, _),
                 call_threshold(_), class_parent(_, _), class_or_ancestor(_, _), smoothing(_),
                 term_name(_, _), label(_, _), class_prior(_, _), wording(_, _), pair_evidence(_, _, _),
                 grounds(_, _, _) ]).

%!  examples(+Session, -Examples) is det.

examples(Session, Examples) :-
    findall(P, Session:to_judge(P), Examples).

%!  classes(+Session, -Classes) is det.
%
%   Every class of the model's hierarchy and of its rules.

classes(Session, Classes) :-
    findall(Class,
            (   Session:class_parent(Child, Parent),
                member(Class, [Child, Parent])
            ;   clause(Session:rule(_, _, _, Outcome, _), _),
                ( is_list(Outcome) -> member(Class-_, Outcome) ; Class = Outcome ),
                ground(Class)
            ;   Session:class_prior(Class, _)
            ),
            Found),
    sort(Found, Classes).

%!  solutions(+Session, +Template, +Goal, -Solutions) is det.

solutions(Session, Template, Goal, Solutions) :-
    check_goals(Session, [Goal], _),
    findall(Template, Session:Goal, Solutions).

%!  set_threshold(+Session, +Threshold, -Done) is det.

set_threshold(Session, Threshold, done) :-
    retractall(Session:call_threshold(_)),
    assertz(Session:call_threshold(Threshold)).

%!  prediction_rows(+Session, +Examples, -Rows) is det.
%
%   For each example, the list of its rows without P. Most examples reach the same leaves as an
%   earlier one, and then get the number of places back to it instead.

prediction_rows(Session, Examples, Rows) :-
    trie_new(Seen),
    deciding_goal(Session, P, Decider, Goal),
    findall(Own,
            ( each_item(Examples, Index, P),
              own_rows(Session, Seen, Index, P, Decider-Goal, Own)
            ),
            Rows),
    working_on(paused).

% The rows of P depend on nothing but the Decider that Goal finds.
deciding_goal(Session, P, Decider, Goal) :-
    (   \+ ( unedited(Session, predict/3), unedited(Session, score/3) )
    ->  Goal = fail
    ;   forall(member(Part, [ opinions/2, opinions_of/3, makes_call/1, deciding_opinion/2,
                              verdicts_from/3, tree_verdict/3, level_claims/2, verdict_scores/2,
                              level_score/3 ]),
               unedited(Session, Part)),
        \+ clause(Session:rule(curated, _, _, _, _), _),
        \+ clause(Session:own_opinion(_, _, _, _), _),
        findall(Name-Trees, Session:learner(Name, Trees), [tilde-Trees]),
        is_list(Trees),
        \+ ( member(Tree, Trees), ( \+ ground(Tree) ; candidate_tree(Tree, _) ) )
    ->  Goal = claims_from(Trees, Session, P, Decider)
    ;   Goal = Session:opinions(P, Decider)
    ).

:- public claims_from/4.

% Of what verdicts_from/3 finds, the verdicts that name a class. No row tells the others apart.
claims_from(Trees, Session, P, [Claims|Lower]) :-
    claims(Trees, Session, P, Claims),
    (   Claims = [claim(_, Class, _)]
    ->  claims_from([under(Class)], Session, P, Lower)
    ;   Lower = []
    ).

claims([], _, _, []).
claims([Tree|Trees], Session, P, Claims) :-
    (   ( Session:rule(Tree, Rule, P, Outcome, Support) -> true ),
        \+ ( Outcome = not(_) ; Outcome = only(_) ; Outcome = [_|_] )
    ->  Claims = [claim(Rule, Outcome, Support)|Later]
    ;   Claims = Later
    ),
    claims(Trees, Session, P, Later).

own_rows(Session, Seen, Index, P, Decider-Goal, Back) :-
    ( Session:to_judge(P) -> true ),
    ( call(Goal) -> true ),
    term_size(Decider, Cells),
    Cells < 500,                        % larger ones are seldom repeated
    (   trie_lookup(Seen, Decider, Earlier)
    ->  !,
        Back is Index - Earlier
    ;   trie_insert(Seen, Decider, Index),
        fail
    ).
own_rows(Session, _, _, P, _, Rows) :-
    findall(Row, prediction_row(Session, P, [_|Row]), Rows).

%!  prediction_row(+Session, +P, -Row) is multi.
%
%   [P, Note, Class, Name, Rule, Confidence] for each most specific class called, or [P, Note].

prediction_row(Session, P, Row) :-
    specific_calls(Session, P, Calls),
    Session:opinions(P, Opinions),
    findall(Text, note(Session, Opinions, Calls, Text), Texts),
    atomic_list_concat(Texts, '; ', Note),
    (   Calls == []
    ->  Row = [P, Note]
    ;   member(call(Class, Confidence, Rule), Calls),
        (   name_of(Session, Class, Name)
        ->  true
        ;   Name = ''
        ),
        Row = [P, Note, Class, Name, Rule, Confidence]
    ).

note(Session, Opinions, [], Text) :-
    no_call_reason(Session, Opinions, Reason),
    reason_text(Session, Reason, Text).
note(Session, Opinions, [_|_], Text) :-
    (   Opinions = [_, _|_],
        member(Opinion, Opinions),
        standing(Session, Opinion, Standing),
        standing_text(Session, Standing, Text)
    ;   last(Opinions, Deciding),
        shortfall(Session, Deciding, Reason),
        Reason = unsure(_, Confidence, Threshold),
        ( Deciding = opinion(tilde, _, _) -> true ; 2 * Confidence >= Threshold ),
        reason_text(Session, Reason, Text)
    ).

%!  score_rows(+Session, +Examples, -Rows) is det.
%
%   [P, Class, Confidence, Rule] for each answer of score/3.

score_rows(Session, Examples, Rows) :-
    findall([P, Class, Confidence, Rule],
            ( each_item(Examples, _, P),
              deciding_scores(Session, P, Scores),
              Session:score(P, Class, Confidence),
              scorer(Scores, Class, Rule)
            ),
            Rows),
    working_on(paused).

%!  specific_calls(+Session, +P, -Calls) is det.
%
%   call(Class, Confidence, Rule) for each class called that has no subclass called.

specific_calls(Session, P, Calls) :-
    findall(Class-Confidence, Session:predict(P, Class, Confidence), Found),
    sort(2, @>=, Found, Surest),
    sort(1, @<, Surest, Called),
    deciding_scores(Session, P, Scores),
    findall(call(Class, Confidence, Rule),
            ( member(Class-Confidence, Called),
              \+ ( member(Child-_, Called), Session:class_parent(Child, Class) ),
              scorer(Scores, Class, Rule)
            ),
            Calls).

%!  runners_up(+Session, +P, -Ranked) is det.
%
%   Confidence-Class for the three best classes that are scored but not called. A class gives way
%   to a subclass that is as likely.

runners_up(Session, P, Ranked) :-
    once(Session:call_threshold(Threshold)),
    findall(Confidence-Class,
            ( Session:score(P, Class, Confidence), Confidence < Threshold, Confidence >= 0.01 ),
            Uncalled),
    sort(1, @>=, Uncalled, Surest),
    findall(Confidence-Class,
            limit(3, ( member(Confidence-Class, Surest),
                       \+ ( member(Confidence-Child, Surest), Session:class_parent(Child, Class) )
                     )),
            Ranked).

deciding_scores(Session, P, Scores) :-
    Session:opinions(P, Opinions),
    Session:deciding_opinion(Opinions, opinion(_, _, Scores)).

scorer(Scores, Class, Rule) :-
    (   memberchk(scored(Class, _, Scorer), Scores)
    ->  Rule = Scorer
    ;   Rule = ''
    ).

%!  standing(+Session, +Opinion, -Standing) is det.
%
%   answered(Learner) or declined(Learner, Reason).

standing(Session, Opinion, Standing) :-
    arg(1, Opinion, Learner),
    (   Session:makes_call(Opinion)
    ->  Standing = answered(Learner)
    ;   shortfall(Session, Opinion, Reason),
        Standing = declined(Learner, Reason)
    ).

%!  no_call_reason(+Session, +Opinions, -Reason) is det.
%
%   The shortfall of the one learner, or all_declined(Standings) of several.

no_call_reason(Session, [Opinion], Reason) :-
    !,
    shortfall(Session, Opinion, Reason).
no_call_reason(Session, Opinions, all_declined(Standings)) :-
    maplist(standing(Session), Opinions, Standings).

%!  shortfall(+Session, +Opinion, -Reason) is det.
%
%   Why a learner's calls go no further than they do: unsure(Class, Confidence, Threshold) for
%   the best class that fell short, disagreement(Classes), no_evidence or no_claim.

shortfall(Session, opinion(_, Levels, Scores), Reason) :-
    once(Session:call_threshold(Threshold)),
    findall(Confidence-Class,
            ( member(scored(Class, Confidence, _), Scores), Confidence < Threshold ),
            Unsure),
    sort(1, @>=, Unsure, Ranked),
    (   member(Confidence-Class, Ranked),
        \+ ( Session:class_parent(Class, Parent), memberchk(_-Parent, Ranked) )
    ->  Reason = unsure(Class, Confidence, Threshold)
    ;   last(Levels, Level),
        \+ ( member(verdict(Tree, _, _, _), Level), candidate_tree(Tree, _) ),
        Session:level_claims(Level, Claims),
        Claims = [_, _|_]
    ->  findall(Class, member(verdict(_, _, Class, _), Claims), Classes),
        Reason = disagreement(Classes)
    ;   Levels == [[]],
        Session:pair_evidence(_, _, _)
    ->  Reason = no_evidence
    ;   Reason = no_claim
    ).

%!  candidate_tree(+Tree, -Class) is semidet.
%
%   A tree named candidate(Class, ...) judges that class alone, whatever other trees say.

candidate_tree(Tree, Class) :-
    compound(Tree),
    compound_name_arguments(Tree, candidate, [Class|_]).
