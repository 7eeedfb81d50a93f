:- module(protlog_wording,
          [ name_of/3,                  % +Session, +Term, -Name
            titled/3,                   % +Session, +Term, -Text
            goal_text/2,                % +Goal, -Text
            step_text/3,                % +Session, +Step, -Text
            plain_words/3,              % +Session, +Goal, -Text
            part_text/3,                % +Session, +Part, -Text
            failure_text/3,             % +Session, +Failure, -Text
            reason_text/3,              % +Session, +Reason, -Text
            standing_text/3,            % +Session, +Standing, -Text
            answer_text/3,              % +Session, +Explanation, -Text
            decision_text/4,            % +Session, +Tree, +Outcome, -Text
            confidence_text/2,          % +Confidence, -Text
            support_parts/3,            % +Support, -Record, -Confidence
            support_text/2              % +Support, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).

/** <module> The words for goals, proofs and reasons, kept in one place
*/

%!  name_of(+Session, +Term, -Name) is semidet.
%
%   The readable name of a class or descriptor, from the rules file or else the facts.

name_of(Session, Term, Name) :-
    ground(Term),
    (   Session:term_name(Term, Name)
    ;   Session:label(Term, Name)
    ),
    Name \== Term,
    !.

%!  titled(+Session, +Term, -Text) is det.
%
%   A class as `G (Carbohydrate transport)`.

titled(Session, Term, Text) :-
    (   name_of(Session, Term, Name)
    ->  format(atom(Text), '~w (~w)', [Term, Name])
    ;   format(atom(Text), '~w', [Term])
    ).

%!  goal_text(+Goal, -Text) is det.
%
%   Goal as Prolog source, with its variables named A, B, ... or _.

goal_text(Goal, Text) :-
    copy_term_nat(Goal, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    source_text(Copy, Text).

source_text((First, Second), Text) :-
    !,
    maplist(source_text, [First, Second], Parts),
    atomic_list_concat(Parts, ', ', Text).
source_text(Goal, Text) :-
    Options = [quoted(true), numbervars(true), spacing(next_argument)],
    Operand = [priority(699)|Options],
    (   compound(Goal),
        compound_name_arguments(Goal, Name, [Left, Right]),
        current_op(700, xfx, Name)
    ->  format(atom(Text), '~W ~w ~W', [Left, Operand, Name, Right, Operand])
    ;   format(atom(Text), '~W', [Goal, [priority(999)|Options]])
    ).

%!  step_text(+Session, +Step, -Text) is det.
%
%   One step of a proof in plain words, or '' if the goal says all there is.

step_text(Session, absent(Goal), Text) :-
    !,
    failure_text(Session, failed([], Goal), Text).
step_text(Session, Step, Text) :-
    arg(1, Step, Goal),
    (   plain_words(Session, Goal, Words)
    ->  Text = Words
    ;   findall(Name, ( compound(Goal), arg(_, Goal, Term), name_of(Session, Term, Name) ), Names),
        atomic_list_concat(Names, '; ', Text)
    ).

%!  plain_words(+Session, +Goal, -Text) is semidet.
%
%   The sentence that a ground goal stands for, if its predicate has one.

plain_words(Session, Goal, Text) :-
    ground(Goal),
    holds(Session, Goal, Parts),
    !,
    sentence(Session, Parts, Text).

%!  failure_text(+Session, +Failure, -Text) is det.

failure_text(Session, failed([], Goal), Text) :-
    copy_term(Goal, Copy),
    Session:wording(not(Copy), Parts),
    Copy =@= Goal,
    is_list(Parts),
    ground(Parts),
    !,
    sentence(Session, Parts, Text).
failure_text(Session, failed([], Goal), Text) :-
    fails(Template, Parts),
    subsumes_term(Template, Goal),
    Template = Goal,
    ground(Parts),
    Goal =.. [_, _, _|Rest],
    \+ ( member(Argument, Rest), nonvar(Argument) ),
    !,
    sentence(Session, Parts, Text).
failure_text(Session, failed(Steps, Goal), Text) :-
    maplist(premise_text(Session), Steps, Premises),
    denial(Goal, Shown, Words),
    goal_text(Shown, Source),
    atomic_list_concat([Source, Words], ' ', Denial),
    atomic_list_concat(Premises, ' and ', Held),
    (   Premises == []
    ->  Text = Denial
    ;   format(atom(Text), '~w, but ~w', [Held, Denial])
    ).

denial(Goal, Shown, Words) :-
    (   subsumes_term(\+ _, Goal)
    ->  Goal = (\+ Shown),
        Words = holds
    ;   Shown = Goal,
        ( ground(Goal) -> Words = 'is false' ; Words = 'has no solution' )
    ).

premise_text(Session, Step, Text) :-
    arg(1, Step, Goal),
    (   ( Step = absent(_) ; ground(Goal), holds(Session, Goal, _) )
    ->  step_text(Session, Step, Text)
    ;   goal_text(Goal, Text)
    ).

% A rules file words its own predicates, with wording(Goal, Parts) and wording(not(Goal), Parts).
holds(Session, Goal, Parts) :-
    (   Session:wording(Goal, Parts),
        is_list(Parts)
    ;   holds(Goal, Parts)
    ).

holds(blastmatchGo(_, Term, Share), [percent(Share), 'of the close homologs have', term(Term)]).
holds(blastmatchSw(_, Keyword, Share),
      [percent(Share), 'of the close homologs have the keyword', term(Keyword)]).
holds(interpro(_, Entry), ['it has'|Parts]) :-
    domain(Entry, 'a', 'the', Parts).
holds(signature(_, Signature), ['it matches the signature', term(Signature)]).
holds(keyword(_, Keyword), ['it has the keyword', term(Keyword)]).
holds(taxon(_, Taxon), ['it comes from', term(Taxon)]).
holds(value(_, Attribute, Value), [its, Attribute, is, Value]).
holds(tm(_, Segments), ['it has', Segments, 'transmembrane segments']).
holds(pI(_, Point), ['its isoelectric point is', Point]).
holds(mm(_, Daltons), ['its mass is', Daltons, 'Da']).

fails(blastmatchGo(_, Term, _), ['no close homolog has', term(Term)]).
fails(blastmatchSw(_, Keyword, _), ['no close homolog has the keyword', term(Keyword)]).
fails(interpro(_, Entry), [lacks(Entry)]).
fails(value(_, Attribute, _), [its, Attribute, 'has no value']).
fails(signature(_, Signature), ['it does not match the signature', term(Signature)]).
fails(keyword(_, Keyword), ['it lacks the keyword', term(Keyword)]).
fails(taxon(_, Taxon), ['it does not come from', term(Taxon)]).

domain(Entry, Mapped, Plain, Parts) :-
    (   atom(Entry),
        sub_atom(Entry, 0, _, _, 'GO:')
    ->  Parts = [Mapped, 'domain linked to', term(Entry)]
    ;   Parts = [Plain, domain, term(Entry)]
    ).

sentence(Session, Parts, Text) :-
    maplist(part_text(Session), Parts, Texts),
    atomic_list_concat(Texts, ' ', Text).

%!  part_text(+Session, +Part, -Text) is det.
%
%   One part of a sentence. bounds([Operator-Limit, ...]) may stand for a number.

part_text(Session, Part, Text) :-
    (   Part = bounds(Limits),
        Shown = Limit
    ;   Part = percent(bounds(Limits)),
        Shown = percent(Limit)
    ),
    !,
    findall(Bound,
            ( member(Operator-Limit, Limits),
              memberchk(Operator-Words, [(>)-'more than', (>=)-'at least', (<)-'less than', (=<)-'at most']),
              sentence(Session, [Words, Shown], Bound)
            ),
            Bounds),
    atomic_list_concat(Bounds, ' and ', Text).
part_text(Session, lacks(Entry), Text) :-
    !,
    domain(Entry, 'it has no', 'it lacks the', Parts),
    sentence(Session, Parts, Text).
part_text(Session, term(Term), Text) :-
    name_of(Session, Term, Name),
    !,
    format(atom(Text), '"~w" (~w)', [Name, Term]).
part_text(Session, class(Class), Text) :-
    !,
    titled(Session, Class, Text).
part_text(_, percent(Share), Text) :-
    number(Share),
    !,
    Percent is 100 * Share,
    (   ( Percent > 0, Percent < 1 ; Percent > 99, Percent < 100 )
    ->  format(atom(Text), '~2f%', [Percent])
    ;   format(atom(Text), '~0f%', [Percent])
    ).
part_text(_, Part, Text) :-
    (   ( Part = term(Plain) ; Part = percent(Plain) )
    ->  true
    ;   Plain = Part
    ),
    format(atom(Text), '~w', [Plain]).

%!  reason_text(+Session, +Reason, -Text) is det.

reason_text(_, no_claim, 'no rule for any class applies').
reason_text(Session, unsure(Class, Confidence, Threshold), Text) :-
    titled(Session, Class, Title),
    confidence_text(Confidence, Shown),
    format(atom(Text), '~w scores ~w, below the threshold ~w', [Title, Shown, Threshold]).
reason_text(Session, disagreement(Classes), Text) :-
    maplist(titled(Session), Classes, Titles),
    atomic_list_concat(Titles, ' against ', Rivals),
    atom_concat('the trees disagree: ', Rivals, Text).
reason_text(Session, all_declined(Standings), Text) :-
    maplist(standing_text(Session), Standings, Texts),
    atomic_list_concat(Texts, '; ', Text).
reason_text(_, no_evidence, 'no evidence points to any class').
reason_text(_, no_evidence(_), 'no evidence points to this class').
reason_text(_, no_rule(_), 'no rule gives this class').
reason_text(Session, not_chosen(Class), Text) :-
    titled(Session, Class, Title),
    format(atom(Text), 'the rules did not choose ~w', [Title]).

%!  standing_text(+Session, +Standing, -Text) is det.

standing_text(_, answered(Learner), Text) :-
    format(atom(Text), '~w answered', [Learner]).
standing_text(Session, declined(Learner, Reason), Text) :-
    reason_text(Session, Reason, Why),
    format(atom(Text), '~w made no call, as ~w', [Learner, Why]).

%!  answer_text(+Session, +Explanation, -Text) is det.
%
%   The sentence that answers the question.

answer_text(Session, explanation(P, Answer, Calls, _, _, _, _), Text) :-
    findall(Call,
            ( member(call(Class, Confidence, _), Calls),
              titled(Session, Class, Title),
              confidence_text(Confidence, Shown),
              format(atom(Call), '~w, confidence ~w', [Title, Shown])
            ),
            Texts),
    atomic_list_concat(Texts, ' and ', Called),
    answer_format(Answer, Session, Calls, Called, Format, Arguments),
    format(atom(Text), Format, [P|Arguments]).

answer_format(called, Session, _, Called, Format, [Called]) :-
    (   is_regression(Session)
    ->  Format = 'The estimate for ~w is ~w.'
    ;   Format = '~w is called ~w.'
    ).
answer_format(called(Class), Session, Calls, Called, Format, Arguments) :-
    (   memberchk(call(Class, _, _), Calls)
    ->  answer_format(called, Session, Calls, Called, Format, Arguments)
    ;   titled(Session, Class, Title),
        Format = '~w is called ~w, and within it ~w.',
        Arguments = [Title, Called]
    ).
answer_format(no_call(Reason), Session, _, _, '~w has no call: ~w.', [Why]) :-
    reason_text(Session, Reason, Why).
answer_format(not_called(Class, Reason), Session, Calls, Called, Format, Arguments) :-
    titled(Session, Class, Title),
    (   Reason == not_chosen(Class)
    ->  Why = 'the rules did not choose it'
    ;   reason_text(Session, Reason, Why)
    ),
    (   Calls == []
    ->  Format = '~w is not called ~w: ~w.~nIt has no call.',
        Arguments = [Title, Why]
    ;   Format = '~w is not called ~w: ~w.~nIt is called ~w.',
        Arguments = [Title, Why, Called]
    ).

%!  decision_text(+Session, +Tree, +Outcome, -Text) is det.
%
%   The question that a tree is asked, and its answer.

decision_text(_, _, Outcome, 'Which classes?') :-
    is_list(Outcome),
    !.
decision_text(Session, top(Class), Outcome, Text) :-
    ( Outcome == Class -> Reply = 'Yes' ; Outcome == not(Class) -> Reply = 'No' ),
    !,
    titled(Session, Class, Title),
    format(atom(Text), 'Is it ~w? ~w', [Title, Reply]).
decision_text(Session, Tree, Outcome, Text) :-
    (   Outcome = only(_)
    ->  Reply = 'None in particular'
    ;   titled(Session, Outcome, Reply)
    ),
    (   Tree = under(Parent)
    ->  format(atom(Text), 'Which kind of ~w? ~w', [Parent, Reply])
    ;   functor(Tree, candidate, _)
    ->  format(atom(Text), 'Is it ~w?', [Reply])
    ;   is_regression(Session)
    ->  format(atom(Text), 'What value? ~w', [Reply])
    ;   format(atom(Text), 'Which class? ~w', [Reply])
    ).

is_regression(Session) :-
    current_predicate(Session:learned_with/2),
    clause(Session:learned_with(tilde_mode, regression), true).

%!  support_parts(+Support, -Record, -Confidence) is det.
%
%   Support is a confidence, Right/Seen or record(Right/Seen, Confidence). Record is Right/Seen or
%   `none`.

support_parts(record(Record, Stated), Record, Confidence) :-
    !,
    Confidence is float(Stated).
support_parts(Support, Record, Confidence) :-
    Confidence is float(Support),
    (   Support = _/_
    ->  Record = Support
    ;   Record = none
    ).

%!  support_text(+Support, -Text) is det.

support_text(Support, Text) :-
    support_parts(Support, Record, Confidence),
    confidence_text(Confidence, Shown),
    (   Support = record(Right/Seen, _)
    ->  format(atom(Text), 'confidence ~w: ~w of ~w such cases were right', [Shown, Right, Seen])
    ;   Record = Right/Seen
    ->  format(atom(Text), 'right for ~w of ~w training examples (~w)', [Right, Seen, Shown])
    ;   format(atom(Text), 'confidence ~w', [Shown])
    ).

%!  confidence_text(+Confidence, -Text) is det.
%
%   Rounded down, so that 0.749 is not shown as reaching 0.75, nor 0.996 as certain.

confidence_text(Confidence, Text) :-
    format(atom(Text), '~2f', [floor(Confidence * 100 + 1.0e-9) / 100.0]).
