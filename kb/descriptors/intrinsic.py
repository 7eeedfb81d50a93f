"""Isoelectric point and mass, for a whole proteome at once, from Biopython's tables."""

from collections.abc import Sequence

import numpy as np
from Bio.Data.IUPACData import protein_letters, protein_weights
from numpy.typing import NDArray
lazy from Bio.SeqUtils.IsoelectricPoint import negative_pKs, pKcterminal, pKnterminal, positive_pKs

_WATER = 18.0153
_AMBIGUOUS = {"B": "DN", "Z": "EQ", "J": "IL", "X": protein_letters}
_PH_RANGE = (4.05, 12.0)  # as in Biopython, so that the two agree on extreme proteins too
_HALVINGS = 20


def _counts(sequences: Sequence[str], letters: Sequence[str]) -> NDArray[np.int64]:
    wanted = np.array([ord(letter) for letter in letters])
    codes = (np.frombuffer(sequence.encode("ascii"), np.uint8) for sequence in sequences)
    return np.array([np.bincount(each, minlength=128)[wanted] for each in codes])


def masses(sequences: Sequence[str]) -> NDArray[np.float64]:
    """Average masses in daltons. An ambiguous residue weighs the mean of what it may be."""
    weights = protein_weights | {
        letter: sum(protein_weights[option] for option in options) / len(options)
        for letter, options in _AMBIGUOUS.items()
    }
    residues = np.array(list(weights.values())) - _WATER
    return np.asarray(_counts(sequences, list(weights)) @ residues + _WATER)


def isoelectric_points(sequences: Sequence[str]) -> NDArray[np.float64]:
    """The pH of no net charge, by Bjellqvist's pK values. Ambiguous residues carry no charge."""
    side_chains = {
        letter: pk for letter, pk in (positive_pKs | negative_pKs).items() if len(letter) == 1
    }
    ends = [
        (
            pKnterminal.get(s[0], positive_pKs["Nterm"]),
            pKcterminal.get(s[-1], negative_pKs["Cterm"]),
        )
        for s in sequences
    ]
    size = len(sequences)
    constants = 10 ** np.hstack([np.tile(list(side_chains.values()), (size, 1)), np.array(ends)])
    groups = np.hstack([_counts(sequences, list(side_chains)), np.ones((size, 2))])
    # The net charge is the number of bound protons less the number of acidic groups.
    acids = groups @ [*(letter in negative_pKs for letter in side_chains), False, True]
    low, high = (np.full(size, limit) for limit in _PH_RANGE)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        protons = (groups * constants / (constants + 10 ** middle[:, None])).sum(axis=1)
        low, high = np.where(protons > acids, (middle, high), (low, middle))
    return np.asarray((low + high) / 2)
