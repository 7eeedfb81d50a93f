"""Sequences as arrays of codes, and BLAST's default scores for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scoring_matrices.lib import ScoringMatrix

type Residues = NDArray[np.uint8]
type Integers = NDArray[np.int64]

LETTERS = "ARNDCQEGHILKMFPSTWYVBZX"
SPACE = len(LETTERS)  # the code between two sequences, which nothing aligns with
MATRIX = ScoringMatrix.from_name("BLOSUM62")
GAP_OPEN, GAP_EXTEND = 12, 1  # BLAST's 11 and 1: here, opening pays for the first residue too

SCORES = np.full((SPACE + 1, SPACE + 1), -100, np.int8)
SCORES[:SPACE, :SPACE] = np.asarray(MATRIX.shuffle(LETTERS))

_SPACER = " " * 32  # as long as the prefilter's window
_CODE_OF = bytes(
    (LETTERS + " ").find(chr(n) if chr(n) in LETTERS + " " else "X") for n in range(256)
)


class Packed(NamedTuple):
    """Sequences end to end, with a spacer around each. The last start is the total length."""

    residues: Residues
    starts: Integers


def pack(sequences: Sequence[str]) -> Packed:
    text = _SPACER.join(["", *sequences, ""]).encode("ascii").translate(_CODE_OF)
    starts = np.cumsum([len(_SPACER), *(len(each) + len(_SPACER) for each in sequences)])
    return Packed(np.frombuffer(text, np.uint8), starts)
