:- module(protlog_locality,
          [ shared_reads/3,             % +Session, +Output, -Reads
            tested_atoms/3              % +Session, +Indicators, -Tested
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(dependencies, [called_goal/2, conjuncts/2, dependencies/3]).
:- use_module(session, [local_predicate/2, source_clause/5]).
:- use_module(stock, [unedited/2]).

/** <module> Which facts a rules file reads only of the protein that it is judging

An argument is a *carrier* if every call that can be reached gives it that protein. Every argument
is first taken for one, and those that some call gives anything else are struck off until none is.
A predicate whose first argument is a carrier can be split by protein without changing any answer.

The context bias leads from a protein to its neighbours. If shards are whole genomes, a neighbour
is as good as the protein itself.
*/

%!  shared_reads(+Session, +Output, -Reads) is det.
%
%   Reads is reads(Scope, Reached, Shared): the predicates that making the Output, `calls` or
%   `proofs`, can reach, and those of them that may be read of something outside the Scope, `protein`
%   or `genome`. It is `unknown` if the rules list their examples in their own way, or choose goals
%   as they run.

shared_reads(Session, Output, reads(Scope, Reached, Shared)) :-
    findall(Goal, entry(Output, _, Goal), Goals),
    dependencies(Session, Goals, dependencies(Reached, _, _)),
    forall(member(Indicator, [to_judge/1, known_example/1]), unedited(Session, Indicator)),
    findall(Part, ( member(Part, Reached), gene_order(Part) ), Parts),
    (   Parts \== [],
        forall(member(Part, Parts), unedited(Session, Part))
    ->  Scope = genome
    ;   Scope = protein
    ),
    findall(Call, call_site(Session, Output, Scope, Reached, Call), Found),
    sort(Found, Calls),
    \+ memberchk(hidden, Calls),
    !,
    findall(Callee, member(Callee-_, Calls), Callees),
    sort(Callees, Arguments),
    carriers(Calls, Arguments, Carriers),
    findall(Indicator,
            ( member(Indicator, Reached), \+ memberchk(Indicator-1, Carriers) ),
            Shared).
shared_reads(_, _, unknown).

%!  tested_atoms(+Session, +Indicators, -Tested) is det.
%
%   Indicator-Atoms for each of these predicates to which clauses give only atoms as its second
%   argument. Holds only where shared_reads/3 is not `unknown`.

tested_atoms(Session, Indicators, Tested) :-
    findall(Name/Arity-Given,
            ( source_clause(Session, _, _, (_ :- Body), _),
              called_goal(Body, Goal),
              compound(Goal),
              functor(Goal, Name, Arity),
              memberchk(Name/Arity, Indicators),
              arg(2, Goal, Given)
            ),
            Found),
    sort(Found, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(Indicator-Atoms, ( member(Indicator-Atoms, Groups), maplist(atom, Atoms) ), Tested).

% The goals of the session that calls.pl runs for the rows and scores of P.
entry(_, P, Goal) :-
    member(Goal, [ predict(P, _, _), score(P, _, _), opinions(P, _), makes_call(_), label(_, _),
                   deciding_opinion(_, _), level_claims(_, _), call_threshold(_), term_name(_, _),
                   class_parent(_, _), pair_evidence(_, _, _) ]).
% Those that its proof adds, and the formats that are written from proofs.
entry(proofs, P, Goal) :-
    member(Goal, [ rule(_, _, P, _, _), grounds(P, _, _), wording(_, _), class_or_ancestor(_, _),
                   smoothing(_), description(P, _), subclass(_, _), is_a(_, _) ]).

gene_order(Indicator) :-
    memberchk(Indicator, [neighbour/2, same_operon/2, along_strand/7, other_gene/5]).

nearby(neighbour(P, Q), P, Q).
nearby(same_operon(P, Q), P, Q).

% Call is Argument-Sources, where an argument is Indicator-Position and gets the protein if one of
% its Sources has it; or `hidden`.
call_site(Session, Output, Scope, Reached, Call) :-
    (   entry(Output, P, Body),
        Head = judged(P)
    ;   Head = to_judge(P),
        Body = known_example(P)
    ;   Scope == genome,
        nearby(Head, P, _),
        functor(Head, Near, 2),
        memberchk(Near/2, Reached),
        Body = (gene(P, _, _, _), genome(P, _))
    ;   member(Caller, Reached),
        Caller \== to_judge/1,
        \+ ( Scope == genome, gene_order(Caller) ),
        source_clause(Session, Caller, _, (Written :- Body), _),
        receiver(Written, Head)
    ),
    body_goal(Scope, Body, Goal),
    (   (   hides_goals(Goal)
        ;   Scope == genome,
            memberchk(Goal, [along_strand(_, _, _, _, _, _, _), other_gene(_, _, _, _, _)])
        )
    ->  Call = hidden
    ;   compound(Goal),
        functor(Goal, Name, Arity),
        memberchk(Name/Arity, Reached),
        local_predicate(Session, Goal),
        arg(Position, Goal, Given),
        functor(Head, Own, OwnArity),
        findall(Own/OwnArity-From,
                ( var(Given), compound(Head), arg(From, Head, Received), Received == Given ),
                Sources),
        Call = (Name/Arity-Position)-Sources
    ).

% The words for a negation that failed are given the arguments that its goal had.
receiver(Written, Head) :-
    (   subsumes_term(wording(not(\+ _), _), Written),
        Written = wording(not(\+ Goal), _),
        compound(Goal)
    ->  Head = Goal
    ;   Head = Written
    ).

% After the goal that finds it, a neighbour goes by the name of its protein.
body_goal(protein, Body, Goal) :-
    called_goal(Body, Goal).
body_goal(genome, Body, Goal) :-
    conjuncts(Body, Conjuncts),
    append(Earlier, [Conjunct|_], Conjuncts),
    maplist(merge_neighbour, Earlier),
    called_goal(Conjunct, Goal).

merge_neighbour(Goal) :-
    (   nonvar(Goal),
        nearby(Goal, P, Q),
        var(P),
        var(Q)
    ->  P = Q
    ;   true
    ).

hides_goals(Goal) :-
    var(Goal),
    !.
hides_goals(Goal) :-
    functor(Goal, Name, _),
    (   memberchk(Name, [ apply, clause, nth_clause, current_predicate, predicate_property,
                          b_getval, nb_getval, nb_current, flag, (>>) ])
    ;   Name == format,
        sub_term(Text, Goal),
        ( atom(Text) ; string(Text) ),
        sub_atom(Text, _, _, _, @)
    ),
    !.

carriers(Calls, Assumed, Carriers) :-
    findall(Argument,
            ( member(Argument-Sources, Calls),
              \+ ( member(Source, Sources), ( Source == judged/1-1 ; memberchk(Source, Assumed) ) )
            ),
            Found),
    sort(Found, Refuted),
    ord_subtract(Assumed, Refuted, Left),
    (   Left == Assumed
    ->  Carriers = Left
    ;   carriers(Calls, Left, Carriers)
    ).
