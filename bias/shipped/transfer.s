% The bias of the transfer learner. To change it, start from a copy:  protlog bias transfer > my.s
%
% An example is a protein P together with a class C that some evidence points to. No test names a
% class, so each rule serves them all.
predict(has_class(+protein, +class, -answer)).

heuristic(gain).

typed_language(yes).
type(top_hit(protein, prototype, bits)).
type(homolog(protein, class, prototype, bits, identity, coverage)).
type(homolog_vote(protein, class, share)).
type(closest_vote(protein, class, share)).
type(homolog_lead(protein, class, share)).
type(ortholog(protein, prototype, identity)).
type(ortholog_class(protein, class, prototype, identity)).
type(known_domains(protein, count)).
type(domain_points(protein, class, domain, count, count, share)).
type(domain_share(protein, class, domain, share)).
type(architecture_points(protein, class, count, count, share)).
type(known_terms(protein, count)).
type(term_points(protein, class, term, count, count, share)).
type(term_share(protein, class, term, share)).
type(lookalike_vote(protein, class, share)).
type(known_neighbours(protein, count)).
type(neighbour_vote(protein, class, share)).
type(class_prior(class, share)).

% The best labelled homolog with the class, and the best of all. # is any threshold.
rmode((homolog(+P, +C, -H, -Bits, -Identity, -Coverage), Bits >= #)).
rmode((homolog(+P, +C, -H, -Bits, -Identity, -Coverage), Identity >= #)).
rmode((homolog(+P, +C, -H, -Bits, -Identity, -Coverage), Coverage >= #)).
rmode((top_hit(+P, -H, -Bits), Bits >= #)).

% The vote of all homologs and of the closest, and the lead over the best one without the class.
rmode((homolog_vote(+P, +C, -Share), Share >= #)).
rmode((closest_vote(+P, +C, -Share), Share >= #)).
rmode((homolog_lead(+P, +C, -Lead), Lead >= #)).

% A reciprocal best hit: with the class, or with any. Proteins that have one get rules of their own.
rmode(ortholog_class(+P, +C, -H, -Identity)).
rmode(ortholog(+P, -H, -Identity)).

% How reliably a domain, or just this set of domains, points to the class.
rmode(known_domains(+P, -Count)).
rmode((domain_points(+P, +C, -Domain, -Right, -Seen, -Bound), Bound >= #)).
rmode((domain_share(+P, +C, -Domain, -Share), Share >= #)).
rmode((architecture_points(+P, +C, -Right, -Seen, -Bound), Bound >= #)).

% The same for GO terms and keywords, and the vote of proteins with similar domains and terms.
rmode(known_terms(+P, -Count)).
rmode((term_points(+P, +C, -Term, -Right, -Seen, -Bound), Bound >= #)).
rmode((term_share(+P, +C, -Term, -Share), Share >= #)).
rmode((lookalike_vote(+P, +C, -Share), Share >= #)).

% The classes of the neighbouring genes, or else of their homologs.
rmode(known_neighbours(+P, -Count)).
rmode((neighbour_vote(+P, +C, -Share), Share >= #)).

% How common the class is.
rmode((class_prior(+C, -Share), Share >= #)).
