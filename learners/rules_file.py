"""Writing a model as one Prolog file that needs nothing of protlog to run."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import count, groupby
from pathlib import Path

from protlog.engine.pairs import COMPARED
from protlog.engine.rules import RULES_FORMAT, checked_threshold
from protlog.kb import contract
from protlog.kb.cache import text_digest
from protlog.kb.store import declarations
from protlog.kb.terms import Compound, Term, compound, plain_text
from protlog.learners.clauses import clause_text, comment
from protlog.learners.model import Model, Pairs, Shares
from protlog.learners.rule import Rule

_RUNTIME = Path(__file__).with_name("runtime.pl")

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
% A rule(Tree, Id, P, [Class-Count, ...], Seen) gives each class listed its share of Seen.
%
% You may edit this file. Rules of the tree `curated` are tried before all the learned ones:
%
%     rule(curated, mine1, P, 'G', 1.0) :- interpro(P, 'IPR000023').
"""

_REQUIRE_COMPARED = """\
% protlog compares each protein with the data below, and gives the rules what it finds as facts.
require_compared(P) :-
    pair_evidence(_, Digest, _),
    (   setof(Model, compared(P, Model), [Digest])
    ->  true
    ;   throw(error(existence_error(pair_evidence, P),
                    context(_, 'run: protlog annotate RULES.pl GENOME --save-facts FACTS.pl')))
    ).
"""


def rules_text(model: Model, threshold: float | None = None) -> str:
    context, rules = model.context, {name: list(part.rules()) for name, part in model.parts.items()}
    record = [
        ("program", f"protlog {version('protlog')}"),
        *model.settings.items(),
        *context.record,
    ]
    threshold = model.threshold if threshold is None else checked_threshold(threshold)
    learners = (
        compound(
            "learner",
            name,
            ()
            if model.program
            else tuple(dict.fromkeys(each.tree for each in own if not _is_under(each.tree))),
        )
        for name, own in rules.items()
    )
    paired = [COMPARED, *model.pairs.predicates] if model.pairs else []
    sections = [
        _HEADER,
        _facts(
            [
                compound("rules_format", RULES_FORMAT),
                *(compound("learned_with", *each) for each in record),
            ]
        ),
        f"% A class is called when its confidence reaches this.\ncall_threshold({threshold!r}).\n",
        "% These are false until a fact file says otherwise.\n"
        + declarations(sorted({*contract.ARGUMENTS, *context.data, *paired})),
        ":- discontiguous((rule/5, wording/2)).\n"
        ":- dynamic((class_parent/2, class_prior/2, own_opinion/4, smoothing/1, term_name/2)).\n",
        "% Each learner's first trees. The first learner that makes a call answers.\n"
        + _facts(list(learners)),
        *_trees([rule for own in rules.values() for rule in own], context.names),
    ]
    sections.append(model.program)
    if model.shares and model.shares.smoothing:
        sections += _heading("Smoothing"), _smoothing(model.shares)
    if context.background:
        sections += _heading("Background knowledge"), context.background
    sections += (
        _heading("Classes and names"),
        _facts([compound("class_parent", *edge) for edge in context.hierarchy.edges]),
        _facts([compound("term_name", *pair) for pair in context.names.items()]),
        _heading("How rules become calls"),
        context.known_example,
        _RUNTIME.read_text(encoding="utf-8"),
    )
    if model.pairs:
        sections += _heading("Data"), _pair_data(model.pairs)
    return "\n".join(filter(None, sections))


def rule_names() -> Iterator[str]:
    return (f"r{number}" for number in count(1))


def _facts(facts: Sequence[Compound]) -> str:
    return "".join(f"{fact}.\n" for fact in facts)


def _heading(title: str) -> str:
    return f"\n{comment(f'=== {title} ===')}\n"


def _is_under(tree: Term) -> bool:
    return isinstance(tree, Compound) and tree.name == "under"


def _smoothing(shares: Shares) -> str:
    priors = zip(shares.classes, shares.priors.tolist(), strict=True)
    return (
        "% Each leaf's counts are read as if it also held this many examples, with the classes'\n"
        "% overall frequencies. That tempers the confidences of small leaves.\n"
        + _facts([compound("smoothing", shares.smoothing)])
        + _facts([compound("class_prior", *pair) for pair in priors])
    )


def _pair_data(pairs: Pairs) -> str:
    listed = tuple(each.as_term() for each in pairs.predicates)
    # Facts saved for a model with the same data may lack predicates that this one reads.
    digest = text_digest([pairs.data, *map(str, pairs.predicates)])
    needs = compound("pair_evidence", pairs.method, digest, listed)
    return f"{_REQUIRE_COMPARED}\n{_facts([needs])}\n{pairs.data}"


def _trees(rules: Sequence[Rule], names: dict[Term, str]) -> Iterator[str]:
    for tree, members in groupby(zip(rules, rule_names(), strict=False), lambda pair: pair[0].tree):
        match tree:
            case Compound("top" | "under", (about,)):
                named = plain_text(about) + (f" ({names[about]})" if about in names else "")
                yield _heading(f"Which kind of {named}?" if _is_under(tree) else f"Is it {named}?")
            case Compound("candidate", (about, *_)):
                yield _heading(f"Is it {plain_text(about)}?")
            case Compound(_, (number,)):
                yield _heading(f"Tree {plain_text(number)}")
            case _:
                yield _heading("Which classes?" if tree == "hmc" else "Which class?")
        yield from (clause_text(rule, name, names) for rule, name in members)
