% The default bias: the descriptors of Azé et al. (2008).
% To change it, start from a copy:  protlog bias default > my.s

% Learn class(Protein, Class). `+` marks the example and `-` the class.
predict(class(+protein, -class)).

% The paper's settings: every leaf holds at least 8 proteins, tests are chosen by gain ratio,
% and the tree is pruned as in C4.5.
minimal_cases(8).
heuristic(gainratio).
pruning(c45).

% Types keep a variable out of the places where it would mean nothing.
typed_language(yes).
type(blastmatchGo(protein, go_term, fraction)).
type(blastmatchSw(protein, keyword, fraction)).
type(interpro(protein, domain)).
type(tm(protein, segments)).
type(pI(protein, ph)).
type(mm(protein, daltons)).

% Each rmode is a kind of test. +P is the protein, -F a new variable, and # any constant that the
% facts have there. A mode whose predicate has no facts is skipped.

% "A close homolog has this GO term", or this Swiss-Prot keyword. F is the share that have it.
rmode(blastmatchGo(+P, #, -F)).
rmode(blastmatchSw(+P, #, -F)).

% "The protein has this InterPro entry", or one that maps to this GO term.
rmode(interpro(+P, #)).

% Transmembrane segments, isoelectric point and molecular mass.
rmode(tm(+P, -Segments)).
rmode(pI(+P, -PH)).
rmode(mm(+P, -Daltons)).

% Every protein has a mass, so mm(P, Daltons) alone separates nothing and would never be chosen.
% A lookahead tries it together with the comparison that gives it a point.
max_lookahead(1).
lookahead(tm(P, Segments), Segments > #[0, 1, 2, 4, 7, 10]).
lookahead(pI(P, PH), #(C: threshold(pI(_, X), [X], C), PH > C)).
lookahead(mm(P, Daltons), #(C: threshold(mm(_, X), [X], C), Daltons > C)).

% "More than this share of the close homologs have the term."
lookahead(blastmatchGo(P, Term, F), F > #[0.1, 0.3, 0.5, 0.7, 0.9]).
lookahead(blastmatchSw(P, Keyword, F), F > #[0.1, 0.3, 0.5, 0.7, 0.9]).

% The thresholds for pI and mass are found for each tree from its training proteins.
discretization(bounds(5)).
to_be_discretized(pI(_, X), [X]).
to_be_discretized(mm(_, X), [X]).
