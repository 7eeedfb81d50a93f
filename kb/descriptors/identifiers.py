"""Recognising one protein under the ids that different programs give it."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from protlog.kb.errors import InputError, located
from protlog.kb.files import FilePath

_DATABASE_TAG = re.compile(
    r"(?:gi\|\d+\|)?(?:(?:sp|tr|ref|gb|emb|dbj)\|([^|]+)(?:\|.*)?|(?:lcl|gnl\|[^|]*)\|(.+))"
)
# Only these accessions lose a version: in `gene7.2` the number tells two proteins apart.
_VERSIONED = re.compile(
    r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}|[ANWXYZ]P_\d+)\.\d+"
)

log = logging.getLogger(__name__)


def accession(identifier: str) -> str:
    """`P12345` from `sp|P12345.2|NAME_ECOLI`, `b0001` from `gnl|lab|b0001`."""
    if tagged := _DATABASE_TAG.fullmatch(identifier):
        identifier = tagged[1] or tagged[2]
    return versioned[1] if (versioned := _VERSIONED.fullmatch(identifier)) else identifier


class IdIndex:
    """The ids of one file, which other files refer to, if need be by one of the `aliases`."""

    def __init__(
        self, ids: Collection[str], path: FilePath, aliases: Mapping[str, str] | None = None
    ) -> None:
        self.ids = ids
        self._aliases = aliases or {}
        self.path = path

    @cached_property
    def _by_accession(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for identifier in self.ids:
            groups.setdefault(accession(identifier), []).append(identifier)
        return groups

    def find(self, identifier: str) -> str | None:
        if identifier in self.ids:
            return identifier
        found = self._by_accession.get(accession(identifier), [])
        if len(found) > 1:
            message = f"{identifier} could be {found[0]} or {found[1]}. Use full ids in every file."
            raise InputError(message, self.path)
        return found[0] if found else self._aliases.get(accession(identifier))

    def match(self, identifiers: Iterable[str], path: FilePath) -> dict[str, str]:
        """Our id for each id of another file that has one. Says how many do; refuses if none."""
        found = {identifier: self.find(identifier) for identifier in dict.fromkeys(identifiers)}
        matched = {theirs: ours for theirs, ours in found.items() if ours is not None}
        strangers = [identifier for identifier in found if identifier not in matched]
        if strangers and not matched:
            raise InputError(
                f"none of its ids, such as {strangers[-1]!r}, is in {self.path}, which has ids "
                f"such as {next(iter(self.ids))!r}. Check that the two files belong together.",
                path,
            )
        others = f"; the others, such as {strangers[-1]!r}, are left out" if strangers else ""
        message = f"{len(matched)} of {len(found)} ids are in {self.path}{others}"
        log.log(logging.WARNING if strangers else logging.INFO, located(message, path))
        return matched


class PartIndex(IdIndex):
    """The ids of one part of a file. How many match was said of the whole, and none need do."""

    strangers: Collection[str] = ()

    def find(self, identifier: str) -> str | None:
        return None if identifier in self.strangers else super().find(identifier)

    def match(self, identifiers: Iterable[str], path: FilePath) -> dict[str, str]:
        return {each: ours for each in dict.fromkeys(identifiers) if (ours := self.find(each))}
