"""One genome's facts while they are being gathered."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from protlog.kb.descriptors.identifiers import IdIndex, PartIndex
from protlog.kb.descriptors.resources import Resources
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.formats.proteins import Proteome
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term


class Builder:
    """`terms` and `names` collect what the facts mention, to be described at the end."""

    def __init__(self, proteome: Proteome, resources: Resources) -> None:
        self.kb = KnowledgeBase()
        self.proteome = proteome
        self.resources = resources
        self.sequences = {each.id: each.sequence for each in proteome.proteins if each.sequence}
        self.rank = {each.id: position for position, each in enumerate(proteome.proteins)}
        self.ids = IdIndex(self.rank, proteome.path, proteome.aliases)
        if proteome.whole_digest:
            self.ids = PartIndex(self.rank, proteome.path, proteome.aliases)
            self.ids.strangers = proteome.strangers
        self.vocabulary = Vocabulary(resources.ontology, resources.mappings)
        self.terms: set[str] = set()
        self.names: dict[str, str] = {}

    def add(self, name: str, facts: Iterable[tuple[Term, ...]], *sources: FilePath) -> None:
        """State facts and, given their sources, that the analysis was made."""
        if columns := list(zip(*facts, strict=True)):
            self.kb.add(name, *columns)
        if sources:
            self.record(name, ", ".join(Path(path).name for path in sources))

    def record(self, kind: str, source: str) -> None:
        self.kb.add("evidence", [kind], [source])

    def check_lengths(self, stated: Mapping[str, int], path: FilePath) -> None:
        """Gene callers reuse ids such as contig_1_1, so another genome's file may match ours."""
        ours = {p: len(self.sequences[p]) for p in stated if stated[p] and p in self.sequences}
        # A final stop may have been counted, and a few genes may since have been corrected.
        differing = [p for p in ours if abs(ours[p] - stated[p]) > 1]
        if 2 * len(differing) > len(ours):
            first = differing[0]
            raise InputError(
                f"{len(differing)} of {len(ours)} proteins have another length in "
                f"{self.proteome.path}: {first} has {stated[first]} residues here and "
                f"{ours[first]} there. Check that the two files belong together.",
                path,
            )

    def in_order(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Each pair once, in the order of the proteins, however their own file was sorted."""
        return sorted(set(pairs), key=lambda pair: (self.rank[pair[0]], pair[1]))
