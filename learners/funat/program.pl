
% === Transfer from the best prototypes ===

% FUNAT gives a protein the classes of the prototype whose pair scores best, or of the best few.
% protlog scores the pairs by the numbers at the end of this file, and states what it finds:
%
%     chosen_prototype(P, Prototype, Score, Weight)     the best first; the weights add up to 1
%     pair_descriptors(P, Prototype, Values)            in the order of funat_scale/2
%     class_weight(P, Class, Weight)                    of those that have Class or one below it

rule(candidate(Class), best_prototype, P, Class, Confidence) :-
    once(chosen_prototype(P, _, Score, _)),
    once(( calibration(Least, Accuracy, _), Score >= Least )),
    once(class_weight(P, Class, Weight)),
    Confidence is Accuracy * Weight.

%!  own_opinion(+Learner, +P, -Levels, -Scores) is det.

own_opinion(funat, P, [Level], Scores) :-
    require_compared(P),
    findall(Class, class_weight(P, Class, _), Found),
    sort(Found, Classes),
    findall(Verdict, ( lists:member(Class, Classes), tree_verdict(P, candidate(Class), Verdict) ), Level),
    findall(scored(Class, Confidence, Rule),
            lists:member(verdict(_, Rule, Class, Confidence), Level),
            Scores).

%!  prototype_class(?Prototype, ?Class) is nondet.

prototype_class(Prototype, Class) :-
    prototype(Prototype, _, Classes, _),
    lists:member(Class, Classes).

%!  pair_descriptor(?P, ?Prototype, ?Name, ?Value) is nondet.

pair_descriptor(P, Prototype, Name, Value) :-
    findall(Input, funat_scale(Input, _), Names),
    pair_descriptors(P, Prototype, Values),
    pairs:pairs_keys_values(Descriptors, Names, Values),
    lists:member(Name-Value, Descriptors),
    Value \== unknown.

%!  shared_domain(?P, ?Prototype, ?Domain) is nondet.

shared_domain(P, Prototype, Domain) :-
    prototype_facts(Prototype, Facts),
    (   lists:member(interpro(Domain), Facts),
        once(interpro(P, Domain))
    ;   lists:member(signature(Domain), Facts),
        once(signature(P, Domain))
    ).

%!  grounds(+P, +Class, -Goal) is nondet.
%
%   What a proof shows of each chosen prototype that has Class.

grounds(P, Class, Goal) :-
    chosen_prototype(P, Prototype, Score, Weight),
    once(( prototype_class(Prototype, Stated), class_or_ancestor(Stated, Class) )),
    (   Goal = chosen_prototype(P, Prototype, Score, Weight)
    ;   Goal = prototype_class(Prototype, Stated)
    ;   Goal = pair_descriptor(P, Prototype, Name, Value),
        descriptor_wording(Name, Value, _, _),
        pair_descriptor(P, Prototype, Name, Value),
        Value > 0
    ;   Goal = shared_domain(P, Prototype, Domain),
        shared_domain(P, Prototype, Domain)
    ).

wording(chosen_prototype(_, Prototype, Score, _), ['its pair with', Prototype, of, Genome, scores, Score]) :-
    prototype(Prototype, Genome, _, _).
wording(prototype_class(Prototype, Class), [Prototype, is, class(Class)]).
wording(calibration(_, Accuracy, Count),
        [Count, 'held-out proteins with such a best pair had the accuracy', Accuracy]).
wording(class_weight(_, _, Weight), [percent(Weight), 'of the chosen prototypes have it, by weight']).
wording(shared_domain(_, Prototype, Domain), ['it shares', term(Domain), with, Prototype]).
wording(pair_descriptor(_, Prototype, Name, Value), Parts) :-
    descriptor_wording(Name, Value, Prototype, Parts).

descriptor_wording(sw_score, X, Q, ['its Smith-Waterman score with', Q, is, X]).
descriptor_wording(identity, X, _, ['the alignment has', percent(X), identity]).
descriptor_wording(overlap, X, _, ['it covers at least', percent(X), 'of both']).
descriptor_wording(synteny, X, _, ['genes near the two are homologs too: synteny', X]).
descriptor_wording(closeness, X, Q, [Q, 'is a nearby gene: closeness', X]).
descriptor_wording(hit_agreement, X, Q, ['its hits agree with the classes of', Q, to, percent(X)]).
descriptor_wording(domain_agreement, X, Q, ['prototypes with its domains agree with', Q, to, percent(X)]).
descriptor_wording(neighbour_agreement, X, Q, ['its labelled neighbours agree with', Q, to, percent(X)]).
