"""The data section of a rules file: writing it, and scoring new proteins by it."""

from collections.abc import Iterable
from math import isnan
from typing import Any

import numpy as np

from protlog.engine.pairs import Inputs
from protlog.kb.errors import InputError
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, Term, compound
from protlog.learners import model
from protlog.learners.funat.choice import Chosen
from protlog.learners.funat.descriptors import describe
from protlog.learners.funat.method import Training
from protlog.learners.funat.pairs import Library, Pairing, Pairs
from protlog.learners.funat.proteins import Proteins
from protlog.learners.funat.regressors import Scorer
from protlog.learners.prototypes import Prototypes

_CHOSEN, _DESCRIPTORS = Predicate("chosen_prototype", 4), Predicate("pair_descriptors", 3)
_WEIGHT = Predicate("class_weight", 3)

_TABLES = {
    "network": "One network each: every input's weights for the 3 hidden units, their biases,\n"
    "% their weights for the output, and its bias. An input x enters as 2x - 1",
    "case": "A training pair's inputs, then its annotation score",
    "neighbours": "How many of the nearest cases are asked",
    "line": "Each input's coefficient, then the intercept",
    "node": "Tree, input, cut, the node for at most the cut, that for more, and a leaf's value",
    "mean": "What the trees' values are added to",
}


def data_section(training: Training, scorer: Scorer) -> model.Pairs:
    library, pairing = training.library, training.pairing
    proteins = library.proteins
    settings: dict[str, Any] = {
        "regressor": scorer.regressor,
        "prototypes": training.settings.prototypes,
        "reads": tuple(training.kinds),
        **{
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in pairing._asdict().items()
        },
        "genome_groups": tuple(pairing.genome_groups),
    }
    sections = [
        commented_facts("How pairs are made and scored", "funat_setting", settings.items()),
        commented_facts(
            "The inputs, in order. A descriptor's values here stand evenly spaced from 0 to 1",
            "funat_scale",
            ((name, tuple(knots.tolist())) for name, knots in scorer.scales.items()),
        ),
        ":- dynamic((domain_parent/2, prototype_facts/2)).\n",
        *(
            f"% {_TABLES[name]}.\n"
            + "".join(f"funat_row({name}, [{_numbers(row)}]).\n" for row in table.tolist())
            for name, table in scorer.tables.items()
        ),
        Prototypes(proteins.ids, proteins.genomes, list(library.labels), proteins.sequences).text(),
        commented_facts(
            "What else is known of each prototype",
            "prototype_facts",
            zip(proteins.ids, map(tuple, proteins.stated), strict=True),
        ),
        commented_facts("The links above the domains", "domain_parent", library.links),
    ]
    return model.Pairs("funat", [_CHOSEN, _DESCRIPTORS, _WEIGHT], "\n".join(sections))


def commented_facts(about: str, name: str, rows: Iterable[tuple[Term, ...]]) -> str:
    return f"% {about}.\n" + "".join(f"{compound(name, *row)}.\n" for row in rows)


def _numbers(row: list[float]) -> str:
    return ",".join(f"{each:.5f}".rstrip("0").rstrip(".") for each in row)


def pair_evidence(inputs: Inputs) -> KnowledgeBase:
    """Each protein's best prototypes, with their scores and descriptors."""
    try:
        settings = {row[0]: row[1] for row in inputs.facts("funat_setting", 2)}
        scorer, library = _scorer(inputs, settings["regressor"]), _library(inputs)
        switches = {name: settings[name] == "true" for name in ("neighbours", "same_genome")}
        pairing = Pairing(**{name: settings[name] for name in Pairing._fields} | switches)
        count, kinds = int(settings["prototypes"]), list(settings["reads"])
        scorer.check()
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"the data section of these rules is damaged ({error}). Learn them again."
        ) from None
    targets = Proteins.around(inputs.facts, inputs.examples, kinds)
    namesakes = _namesakes(inputs, library.proteins)
    targets.genomes = [compound("other", g) if g in namesakes else g for g in targets.genomes]
    pairs = Pairs(targets, inputs.judged, library, pairing, inputs.search)
    table = describe(pairs)
    chosen = Chosen.among(pairs.target, pairs.prototype, scorer.predict(table), count)
    ends = (
        [targets.ids[n] for n in chosen.target],
        [library.proteins.ids[n] for n in chosen.prototype],
    )
    shown = table.iloc[chosen.positions][list(scorer.scales)].round(3)
    descriptors = [tuple(map(_as_term, row)) for row in shown.to_numpy().tolist()]
    made = KnowledgeBase()
    made.add(_CHOSEN.name, *ends, chosen.score.tolist(), chosen.weight.round(4).tolist())
    made.add(_DESCRIPTORS.name, *ends, descriptors)
    votes = chosen.votes(library.classes, len(targets)).sorted_indices().tocoo()
    voted = [targets.ids[n] for n in votes.row], [library.names[n] for n in votes.col]
    made.add(_WEIGHT.name, *voted, votes.data.round(4).tolist())
    return made


def _namesakes(inputs: Inputs, prototypes: Proteins) -> set[Term]:
    """The prototypes' genomes of which the facts hold no prototype. Names of genomes recur."""
    here = Proteins.read(inputs.facts, prototypes.ids, ())
    ours, theirs = (zip(each.genomes, each.sequences, strict=True) for each in (here, prototypes))
    present = {known[0] for stated, known in zip(ours, theirs, strict=True) if stated == known}
    return set(prototypes.genomes) - present


def _as_term(value: float) -> Term:
    return "unknown" if isnan(value) else int(value) if value.is_integer() else value


def _scorer(inputs: Inputs, regressor: str) -> Scorer:
    rows: dict[str, list[Any]] = {}
    for name, row in inputs.facts("funat_row", 2):
        rows.setdefault(name, []).append(row)
    scales = {name: np.array(knots, float) for name, knots in inputs.facts("funat_scale", 2)}
    return Scorer(regressor, scales, {name: np.array(each, float) for name, each in rows.items()})


def _library(inputs: Inputs) -> Library:
    prototypes = Prototypes.read(inputs)
    stated = {row[0]: row[1] for row in inputs.facts("prototype_facts", 2)}
    facts = [stated.get(each, ()) for each in prototypes.ids]
    proteins = Proteins(prototypes.ids, prototypes.genomes, prototypes.sequences, facts)
    # A new domain has its links in the facts. They count only for a model that learned with some.
    links = inputs.facts("domain_parent", 2)
    links += inputs.facts("is_a", 2) if links else []
    return Library(proteins, prototypes.classes, Hierarchy(inputs.facts("class_parent", 2)), links)
