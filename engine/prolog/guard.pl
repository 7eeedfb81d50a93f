:- module(protlog_guard,
          [ check_goals/3,              % +Session, +Goals, -Done
            clear_once/2                % +Session, +Goal
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module(library(prolog_format), [format_types/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(sandbox), [safe_goal/1]).
:- use_module(library(solution_sequences), []).
:- use_module(problems, [problem_at/3]).
:- use_module(session, [declared/3, local_predicate/2, trusted/1, source_clause/5]).

/** <module> Refusing goals that could run programs, touch files or change the database

library(sandbox) follows a goal through every clause that it can reach. It is made for servers
that give each visitor a private database, so some of what it allows is withdrawn here.
*/

:- initialization(narrow_sandbox).

narrow_sandbox :-
    wrap_predicate(sandbox:safe_primitive(Goal), protlog, Allowed,
                   ( protlog_guard:refuse_withdrawn(Goal), ( protlog_guard:harmless(Goal) ; Allowed ) )),
    wrap_predicate(sandbox:safe_meta(Meta, Called), protlog, AllowedMeta,
                   (   protlog_guard:refuse_withdrawn(Meta),
                       ( protlog_guard:rule_goals(Meta, Called) ; AllowedMeta )
                   )).

:- public refuse_withdrawn/1, harmless/1, rule_goals/2.

% A model can have 100,000 rules, far more than the sandbox can follow one by one. Nearly all of
% their goals look up a fact or compare two numbers, so it is shown only the others.
rule_goals(Session:rule(_, _, _, _, _), []) :-
    nb_current(protlog_checking_rules, Session),
    !.
rule_goals(Session:rule(_, _, _, _, _), Goals) :-
    once(source_clause(Session, rule/5, _, _, _)),
    b_setval(protlog_checking_rules, Session),  % undone if this check is abandoned
    trie_new(Plain),
    forall(( member(Name/Arity, [(>)/2, (<)/2, (>=)/2, (=<)/2, true/0])
           ; local_predicate(Session, Head),
             predicate_property(Session:Head, number_of_rules(0)),
             functor(Head, Name, Arity)
           ),
           ignore(trie_insert(Plain, Name/Arity, plain))),
    trie_new(Seen),
    findall(Session:Goal,
            ( clause(Session:rule(_, _, _, _, _), Body),
              telling_goal(Body, Plain, Goal),
              trie_insert(Seen, Goal)
            ),
            Goals).

% Neither once/1 nor \+/1 can be redefined, so each is as safe as its goal.
telling_goal(Body, Plain, Goal) :-
    (   \+ callable(Body)
    ->  Goal = Body
    ;   Body = (First, Second)
    ->  ( telling_goal(First, Plain, Goal) ; telling_goal(Second, Plain, Goal) )
    ;   ( Body = once(Inner) ; Body = (\+ Inner) )
    ->  telling_goal(Inner, Plain, Goal)
    ;   functor(Body, Name, Arity),
        \+ trie_lookup(Plain, Name/Arity, _),
        Goal = Body
    ).

refuse_withdrawn(Qualified) :-
    (   Qualified = Module:Goal
    ->  true
    ;   Module = system,
        Goal = Qualified
    ),
    (   module_property(Module, class(Class)),
        Class \== user,
        withdrawn(Goal)
    ->  throw(error(permission_error(call, sandboxed, Goal), _))
    ;   true
    ).

withdrawn(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name,
              [ assert, asserta, assertz, retract, retractall, abolish_all_tables,
                '$wrap_tabled', '$moded_wrap_tabled', use_module, load_files, set_prolog_flag,
                set_prolog_stack, sleep, abort, undo,
                print_message, message_to_string, debug,    % messages can hold goals
                setarg, nb_setarg, nb_linkarg               % could alter a goal after its check
              ]).
withdrawn(term_string(_, _, _)).        % takes write options too
withdrawn(format(Format, _)) :-
    takes_write_options(Format).
withdrawn(format(_, Format, _)) :-
    takes_write_options(Format).

% ~W takes write options, and one of those names a goal to call.
takes_write_options(Format) :-
    ground(Format),
    format_types(Format, Types),
    memberchk(list, Types).

:- multifile sandbox:safe_meta/2.

% These count or collect with nb_setarg/3, on terms of their own.
sandbox:safe_meta(solution_sequences:distinct(Goal), [Goal]).
sandbox:safe_meta(solution_sequences:distinct(_, Goal), [Goal]).
sandbox:safe_meta(solution_sequences:limit(_, Goal), [Goal]).
sandbox:safe_meta(solution_sequences:offset(_, Goal), [Goal]).
sandbox:safe_meta(solution_sequences:call_nth(Goal, _), [Goal]).

harmless(Session:Goal) :-
    known_clearance(Session, Goal, true).
harmless(Qualified) :-
    Qualified = Module:Goal,
    functor(Goal, Name, Arity),
    memberchk(Module:Name/Arity,
              [ system:nl/0, system:tab/1, system:put_char/1, system:write/1, system:writeq/1,
                system:print/1, system:write_canonical/1, system:wildcard_match/2,
                prolog_listing:portray_clause/1, pcre:re_match/2, pcre:re_matchsub/4 ]).

%!  clear_once(+Session, +Goal) is det.
%
%   If Goal's predicate is the session's own and safe whatever its arguments, later checks need not
%   follow it again, until more clauses or directives are loaded.

:- dynamic clearance/4.                 % Session, most general goal, generation, whether safe

clear_once(Session, Goal) :-
    (   ( trusted(Session) ; \+ local_predicate(Session, Goal) ; known_clearance(Session, Goal, _) )
    ->  true
    ;   generation(Now),
        functor(Goal, Name, Arity),
        functor(General, Name, Arity),
        (   \+ \+ catch(safe_goal(Session:General), error(_, _), fail)
        ->  Safe = true
        ;   Safe = false
        ),
        retractall(clearance(Session, General, _, _)),
        assertz(clearance(Session, General, Now, Safe))
    ).

known_clearance(Session, Goal, Safe) :-
    clearance(Session, Goal, Then, Safe),
    generation(Then).

generation(Clauses-Directives) :-
    predicate_property(source_clause(_, _, _, _, _), last_modified_generation(Clauses)),
    predicate_property(declared(_, _, _), last_modified_generation(Directives)).

%!  check_goals(+Session, +Goals, -Done) is det.
%
%   @throws problem(Place, Message) unless the session is trusted or all Goals are safe.

check_goals(Session, _, done) :-
    trusted(Session),
    !.
check_goals(Session, [First, Second|Others], done) :-
    % Together, what they all reach is followed once. One by one, the culprit can be named.
    foldl(and_apart, [First, Second|Others], true, All),
    \+ \+ catch(safe_goal(Session:All), error(_, _), fail),
    !.
check_goals(Session, Goals, done) :-
    forall(member(Goal, Goals),
           catch(safe_goal(Session:Goal), error(Formal, Context),
                 refuse(Formal, Context, Session:Goal))).

and_apart(Goal, Earlier, (Earlier, Copy)) :-
    copy_term(Goal, Copy).

refuse(permission_error(call, sandboxed, Goal), Context, Checked) :-
    !,
    culprit(Checked, Goal, Context, Culprit, Place),
    problem_at(Place, '~q could run programs, touch files or change the database, so nothing \c
                       was run. Remove it, or pass --trust if you trust its author.', [Culprit]).
refuse(instantiation_error, Context, Checked) :-
    !,
    culprit(Checked, call(_), Context, _, Place),
    problem_at(Place, 'a goal here is only known when it runs, so it cannot be checked. \c
                       Write the goal out, or pass --trust if you trust its author.', []).
refuse(Formal, Context, _) :-
    Formal = existence_error(procedure, Goal),
    !,
    indicator(Goal, Indicator),
    throw(error(existence_error(procedure, Indicator), Context)).
refuse(Formal, Context, _) :-
    throw(error(Formal, Context)).

% Name the goal that the user wrote, not the one deep in a library that was refused.
culprit(Session:Checked, Goal, Context, Culprit, Place) :-
    (   subsumes_term(sandbox(_, _), Context)
    ->  arg(2, Context, Callers)
    ;   Callers = []
    ),
    (   member(Suspect, [Goal|Callers]),
        indicator(Suspect, Culprit),
        (   source_clause(Session, _, Place, (_ :- Body), _)
        ;   Body = Checked,
            Place = nowhere
        ),
        sub_term(Written, Body),
        callable(Written),
        indicator(Written, Name/_),
        Culprit = Name/_
    ->  true
    ;   indicator(Goal, Culprit),
        Place = nowhere
    ).

indicator(Qualified, Name/Arity) :-
    (   Qualified = _:Goal,
        callable(Goal)
    ->  true
    ;   Goal = Qualified
    ),
    functor(Goal, Name, Arity).
