"""Running logic: SWI-Prolog, proofs and set-at-a-time joins."""
