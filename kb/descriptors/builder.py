"""One genome's facts while they are being gathered."""

from collections.abc import Iterable
from pathlib import Path

from protlog.kb.descriptors.identifiers import IdIndex
from protlog.kb.descriptors.resources import Resources
from protlog.kb.descriptors.vocabulary import Vocabulary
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

    def in_order(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Each pair once, in the order of the proteins, however their own file was sorted."""
        return sorted(set(pairs), key=lambda pair: (self.rank[pair[0]], pair[1]))
