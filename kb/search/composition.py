"""E-values that allow for biased composition, after Schäffer et al. (2001).

Two proteins that are rich in the same residues score high by chance. The embedded search makes no
allowance for that, and DIAMOND's is too small for the weakest hits.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from protlog.kb.search.alignments import Alignments
from protlog.kb.search.engines import Engine
from protlog.kb.search.residues import SCORES, SPACE, pack

_USUAL_LAMBDA = 0.3176  # of BLOSUM62 without gaps
# Gaps make a biased pair's scores grow faster than its ungapped lambda says.
_GAPPED_POWER = 1.2
_BEYOND_DOUBT = {Engine.EMBEDDED: 1e-30, Engine.DIAMOND: 1e-5}


def corrected_evalues(
    hits: Alignments, queries: Sequence[str], subjects: Sequence[str], engine: Engine
) -> NDArray[np.float64]:
    evalues, doubtful = hits["evalue"].copy(), hits["evalue"] > _BEYOND_DOUBT[engine]
    ours, theirs = (
        _frequencies(side, hits[name][doubtful])
        for name, side in (("query", queries), ("subject", subjects))
    )
    # A pair's lambda is where the expectation of exp(lambda * score) passes 1.
    scales = np.linspace(0.5, 1, 51)
    weights = np.exp(_USUAL_LAMBDA * scales[:, None, None] * SCORES[:SPACE, :SPACE])
    below = sum(((ours @ each) * theirs).sum(axis=1) < 1 for each in weights[1:])
    evalues[doubtful] *= np.exp2(hits["bitscore"][doubtful] * (1 - scales[below] ** _GAPPED_POWER))
    return evalues


def _frequencies(sequences: Sequence[str], numbers: NDArray[np.int32]) -> NDArray[np.float64]:
    used, places = np.unique(numbers, return_inverse=True)
    residues, starts = pack([sequences[each] for each in used])
    owners = np.repeat(np.arange(len(used)), np.diff(starts))
    cells = owners * (SPACE + 1) + residues[starts[0] :]
    counts = np.bincount(cells, minlength=len(used) * (SPACE + 1)).reshape(-1, SPACE + 1)
    shares = counts[:, :SPACE] / counts[:, :SPACE].sum(axis=1, keepdims=True).clip(1)
    return np.asarray(shares[places])
