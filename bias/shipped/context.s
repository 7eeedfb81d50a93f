% The context bias: what the default bias tests, and also the neighbouring genes and the broader
% terms above a protein's own. Use it as  protlog learn --bias context,  on facts that were made
% with gene order. To change it, start from a copy:  protlog bias context > my.s

predict(class(+protein, -class)).
minimal_cases(8).
heuristic(gainratio).
pruning(c45).

% The protein itself. `protlog bias default` explains this notation.
rmode(has_term(+P, #)).
rmode(blastmatchSw(+P, #, _)).
rmode((tm(+P, Segments), Segments > #[0, 1, 2, 4, 7, 10])).

% Its surroundings. A neighbour's descriptors are evidence; its class is never read.
rmode(neighbour_has(+P, #)).
rmode(operon_has(+P, #)).

%!  has_term(+P, ?Term) is nondet.
%
%   A domain of P, or most of its close homologs, point to Term or to a term below it.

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
%   Term itself, and each GO term or InterPro entry above it, once.

term_or_ancestor(Term, Ancestor) :-
    terms_above([Term], [], Terms),
    member(Ancestor, Terms).

terms_above([], Terms, Terms).
terms_above([Term|Waiting], Seen, Terms) :-
    (   memberchk(Term, Seen)
    ->  terms_above(Waiting, Seen, Terms)
    ;   findall(Parent, is_a(Term, Parent), Next, Waiting),
        terms_above(Next, [Term|Seen], Terms)
    ).

%!  neighbour_has(+P, ?Term) is nondet.
%!  operon_has(+P, ?Term) is nondet.
%
%   Term is an own term of a gene next to P, or of one in its likely operon.

neighbour_has(P, Term) :-
    neighbour(P, Q),
    own_term(Q, Term).

operon_has(P, Term) :-
    same_operon(P, Q),
    own_term(Q, Term).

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
