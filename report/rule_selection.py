"""Picking from a rules file the rules of some families, or those that decide on some proteins."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from protlog.engine.rules import Annotator
from protlog.engine.templates import KEY
from protlog.kb.errors import InputError
from protlog.kb.terms import (
    Compound,
    Term,
    Var,
    compound,
    conjoined,
    plain_text,
    substitute,
    term_text,
)
from protlog.learners.clauses import comment, readable_variables
from protlog.report.rule_lists import conjuncts

_TREE, _ID, _P, _OUTCOME, _SUPPORT, _BODY, _ANY = map(
    Var, ("Tree", "Id", "P", "Outcome", "Support", "Body", "_")
)
_CLAUSE = compound("clause", compound("rule", _TREE, _ID, _P, _OUTCOME, _SUPPORT), _BODY)
_MOST_PROTEINS = 10


class Selected(NamedTuple):
    head: Compound
    body: tuple[Compound, ...]
    proteins: list[Term]
    """Those asked about for which it decides."""

    @property
    def outcome(self) -> Term:
        return self.head.args[3]

    def text(self, names: Mapping[Term, str]) -> str:
        """As a clause, with the names of its terms as comments."""
        renamed = readable_variables([self.head, *self.body]) | {_ANY: _ANY}
        shown = ", ".join(map(plain_text, self.proteins[:_MOST_PROTEINS]))
        more = ", ..." * (len(self.proteins) > _MOST_PROTEINS)
        lines = [comment(f"Decides for {len(self.proteins)}: {shown}{more}")] * bool(self.proteins)
        goals = self.head, *self.body
        ends = [" :-", *[","] * (len(self.body) - 1), "."] if self.body else ["."]
        for goal, end in zip(goals, ends, strict=True):
            line = f"{'    ' * (goal is not self.head)}{term_text(substitute(goal, renamed))}{end}"
            titles = [names[arg] for arg in goal.args if arg in names]
            lines.append(f"{line}   {comment('; '.join(titles))}" if titles else line)
        return "\n".join(lines) + "\n"


def rules_of_family(annotator: Annotator, family: str) -> list[Selected]:
    """A family's own trees; or, in a model without such, the rules that need the term."""
    own = compound("=", _TREE, compound("candidate", _ANY, family))
    if found := _select(annotator, own, _CLAUSE):
        return found
    needing = [
        each
        for each in _select(
            annotator, _CLAUSE, compound("\\=", _TREE, compound("candidate", _ANY, _ANY))
        )
        if any(goal.args[:2] == (KEY, family) for goal in each.body)
    ]
    if not needing:
        raise InputError(
            f"no rule here is about {family}. Check the id; or, to see what a small family has "
            "in common, give fact files in place of the rules."
        )
    return needing


def rules_of_proteins(annotator: Annotator, proteins: Sequence[Term]) -> list[Selected]:
    """The rules that decide for some of these, those that decide for most of them first."""
    opinions, levels, level = map(Var, ("Opinions", "Levels", "Level"))
    deciding = (
        compound("member", _P, tuple(proteins)),
        compound("opinions", _P, opinions),
        compound("member", compound("opinion", _ANY, levels, _ANY), opinions),
        compound("member", level, levels),
        compound("member", compound("verdict", _ANY, _ID, _ANY, _ANY), level),
    )
    pairs: list[Any] = annotator.session.solutions((_ID, _P), conjoined(deciding))
    decided: dict[Term, list[Term]] = {}
    for name, protein in dict.fromkeys(pairs):
        decided.setdefault(name, []).append(protein)
    found = _select(annotator, compound("member", _ID, tuple(decided)), _CLAUSE)
    counted = [each._replace(proteins=decided[each.head.args[1]]) for each in found]
    return sorted(counted, key=lambda each: -len(each.proteins))


def classes_given(outcome: Term) -> set[str]:
    """The classes that an outcome names, alone or in a leaf's list of counts."""
    listed = outcome if isinstance(outcome, tuple) else ()
    names = [pair.args[0] for pair in listed if isinstance(pair, Compound)] or [outcome]
    return set(map(plain_text, names))


def _select(annotator: Annotator, *goals: Compound) -> list[Selected]:
    head = compound("rule", _TREE, _ID, _P, _OUTCOME, _SUPPORT)
    rows: list[Any] = annotator.session.solutions((head, _BODY), conjoined(goals))
    selected = []
    for found, body in rows:
        example = found.args[2]
        key: dict[Var, Term] = (
            {example: KEY} if isinstance(example, Var) and example != _ANY else {}
        )
        tests = tuple(substitute(goal, key) for goal in conjuncts(body))
        selected.append(Selected(substitute(found, key), tests, []))
    return selected
