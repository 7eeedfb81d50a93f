"""What a running model asks for: the evidence on the proteins that it is to judge."""

from protlog.engine.pairs import Inputs
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Term, compound
from protlog.learners.prototypes import Prototypes, sequences_of
from protlog.learners.transfer.evidence import evidence_facts
from protlog.learners.transfer.hits import find_hits
from protlog.learners.transfer.library import Library
from protlog.learners.transfer.proteins import DESCRIPTORS, Proteins


def pair_evidence(inputs: Inputs) -> KnowledgeBase:
    """The facts that a model's rules read."""
    prototypes = Prototypes.read(inputs)
    record = inputs.facts("learned_with", 2)
    used = (value for name, value in record if name == "optional_evidence")
    unread = {*DESCRIPTORS, "gene"}.difference(used)

    def facts(name: str, arity: int) -> list[tuple[Term, ...]]:
        return [] if name in unread else inputs.facts(name, arity)

    proteins = Proteins.read(facts, inputs.examples, set(prototypes.genomes))
    namesakes = _namesakes(inputs, prototypes, set(proteins.genomes))
    proteins.genomes = [compound("other", g) if g in namesakes else g for g in proteins.genomes]
    is_baseline = ("learner", "transfer") not in record  # those take hits as they come
    hits = find_hits(proteins, prototypes, inputs.search, not is_baseline)
    library = Library.read(inputs, prototypes, any(proteins.domains) or any(proteins.terms))
    wanted = {each.name for each in inputs.predicates}
    wanted -= {"weak_hit_alone"} if is_baseline else set()
    return evidence_facts(library, proteins, hits, inputs.judged, wanted)


def _namesakes(inputs: Inputs, prototypes: Prototypes, genomes: set[Term]) -> set[Term]:
    """Genomes with the name of a training genome and none of its prototypes, as `protein.faa`."""
    shared = genomes.intersection(prototypes.genomes) - {""}
    if not shared:
        return shared
    stated = sequences_of(prototypes.ids, inputs.facts("sequence", 2))
    sides = zip(prototypes.genomes, prototypes.sequences, stated, strict=True)
    return shared - {genome for genome, theirs, ours in sides if ours == theirs}
