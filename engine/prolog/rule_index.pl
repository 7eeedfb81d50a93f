:- module(protlog_rule_index,
          [ index_rules/2               % +Session, -Done
          ]).
:- use_module(library(lists), [append/2, member/2, nth1/3, reverse/2]).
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
    (   \+ many_small_trees(Session),
        findall(rule(Tree, Id, P, Outcome, Support)-Body,
                clause(Session:rule(Tree, Id, P, Outcome, Support), Body),
                Rules),
        forall(member(Rule, Rules), movable(Rule))
    ->  private_module(Session, Index),
        build_index(Rules, Session, Index),
        Head = rule(Tree, _, P, _, _),
        wrap_predicate(Session:Head, protlog, Scan,
                       ( ground(Tree-P) -> term_hash(Tree, Hash), Index:tree(Hash, Head) ; Scan ))
    ;   true
    ),
    wrap_predicate(Session:opinions(Example, Opinions), protlog, Compute,
                   protlog_rule_index:remembered(Example, Opinions, Compute)).

% As Spearmint's are, whose rules Prolog's own index finds by their tree.
many_small_trees(Session) :-
    findall(Tree, clause(Session:rule(Tree, _, _, _, _), _), All),
    sort(All, Trees),
    length(All, Rules),
    length(Trees, Count),
    Count > max(1000, Rules / 4).

% A cut would no longer reach the rules after it.
movable(rule(Tree, _, _, _, _)-Body) :-
    ground(Tree),
    \+ ( called_goal(Body, Goal), Goal == ! ).

% Trees may share a hash. That only adds rules whose heads then do not match.
build_index(Rules, Session, Index) :-
    dynamic([Index:filed/2, Index:probe/3, Index:tree/2]),
    findall(Hash-Unfiled,
            ( nth1(Number, Rules, Head-Body),
              arg(1, Head, Tree),
              term_hash(Tree, Hash),
              (   file_rule(Session, Index, Hash, Number, Head-Body)
              ->  Unfiled = []
              ;   Unfiled = [Number-(Head :- Session:Body)]
              )
            ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, ByTree),
    forall(member(Hash-Lists, ByTree), ( append(Lists, Unfiled), add_tree(Index, Hash, Unfiled) )).

file_rule(Session, Index, Hash, Number, Head-Body) :-
    arg(3, Head, P),
    needed_fact(Session, P, Body, Indicator, Constant),
    drawer(Session, Index, Hash, Indicator, Drawer),
    Filed =.. [Drawer, Constant, Number],
    assertz(Index:Filed),
    assertz(Index:(filed(Number, Head) :- Session:Body)).

add_tree(Index, Hash, Unfiled) :-
    Head = rule(_, _, P, _, _),
    merged(Unfiled, Index, Filed, Head, Merge),
    assertz(Index:(tree(Hash, Head) :-
                       findall(Number, probe(Hash, P, Number), Found), sort(Found, Filed), Merge)).

% Merge tries the rules numbered in Filed and the unfiled ones, all in order. Each unfiled rule
% becomes a clause that first tries the filed rules before it, and last calls the next such clause.
merged([], _, Filed, Head, ( lists:member(Number, Filed), filed(Number, Head) )).
merged([Own-(Concluded :- Body)|Unfiled], Index, Given, Asked, unfiled(Own, Given, Asked)) :-
    merged(Unfiled, Index, Filed, Head, Rest),
    assertz(Index:(unfiled(Own, Filed, Head) :-
                       (   Filed = [First|Later],
                           First @< Own
                       ->  ( filed(First, Head) ; unfiled(Own, Later, Head) )
                       ;   ( Head = Concluded, Body ; Rest )
                       ))).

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
drawer(Session, Index, Hash, Name/Arity, Drawer) :-
    atomic_list_concat([Hash, Name, Arity], /, Drawer),
    (   current_predicate(Index:Drawer/2)
    ->  true
    ;   functor(Fact, Name, Arity),
        arg(1, Fact, P),
        arg(2, Fact, Constant),
        Filed =.. [Drawer, Constant, Number],
        assertz(Index:(probe(Hash, P, Number) :- Session:Fact, Filed))
    ).

:- public remembered/3.

remembered(P, Opinions, _) :-
    nb_current(protlog_opinions, Last-Known),
    Last == P,
    !,
    Opinions = Known.
remembered(P, Opinions, Compute) :-
    once(Compute),
    nb_setval(protlog_opinions, P-Opinions).
