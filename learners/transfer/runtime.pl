% Each class that some evidence points to is judged by the first rule that holds for it. A class is
% never surer than its parents, so a call falls back to a parent where the subclass is in doubt.
own_opinion(Learner, P, [Verdicts], Scores) :-
    Learner \== curated,
    require_compared(P),
    (   candidates(P, Classes)
    ->  true
    ;   findall(Class, ( class_prior(Class, Share), Share > 0.5 ), Classes)
    ),
    findall(Verdict,
            ( lists:member(Class, Classes), tree_verdict(P, candidate(Class), Verdict) ),
            Verdicts),
    score_ceiling(P, Ceiling),
    assoc:empty_assoc(Known),
    candidate_scores(Verdicts, Ceiling, Known, Scores).

% A genome of random sequences has a few such hits, so they are scored but make no call.
score_ceiling(P, Ceiling) :-
    (   weak_hit_alone(P, _)
    ->  Ceiling = 0.39
    ;   Ceiling = 1.0
    ).

% Candidates come after their parents.
candidate_scores([], _, _, []).
candidate_scores([verdict(_, Rule, Class, Support)|Verdicts], Ceiling, Known0, Scores) :-
    (   Support = record(_, Own)
    ->  true
    ;   Own = Support
    ),
    findall(Parent, class_parent(Class, Parent), Parents),
    within_parents(Parents, Known0, min(Own, Ceiling), Confidence),
    assoc:put_assoc(Class, Known0, Confidence, Known),
    (   Confidence > 0
    ->  Scores = [scored(Class, Confidence, Rule)|Later]
    ;   Scores = Later
    ),
    candidate_scores(Verdicts, Ceiling, Known, Later).

within_parents([], _, Own, Confidence) :-
    Confidence is float(Own).
within_parents([Parent|Parents], Known, Own, Confidence) :-
    (   assoc:get_assoc(Parent, Known, Ceiling)
    ->  Lower is min(Own, Ceiling)
    ;   Lower = 0
    ),
    within_parents(Parents, Known, Lower, Confidence).

% The evidence that a proof shows, whether or not its rule tested it.
grounds(P, _, weak_hit_alone(P, Score)) :-
    weak_hit_alone(P, Score).
grounds(P, Class, homolog(P, Class, Homolog, Score, Identity, Coverage)) :-
    homolog(P, Class, Homolog, Score, Identity, Coverage).
grounds(P, Class, domain_points(P, Class, Domain, Right, Seen, Bound)) :-
    domain_points(P, Class, Domain, Right, Seen, Bound).
grounds(P, Class, term_points(P, Class, Term, Right, Seen, Bound)) :-
    term_points(P, Class, Term, Right, Seen, Bound),
    Bound >= 0.3.
grounds(P, Class, neighbour_vote(P, Class, Share)) :-
    neighbour_vote(P, Class, Share),
    Share >= 0.2.

wording(weak_hit_alone(_, Score),
        ['its only evidence is a hit of', Score, 'bits that may be chance, which caps its confidence']).
wording(top_hit(_, Hit, Score), ['its best hit is', Hit, with, Score, bits]).
wording(not(top_hit(_, _, _)), ['it has no labelled homolog']).
wording(ortholog(_, Ortholog, Identity),
        ['it and', Ortholog, 'are each other\'s best hit, and', percent(Identity), identical]).
wording(not(ortholog(_, _, _)), ['it has no reciprocal best hit']).
wording(ortholog_class(_, Class, Ortholog, Identity),
        ['its reciprocal best hit', Ortholog, is, percent(Identity), 'identical and is curated as', Class]).
wording(not(ortholog_class(_, Class, _, _)), ['it has no reciprocal best hit that is', Class]).
wording(homolog(_, Class, Homolog, Score, Identity, Coverage),
        [ homolog, Homolog, is, percent(Identity), 'identical over', percent(Coverage),
          'with', Score, 'bits, and is curated as', Class ]).
wording(not(homolog(_, Class, _, _, _, _)), ['no homolog is', Class]).
wording(homolog_vote(_, Class, Share), [percent(Share), 'of the homologs\' vote is for', Class]).
wording(not(homolog_vote(_, Class, _)), ['no homolog is', Class]).
wording(closest_vote(_, Class, Share),
        [percent(Share), 'of the closest homologs\' vote is for', Class]).
wording(not(closest_vote(_, Class, _)), ['no homolog is', Class]).
wording(homolog_lead(_, Class, 1.0), ['every homolog is', Class]).
wording(homolog_lead(_, Class, Lead),
        ['the best homolog that is', Class, 'leads the best that is not by', percent(Lead)]).
wording(not(homolog_lead(_, Class, _)), ['no homolog is', Class]).
wording(known_domains(_, Count), ['labelled proteins share', Count, 'of its domains']).
wording(not(known_domains(_, _)), ['it has no domain that a labelled protein has']).
wording(domain_points(_, Class, Domain, Right, Seen, _),
        [domain, term(Domain), 'points to', Class, in, Right, of, Seen, 'labelled proteins']).
wording(not(domain_points(_, Class, _, _, _, _)), ['no domain points to', Class]).
wording(domain_share(_, Class, Domain, Share),
        [percent(Share), 'of the labelled proteins with the domain', term(Domain), are, Class]).
wording(not(domain_share(_, Class, _, _)), ['no domain points to', Class]).
wording(architecture_points(_, Class, Right, Seen, _),
        [Right, of, Seen, 'labelled proteins with just its domains are', Class]).
wording(not(architecture_points(_, Class, _, _, _)),
        ['no labelled protein with just its domains is', Class]).
wording(known_terms(_, Count), ['labelled proteins share', Count, 'of its GO terms and keywords']).
wording(not(known_terms(_, _)), ['it has no GO term or keyword that a labelled protein has']).
wording(term_points(_, Class, Term, Right, Seen, _),
        ['the term', term(Term), 'points to', Class, in, Right, of, Seen, 'labelled proteins']).
wording(not(term_points(_, Class, _, _, _, _)), ['no GO term or keyword points to', Class]).
wording(term_share(_, Class, Term, Share),
        [percent(Share), 'of the labelled proteins with the term', term(Term), are, Class]).
wording(not(term_share(_, Class, _, _)), ['no GO term or keyword points to', Class]).
wording(lookalike_vote(_, Class, Share),
        [percent(Share), 'of the proteins with domains and terms like its own are', Class]).
wording(not(lookalike_vote(_, Class, _)),
        ['no protein with domains or terms like its own is', Class]).
wording(known_neighbours(_, Count), [Count, 'neighbouring genes are known']).
wording(not(known_neighbours(_, _)), ['its neighbouring genes are not known']).
wording(neighbour_vote(_, Class, Share),
        [percent(Share), 'of the neighbouring genes\' vote is for', Class]).
wording(not(neighbour_vote(_, Class, _)), ['no neighbouring gene points to', Class]).
wording(class_prior(Class, Share), [percent(Share), 'of all labelled proteins are', Class]).
