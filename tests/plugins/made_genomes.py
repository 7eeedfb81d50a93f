"""Tiny genomes of related proteins."""

import random

from protlog.kb.store import KnowledgeBase

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"


def families(*genomes, count=30):
    """Each genome has one member of each family. A family's class follows from its number."""
    chance, kb = random.Random(0), KnowledgeBase()
    ancestors = [chance.choices(RESIDUES, k=90) for _ in range(count)]
    for genome in genomes:
        ids, drift = [f"{genome}{n}" for n in range(count)], random.Random(genome)
        mutated = (
            [drift.choice(RESIDUES) if drift.random() < 0.15 else r for r in each]
            for each in ancestors
        )
        kb.add("protein", ids)
        kb.add("genome", ids, [genome] * count)
        kb.add("sequence", ids, map("".join, mutated))
        kb.add("signature", ids, (f"d{n % 3}" for n in range(count)))
        kb.add("class", ids, (f"it's {n % 3}" for n in range(count)))
    return kb
