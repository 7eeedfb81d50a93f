"""How far the mappings to GO shrink the search space (Azé et al. 2008, Table 2)."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
lazy import pandas as pd

from protlog.kb import contract
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, plain_text

_KEYWORDS = Predicate("blastmatchSw", 3)
DESCRIPTORS = (Predicate("blastmatchGo", 3), _KEYWORDS, contract.INTERPRO)


def mapping_effect(
    kb: KnowledgeBase,
    unmapped: KnowledgeBase | None,
    labelled: Collection[Term],
    genomes: Mapping[str, Collection[Term]],
) -> pd.DataFrame:
    """The descriptors of each genome's labelled proteins, `unmapped` and then `mapped` as in `kb`.

    `change` is that of the total, as a share of the unmapped one. With no unmapped facts, nothing
    says whether `kb` was mapped, and its rows are marked `given`.
    """
    rows: list[dict[str, Any]] = []
    for genome, proteins in genomes.items():
        if not (examples := [each for each in labelled if each in proteins]):
            continue
        after = descriptor_counts(kb.select(examples))
        if unmapped is None:
            rows.append({"genome": genome, "facts": "given", **after})
            continue
        if missing := set(examples).difference(unmapped.examples):
            raise InputError(
                f"the unmapped facts lack {len(missing)} proteins of {genome}, such as "
                f"{min(map(plain_text, missing))!r}. Give --unmapped once for each genome."
            )
        before = descriptor_counts(unmapped.select(examples))
        for facts, counts in (("unmapped", before), ("mapped", after)):
            change = (counts["total"] - before["total"]) / max(before["total"], 1)
            rows.append({"genome": genome, "facts": facts, **counts, "change": change})
    return pd.DataFrame(rows)


def descriptor_counts(kb: KnowledgeBase) -> dict[str, int]:
    """The distinct GO terms, keywords and InterPro entries that describe the examples of `kb`."""
    kinds: dict[str, set[str]] = {"go_terms": set(), "keywords": set(), "interpro_entries": set()}
    for predicate in DESCRIPTORS:
        rows = kb.rows(predicate)
        used = np.unique(rows[np.isin(rows[:, 0], kb.example_codes), 1])
        otherwise = "keywords" if predicate == _KEYWORDS else "interpro_entries"
        for term in map(plain_text, kb.symbols.decode(used)):
            kinds["go_terms" if term.startswith("GO:") else otherwise].add(term)
    counts = {kind: len(terms) for kind, terms in kinds.items()}
    return counts | {"total": sum(counts.values())}
