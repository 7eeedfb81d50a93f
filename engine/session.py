"""A set of files loaded together in SWI-Prolog, apart from all others."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from protlog.engine import bridge
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.files import FilePath, as_paths, copy_text, is_parquet, temporary_folder
from protlog.kb.terms import Compound, Predicate, Term
lazy from protlog.kb.formats.arff import read_arff
lazy from protlog.kb.formats.parquet import parquet_text
lazy from protlog.kb.formats.proteins import refuse_as_facts
lazy from protlog.kb.store import KnowledgeBase

FileKind = Literal["facts", "lists", "program", "either"]
Place = tuple[str | None, int | None, int | None]

_MOST_OPEN_BRACKETS = 2**14
_session_numbers = itertools.count()


@dataclass(frozen=True)
class Dependencies:
    """What some goals can reach."""

    local: frozenset[Predicate]
    unknown: dict[Predicate, Place]
    pure: bool
    """Whether binding an argument before the call only selects among the answers."""


@dataclass(frozen=True)
class Definition:
    place: Place
    shared: bool
    """Whether fact files may add to it."""


class Session:
    """Unless `trust` is set, its goals cannot run programs, touch files or change clauses.

    `time_limit` is the seconds that one goal may take for one example.
    """

    def __init__(self, trust: bool = False, time_limit: float = DEFAULT_TIME_LIMIT) -> None:
        self.name = f"protlog_session_{next(_session_numbers)}"
        self.time_limit = time_limit
        self._stored: set[Predicate] = set()
        self.call("session", "open_session", "true" if trust else "false")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.call("session", "close_session")

    def call(self, library: str, name: str, *args: Term) -> Any:
        """The result of one of our own predicates, which takes the session first."""
        return bridge.run(bridge.Job(library, Compound(name, (self.name, *args)))).result

    def limited(
        self, library: str, name: str, *args: Term, describe: Callable[[int], str] | None = None
    ) -> bridge.Job:
        """A job that runs users' goals, and so has the time limit."""
        return bridge.Job(library, Compound(name, (self.name, *args)), self.time_limit, describe)

    def load_text(self, text: str | Iterable[str], name: str, kind: FileKind) -> None:
        with source_file() as path:
            with path.open("w", encoding="utf-8", newline="\n") as out:
                out.writelines([text] if isinstance(text, str) else text)
            self.load_source(path, name, kind)

    def load_source(self, path: Path, name: str, kind: FileKind) -> None:
        """Load a plain UTF-8 file, which messages call `name`."""
        refuse_bottomless(path, name)
        bridge.run(self.limited("loader", "load_file", kind, str(path), name))

    def load_files(self, paths: FilePath | Iterable[FilePath], kind: FileKind) -> None:
        for path in distinct_tables(as_paths(paths)):
            if kind != "program" and is_arff(path):
                table = read_arff(path)
                blocks = (block for each in table.relations for block in table.clauses(each))
                self.load_text(blocks, str(path), "facts")
            elif kind != "program" and is_parquet(path):
                self.load_text(parquet_text(path), str(path), "facts")
            else:
                with source_file() as source:
                    copy_text(path, source)
                    try:
                        self.load_source(source, str(path), kind)
                    except InputError:
                        refuse_as_facts(path)
                        raise

    def load_store(self, kb: KnowledgeBase, predicates: Iterable[Predicate]) -> None:
        """Load those of these predicates that a knowledge base has, unless they are loaded."""
        if missing := sorted((kb.relations.keys() & predicates) - self._stored):
            blocks = (block for predicate in missing for block in kb.clauses(predicate))
            self.load_text(blocks, "the knowledge base", "facts")
            self._stored.update(missing)

    def declare(self, predicates: Iterable[Predicate] = contract.ARGUMENTS) -> None:
        """Make predicates false, rather than unknown, where they have no clauses."""
        self.call("session", "declare", tuple(each.as_term() for each in predicates))

    def solutions(self, template: Term, goal: Term) -> list[Term]:
        """As `findall/3`."""
        return list(bridge.run(self.limited("calls", "solutions", template, goal)).result)

    def relations(self) -> list[Predicate]:
        """The predicates that got facts from a fact file."""
        return [Predicate(*term.args) for term in self.call("session", "relations")]

    def definitions(self) -> dict[Predicate, Definition]:
        """The predicates that program files define."""
        written = (term.args for term in self.call("dependencies", "written_predicates"))
        return {
            Predicate(*indicator.args): Definition(bridge.place_of(place), shared == "true")
            for indicator, place, shared in written
        }

    def dependencies(self, goals: Iterable[Term]) -> Dependencies:
        local, unknown, pure = self.call("dependencies", "dependencies", tuple(goals)).args
        return Dependencies(
            frozenset(Predicate(*term.args) for term in local),
            {Predicate(*term.args[0].args): bridge.place_of(term.args[1]) for term in unknown},
            pure == "true",
        )

    def check(self, goals: Iterable[Term]) -> Dependencies:
        """Refuse goals that reach an unknown predicate or an unsafe one."""
        goals = tuple(goals)
        needs = self.dependencies(goals)
        self.refuse_unknown(needs)
        self.call("guard", "check_goals", goals)
        return needs

    def refuse_unknown(self, needs: Dependencies) -> None:
        for predicate, place in needs.unknown.items():
            known = [Predicate(*term.args) for term in self.call("session", "predicates")]
            namesakes = [each for each in known if each.name == predicate.name]
            hint = did_you_mean(str(predicate), map(str, namesakes or known))
            remedy = hint or " Load a file that defines it."
            raise InputError(f"there is no predicate {predicate}.{remedy}", *place)

    def source_text(self, predicates: Iterable[Predicate]) -> str:
        """The clauses of predicates from program files, with the directives that they need."""
        indicators = tuple(each.as_term() for each in predicates)
        return str(self.call("dependencies", "source_text", indicators).text)


@contextmanager
def source_file() -> Iterator[Path]:
    """A place for text on its way to Prolog."""
    with temporary_folder() as folder:
        yield Path(folder, "source.pl")


def refuse_bottomless(path: Path, name: str) -> None:
    """Refuse brackets so deep that SWI-Prolog's reader would overflow its stack and crash.

    Only a clause that is longer than a block can have so many.
    """
    depth = 0
    with path.open("rb") as stream:
        while block := stream.read(_MOST_OPEN_BRACKETS):
            _, end, rest = block.rpartition(b".\n")
            depth *= not end
            depth += sum(map(rest.count, b"([{")) - sum(map(rest.count, b")]}"))
            if depth > _MOST_OPEN_BRACKETS:
                blocks = range(0, stream.tell(), _MOST_OPEN_BRACKETS)
                stream.seek(0)
                line = 1 + sum(stream.read(_MOST_OPEN_BRACKETS).count(b"\n") for _ in blocks)
                raise InputError("this term is nested too deeply. Check its brackets.", name, line)


def is_arff(path: FilePath) -> bool:
    return ".arff" in map(str.lower, Path(path).suffixes)


def distinct_tables(paths: list[FilePath]) -> list[FilePath]:
    """Refuse two ARFF files of one name, whose rows would get the same ids."""
    seen: dict[str, FilePath] = {}
    for path in filter(is_arff, paths):
        first = seen.setdefault(Path(path).name.lower().partition(".arff")[0], path)
        if first != path:
            raise InputError(
                f"its rows would get the same ids as those of {first}. Rename one.", path
            )
    return paths
