"""Targets that a bias describes without naming a predicate of examples and classes.

Each becomes a predicate with clauses of its own, like any other target that is defined by rules.
"""

from collections.abc import Sequence
from dataclasses import replace

from protlog.bias.goals import literals_of
from protlog.bias.language import Bias
from protlog.bias.modes import key_mark
from protlog.bias.target import FORM
from protlog.engine.session import Session
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, substitute, variables

_NAME = "example_target"
POSITIVE, NEGATIVE = Predicate("pos", 1), Predicate("neg", 1)

Clause = tuple[tuple[Term, ...], Sequence[Compound]]
"""The classes or values that it gives, and its body."""


def with_plain_target(bias: Bias, kb: KnowledgeBase, session: Session) -> Bias:
    target, answers = bias.target, set[Predicate]()
    keys = tuple(map(key_mark, range(len(target.key_positions))))
    outputs = target.predicate.arity - len(keys)
    if not keys:
        raise InputError(f"the target needs a key: {FORM}.", *target.place or ())
    if bias.euclids:
        clauses = [_euclid(bias, keys)]
    elif bias.has_models and not target.place:
        goals = [(name, goal) for name in bias.settings.classes for goal in literals_of(name)]
        clauses = [((name,), [compound(goal.name, *keys, *goal.args)]) for name, goal in goals]
        answers = {body[0].predicate for _, body in clauses}
    elif not outputs:
        clauses = _true_or_false(bias, keys, {*kb.relations, *session.definitions()})
        answers = {target.predicate, POSITIVE, NEGATIVE}
    elif outputs > 1 and not bias.is_regression:
        message = "the target has several classes. Keep one, or add tilde_mode(regression)."
        raise InputError(message, *target.place or ())
    else:
        return bias
    names: dict[Var, Term] = {each: Var(f"Key{number}_") for number, each in enumerate(keys)}
    heads = [compound(_NAME, *keys, *given) for given, _ in clauses]
    text = " ".join(
        f"{substitute(head, names)} :- {', '.join(str(substitute(g, names)) for g in body)}."
        for head, (_, body) in zip(heads, clauses, strict=True)
    )
    session.declare(answers)
    session.load_text(text, bias.file, "program")
    plain = replace(
        target,
        predicate=heads[0].predicate,
        key_positions=tuple(range(len(keys))),
        key_types=tuple(bias.key_types),
        answers=frozenset(answers | {target.predicate} if target.place else answers),
    )
    return replace(bias, target=plain)


def _euclid(bias: Bias, keys: tuple[Var, ...]) -> Clause:
    target = bias.target
    if not bias.is_regression:
        message = "euclid names a number to predict. Add tilde_mode(regression)."
        raise InputError(message, *bias.euclids[0][0].place)
    values, body = [], []
    for number, (goal, variable) in enumerate(bias.euclids):
        first = goal.literals[0]
        names: dict[Var, Term] = {
            each: Var(f"Goal{number}{each.name}") for each in variables(tuple(goal.literals))
        }
        names |= {each: keys[n] for each, n in bias.keys_in(goal.literals, [variable]).items()}
        if first.predicate == target.predicate:
            marked = zip((first.args[at] for at in target.key_positions), keys, strict=True)
            names |= {each: key for each, key in marked if isinstance(each, Var)}
        values.append(names[variable])
        body += [substitute(each, names) for each in goal.literals]
    return tuple(values), body


def _true_or_false(bias: Bias, keys: tuple[Var, ...], defined: set[Predicate]) -> list[Clause]:
    """Aleph's examples: a fact is a positive one, and the `.n` file holds the negative ones."""
    target = bias.target
    fact = Compound(target.predicate.name, keys)
    positive = fact if target.predicate in defined else compound(POSITIVE.name, fact)
    negative = [compound(NEGATIVE.name, fact)]
    if NEGATIVE not in defined:
        kinds = [compound(str(of), key) for of, key in zip(bias.key_types, keys, strict=True)]
        if len(keys) > 1 or kinds[0].predicate not in defined:
            raise InputError(
                f"{target.predicate} has no class argument, so it needs negative examples. "
                "Give them in a .n file, or as facts of neg/1.",
                *target.place or (),
            )
        negative = [*kinds, compound("\\+", positive)]
    return [(("true",), [positive]), (("false",), negative)]
