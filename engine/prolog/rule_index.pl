:- module(protlog_rule_index,
          [ index_rules/2               % +Session, -Done
          ]).
:- use_module(library(lists), [member/2, nth1/3, reverse/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(dependencies, [called_goal/2, conjuncts/2]).
:- use_module(session, [local_predicate/2, source_clause/5]).

/** <module> Making a loaded model fast without changing its answers

Prolog tries a tree's rules one after another, and a tree can have thousands. Most need a fact
such as interpro(P, 'IPR000023'), and a protein has few facts. So each rule is filed under one fact
that it needs, and a protein's own facts say which rules are worth trying.
*/

%!  index_rules(+Session, -Done) is det.
%
%   Afterwards rule/5 gives the same answers in the same order, and each thread remembers its last
%   answer of verdicts/2, which one row of predictions asks for several times.

index_rules(Session, done) :-
    findall(rule(Tree, Id, P, Outcome, Support)-Body,
            clause(Session:rule(Tree, Id, P, Outcome, Support), Body),
            Rules),
    (   forall(member(Rule, Rules), movable(Rule))
    ->  dynamic([Session:'numbered rule'/2, Session:'filed rule'/4, Session:'worth trying'/3]),
        forall(nth1(Number, Rules, Rule), file_rule(Session, Number, Rule)),
        Head = rule(_, _, _, _, _),
        wrap_predicate(Session:Head, protlog, Scan, protlog_rule_index:indexed(Session, Head, Scan))
    ;   true
    ),
    wrap_predicate(Session:verdicts(Example, Levels), protlog, Compute,
                   protlog_rule_index:remembered(Example, Levels, Compute)).

% A cut would no longer reach the rules after it.
movable(rule(Tree, _, _, _, _)-Body) :-
    ground(Tree),
    \+ ( called_goal(Body, Goal), Goal == ! ).

file_rule(Session, Number, Head-Body) :-
    Head = rule(Tree, _, P, _, _),
    assertz(Session:('numbered rule'(Number, Head) :- Body)),
    (   needed_fact(Session, P, Body, Name/Arity, Constant)
    ->  add_probe(Session, Name/Arity),
        assertz(Session:'filed rule'(Constant, Name, Tree, Number))
    ;   assertz(Session:'worth trying'(Tree, _, Number))
    ).

% The last is taken because the earlier goals are shared with the neighbouring rules.
needed_fact(Session, P, Body, Name/Arity, Constant) :-
    conjuncts(Body, Goals),
    reverse(Goals, LastFirst),
    member(Goal, LastFirst),
    compound(Goal),
    compound_name_arguments(Goal, Name, [Key, Constant|_]),
    Key == P,
    atomic(Constant),
    local_predicate(Session, Goal),
    predicate_property(Session:Goal, number_of_rules(0)),
    functor(Goal, Name, Arity),
    functor(Any, Name, Arity),
    \+ ( source_clause(Session, Name/Arity, _, Any, _), \+ ground(Any) ),
    !.

add_probe(Session, Name/Arity) :-
    functor(Fact, Name, Arity),
    arg(1, Fact, P),
    arg(2, Fact, Constant),
    Head = 'worth trying'(Tree, P, Number),
    Body = (Fact, 'filed rule'(Constant, Name, Tree, Number)),
    (   clause(Session:Head, Body)
    ->  true
    ;   assertz(Session:(Head :- Body))
    ).

:- public indexed/3, remembered/3.

indexed(Session, Head, Scan) :-
    Head = rule(Tree, _, P, _, _),
    (   ground(Tree-P)
    ->  findall(Number, Session:'worth trying'(Tree, P, Number), Found),
        sort(Found, Numbers),
        member(Number, Numbers),
        Session:'numbered rule'(Number, Head)
    ;   call(Scan)
    ).

remembered(P, Levels, _) :-
    nb_current(protlog_verdicts, Last-Known),
    Last == P,
    !,
    Levels = Known.
remembered(P, Levels, Compute) :-
    once(Compute),
    nb_setval(protlog_verdicts, P-Levels).
