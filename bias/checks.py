"""Checking a bias against the facts and background clauses that it is to be used with."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from protlog.bias.drafts import Type
from protlog.bias.generators import THRESHOLD, discretization_for
from protlog.bias.giveaways import warn_of_sources
from protlog.bias.language import Bias
from protlog.bias.modes import INPUT, Conjunction, Generator, Lookahead, Rmode
from protlog.bias.reader import raise_together
from protlog.bias.refinement import Refinement, Refiner, Scope, Typed
from protlog.engine.database import Database
from protlog.engine.templates import Choices
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.terms import Predicate, Term, Var, plain_text, variables

log = logging.getLogger(__name__)

_CURATED = frozenset({contract.CLASS, Predicate("keyword", 2)})


def check_bias(bias: Bias, database: Database) -> Bias:
    """The bias without the modes that have no facts to work on.

    Raises one InputError that lists every fault.
    """
    raise_together([*_bad_goals(bias, database), *_bad_constants(bias)])
    raise_together(list(_dead_modes(bias)))
    warn_of_sources(bias, database)
    if bias.ignored:
        names = ", ".join(dict.fromkeys(bias.ignored))
        log.info("note: ignored, as they concern only ACE's speed or reports: %s.", names)
    if bias.types and not bias.typed:
        log.info("note: the type/1 declarations have no effect without typed_language(yes).")
    return _without_absent(bias, database)


def note_numbered_examples(bias: Bias, example: Term) -> None:
    if isinstance(example, int) and not (bias.typed or bias.has_models):
        log.info(
            "note: the examples' ids are numbers, and without types a test may take any other "
            "number for one. Add typed_language(yes) and a type/1 for each predicate."
        )


def _bad_goals(bias: Bias, database: Database) -> Iterator[InputError]:
    session = database.session
    conjunctions = bias.conjunctions + [each.goal for each in bias.discretizations]
    goals = [pair for each in conjunctions for pair in each.goals]
    goals += [
        (each.goal, each.place) for each in bias.generators if each.goal.predicate != THRESHOLD
    ]
    # A target that is defined by clauses gives away no less through the classes that they read.
    answers = {bias.target.predicate, *bias.target.answers}
    answers |= session.dependencies([bias.target.goal]).local & _CURATED
    for goal, place in goals:
        if database.is_stored(goal) and goal.predicate not in answers:
            continue
        try:
            needs = session.check([goal])
        except InputError as error:
            yield error.at(*place)
            continue
        for predicate in sorted(answers & needs.local):
            yield InputError(
                f"this goal reads the target, {predicate}, so a rule could read the "
                "answer it is to predict. Remove it.",
                *place,
            )


def _bad_constants(bias: Bias) -> Iterator[InputError]:
    for generator in bias.generators:
        try:
            discretization_for(generator, bias)
        except InputError as error:
            yield error
    patterns = {each.conjunction: each.pattern.literals for each in bias.lookaheads}
    for conjunction in bias.conjunctions:
        seen = list(variables((*patterns.get(conjunction, ()), *conjunction.literals)))
        for variable, source in conjunction.slots.items():
            if isinstance(source, Var) and source not in seen[: seen.index(variable)]:
                message = f"#{source.name} needs {source.name} to occur before it in this mode."
                yield InputError(message, *conjunction.place)


def _dead_modes(bias: Bias) -> Iterator[InputError]:
    # Lookaheads are tried even where max_lookahead(0) has turned them off on purpose.
    depth = min(
        max(bias.settings.max_lookahead, 1), len(bias.lookaheads) + len(bias.auto_lookaheads)
    )
    settings = replace(
        bias.settings, max_lookahead=depth, exhaustive_lookahead=0, max_query_len=None
    )
    refiner = Refiner(replace(bias, settings=settings, constraints=[]), any_constant)
    scope, refinements = widest_scope(refiner)
    inputs = {*bias.target.key_variables, *(each.variable for each in scope.variables)}
    alive = {
        declaration
        for each in refinements
        if not inputs.isdisjoint(each.template.variables)
        for declaration in (each.rmode, *each.lookaheads)
    }
    types = {each.type for each in scope.variables}
    declarations: list[Rmode | Lookahead] = [*bias.rmodes, *bias.lookaheads]
    for declaration in declarations:
        if declaration not in alive:
            kind = type(declaration).__name__.lower()
            reason, literal = _why_dead(declaration, bias, types)
            conjunction = declaration.conjunction
            place = conjunction.goals[literal][1] if literal >= 0 else conjunction.place
            yield InputError(f"this {kind} can never apply: {reason}", *place)
    offered = _mentioned(bias.conjunctions)
    patterns = [each.pattern for each in bias.auto_lookaheads]
    for pattern in patterns + [each.pattern for each in bias.constraints]:
        for goal, place in pattern.goals:
            if goal.predicate not in offered:
                hint = did_you_mean(str(goal.predicate), map(str, offered)) or " Remove it."
                message = f"this can never apply: no mode adds {goal.predicate}.{hint}"
                yield InputError(message, *place)


def any_constant(generator: Generator) -> Choices:
    """Stands in for a generator, where only the forms of the tests matter."""
    width = len(generator.variables)
    return Choices(() if width == 1 else (("any",) * width,))


def widest_scope(refiner: Refiner) -> tuple[Scope, list[Refinement]]:
    """A scope with one variable of each type that any query can hold."""
    scope = refiner.root
    while True:
        refinements = refiner.refinements(scope)
        fresh = {typed.type for each in refinements for typed in each.introduced}
        fresh -= {each.type for each in scope.variables if each not in refiner.root.variables}
        if not fresh and not scope.lacks_root:
            return scope, refinements
        added = (Typed(Var(f"V{len(scope.variables) + i}"), of) for i, of in enumerate(fresh))
        scope = Scope((*scope.variables, *added))


def _why_dead(declaration: Rmode | Lookahead, bias: Bias, types: set[Type]) -> tuple[str, int]:
    """A reason with its remedy, and the index of the literal at fault (or -1)."""
    conjunction = declaration.conjunction
    for index, (literal, _) in enumerate(conjunction.goals):
        signatures = bias.signatures(literal)
        if not signatures:
            others = [each for each in bias.types if each not in _mentioned(bias.conjunctions)]
            near = did_you_mean(str(literal.predicate), map(str, others))
            near = near.replace("Did you mean", "Is it misspelt in the type of")
            return f"{literal.predicate} has no type. Add type({literal.name}(...)).{near}", index
        for argument, wanted in zip(literal.args, signatures[0], strict=True):
            is_input = isinstance(argument, Var) and conjunction.modes.get(argument) == INPUT
            if is_input and isinstance(wanted, str) and wanted not in types:
                hint = did_you_mean(wanted, (plain_text(each) for each in types if each))
                remedy = hint or " Make it +-, or add an rmode with an output of that type."
                return f"no test gives a variable of type {wanted} for its input.{remedy}", index
    if isinstance(declaration, Lookahead):
        offered = _mentioned(
            bias.conjunctions
            if bias.settings.max_lookahead > 1
            else [each.conjunction for each in bias.rmodes]
        )
        for literal in declaration.pattern.literals:
            if literal.predicate not in offered:
                hint = did_you_mean(str(literal.predicate), map(str, offered))
                remedy = hint or " Add one, or raise max_lookahead if it follows another lookahead."
                return f"no rmode adds {literal.predicate}.{remedy}", -1
        return "no rmode fits its pattern with these constants and types. Loosen the pattern.", -1
    if not bias.has_models and not any(
        mode.startswith(INPUT) for mode in conjunction.modes.values()
    ):
        return "it has no input, so it is the same for every example. Mark one as +X.", 0
    return "one of its variables would need two types. Check its type/1 declarations.", 0


def _mentioned(conjunctions: list[Conjunction]) -> set[Predicate]:
    return {goal.predicate for each in conjunctions for goal, _ in each.goals}


def _without_absent(bias: Bias, database: Database) -> Bias:
    absent = contract.ARGUMENTS.keys() - database.kb.relations.keys() - database.background
    for predicate in sorted(absent & _mentioned(bias.conjunctions)):
        log.info("note: there are no %s facts, so its modes are skipped.", predicate)

    def usable(conjunction: Conjunction) -> bool:
        return absent.isdisjoint(_mentioned([conjunction]))

    rmodes = [each for each in bias.rmodes if usable(each.conjunction)]
    if not rmodes:
        message = (
            "no rmode has facts to test. Give descriptors to `protlog facts`, or another --bias."
        )
        raise InputError(message, bias.file)
    lookaheads = [each for each in bias.lookaheads if usable(each.conjunction)]
    return replace(bias, rmodes=rmodes, lookaheads=lookaheads)
