"""An estimate of a protein's membrane-spanning helices from its sequence alone."""

import numpy as np
from Bio.SeqUtils.ProtParamData import kd

# Chosen on the entries of Shewanella oneidensis and Mycoplasma genitalium.
_WINDOW = 19
_SPACING = 21
_HELIX = 1.4  # the mean hydropathy of a helix, once the protein is known to be in a membrane
_PROOF = 2.0  # the mean that shows it to be
_SIGNAL_END, _PROOF_AT_START = 15, 2.3  # where a peak may be a signal peptide, and needs more

_HYDROPATHY = np.array([kd.get(chr(code), 0.0) for code in range(128)])


def count_helices(sequence: str) -> int:
    """The peaks of Kyte and Doolittle's hydropathy, taken highest first, that do not overlap."""
    if len(sequence) < _WINDOW:
        return 0
    values = _HYDROPATHY[np.frombuffer(sequence.encode("ascii"), np.uint8)]
    means = np.convolve(values, np.full(_WINDOW, 1 / _WINDOW), "valid").round(6)
    count, in_membrane = 0, False
    while means[peak := int(means.argmax())] >= _HELIX:
        in_membrane |= bool(means[peak] >= (_PROOF_AT_START if peak < _SIGNAL_END else _PROOF))
        means[max(peak - _SPACING + 1, 0) : peak + _SPACING] = -np.inf
        count += 1
    return count if in_membrane else 0
