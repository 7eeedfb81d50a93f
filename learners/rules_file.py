"""Writing a model as one Prolog file that needs nothing of protlog to run."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import numpy as np

from protlog.engine.evidence import interpro_terms
from protlog.engine.rules import RULES_FORMAT, checked_threshold
from protlog.kb import contract, provenance
from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.kb.store import declarations
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, plain_text, term_text
from protlog.learners.clauses import clause_text, comment
from protlog.learners.task import Task
from protlog.learners.tilde import Rule, default_threshold, minimal_cases

_RUNTIME = Path(__file__).with_name("runtime.pl")

_OWN_PREDICATES = frozenset(
    Predicate(name, int(arity))
    for name, arity in (
        each.split("/")
        for each in """call_threshold/1 class_or_ancestor/2 class_parent/2 first_trees/1
        known_example/1 learned_with/2 level_claims/2 level_score/3 predict/3 rule/5 rules_format/1
        score/3 term_name/2 to_judge/1 tree_verdict/3 verdict_scores/2 verdicts/2
        verdicts_from/3""".split()
    )
)

_HEADER = """\
:- encoding(utf8).

% A protlog model. To run it on a fact file:
%
%     swipl rules.pl genome.pl
%     ?- predict(P, Class, Confidence).
%
% Each rule(Tree, Id, P, Outcome, Right/Seen) is a leaf of a decision tree. Within a tree, the
% first rule that holds decides. Right/Seen is its record on the training examples, and its
% confidence. The outcome not(C) rejects a class; only(C) chooses none of its subclasses.
%
% You may edit this file. Rules of the tree `curated` are tried before all the learned ones:
%
%     rule(curated, mine1, P, 'G', 1.0) :- interpro(P, 'IPR000023').
"""


def rule_names(rules: Sequence[Rule]) -> list[str]:
    return [f"r{number}" for number in range(1, len(rules) + 1)]


def rules_text(
    task: Task,
    rules: Sequence[Rule],
    threshold: float | None = None,
    sources: Sequence[FilePath] = (),
) -> str:
    """`sources` names the fact files that were learned from."""
    threshold = default_threshold(task) if threshold is None else checked_threshold(threshold)
    database = task.database
    literals = {literal.predicate: literal for rule in rules for literal in rule.body}
    goals = {each for rule in rules for each in rule.body if not database.is_stored(each)}
    reached = database.session.dependencies(goals).local | (
        literals.keys() & database.kb.relations.keys()
    )
    background = [each for each in database.session.definitions() if each in reached]
    known_example, example_sources = _known_example(task)
    data = {each for each in reached if each not in background or each in database.kb.relations}
    _refuse_clashes(task, reached)
    names = _names(task, rules)
    first_trees = [
        tree for tree in dict.fromkeys(rule.tree for rule in rules) if not _is_under(tree)
    ]
    sections = [
        _HEADER,
        "".join(f"{fact}.\n" for fact in _provenance(task, reached, sources)),
        f"% A class is called when its confidence reaches this.\ncall_threshold({threshold!r}).\n",
        "% These are false until a fact file says otherwise.\n"
        + declarations(sorted(data | example_sources)),
        ":- discontiguous(rule/5).\n:- dynamic((class_parent/2, term_name/2)).\n",
        f"first_trees({term_text(tuple(first_trees))}).\n",
        *_trees(rules, names),
    ]
    if background:
        sections += _heading("Background knowledge"), database.session.source_text(background)
    sections += (
        _heading("Classes and names"),
        "".join(f"{compound('class_parent', *edge)}.\n" for edge in task.hierarchy.edges),
        "".join(f"{compound('term_name', *pair)}.\n" for pair in names.items()),
        _heading("How rules become calls"),
        known_example,
        _RUNTIME.read_text(encoding="utf-8"),
    )
    return "\n".join(filter(None, sections))


def _heading(title: str) -> str:
    return f"\n{comment(f'=== {title} ===')}\n"


def _is_under(tree: Term) -> bool:
    return isinstance(tree, Compound) and tree.name == "under"


def _provenance(
    task: Task, reached: frozenset[Predicate], sources: Sequence[FilePath]
) -> Iterator[Compound]:
    settings = task.bias.settings
    yield compound("rules_format", RULES_FORMAT)
    made: dict[str, Term] = {
        "program": f"protlog {version('protlog')}",
        "learner": "tilde",
        "target": task.bias.target.predicate.as_term(),
        "examples": len(task.labels),
        "facts": tuple(Path(each).name for each in sources),
        "bias": Path(task.bias.file).name,
        "minimal_cases": minimal_cases(task),
        "heuristic": settings.heuristic,
        "pruning": settings.pruning,
        **task.restrictions,
    }
    yield from (compound("learned_with", name, value) for name, value in made.items() if value)
    tested = {each.name for each in reached}
    evidence = list(task.database.kb.facts(contract.EVIDENCE))
    provenance.refuse_uneven(evidence, tested)
    kinds = provenance.kinds_behind(tested - {"genome"})
    for kind, source in dict.fromkeys(evidence):
        if kind in kinds:
            yield compound("learned_with", compound("evidence", kind), source)
    if contract.INTERPRO in reached:
        entries = [entry for _, entry in task.database.kb.facts(contract.INTERPRO)]
        yield compound("learned_with", "interpro_terms", interpro_terms(entries))


def _trees(rules: Sequence[Rule], names: dict[Term, str]) -> Iterator[str]:
    for tree, members in groupby(
        zip(rules, rule_names(rules), strict=True), lambda pair: pair[0].tree
    ):
        if isinstance(tree, Compound):
            about = tree.args[0]
            named = plain_text(about) + (f" ({names[about]})" if about in names else "")
            yield _heading(f"Which kind of {named}?" if _is_under(tree) else f"Is it {named}?")
        else:
            yield _heading("Which class?")
        yield from (clause_text(rule, name, names) for rule, name in members)


def _names(task: Task, rules: Sequence[Rule]) -> dict[Term, str]:
    mentioned = {arg for rule in rules for literal in rule.body for arg in literal.args}
    mentioned |= {*task.hierarchy.classes, *(rule.outcome for rule in rules)}
    labels = task.database.kb.facts(contract.LABEL)
    return {term: plain_text(name) for term, name in labels if term in mentioned}


def _known_example(task: Task) -> tuple[str, set[Predicate]]:
    """Clauses that find the examples in a fact file, and the predicates that they read."""
    kb, target = task.database.kb, task.bias.target
    if set(task.labels) <= {protein for (protein,) in kb.facts(contract.PROTEIN)}:
        return "known_example(P) :-\n    protein(P).\n", {contract.PROTEIN}
    # A relation that the bias or the target reads lists examples in its first column with a key.
    head = Compound(target.predicate.name, (Var("_"), Var("_")))
    goals = [head, *(literal for each in task.bias.conjunctions for literal in each.literals)]
    keys = kb.symbols.encode(task.labels)
    places: dict[Predicate, int] = {}
    for predicate in sorted(task.database.session.dependencies(goals).local & kb.relations.keys()):
        types = task.bias.types.get(predicate, [()])[0] if task.bias.typed else ()
        for position, column in enumerate(kb.rows(predicate).T):
            fits = not types or target.key_type in (None, types[position])
            if fits and predicate not in task.database.background and np.isin(column, keys).any():
                places.setdefault(predicate, position)
    if target.predicate in places:
        places[target.predicate] = target.key_position
    lines = [
        "% Any key that is asked about is judged. Keys are listed from the facts.",
        "known_example(P) :-",
        "    ground(P).",
    ]
    for predicate, position in places.items():
        arguments = tuple(
            Var("P" if index == position else "_") for index in range(predicate.arity)
        )
        lines.append(f"known_example(P) :-\n    {Compound(predicate.name, arguments)}.")
    return "\n".join(lines) + "\n", set(places)


def _refuse_clashes(task: Task, reached: frozenset[Predicate]) -> None:
    for predicate in sorted(_OWN_PREDICATES & {*reached, *task.database.kb.relations}):
        raise InputError(f"rules files define {predicate} themselves. Give yours another name.")
