"""The files that do not depend on the genome, read once for any number of genomes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from protlog.kb.files import FilePath, opening
from protlog.kb.formats.classes import ClassScheme, read_hierarchy
from protlog.kb.formats.external2go import GoMapping, read_mapping
from protlog.kb.formats.obo import Ontology, read_obo
from protlog.kb.formats.term_lists import TermList, read_terms
from protlog.kb.formats.uniprot import Reference, read_reference
from protlog.kb.provenance import file_stamp


@dataclass(frozen=True)
class Resources:
    reference: Reference | None = None
    classes: ClassScheme | Ontology | None = None
    ontology: Ontology = field(default_factory=Ontology)
    ontology_path: FilePath | None = None
    mappings: Sequence[GoMapping] = ()
    term_lists: Sequence[TermList] = ()
    hmm: FilePath | None = None

    @classmethod
    def read(
        cls,
        *,
        reference: FilePath | None = None,
        hierarchy: FilePath | None = None,
        go: FilePath | None = None,
        mappings: Iterable[FilePath] = (),
        terms: Iterable[FilePath] = (),
        hmm: FilePath | None = None,
    ) -> Resources:
        classes: ClassScheme | Ontology | None = None
        if hierarchy:
            is_obo = re.search(r"^\[Term\]|^format-version:", opening(hierarchy), re.MULTILINE)
            classes = read_obo(hierarchy) if is_obo else read_hierarchy(hierarchy)
        return cls(
            classes=classes,
            mappings=[read_mapping(path) for path in mappings],
            term_lists=[read_terms(path) for path in terms],
            ontology=read_obo(go) if go else Ontology(),
            ontology_path=go,
            reference=read_reference(reference) if reference else None,
            hmm=hmm,
        )

    @cached_property
    def stamps(self) -> list[tuple[str, str]]:
        """The `evidence/2` records by which these files can be found again."""
        files = [
            ("reference", self.reference.path if self.reference else None),
            ("go", self.ontology_path),
            *(("mapping", each.path) for each in self.mappings),
            *(("terms", each.path) for each in self.term_lists),
            ("hmm", self.hmm),
        ]
        return [(kind, file_stamp(path)) for kind, path in files if path]
