"""The Gene Ontology in OBO format."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath
from protlog.kb.formats.table import read_lines

GO_ID = re.compile(r"GO:\d{7}")

_TAGS = frozenset({"id", "name", "is_a", "relationship", "alt_id", "is_obsolete", "replaced_by"})
_COMMENT_OR_MODIFIERS = re.compile(r"\s+(?:\{[^{}]*=[^{}]*\}\s*)?(?:!.*)?$")

log = logging.getLogger(__name__)


@dataclass
class Ontology:
    """`parents` follows is_a and part_of. `successors` leads on from ids no longer in use."""

    names: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    successors: dict[str, list[str]] = field(default_factory=dict)

    def current(self, term: str) -> set[str]:
        """What stands for an id today: itself, its replacements, or nothing."""
        if term not in self.successors:
            return {term}
        return reachable([term], self.successors).difference(self.successors)

    def with_ancestors(self, terms: Iterable[str]) -> set[str]:
        return reachable(terms, self.parents)


def reachable(starts: Iterable[str], links: dict[str, list[str]]) -> set[str]:
    reached: set[str] = set()
    fresh = set(starts)
    while fresh:
        reached |= fresh
        fresh = {linked for term in fresh for linked in links.get(term, ())} - reached
    return reached


def read_obo(path: FilePath) -> Ontology:
    lines = read_lines(path)
    ontology = Ontology()
    merged: dict[str, list[str]] = {}
    for line, tags in _term_stanzas(lines):
        if "id" not in tags:
            raise InputError("this term has no id. Download the file again.", path, line)
        term = tags["id"][0]
        merged.update({other: [term] for other in tags.get("alt_id", ())})
        if tags.get("is_obsolete") == ["true"]:
            ontology.successors[term] = tags.get("replaced_by", [])
            continue
        relations = (value.split() for value in tags.get("relationship", ()))
        wholes = [words[-1] for words in relations if words[0] == "part_of"]
        ontology.parents[term] = list(dict.fromkeys([*tags.get("is_a", ()), *wholes]))
        if "name" in tags:
            ontology.names[term] = tags["name"][0]
    ontology.successors.update(
        {old: new for old, new in merged.items() if old not in ontology.parents}
    )
    if not ontology.parents:
        raise InputError("there is no [Term] here. Give an OBO file such as go-basic.obo.", path)
    undefined = ontology.with_ancestors(ontology.parents).difference(ontology.parents)
    if undefined:
        message = f"{len(undefined)} parents, such as {min(undefined)}, are not defined"
        if lines[-1]:
            raise InputError(f"{message}: the file is cut short. Get it again.", path, len(lines))
        log.warning(located(f"{message}, so their own ancestors are unknown.", path))
    return ontology


def _term_stanzas(lines: list[str]) -> list[tuple[int, dict[str, list[str]]]]:
    stanzas = []
    tags: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        tag, _, value = line.partition(":")
        if line.startswith("["):
            tags = {}
            if line.startswith("[Term]"):
                stanzas.append((number, tags))
        elif tag in _TAGS and value:
            tags.setdefault(tag, []).append(_bare(value))
    return stanzas


def _bare(value: str) -> str:
    value = value.strip()
    if "!" in value or "{" in value:
        value = _COMMENT_OR_MODIFIERS.sub("", value)
    return re.sub(r"\\(.)", r"\1", value) if "\\" in value else value
