"""The facts about the classes to learn, and their hierarchy."""

import logging

from protlog.kb.descriptors.builder import Builder
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.classes import ClassScheme, dotted_scheme, ontology_scheme
from protlog.kb.formats.labels import read_labels
from protlog.kb.formats.obo import GO_ID, Ontology
from protlog.kb.provenance import EMBEDDED_GO

log = logging.getLogger(__name__)


def add_classes(builder: Builder, path: FilePath | None, column: str | None) -> None:
    scheme = builder.resources.classes
    if path:
        scheme = _add_labels(builder, path, column)
    if isinstance(scheme, ClassScheme):
        builder.add("subclass", sorted(scheme.edges))
        builder.names |= {name: text for name, text in scheme.names.items() if text}


def _add_labels(builder: Builder, path: FilePath, column: str | None) -> ClassScheme:
    resources, scheme = builder.resources, builder.resources.classes
    known = scheme.names if isinstance(scheme, ClassScheme) else {}
    table = read_labels(path, builder.ids.find, known, column)
    ours = builder.ids.match(table, path)
    pairs = {(ours[row], name) for row in ours for name in table[row]}
    if scheme is None and any(GO_ID.fullmatch(name) for _, name in pairs):
        # The embedded ontology is an excerpt, and would leave classes without their ancestors.
        if resources.ontology_path in (None, EMBEDDED_GO):
            log.warning(located("GO classes have no hierarchy without --go", path))
        else:
            scheme = resources.ontology
    if isinstance(scheme, Ontology):
        vocabulary = Vocabulary(scheme, [])
        pairs = {(protein, term) for protein, name in pairs for term in vocabulary.current([name])}
        vocabulary.report(path)
    if not pairs:
        raise InputError("no protein has a class here. Give a table of protein and class.", path)
    builder.add("class", builder.in_order(pairs))
    used = {name for _, name in pairs}
    if isinstance(scheme, Ontology):
        return ontology_scheme(scheme, used)
    further = dotted_scheme(dict.fromkeys(sorted(used - known.keys()), ""))
    edges = [edge for edge in further.edges if edge[0] not in known]
    return ClassScheme(known, [*(scheme.edges if scheme else ()), *edges])
