:- module(protlog_dependencies,
          [ dependencies/3,             % +Session, +Goals, -Dependencies
            called_goal/2,              % +Body, -Goal
            conjuncts/2,                % +Body, -Goals
            written_predicates/2,       % +Session, -Predicates
            source_text/3               % +Session, +Indicators, -Text
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(listing), [portray_clause/3]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module(session, [source_clause/5, declared/3, local_predicate/2]).

/** <module> What a goal needs in order to run
*/

% Library predicates are looked up in this empty module, so that no session imports them.
:- set_module(protlog_libraries:base(system)).

%!  dependencies(+Session, +Goals, -Dependencies) is det.
%
%   Dependencies is dependencies(Local, Unknown, Pure). Local lists the session's predicates that
%   Goals can reach, and Unknown the undefined ones as unknown(Indicator, Place). Pure is `true`
%   if binding an argument before the call can only select among the answers.

dependencies(Session, Goals, dependencies(Local, Unknown, Pure)) :-
    reached(written, Session, Goals, Written),
    (   ( memberchk(call/1, Written) ; memberchk(clause/2, Written) )
    ->  reached(named, Session, Goals, Reached)
    ;   Reached = Written
    ),
    findall(I, ( member(I, Reached), is_local(Session, I) ), Local),
    ord_subtract(Reached, Local, Others),
    findall(unknown(I, Place),
            ( member(I, Others), \+ is_library(Session, I), first_use(Session, I, Place) ),
            Unknown),
    (   forall(member(I, Others), pure(I))
    ->  Pure = true
    ;   Pure = false
    ).

reached(How, Session, Goals, Reached) :-
    findall(Indicator, ( member(Goal, Goals), uses(How, Session, Goal, Indicator) ), Used),
    sort(Used, Start),
    closure(Start, How, Session, Start, Reached).

closure([], _, _, Reached, Reached) :-
    !.
closure(Fresh, How, Session, Seen0, Reached) :-
    findall(Callee, ( member(Caller, Fresh), callee(How, Session, Caller, Callee) ), Callees),
    sort(Callees, Sorted),
    ord_subtract(Sorted, Seen0, Next),
    ord_union(Seen0, Next, Seen),
    closure(Next, How, Session, Seen, Reached).

% A model's rules are many, so what they call is remembered until any clause is loaded.
:- dynamic rule_callees/3.

callee(written, Session, rule/5, Callee) :-
    !,
    predicate_property(source_clause(_, _, _, _, _), last_modified_generation(Now)),
    (   rule_callees(Session, Now, Callees)
    ->  true
    ;   findall(Each, written_callee(written, Session, rule/5, Each), All),
        sort(All, Callees),
        retractall(rule_callees(_, _, _)),
        assertz(rule_callees(Session, Now, Callees))
    ),
    member(Callee, Callees).
callee(How, Session, Caller, Callee) :-
    written_callee(How, Session, Caller, Callee).

written_callee(How, Session, Caller, Callee) :-
    source_clause(Session, Caller, _, (_ :- Body), _),
    uses(How, Session, Body, Callee).

% Once a goal is held in a variable, any predicate that is so much as named may be called.
uses(_, _, Body, Indicator) :-
    called_indicator(Body, Indicator).
uses(named, Session, Body, Name/Arity) :-
    sub_term(Part, Body),
    callable(Part),
    functor(Part, Name, Least),
    current_predicate(Session:Name/Arity),
    Arity >= Least.

first_use(Session, Indicator, Place) :-
    (   source_clause(Session, _, Place, (_ :- Body), _),
        called_indicator(Body, Indicator)
    ->  true
    ;   Place = nowhere
    ).

called_indicator(Body, Indicator) :-
    called_goal(Body, Goal),
    (   var(Goal)
    ->  Indicator = call/1
    ;   functor(Goal, Name, Arity),
        Indicator = Name/Arity
    ).

%!  called_goal(+Body, -Goal) is nondet.
%
%   Goal is Body or a goal inside it, through control constructs and meta-predicates.

called_goal(Body, Body) :-
    var(Body),
    !.
called_goal((First, Second), Goal) :-
    !,
    (   called_goal(First, Goal)
    ;   called_goal(Second, Goal)
    ).
called_goal(Body, Goal) :-
    callable(Body),
    (   Goal = Body
    ;   inner_goal(Body, Inner),
        called_goal(Inner, Goal)
    ).

inner_goal(_:Goal, Goal) :-
    !.
inner_goal(aggregate(Function, Goal, _, _), Goal) :-     % the bias language's, not the library's
    atom(Function),
    callable(Goal),
    !.
inner_goal(Lambda, Goal) :-
    compound(Lambda),
    compound_name_arguments(Lambda, >>, [_, Goal|_]),
    !.
inner_goal(Body, Goal) :-
    compound(Body),
    compound_name_arity(Body, Name, Arity),
    meta_specification(Name, Arity, Specification),
    Specification \== none,
    arg(Position, Specification, Kind),
    arg(Position, Body, Closure),
    closure_goal(Kind, Closure, Goal).

% Remembered, since a model may hold a million goals of a few predicates.
:- dynamic known_specification/3.

meta_specification(Name, Arity, Specification) :-
    (   known_specification(Name, Arity, Known)
    ->  Specification = Known
    ;   functor(Head, Name, Arity),
        (   predicate_property(protlog_libraries:Head, meta_predicate(Specification))
        ->  true
        ;   Specification = none
        ),
        assertz(known_specification(Name, Arity, Specification))
    ).

closure_goal(Kind, Closure, Closure) :-
    var(Closure),
    !,
    (   integer(Kind)
    ;   memberchk(Kind, [^, //])
    ).
closure_goal(^, Closure, Goal) :-
    !,
    (   Closure = _^Inner
    ->  closure_goal(^, Inner, Goal)
    ;   Goal = Closure
    ).
closure_goal(//, Closure, Goal) :-
    !,
    dcg_translate_rule((nonterminal --> Closure), (_ :- Goal)).
closure_goal(Extra, Closure, Goal) :-
    integer(Extra),
    callable(Closure),
    strip_module(Closure, _, Plain),
    Plain =.. Parts,
    length(More, Extra),
    append(Parts, More, All),
    Goal =.. All.

%!  conjuncts(+Body, -Goals) is det.
%
%   The goals that must all hold for Body to hold, in order, taken out of any once/1.

conjuncts(Body, Goals) :-
    conjuncts(Body, Goals, []).

conjuncts(Goal) -->
    (   { var(Goal) }
    ->  [Goal]
    ;   { Goal = (First, Second) }
    ->  conjuncts(First),
        conjuncts(Second)
    ;   { Goal = once(Inner) }
    ->  conjuncts(Inner)
    ;   [Goal]
    ).

is_local(Session, Name/Arity) :-
    functor(Head, Name, Arity),
    local_predicate(Session, Head).

is_library(_, (:)/2) :-
    !.
is_library(Session, Name/Arity) :-
    functor(Head, Name, Arity),
    (   predicate_property(protlog_libraries:Head, visible)
    ->  true
    ;   current_predicate(Session:Name/Arity)
    ).

pure(Name/Arity) :-
    memberchk(Name/Arity,
              [ true/0, fail/0, false/0, (;)/2, (=)/2, (is)/2, (<)/2, (=<)/2, (>)/2, (>=)/2,
                (=:=)/2, (=\=)/2, member/2, between/3, length/2 ]).

%!  written_predicates(+Session, -Predicates) is det.
%
%   Each predicate that a program file defines, as written(Indicator, Place, Shared). Shared is
%   `true` if it is declared multifile, so that fact files may add to it.

written_predicates(Session, Predicates) :-
    findall(Indicator-Place, source_clause(Session, Indicator, Place, _, _), Pairs),
    sort(1, @<, Pairs, Firsts),
    findall(written(Indicator, Place, Shared),
            ( member(Indicator-Place, Firsts),
              (   declared(Session, multifile, Indicator)
              ->  Shared = true
              ;   Shared = false
              )
            ),
            Predicates).

%!  source_text(+Session, +Indicators, -Text:string) is det.
%
%   The clauses of these predicates, after the directives that they may rely on. Text was read
%   under the flag double_quotes, and is written out in a form that needs none.

source_text(Session, Indicators, Text) :-
    with_output_to(string(Text),
                   forall(source_term(Session, Indicators, Term, Names),
                          portray_clause(current_output, Term, [variable_names(Names)]))).

source_term(Session, _, (:- Directive), []) :-
    declared(Session, directive, Directive),
    \+ memberchk(Directive, [table(_), op(_, _, _), set_prolog_flag(double_quotes, _)]).
source_term(Session, Indicators, Term, Names) :-
    member(Indicator, Indicators),
    (   once(declared(Session, table, Indicator-Tabled)),
        Term = (:- table(Tabled)),
        Names = []
    ;   source_clause(Session, Indicator, _, Term, Names)
    ).
