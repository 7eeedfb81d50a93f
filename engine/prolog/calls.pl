:- module(protlog_calls,
          [ model_goals/2,              % +Session, -Goals
            examples/2,                 % +Session, -Examples
            solutions/4,                % +Session, +Template, +Goal, -Solutions
            set_threshold/3,            % +Session, +Threshold, -Done
            prediction_rows/3,          % +Session, +Examples, -Rows
            score_rows/3,               % +Session, +Examples, -Rows
            specific_calls/3,           % +Session, +P, -Calls
            shortfall/3                 % +Session, +P, -Reason
          ]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(jobs, [each_item/3, working_on/1]).
:- use_module(wording, [name_of/3, reason_text/3]).

/** <module> Running a rules file

Calls always come from the file's own predict/3, so they are those that stock SWI-Prolog gives,
whatever has been edited.
*/

%!  model_goals(+Session, -Goals) is det.
%
%   Every goal of a session that predictions and explanations call. The guard must pass them all.

model_goals(_, [ predict(_, _, _), score(_, _, _), to_judge(_), verdicts(_, _),
                 verdict_scores(_, _), level_claims(_, _), rule(_, _, _, _, _),
                 call_threshold(_), class_parent(_, _), class_or_ancestor(_, _),
                 term_name(_, _), label(_, _), learned_with(_, _), rules_format(_),
                 evidence(_, _), interpro(_, _) ]).

%!  examples(+Session, -Examples) is det.

examples(Session, Examples) :-
    findall(P, Session:to_judge(P), Examples).

%!  solutions(+Session, +Template, +Goal, -Solutions) is det.

solutions(Session, Template, Goal, Solutions) :-
    findall(Template, Session:Goal, Solutions).

%!  set_threshold(+Session, +Threshold, -Done) is det.

set_threshold(Session, Threshold, done) :-
    retractall(Session:call_threshold(_)),
    assertz(Session:call_threshold(Threshold)).

%!  prediction_rows(+Session, +Examples, -Rows) is det.
%
%   [P, Note, Class, Name, Rule, Confidence] for each most specific class called, or [P, Note].

prediction_rows(Session, Examples, Rows) :-
    findall(Row, ( each_item(Examples, _, P), prediction_row(Session, P, Row) ), Rows),
    working_on(paused).

prediction_row(Session, P, Row) :-
    specific_calls(Session, P, Calls),
    (   shortfall(Session, P, Reason),
        ( Calls == [] ; Reason = unsure(_, _, _) )
    ->  reason_text(Session, Reason, Note)
    ;   Note = ''
    ),
    (   Calls == []
    ->  Row = [P, Note]
    ;   member(call(Class, Confidence, Rule), Calls),
        (   name_of(Session, Class, Name)
        ->  true
        ;   Name = ''
        ),
        Row = [P, Note, Class, Name, Rule, Confidence]
    ).

%!  score_rows(+Session, +Examples, -Rows) is det.
%
%   [P, Class, Confidence, Rule] for each answer of score/3.

score_rows(Session, Examples, Rows) :-
    findall([P, Class, Confidence, Rule],
            ( each_item(Examples, _, P),
              Session:score(P, Class, Confidence),
              deciding_rule(Session, P, Class, Rule)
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
    findall(call(Class, Confidence, Rule),
            ( member(Class-Confidence, Called),
              \+ ( member(Child-_, Called), Session:class_parent(Child, Class) ),
              deciding_rule(Session, P, Class, Rule)
            ),
            Calls).

deciding_rule(Session, P, Class, Rule) :-
    Session:verdicts(P, Levels),
    Session:verdict_scores(Levels, Scores),
    (   memberchk(scored(Class, _, Scorer), Scores)
    ->  Rule = Scorer
    ;   Rule = ''
    ).

%!  shortfall(+Session, +P, -Reason) is det.
%
%   Why the calls for P go no deeper than they do: unsure(Class, Confidence, Threshold),
%   disagreement(Classes) or no_claim.

shortfall(Session, P, Reason) :-
    Session:verdicts(P, Levels),
    once(Session:call_threshold(Threshold)),
    (   member(Level, Levels),
        Session:level_claims(Level, [verdict(_, _, Class, Confidence)]),
        Confidence < Threshold
    ->  Reason = unsure(Class, Confidence, Threshold)
    ;   last(Levels, Level),
        Session:level_claims(Level, Claims),
        Claims = [_, _|_]
    ->  findall(Class, member(verdict(_, _, Class, _), Claims), Classes),
        Reason = disagreement(Classes)
    ;   Reason = no_claim
    ).
