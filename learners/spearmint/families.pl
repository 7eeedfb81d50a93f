% Each rule above is a leaf of the C4.5 tree for one class in one family. Its support is
% record(Right/Seen, Confidence), where Confidence is the lower 95% Wilson bound of Right/Seen.
% A protein is asked only the rules of its own families, and the surest that holds counts.

own_opinion(spearmint, P, [Verdicts], Scores) :-
    proposals(P, Proposals),
    findall(Verdict, lists:member(_-[_-Verdict|_], Proposals), Verdicts),
    findall(scored(Class, Confidence, Rule),
            ( lists:member(Named-Ranked, Proposals),
              Ranked = [_-verdict(_, Rule, _, _)|_],
              call_confidence(P, Named, Ranked, Confidence),
              class_or_ancestor(Named, Class)
            ),
            All),
    sort(2, @>=, All, Surest),
    sort(1, @<, Surest, Scores).

%!  proposals(+P, -Proposals) is det.
%
%   Class-Ranked for each class that a rule gives P. Ranked has sure(Confidence, Right, Seen)-Verdict
%   for each family whose rule holds, the surest first.

proposals(P, Proposals) :-
    families(P, Families),
    findall(Class-(Sureness-verdict(candidate(Class, Family), Rule, Class, Support)),
            ( lists:member(Family, Families),
              rule(candidate(Class, Family), Rule, P, Class, Support),
              sureness(Support, Sureness)
            ),
            Held),
    sort(0, @>, Held, Sorted),
    pairs:group_pairs_by_key(Sorted, Backwards),
    lists:reverse(Backwards, Proposals).

families(P, Families) :-
    findall(Family, in_family(P, Family), Found),
    sort(Found, Families).

sureness(record(Right/Seen, Stated), sure(Confidence, Right, Seen)) :-
    !,
    Confidence is float(Stated).
sureness(Support, sure(Confidence, 0, 0)) :-
    Confidence is float(Support).

%!  opposing_family(+P, +Class, -Family) is nondet.
%
%   P is in Family, none of whose training proteins has Class.

opposing_family(P, Class, Family) :-
    in_family(P, Family),
    family(Family, _, Classes),
    \+ memberchk(Class, Classes).

%!  objection(+P, +Class, -Confidence, -Why) is semidet.
%
%   For `protlog audit`: every family of P opposes Class. One that is new to the rules might
%   account for it. Confidence is the Wilson bound for the largest of those families.

objection(P, Class, Confidence, Why) :-
    class_prior(Class, _),
    forall(in_family(P, Each), opposing_family(P, Class, Each)),
    findall(Size-Family, ( in_family(P, Family), family(Family, Size, _) ), Sizes),
    lists:max_member(Members-Largest, Sizes),
    Confidence is round(1.0e4 * Members / (Members + 1.96 ** 2)) / 1.0e4,
    format(atom(Why), 'none of the ~d training proteins of ~w is, nor any in its other families',
           [Members, Largest]).

grounds(P, Class, Ground) :-
    proposals(P, Proposals),
    memberchk(Class-Ranked, Proposals),
    (   Ranked = [_|Others],
        findall(Family, lists:member(_-verdict(candidate(_, Family), _, _, _), Others), Agreeing),
        Agreeing = [_|_],
        Ground = agreeing_families(Agreeing)
    ;   confidence_ground(P, Class, Ranked, Ground)
    ).

wording(agreeing_families(Families), ['the rules of these families agree:', Listed]) :-
    atomic_list_concat(Families, ', ', Listed).
wording(not(opposing_family(_, Class, _)), ['none of its families is known to lack', class(Class)]).
wording(not(\+ opposing_family(P, Class, _)),
        ['it is also in', term(Family), 'where no training protein has', class(Class)]) :-
    once(opposing_family(P, Class, Family)).
wording(not(\+ taxon(_, Taxon)), ['it comes from', term(Taxon), 'which the rule excludes']).
wording(not(\+ signature(_, Signature)), ['it matches', term(Signature), 'which the rule excludes']).
wording(not(\+ interpro(_, Entry)), ['it has the domain', term(Entry), 'which the rule excludes']).
