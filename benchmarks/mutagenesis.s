% Mutagenesis from hydrophobicity (logp), the lowest unoccupied orbital's energy (lumo) and counts.
predict(dmuta(+mol, -class)).

% There are few molecules and many thresholds, so prune harder than usual.
confidence_level(0.05).

typed_language(yes).
type(logp(mol, logp)).
type(lumo(mol, lumo)).
type(benzene(mol, group)).
type(ring_size_6(mol, group)).
type(ring_size_5(mol, group)).
type(nitro(mol, group)).
type(methyl(mol, group)).
type(potency(mol, weight, weight, score)).

rmode((logp(+M, -X), X >= #X)).
rmode((lumo(+M, -X), X >= #X)).

rmode((aggregate(count, benzene(+M, _), _, N), N >= #N)).
rmode((aggregate(count, ring_size_6(+M, _), _, N), N >= #N)).
rmode((aggregate(count, ring_size_5(+M, _), _, N), N >= #N)).
rmode((aggregate(count, nitro(+M, _), _, N), N >= #N)).
rmode((aggregate(count, methyl(+M, _), _, N), N >= #N)).

% A high logp, a low lumo and more rings make up for one another, which tests on one number at a
% time follow badly. Each node chooses the weights and the threshold from its training molecules.
rmode((potency(+M, #[1, 2, 4], #[0, 0.5, 1, 2], -S), S >= #S)).

potency(M, LumoWeight, RingWeight, Score) :-
    logp(M, LogP),
    lumo(M, Lumo),
    aggregate(count, (ring_size_6(M, Ring) ; ring_size_5(M, Ring)), _, Rings),
    Score is LogP - LumoWeight * Lumo + RingWeight * Rings.
