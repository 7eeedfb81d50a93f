:- module(protlog_rule_index,
          [ index_rules/2               % +Session, -Done
          ]).
:- use_module(library(lists), [member/2, nth1/3, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(dependencies, [called_goal/2, conjuncts/2]).
:- use_module(session, [local_predicate/2, private_module/2, source_clause/5]).

/** <module> Making a loaded model fast without changing its answers

Prolog tries a tree's rules one after another, and a tree can have thousands. Most need a fact
such as interpro(P, 'IPR000023'), and a protein has few facts. So each rule is filed under one fact
that it needs, and a protein's own facts say which rules are worth trying.
*/

%!  index_rules(+Session, -Done) is det.
%
%   Afterwards rule/5 gives the same answers in the same order, and each thread remembers its last
%   answer of opinions/2, which one row of predictions asks for several times.

index_rules(Session, done) :-
    findall(rule(Tree, Id, P, Outcome, Support)-Body,
            clause(Session:rule(Tree, Id, P, Outcome, Support), Body),
            Rules),
    (   forall(member(Rule, Rules), movable(Rule))
    ->  private_module(Session, Index),
        dynamic([Index:numbered/2, Index:probe/3, Index:unfiled/2, Index:tree/2]),
        findall(Key-Number,
                ( nth1(Number, Rules, Rule), file_rule(Session, Index, Number, Rule, Key) ),
                Unfiled),
        keysort(Unfiled, Sorted),
        group_pairs_by_key(Sorted, ByTree),
        forall(member(Key-Numbers, ByTree), chain(Numbers, Index, Key)),
        forall(merging(Clause), assertz(Index:Clause)),
        Head = rule(Tree, _, P, _, _),
        wrap_predicate(Session:Head, protlog, Scan,
                       ( ground(Tree-P) -> term_hash(Tree, Hash), Index:tree(Hash, Head) ; Scan ))
    ;   true
    ),
    wrap_predicate(Session:opinions(Example, Opinions), protlog, Compute,
                   protlog_rule_index:remembered(Example, Opinions, Compute)).

% A cut would no longer reach the rules after it.
movable(rule(Tree, _, _, _, _)-Body) :-
    ground(Tree),
    \+ ( called_goal(Body, Goal), Goal == ! ).

% Succeeds, with the key of the rule's tree, only for a rule that needs no particular fact.
file_rule(Session, Index, Number, Head-Body, Key) :-
    Head = rule(Tree, _, P, _, _),
    tree_key(Index, Tree, Key),
    assertz(Index:(numbered(Number, Head) :- Session:Body)),
    (   needed_fact(Session, P, Body, Indicator, Constant)
    ->  drawer(Session, Index, Key, Indicator, Drawer),
        Filed =.. [Drawer, Constant, Number],
        assertz(Index:Filed),
        fail
    ;   true
    ).

% Keys may collide. That only adds rules whose heads then do not match.
tree_key(Index, Tree, Key) :-
    term_hash(Tree, Hash),
    Key is -1 - Hash,
    (   clause(Index:tree(Hash, _), _)
    ->  true
    ;   Head = rule(_, _, P, _, _),
        assertz(Index:(tree(Hash, Head) :-
                           findall(Found, probe(Key, P, Found), Numbers),
                           sort(Numbers, Filed),
                           in_order(Filed, Key, Number),
                           numbered(Number, Head)))
    ).

% unfiled(Key, First) and unfiled(Number, Next) link a tree's unfiled rules in order.
chain([], _, _).
chain([Number|Numbers], Index, Previous) :-
    assertz(Index:unfiled(Previous, Number)),
    chain(Numbers, Index, Number).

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

% A predicate for each tree and kind of fact, so that a constant alone finds its rules.
drawer(Session, Index, Key, Name/Arity, Drawer) :-
    atomic_list_concat([Key, Name, Arity], /, Drawer),
    (   current_predicate(Index:Drawer/2)
    ->  true
    ;   functor(Fact, Name, Arity),
        arg(1, Fact, P),
        arg(2, Fact, Constant),
        Filed =.. [Drawer, Constant, Number],
        assertz(Index:(probe(Key, P, Number) :- Session:Fact, Filed))
    ).

% The filed rules merged with the unfiled ones that come after Previous. Each index gets these
% clauses, since a call into a module that is only known at run time is slow.
merging((in_order(Filed, Previous, Number) :-
            (   unfiled(Previous, Next)
            ->  merged(Filed, Next, Number)
            ;   lists:member(Number, Filed)
            ))).
merging((merged(Filed, Next, Number) :-
            (   Filed = [First|Later],
                First @< Next
            ->  ( Number = First ; merged(Later, Next, Number) )
            ;   ( Number = Next ; in_order(Filed, Next, Number) )
            ))).

:- public remembered/3.

remembered(P, Opinions, _) :-
    nb_current(protlog_opinions, Last-Known),
    Last == P,
    !,
    Opinions = Known.
remembered(P, Opinions, Compute) :-
    once(Compute),
    nb_setval(protlog_opinions, P-Opinions).
