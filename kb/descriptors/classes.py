"""The facts about the classes to learn, and their hierarchy."""

import logging

from protlog.kb.descriptors.builder import Builder
from protlog.kb.descriptors.vocabulary import Vocabulary
from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.classes import DOTTED_CODE, ClassScheme, dotted_scheme, ontology_scheme
from protlog.kb.formats.labels import read_labels
from protlog.kb.formats.obo import GO_ID, Ontology
from protlog.kb.provenance import EMBEDDED_GO

NO_CLASS = "no protein has a class here. Give a table of protein and class."

log = logging.getLogger(__name__)


def add_classes(builder: Builder, path: FilePath | None, column: str | None) -> None:
    scheme = builder.resources.classes
    if path:
        scheme = _add_labels(builder, path, column)
    if isinstance(scheme, ClassScheme):
        builder.add("subclass", sorted(scheme.edges))
        linked = {name for edge in scheme.edges for name in edge}
        # With no link and no name, a top class would look like a misspelt one to `learn`.
        builder.names |= {
            name: text or name for name, text in scheme.names.items() if text or name not in linked
        }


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
    if not (pairs or builder.proteome.whole_digest):
        raise InputError(NO_CLASS, path)
    builder.add("class", builder.in_order(pairs))
    used = {name for _, name in pairs}
    if isinstance(scheme, Ontology):
        return ontology_scheme(scheme, used)
    further = dotted_scheme(dict.fromkeys(sorted(used - known.keys()), ""))
    edges = [edge for edge in further.edges if edge[0] not in known]
    words = [name for name in further.names if not DOTTED_CODE.fullmatch(name)]
    if edges and words:
        message = f"{len(words)} classes, such as {words[0]!r}, are not dotted codes"
        log.warning(located(f"{message}, and become top classes", path))
    # Words alone are no hierarchy, whereas the code 3 is a top class even with no 3.1 here.
    names = {name: "" for name in further.names if edges or DOTTED_CODE.fullmatch(name)}
    return ClassScheme(names | known, [*(scheme.edges if scheme else ()), *edges])
