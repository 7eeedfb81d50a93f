"""ACE's models format, in which no fact, clause or mode names the example.

The loader makes each model's id the first argument of its facts. Here the bias and the background
clauses get that argument too, and from then on the task is one in key format.
"""

from dataclasses import replace

from protlog.bias.goals import literals_of, rewritten
from protlog.bias.language import Bias
from protlog.bias.modes import Conjunction, Generator, key_mark
from protlog.engine.session import Session
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Predicate, Term, Var, compound, conjoined

MODEL = Predicate("model", 1)
"""Lists the ids of the models."""
IN_MODELS = Predicate("model_predicate", 2)
"""The name and arity of each predicate that models hold, as they write it."""

_USUAL_CLASSES = ("pos", "neg")


def keyed_bias(bias: Bias, kb: KnowledgeBase, session: Session) -> Bias:
    """The bias in key format. The session's clauses are rewritten to suit it."""
    target = bias.target
    has_keys = target.place and target.key_positions
    if IN_MODELS not in kb.relations:
        if bias.has_models and not has_keys:
            message = "load(models) needs facts between begin(model(Id)) and end(model(Id))."
            raise InputError(f"{message} Give such a file, or use predict.", bias.file)
        return replace(bias, settings=replace(bias.settings, load="key"))
    if has_keys:
        message = "the facts are in models format, so the target has no key. Use classes([...])."
        raise InputError(message, *target.place or ())
    classes = bias.settings.classes or (() if target.place or bias.euclids else _USUAL_CLASSES)
    stated = () if target.place else [goal for each in classes for goal in literals_of(each)]
    local = {Predicate(*each) for each in kb.facts(IN_MODELS)}  # type: ignore[arg-type]
    keyed = _key_background(local | {each.predicate for each in stated}, local, kb, session)
    keying = _Keying(keyed)
    if target.place:
        target = replace(target, predicate=_wider(target.predicate))
    return replace(
        bias,
        target=replace(target, key_positions=(0,), key_types=(MODEL.name,)),
        settings=replace(bias.settings, load="models", classes=classes),
        rmodes=[replace(each, conjunction=keying(each.conjunction)) for each in bias.rmodes],
        lookaheads=[
            replace(each, pattern=keying(each.pattern), conjunction=keying(each.conjunction))
            for each in bias.lookaheads
        ],
        auto_lookaheads=[replace(e, pattern=keying(e.pattern)) for e in bias.auto_lookaheads],
        constraints=[
            replace(each, pattern=keying(each.pattern), goal=keying.occurrences(each.goal))
            for each in bias.constraints
        ],
        root=bias.root and keying(bias.root),
        types={
            _wider(each) if each in keyed else each: [
                (MODEL.name, *types) if each in keyed else types for types in declared
            ]
            for each, declared in bias.types.items()
        },
        discretizations=[replace(each, goal=keying(each.goal)) for each in bias.discretizations],
        euclids=[(keying(goal), variable) for goal, variable in bias.euclids],
    )


def _wider(predicate: Predicate) -> Predicate:
    return Predicate(predicate.name, predicate.arity + 1)


def _key_background(
    seeds: set[Predicate], local: set[Predicate], kb: KnowledgeBase, session: Session
) -> set[Predicate]:
    written, widened = session.definitions(), set(map(_wider, local))
    answer = session.call("models", "add_keys", tuple(each.as_term() for each in sorted(seeds)))
    keyed = {Predicate(*each.args) for each in answer}
    shared = kb.relations.keys() - widened - {MODEL, IN_MODELS}
    for each in sorted(keyed):
        if _wider(each) in {*written, *shared} - keyed:
            raise InputError(
                f"{each} gets the model as its first argument, and would then be taken for "
                f"{_wider(each)}. Rename one of them."
            )
    session.declare(map(_wider, seeds))
    for each in sorted(keyed & shared):  # a fact outside the models holds in all of them
        goal = Compound(each.name, tuple(Var(f"A{n}") for n in range(each.arity)))
        head = Compound(each.name, (Var("_"), *goal.args))
        session.load_text(f"{head} :- {goal}.", "the knowledge base", "program")
    return keyed


class _Keying:
    def __init__(self, keyed: set[Predicate]) -> None:
        self._keyed = keyed

    def __call__(self, conjunction: Conjunction) -> Conjunction:
        generators = {each: self._generator(each) for each in conjunction.generators}
        return replace(
            conjunction,
            literals=self._literals(conjunction.literals),
            slots={
                name: generators[slot] if isinstance(slot, Generator) else slot
                for name, slot in conjunction.slots.items()
            },
            groups={
                names: generators[rows] if isinstance(rows, Generator) else rows
                for names, rows in conjunction.groups.items()
            },
        )

    def occurrences(self, goal: Term) -> Term:
        """A constraint's goal, with the key in the literals that it looks for in the query."""
        match goal:
            case Compound("occurs" | "not_occurs" as name, (literal,)):
                return compound(name, self._goal(literal))
            case Compound(name, arguments):
                return Compound(name, tuple(map(self.occurrences, arguments)))
        return goal

    def _generator(self, generator: Generator) -> Generator:
        match generator.goal:
            case Compound("threshold", (goal, *rest)):
                return replace(generator, goal=compound("threshold", self._goal(goal), *rest))
        goal = self._goal(generator.goal)
        assert isinstance(goal, Compound)
        return replace(generator, goal=goal)

    def _goal(self, goal: Term) -> Term:
        literals = self._literals(literals_of(goal))
        return conjoined(literals) if literals else goal

    def _literals(self, literals: list[Compound]) -> list[Compound]:
        def with_key(goal: Compound) -> list[Compound]:
            is_keyed = goal.predicate in self._keyed
            return [Compound(goal.name, (key_mark(), *goal.args)) if is_keyed else goal]

        return [goal for each in literals for goal in rewritten(each, with_key)]
