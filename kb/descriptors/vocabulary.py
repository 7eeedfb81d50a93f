"""The terms that descriptors use: current GO ids, into which mappings fold other vocabularies."""

import logging
from collections.abc import Iterable, Sequence

from protlog.kb.errors import located
from protlog.kb.files import FilePath
from protlog.kb.formats.external2go import GoMapping
from protlog.kb.formats.obo import Ontology

log = logging.getLogger(__name__)


class Vocabulary:
    """Translates the terms of one genome, and keeps count of what it did."""

    def __init__(self, ontology: Ontology, mappings: Sequence[GoMapping]) -> None:
        self._ontology = ontology
        self._mappings = mappings
        self._seen: set[str] = set()
        self._mapped: list[set[str]] = [set() for _ in mappings]

    @property
    def keyword_sources(self) -> list[FilePath]:
        return [mapping.path for mapping in self._mappings if mapping.keywords]

    @property
    def accession_sources(self) -> list[FilePath]:
        return [mapping.path for mapping in self._mappings if mapping.accessions]

    def current(self, terms: Iterable[str]) -> set[str]:
        """Replace alternative and obsolete GO ids, and drop those with no replacement."""
        distinct = set(terms)
        self._seen |= distinct
        if self._ontology.successors.keys().isdisjoint(distinct):
            return distinct
        return set().union(*map(self._ontology.current, distinct))

    def go_for_keyword(self, keyword: str) -> set[str]:
        return self._fold(keyword.lower(), [mapping.keywords for mapping in self._mappings])

    def go_for_accession(self, accession: str) -> set[str]:
        return self._fold(accession, [mapping.accessions for mapping in self._mappings])

    def _fold(self, key: str, tables: list[dict[str, set[str]]]) -> set[str]:
        terms: set[str] = set()
        for table, mapped in zip(tables, self._mapped, strict=True):
            if key in table:
                mapped.add(key)
                terms |= table[key]
        return self.current(terms)

    def names_and_links(self, terms: Iterable[str]) -> tuple[dict[str, str], list[tuple[str, str]]]:
        """The names and (term, parent) links of GO terms and of their ancestors."""
        closed = sorted(self._ontology.with_ancestors(terms))
        tables = [*(mapping.go_names for mapping in self._mappings), self._ontology.names]
        names = {term: table[term] for table in tables for term in closed if term in table}
        parents = self._ontology.parents
        return names, [(term, parent) for term in closed for parent in parents.get(term, ())]

    def report(self, ontology_path: FilePath | None) -> None:
        for mapping, mapped in zip(self._mappings, self._mapped, strict=True):
            log.info(located(f"{len(mapped)} ids were mapped to GO terms", mapping.path))
        if ontology_path:
            old = self._seen & self._ontology.successors.keys()
            dropped = sum(not self._ontology.current(term) for term in old)
            current = len(self._seen & self._ontology.parents.keys())
            message = (
                f"{current} of {len(self._seen)} GO ids are current; {len(old) - dropped} were "
                f"replaced, {dropped} dropped as obsolete, and "
                f"{len(self._seen) - len(old) - current} kept though unknown"
            )
            log.info(located(message, ontology_path))
