"""Rules for one family or one set of proteins, for a curator to read and take further."""

from collections.abc import Sequence
from typing import Any

from protlog.engine.rules import named
from protlog.kb.labels import target_predicate
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Term
from protlog.learners.registry import make_learner
from protlog.learners.rule import Rule

# What a few proteins have in common is of interest too, and the curator is the judge of it.
_SETTINGS = {"least_confidence": 0.0, "veto": False}


def family_rules(kb: KnowledgeBase, family: Term, **settings: Any) -> list[Rule]:
    """The leaves of one family's trees, surest first. `settings` are the estimator's."""
    memberships = list(kb.facts(target_predicate(settings.get("group") or "interpro")))
    family = named(family, {name for _, name in memberships}, "family", "the facts")
    members = kb.select({protein for protein, name in memberships if name == family})
    learner = make_learner("spearmint", **_SETTINGS | settings)
    rules = learner.fit(members).model_.parts["spearmint"].rules()
    own = (
        each for each in rules if isinstance(each.tree, Compound) and each.tree.args[1] == family
    )
    return sorted(own, key=lambda rule: -(rule.confidence or 0))


def set_rules(kb: KnowledgeBase, proteins: Sequence[Term], **settings: Any) -> list[Rule]:
    """As `family_rules`, with these proteins as the family `in_set(P, chosen)`."""
    extended = KnowledgeBase(kb.symbols, dict(kb.relations))
    extended.add("in_set", proteins, ["chosen"] * len(proteins))
    return family_rules(extended, "chosen", **settings | {"group": "in_set"})
