"""Evidence that depends on a model as well as on a protein, such as hits among its prototypes.

Such a model states `pair_evidence(Method, Digest, Predicates)`. The method is an entry point of
the group `protlog.pair_evidence`, and its facts are made whenever the model meets proteins.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple
lazy from importlib.metadata import entry_points

from protlog.engine.session import Session
from protlog.kb.errors import InputError
from protlog.kb.search.engines import Engine
from protlog.kb.terms import Predicate, Term, Var, compound, plain_text
lazy from protlog.kb.store import KnowledgeBase

COMPARED = Predicate("compared", 2)
"""Says that the facts hold a protein's pair evidence for the model with some digest."""


_PROTOTYPE = re.compile(r"^(prototype\w*\().*\)\.(?=\n\1)", re.MULTILINE)


type _Store = KnowledgeBase | None  # a dataclass would import what its own annotation names


def without_prototypes(rules: str) -> str:
    """For checks that need no data. Lines stay in place, and each table keeps its last fact."""
    program, start, data = rules.partition("\npair_evidence(")
    return program + start + _PROTOTYPE.sub("", data)


def name_taken(predicate: Predicate, *place: Any) -> InputError:
    return InputError(
        f"protlog makes {predicate} itself for these rules, and yours would be lost. "
        "Give yours another name.",
        *place,
    )


class Search(NamedTuple):
    """How sequences are compared. None leaves a default."""

    engine: Engine | None = None
    threads: int | None = None


@dataclass
class Inputs:
    """What a method is given. It returns a knowledge base of the facts that it made."""

    examples: list[Term]
    judged: int
    """How many of them, from the first, need evidence. The rest still take part in the search."""
    search: Search
    predicates: tuple[Predicate, ...]
    """Those whose facts the model reads."""
    _session: Session
    _store: _Store

    def facts(self, name: str, arity: int) -> list[tuple[Any, ...]]:
        """The arguments of each fact, whether of the model's data section or of the proteins."""
        predicate = Predicate(name, arity)
        if self._store is not None and predicate in self._store.relations:
            return list(self._store.facts(predicate))
        self._session.declare([predicate])
        arguments = tuple(Var(f"A{n}") for n in range(arity))
        rows: Any = self._session.solutions(arguments, compound(name, *arguments))
        return list(rows)


class PairEvidence(NamedTuple):
    method: str
    digest: Term
    predicates: tuple[Predicate, ...]

    @classmethod
    def of(cls, session: Session) -> PairEvidence | None:
        """What the rules in a session ask for, if anything."""
        model = Inputs([], 0, Search(), (), session, None)
        for method, digest, listed in model.facts("pair_evidence", 3):
            return cls(method, digest, (COMPARED, *(Predicate(*each.args) for each in listed)))
        return None

    def add_to(
        self,
        session: Session,
        examples: list[Term],
        search: Search,
        store: KnowledgeBase | None,
        others: Iterable[Term] = (),
    ) -> KnowledgeBase:
        """Facts saved earlier are replaced, since the model's data may have been edited.

        The `others` came with the examples, and need no evidence.
        """
        methods = entry_points(group="protlog.pair_evidence")
        if self.method not in methods.names:
            raise InputError(f"these rules need the method {self.method}. Upgrade protlog.")
        self._refuse_namesakes(session)
        given = list(dict.fromkeys([*examples, *others]))
        inputs = Inputs(given, len(set(examples)), search, self.predicates, session, store)
        made: KnowledgeBase = methods[self.method].load()(inputs)
        made.add(COMPARED.name, examples, [self.digest] * len(examples))
        session.call("session", "forget", tuple(each.as_term() for each in self.predicates))
        blocks = (block for each in made.relations for block in made.clauses(each))
        session.load_text(blocks, "the pair evidence", "facts")
        return made

    def _refuse_namesakes(self, session: Session) -> None:
        """Only what was saved from a comparison may be replaced."""
        session.declare(self.predicates)
        protein, digest = Var("P"), Var("Digest")
        compared = compound(COMPARED.name, protein, digest)
        digests = set(session.solutions(digest, compared))
        if any(len(plain_text(each)) != len(plain_text(self.digest)) for each in digests):
            raise name_taken(COMPARED)
        for each in self.predicates:
            head = compound(each.name, protein, *(Var(f"A{n}") for n in range(1, each.arity)))
            own = compound(",", compound("clause", head, Var("Body")), compound("\\+", compared))
            if session.solutions("found", compound("once", own)):
                raise name_taken(each)
