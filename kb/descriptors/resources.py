"""The files that do not depend on the genome, read once for any number of genomes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from protlog.kb.files import FilePath
from protlog.kb.formats.classes import ClassScheme, read_hierarchy
from protlog.kb.formats.external2go import GoMapping, read_mapping
from protlog.kb.formats.obo import Ontology, read_obo
from protlog.kb.formats.uniprot import Reference, read_reference


@dataclass(frozen=True)
class Resources:
    reference: Reference | None = None
    classes: ClassScheme | None = None
    ontology: Ontology = field(default_factory=Ontology)
    ontology_path: FilePath | None = None
    mappings: Sequence[GoMapping] = ()

    @classmethod
    def read(
        cls,
        *,
        reference: FilePath | None = None,
        hierarchy: FilePath | None = None,
        go: FilePath | None = None,
        mappings: Iterable[FilePath] = (),
    ) -> Resources:
        return cls(
            classes=read_hierarchy(hierarchy) if hierarchy else None,
            mappings=[read_mapping(path) for path in mappings],
            ontology=read_obo(go) if go else Ontology(),
            ontology_path=go,
            reference=read_reference(reference) if reference else None,
        )
