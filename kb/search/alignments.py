"""What every search engine returns: a table of alignments between numbered sequences."""

import numpy as np
from numpy.typing import NDArray

type Alignments = NDArray[np.void]

# A span is the number of a sequence's residues from the alignment's first to its last.
ALIGNMENT = np.dtype(
    [("query", "i4"), ("subject", "i4"), ("identity", "f8"), ("evalue", "f8"), ("bitscore", "f8")]
    + [(span, "i4") for span in ("query_span", "subject_span")]
)
LARGEST_EVALUE = 1e-3
_BEST_KEPT = 100
_IDENTITY_KEPT = 35.0


def worth_keeping(found: Alignments) -> Alignments:
    """Each query's best alignments and all above the twilight zone, by query and best first."""
    found = found[np.lexsort((found["subject"], -found["bitscore"], found["query"]))]
    ranks = np.arange(len(found)) - np.searchsorted(found["query"], found["query"])
    return found[(ranks < _BEST_KEPT) | (found["identity"] > _IDENTITY_KEPT)]
