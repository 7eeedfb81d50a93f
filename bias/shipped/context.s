% The context bias: a protein's own terms, the broader ones above them, and the terms of the
% neighbouring genes. Use it as  protlog learn --bias context,  on facts that were made
% with gene order. To change it, start from a copy:  protlog bias context > my.s

predict(class(+protein, -class)).
minimal_cases(8).
heuristic(gainratio).
pruning(c45).

% A nearby gene has a type of its own, so that rules do not go on to the neighbours of neighbours.
typed_language(yes).
type(has_term(protein, term)).
type(blastmatchSw(protein, keyword, fraction)).
type(tm(protein, segments)).
type(neighbour(protein, nearby)).
type(same_operon(protein, nearby)).
type(own_term(nearby, term)).

% The protein itself. `protlog bias default` explains this notation.
rmode(has_term(+P, #)).
rmode(blastmatchSw(+P, #, _)).
rmode((tm(+P, -Segments), Segments > #[0, 1, 2, 4, 7, 10])).

% Its surroundings. A neighbour's descriptors are evidence; its class is never read.
rmode((neighbour(+P, -Q), own_term(Q, #))).
rmode((same_operon(+P, -Q), own_term(Q, #))).

%!  has_term(+P, ?Term) is nondet.
%!  own_term(+P, ?Term) is nondet.
%
%   A domain of P, or most of its close homologs, point to Term; for has_term/2, also to a term
%   below it.

has_term(P, Term) :-
    own_term(P, Own),
    term_or_ancestor(Own, Term).

own_term(P, Term) :-
    interpro(P, Term).
own_term(P, Term) :-
    blastmatchGo(P, Term, Share),
    Share > 0.5.

%!  term_or_ancestor(+Term, ?Ancestor) is nondet.
%
%   Term itself, and each GO term or InterPro entry above it, once for each path. Having no cut
%   or negation lets the learner ask for all of a protein's terms in one call.

term_or_ancestor(Term, Term).
term_or_ancestor(Term, Ancestor) :-
    is_a(Term, Parent),
    term_or_ancestor(Parent, Ancestor).

%!  neighbour(+P, ?Q) is nondet.
%
%   The gene of Q lies next to that of P, on either strand.

neighbour(P, Q) :-
    gene(P, Contig, Rank, _),
    member(Step, [-1, 1]),
    Next is Rank + Step,
    other_gene(P, Q, Contig, Next, _).

%!  same_operon(+P, ?Q) is nondet.
%
%   Q is at most three genes from P, in an unbroken run of genes on one strand.

same_operon(P, Q) :-
    gene(P, Contig, Rank, Strand),
    member(Step, [-1, 1]),
    along_strand(3, P, Contig, Rank, Step, Strand, Q).

along_strand(Reach, P, Contig, Rank, Step, Strand, Q) :-
    Reach > 0,
    Next is Rank + Step,
    other_gene(P, Here, Contig, Next, Strand),
    (   Q = Here
    ;   Left is Reach - 1,
        along_strand(Left, P, Contig, Next, Step, Strand, Q)
    ).

% Two genomes may both have a contig_1.
other_gene(P, Q, Contig, Rank, Strand) :-
    gene(Q, Contig, Rank, Strand),
    Q \== P,
    \+ ( genome(P, _), \+ ( genome(P, Genome), genome(Q, Genome) ) ).
