:- module(protlog_explain,
          [ renderings/5,               % +Session, +P, +Question, +Detail, -Renderings
            add_explain/2               % +Session, -Done
          ]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(calls, [model_goals/2]).
:- use_module(explanation, [explanation/4]).
:- use_module(proof_json, [explanation_json/3]).
:- use_module(proof_text, [print_explanation/3, print_steps/3]).
:- use_module(prover, [prove/3]).
:- use_module(session, [local_predicate/2]).

/** <module> Asking for explanations, from Python and at the prompt
*/

%!  renderings(+Session, +P, +Question, +Detail, -Renderings) is det.
%
%   One explanation as [Text, Json, Source].

renderings(Session, P, Question, Detail, [Text, Json, Source]) :-
    explanation(Session, P, Question, Explanation),
    with_output_to(atom(Text), print_explanation(Session, Explanation, Detail)),
    explanation_json(Session, Explanation, Json),
    copy_term_nat(Explanation, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    format(atom(Source), '~W.~n', [Copy, [quoted(true), numbervars(true), spacing(next_argument)]]).

%!  add_explain(+Session, -Done) is det.
%
%   Define the predicates below in a session, except where its own files use the name.

add_explain(Session, done) :-
    forall(( command(Head, Request), \+ local_predicate(Session, Head) ),
           assertz(Session:(Head :- protlog_explain:request(Session, Request)))).

command(explain(P), print(P, calls)).
command(explain(P, Class), print(P, class(Class))).
command(explanation(P, Explanation), term(P, calls, Explanation)).
command(explanation(P, Class, Explanation), term(P, class(Class), Explanation)).
command(why(Goal), why(Goal)).
command(prove(Goal, Steps), prove(Goal, Steps)).

:- public request/2.

request(Session, print(P, Question)) :-
    request(Session, term(P, Question, Explanation)),
    print_explanation(Session, Explanation, short).
request(Session, term(P, Question, Explanation)) :-
    (   var(P)
    ->  Session:to_judge(P)
    ;   true
    ),
    once(explanation(Session, P, Question, Explanation)).
request(Session, why(Goal)) :-
    prove(Session, Goal, Steps),
    print_steps(Session, Steps, 2).
request(Session, prove(Goal, Steps)) :-
    prove(Session, Goal, Steps).

% The sandbox cannot follow a meta-interpreter, so it is told which goals a request runs.
:- multifile sandbox:safe_meta/2.

sandbox:safe_meta(protlog_explain:request(Session, Request), [Session:Goal]) :-
    atom(Session),
    nonvar(Request),
    (   ( Request = why(Asked) ; Request = prove(Asked, _) )
    ->  Goal = (Asked, term_name(_, _), label(_, _), wording(_, _))
    ;   model_goals(Session, Goals),
        comma_list(Goal, Goals)
    ).
