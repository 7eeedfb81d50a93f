"""Whether rules may be run on part of the facts at a time, and which facts each part needs."""

from typing import NamedTuple

from protlog.engine.pairs import PairEvidence
from protlog.engine.session import Session
from protlog.kb import contract
from protlog.kb.contract import GENOME, SEQUENCE
from protlog.kb.terms import Predicate

_DESCRIPTION = Predicate("description", 2)
_OF_PROTEINS = frozenset(
    each for each, arguments in contract.ARGUMENTS.items() if arguments[0] == "protein"
)


class Plan(NamedTuple):
    own: frozenset[Predicate]
    """Their facts go with the protein that is their first argument."""
    shared: frozenset[Predicate]
    """Their facts go with every shard."""
    by_genome: bool
    reads_all: bool
    """Whether any other predicate may be read too, as by a method of pair evidence."""
    tested: dict[Predicate, tuple[str, ...]]
    """For some predicates, the only second arguments that the rules can ask about."""

    def is_shared(self, predicate: Predicate) -> bool:
        return predicate in self.shared or (self.reads_all and predicate not in self.own)


def plan_shards(session: Session, proofs: bool = False) -> Plan | None:
    """For the rules in a session. None unless shards are sure to change no answer."""
    reads = session.call("locality", "shared_reads", "proofs" if proofs else "calls")
    if reads == "unknown":
        return None
    scope, *listed = reads.args
    reached, shared = ({Predicate(*term.args) for term in each} for each in listed)
    written, pairs = session.definitions().keys(), PairEvidence.of(session)
    by_genome = bool(pairs) or scope == "genome"
    # Sequences always go along, so that an id with two of them is refused.
    own = {contract.PROTEIN, SEQUENCE, *([GENOME] if by_genome else [])}
    own |= (reached - shared - written) | (_OF_PROTEINS if pairs else set())
    made = set(pairs.predicates if pairs else ())
    undivided = shared | (written & (reached | own))
    # The attributes that rules test are checked against all the facts.
    if contract.VALUE in reached or undivided & (_OF_PROTEINS | made):
        return None
    asked = tuple(each.as_term() for each in own - {GENOME, SEQUENCE, _DESCRIPTION})
    found = () if pairs else session.call("locality", "tested_atoms", asked)
    tested = {Predicate(*each.args[0].args): each.args[1] for each in found}
    shared = {*reached, contract.EVIDENCE} - own
    return Plan(frozenset(own), frozenset(shared), by_genome, bool(pairs), tested)
