:- module(protlog_rule_checks,
          [ check_rules/2,              % +Session, -Done
            check_attributes/2          % +Session, -Done
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(dependencies, [conjuncts/2]).
:- use_module(problems, [problem/2, problem_at/3]).
:- use_module(session, [source_clause/5]).

/** <module> Faults that Prolog would run a rules file with, without complaint
*/

%!  check_rules(+Session, -Done) is det.
%
%   @throws problem(Place, Message) for the first slip.

check_rules(Session, done) :-
    forall(source_clause(Session, rule/_, Place, Clause, Names),
           (   slip(Clause, Names, Format, Arguments)
           ->  problem_at(Place, Format, Arguments)
           ;   true
           )),
    (   findall(Place, source_clause(Session, call_threshold/1, Place, _, _), [_, Second|_])
    ->  problem_at(Second, 'there is a call_threshold already. Change that one instead.', [])
    ;   true
    ).

%!  check_attributes(+Session, -Done) is det.
%
%   @throws problem(_, Message) if the rules test an attribute that no example has.

check_attributes(Session, done) :-
    (   source_clause(Session, rule/5, _, (_ :- Body), _),
        conjuncts(Body, Goals),
        member(Goal, Goals),
        subsumes_term(value(_, _, _), Goal),
        arg(2, Goal, Attribute),
        \+ clause(Session:value(_, Attribute, _), _)
    ->  problem('the rules test the attribute ~w, which has no value anywhere in these facts. \c
                 Check its name, or pass --any-evidence to annotate all the same.', [Attribute])
    ;   true
    ).

slip(Clause, Names, Format, Arguments) :-
    (   Clause = (Head :- _)
    ->  true
    ;   Head = Clause
    ),
    (   Head = rule(Tree, _, P, Outcome, Support)
    ->  (   unquoted(Clause, P, Names, Format, Arguments)
        ;   bad_conclusion(Tree, Outcome, Support, Format, Arguments)
        )
    ;   Format = 'a rule has five arguments: rule(Tree, Id, P, Class, Confidence).',
        Arguments = []
    ).

unquoted(Clause, P, Names, Format, [Name]) :-
    term_singletons(Clause, Singletons),
    member(Variable, Singletons),
    Variable \== P,
    member(Name = Named, Names),
    Named == Variable,
    \+ sub_atom(Name, 0, _, _, '_'),
    Format = 'Prolog reads ~w as a variable that matches anything. \c
              If it is a name, put quotes round it; if not, write _.'.

bad_conclusion(curated, Outcome, _, 'a curated rule must name one class, not ~q.', [Outcome]) :-
    nonvar(Outcome),
    memberchk(Outcome, [not(_), only(_), [_|_]]).
bad_conclusion(_, Outcome, Support, 'the confidence ~q is not a number from 0 to 1.', [Support]) :-
    ground(Support),
    \+ is_list(Outcome),
    \+ is_confidence(Support).

is_confidence(record(Record, Confidence)) :-
    is_confidence(Record),
    is_confidence(Confidence).
is_confidence(Right/Seen) :-
    number(Right),
    number(Seen),
    Seen > 0,
    is_confidence_value(Right / Seen).
is_confidence(Support) :-
    number(Support),
    is_confidence_value(Support).

is_confidence_value(Value) :-
    Value >= 0,
    Value =< 1.
