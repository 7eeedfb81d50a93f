"""A leaf of the tree over pairs, as a clause whose class is a variable."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from string import ascii_uppercase

from protlog.kb.terms import Compound, Term, Var, substitute, term_text, variables
from protlog.learners.clauses import own_locals
from protlog.learners.transfer.tables import ARGUMENTS

_KEYS = {Var("Key1"): Var("P"), Var("Key2"): Var("Class")}
_NAMES = {
    "top_hit": ("Hit", "TopScore"),
    "ortholog": ("Ortholog", "OrthologIdentity"),
    "homolog": ("Homolog", "Score", "Identity", "Coverage"),
    "homolog_vote": ("Vote",),
    "closest_vote": ("ClosestVote",),
    "homolog_lead": ("Lead",),
    "ortholog_class": ("Source", "SourceIdentity"),
    "known_domains": ("Domains",),
    "domain_points": ("Domain", "DomainRight", "DomainSeen", "DomainBound"),
    "domain_share": ("PurestDomain", "DomainShare"),
    "architecture_points": ("AlikeRight", "AlikeSeen", "AlikeBound"),
    "known_terms": ("Terms",),
    "term_points": ("Term", "TermRight", "TermSeen", "TermBound"),
    "term_share": ("PurestTerm", "TermShare"),
    "lookalike_vote": ("LookalikeVote",),
    "known_neighbours": ("Neighbours",),
    "neighbour_vote": ("NeighbourVote",),
    "class_prior": ("Prior",),
}
_LOWER_BOUNDS = (">", ">=")


def clause_text(name: str, body: Sequence[Compound], support: str) -> str:
    goals = _readable(_tightest(_merged([substitute(each, _KEYS) for each in own_locals(body)])))
    used = set(variables(tuple(goals)))
    head = f"rule(candidate(Class), {name}, {'P' if Var('P') in used else '_'}, Class, {support})"
    lines: list[str] = []
    for goal in goals:
        if lines and not goal.name.isidentifier():  # a comparison stays with its goal
            lines[-1] += f", {goal}"
        else:
            lines.append(f"    {goal}")
    return f"{head} :-\n" + ",\n".join(lines) + ".\n" if lines else f"{head}.\n"


def _merged(body: list[Compound]) -> list[Compound]:
    """Evidence has one answer for a protein and class, so asking twice is asking once."""
    same: dict[Var, Term] = {}
    asked: dict[Compound, list[Compound]] = {}
    for literal in body:
        literal = substitute(literal, same)
        names = _NAMES.get(literal.name, ())
        keys, outputs = literal.args[: -len(names)], literal.args[-len(names) :]
        fresh = all(isinstance(each, Var) for each in outputs) and len(set(outputs)) == len(names)
        earlier = set(variables(tuple(each for group in asked.values() for each in group)))
        if names and fresh and _has_own_keys(literal.name, keys) and earlier.isdisjoint(outputs):
            same |= dict(zip(variables(outputs), map(Var, names), strict=True))
            goal = substitute(literal, same)
            asked.setdefault(goal, [goal])
        else:
            wanted = set(variables(literal)) - set(_KEYS.values())
            gives = (each for each in asked if wanted and wanted <= set(variables(each)))
            owner = literal if literal.name.isidentifier() else next(gives, literal)
            asked.setdefault(owner, []).append(literal)
    return [literal for group in asked.values() for literal in group]


def _has_own_keys(name: str, keys: tuple[Term, ...]) -> bool:
    protein, class_ = _KEYS.values()
    if name not in ARGUMENTS:
        return keys == (class_,)
    return keys == ((protein, class_) if ARGUMENTS[name][0] == "class" else (protein,))


def _tightest(body: list[Compound]) -> list[Compound]:
    """Of `X >= 5` and `X >= 6`, keep the second."""

    def implies(other: Compound, literal: Compound) -> bool:
        match literal.args, other.args:
            case (Var() as left, int() | float() as loose), (right, int() | float() as tight):
                return left == right and other.name == literal.name and tight > loose
        return False

    return [
        literal
        for literal in body
        if literal.name not in _LOWER_BOUNDS or not any(implies(each, literal) for each in body)
    ]


def _readable(body: list[Compound]) -> list[Compound]:
    named = {*_KEYS.values(), *(Var(name) for names in _NAMES.values() for name in names)}
    letters = ascii_uppercase.replace("P", "")
    fresh = (Var(f"{letter}{round_ or ''}") for round_ in count() for letter in letters)
    uses = Counter(variables((*_KEYS.values(), *body)))
    renamed = {
        each: Var("_") if times == 1 else each if each in named else next(fresh)
        for each, times in uses.items()
    }
    return [substitute(literal, renamed) for literal in body]


def record_text(right: int, seen: int, confidence: float) -> str:
    return f"record({right}/{seen}, {term_text(confidence)})"
