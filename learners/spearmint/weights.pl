%!  call_confidence(+P, +Class, +Ranked, -Confidence) is det.
%
%   The chance that a call is right, by weights that were fitted on held-out training proteins.

call_confidence(P, Class, Ranked, Confidence) :-
    Ranked = [sure(Stated, Right, Seen)-_|_],
    Wilson is max(0.001, min(0.999, Stated)),
    family_counts(P, Ranked, Agreeing, Silent, Unknown),
    evidence_weights(ForWilson, ForWrong, ForAgreeing, ForSilent, ForUnknown),
    (   class_offset(Class, Offset)
    ->  true
    ;   Offset = 0
    ),
    LogOdds is Offset
             + ForWilson * log(Wilson / (1 - Wilson))
             + ForWrong * log(1 + Seen - Right)
             + ForAgreeing * log(Agreeing)
             + ForSilent * min(1, Silent)
             + ForUnknown * min(1, Unknown),
    Confidence is round(1.0e4 / (1 + exp(-LogOdds))) / 1.0e4.

% How many of P's families give the class, have no rule that does, and were not seen in training.
family_counts(P, Ranked, Agreeing, Silent, Unknown) :-
    families(P, Families),
    findall(Family, ( lists:member(Family, Families), \+ family(Family, _, _) ), New),
    length(Families, All),
    length(Ranked, Agreeing),
    length(New, Unknown),
    Silent is max(0, All - Unknown - Agreeing).

confidence_ground(P, Class, Ranked, weighed(Agreeing, Silent, Unknown, Confidence)) :-
    family_counts(P, Ranked, Agreeing, Silent, Unknown),
    call_confidence(P, Class, Ranked, Confidence).

wording(weighed(Agreeing, Silent, Unknown, Confidence),
        [Counts, 'On held-out proteins, about', percent(Confidence), 'of such calls were right']) :-
    format(atom(Counts), 'its families: ~d for, ~d silent, ~d new to the rules.',
           [Agreeing, Silent, Unknown]).
