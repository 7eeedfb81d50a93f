"""The refinement operator: every test that a bias allows after a query."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from protlog.bias.drafts import Draft, Filler, Memo, Type, Value, Values
from protlog.bias.language import Bias
from protlog.bias.modes import AutoLookahead, Generator, Lookahead, Rmode, key_mark
from protlog.bias.patterns import Constraints, matches
from protlog.engine.templates import Choices, Template
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Term, Var

Constants = Choices | Callable[[Codes], Choices]
"""A generator's constants, or how to find them from the keys of a node's examples."""


class Typed(NamedTuple):
    variable: Var
    type: Type


@dataclass(frozen=True)
class Scope:
    """All that the operator needs to know of a query."""

    variables: tuple[Typed, ...]
    """Those that a mode can take as input, oldest first."""
    used: tuple[Rmode, ...] = ()
    """The rmodes with a limit, once for each use."""
    length: int = 0
    """Its literals, counted only under `max_query_len`."""
    query: tuple[Compound, ...] = ()
    """Its literals, kept only if a constraint asks about them."""
    lacks_root: bool = False
    """`root` goes in front of a path's first test, so an example that fails it passes none."""


@dataclass(frozen=True)
class Refinement:
    template: Template
    introduced: tuple[Typed, ...]
    rmode: Rmode
    lookaheads: tuple[Lookahead | AutoLookahead, ...]


@dataclass(eq=False, slots=True)
class _Step:
    """A conjunction that may be added to a draft, and what has come of it in each scope."""

    draft: Draft
    filler: Filler
    bound: Values
    origin: Rmode
    rmode: Rmode | None
    """The rmode that it adds, which must not be used up."""
    lookaheads: tuple[Lookahead | AutoLookahead, ...] = ()
    blind: int = 0
    """The steps of exhaustive lookahead so far."""
    needed: Sequence[Value] = ()
    results: dict[int, list[_Test]] = field(default_factory=dict)
    tests: dict[Draft, _Test] = field(default_factory=dict)


class _Test(NamedTuple):
    draft: Draft
    refinement: Refinement
    following: list[_Step]


class Refiner:
    """Lists rmodes as they are written, and a test's lookaheads before the test itself.

    A test that two scopes share is one object. `generate` gives the constants of a
    `#(V: Goal, ...)`. If some depend on the node, `per_node` is set, and `refinements` must be
    asked at every node.
    """

    def __init__(self, bias: Bias, generate: Callable[[Generator], Constants]) -> None:
        self._bias = bias
        self._constants = {generator: generate(generator) for generator in bias.generators}
        self.per_node = any(map(callable, self._constants.values()))
        self._constraints = Constraints(bias.constraints, generate)
        memos: dict[object, Memo] = {}
        self._fillers = {
            each: Filler(each, bias, each is bias.root, memos) for each in bias.conjunctions
        }
        keys = tuple(map(Typed, bias.target.key_variables, bias.key_types, strict=False))
        self._keys = {key_mark(n).name: Value(*each) for n, each in enumerate(keys)}
        # In the models format the key is ours, and no mode may take it as an input.
        self.root = Scope(() if bias.has_models else keys, lacks_root=bias.root is not None)
        self._first_steps: dict[bool, list[_Step]] = {}
        self._refinements: dict[tuple[Scope, tuple[Choices, ...]], list[Refinement]] = {}
        self._contexts: dict[object, int] = {}
        fillers = self._fillers.values()
        self._is_taken = cache(lambda of: of is None or any(each.takes(of) for each in fillers))

    def refinements(self, scope: Scope, keys: Codes | None = None) -> list[Refinement]:
        """`keys` are those of the node's examples. They matter only if `per_node`."""
        generated = {
            generator: each if not callable(each) else Choices(()) if keys is None else each(keys)
            for generator, each in self._constants.items()
        }
        key = scope, tuple(generated.values())
        if key not in self._refinements:
            self._refinements[key] = self._list(scope, generated)
        return self._refinements[key]

    def usable(self, refinement: Refinement) -> list[Typed]:
        """Those of a test's new variables that some mode can take."""
        return [each for each in refinement.introduced if self._is_taken(each.type)]

    def after(
        self,
        scope: Scope,
        refinement: Refinement,
        names: Mapping[Var, Var],
        literals: Sequence[Compound] = (),
    ) -> Scope:
        """The scope on the yes side of a test, whose new variables are given `names`."""
        usable = tuple(Typed(names[new], of_type) for new, of_type in self.usable(refinement))
        limited = () if refinement.rmode.limit is None else (refinement.rmode,)
        counted = self._bias.settings.max_query_len is not None
        return Scope(
            scope.variables + usable,
            scope.used + limited,
            scope.length + counted * len(refinement.template.literals),
            (*scope.query, *literals) if self._constraints.need_query else (),
        )

    def _list(self, scope: Scope, generated: dict[Generator, Choices]) -> list[Refinement]:
        known = tuple(Value(*each) for each in scope.variables)
        spent = {each for each in scope.used if scope.used.count(each) == each.limit}
        longest = self._bias.settings.max_query_len
        # A step gives the same tests in all scopes that agree on the variables that it can take.
        inputs, contexts = {}, {}
        for filler in self._fillers.values():
            inputs[filler] = tuple(each for each in known if filler.takes(each.type))
            context = (inputs[filler], *map(generated.get, filler.conjunction.generators))
            contexts[filler] = self._contexts.setdefault(context, len(self._contexts))
        listed: list[Refinement] = []

        def walk(steps: list[_Step]) -> None:
            for step in steps:
                if step.rmode in spent:
                    continue
                filler = step.filler
                if (tests := step.results.get(contexts[filler])) is None:
                    drafts = filler.fill(
                        step.draft,
                        inputs[filler],
                        step.bound,
                        generated,
                        step.needed,
                        bool(step.rmode),
                    )
                    tests = step.results[contexts[filler]] = [
                        step.tests.get(each) or self._test(step, each, known) for each in drafts
                    ]
                for draft, refinement, following in tests:
                    if longest is not None and scope.length + len(draft.literals) > longest:
                        continue
                    if following:
                        walk(following)
                    if not self._bias.constraints:
                        listed.append(refinement)
                        continue
                    for each in self._constraints.allowed(draft, scope.query):
                        listed.append(refinement if each is draft else _refinement(step, each))

        if scope.lacks_root not in self._first_steps:
            self._first_steps[scope.lacks_root] = list(self._starts(scope.lacks_root, generated))
        walk(self._first_steps[scope.lacks_root])
        return listed

    def _starts(self, lacks_root: bool, generated: dict[Generator, Choices]) -> Iterator[_Step]:
        drafts = [Draft()]
        if lacks_root and self._bias.root:
            drafts = self._fillers[self._bias.root].fill(drafts[0], (), self._keys, generated)
        for draft in drafts:
            for rmode in self._bias.rmodes:
                yield _Step(draft, self._fillers[rmode.conjunction], self._keys, rmode, rmode)

    def _test(self, step: _Step, draft: Draft, known: tuple[Value, ...]) -> _Test:
        following = list(self._look_ahead(step, draft, known))
        test = step.tests[draft] = _Test(draft, _refinement(step, draft), following)
        return test

    def _look_ahead(self, step: _Step, draft: Draft, known: tuple[Value, ...]) -> Iterator[_Step]:
        bias, origin = self._bias, step.origin

        def to_rmodes(
            start: Draft,
            needed: Sequence[Value],
            lookaheads: tuple[Lookahead | AutoLookahead, ...],
            blind: int,
        ) -> Iterator[_Step]:
            for rmode in bias.rmodes:
                filler = self._fillers[rmode.conjunction]
                if not needed or any(filler.takes(each.type) for each in needed):
                    yield _Step(start, filler, self._keys, origin, rmode, lookaheads, blind, needed)

        deep_enough = len(step.lookaheads) >= bias.settings.max_lookahead
        declared: list[Lookahead | AutoLookahead] = [*bias.lookaheads, *bias.auto_lookaheads]
        for lookahead in () if deep_enough else declared:
            for start, terms, last in matches(lookahead.pattern.literals, draft, {}):
                if last < draft.newest:
                    continue
                values: dict[Term, Value] = {each.term: each for each in known + start.made}
                bound = {name.name: values.get(term, Value(term)) for name, term in terms.items()}
                chain = (*step.lookaheads, lookahead)
                if isinstance(lookahead, Lookahead):
                    filler = self._fillers[lookahead.conjunction]
                    yield _Step(start, filler, self._keys | bound, origin, None, chain, step.blind)
                else:
                    needed = [bound[each.name] for each in lookahead.variables]
                    yield from to_rmodes(start, needed, chain, step.blind) if needed else ()
        if step.blind < bias.settings.exhaustive_lookahead:
            yield from to_rmodes(draft, (), step.lookaheads, step.blind + 1)


def _refinement(step: _Step, draft: Draft) -> Refinement:
    introduced = tuple(
        Typed(term, of) for term, of, *_ in draft.introduced if isinstance(term, Var)
    )
    template = Template(draft.literals, tuple(draft.slots.items()))
    return Refinement(template, introduced, step.origin, step.lookaheads)
