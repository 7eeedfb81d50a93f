"""First-order tests for the tree grower.

The variables of a query fall into groups that share nothing but the example. What a template
covers depends only on the groups that it mentions, so it is computed once and then serves every
node below until one of those groups changes. The root's templates are computed once for all trees.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import numpy as np

from protlog.bias.generators import generate
from protlog.bias.reader import Bias
from protlog.bias.refinement import Refinement, Refiner, Scope
from protlog.engine.coverage import Coverage, Indices, cover
from protlog.engine.database import Bindings, Database, NotNumbersError
from protlog.engine.templates import Template
from protlog.kb.errors import InputError, located
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Var, substitute
from protlog.learners.tree.blocks import Block, Priorities
from protlog.learners.tree.targets import Targets

log = logging.getLogger(__name__)

Groups = tuple[Bindings, ...]


@dataclass(frozen=True)
class Test:
    """One of a refinement's tests. Its new variables get names that are unique in the tree."""

    refinement: Refinement
    coverage: Coverage
    feature: int
    level: int
    number: int

    @property
    def names(self) -> dict[Var, Var]:
        return {new: Var(f"V{self.number}{new.name}") for new, _ in self.refinement.introduced}

    @property
    def literals(self) -> tuple[Compound, ...]:
        names = self.names
        return tuple(
            substitute(each, names) for each in self.coverage.test(self.feature, self.level)
        )


class Language:
    """A bias applied to the training examples.

    Where the target has several keys, `parts` has a row of them for each example, and `keys` need
    only be distinct numbers.
    """

    def __init__(
        self, bias: Bias, database: Database, keys: Codes, parts: Codes | None = None
    ) -> None:
        self.bias = bias
        self.database = database
        self._all_keys = keys
        self.key_limit = int(keys.max()) + 1
        self._parts = None
        if parts is not None:
            self._parts = np.zeros((self.key_limit, parts.shape[1]), dtype=np.int32)
            self._parts[keys] = parts
        self._at_root: dict[Template, Coverage | None] = {}
        self._warned = False

    def root(self, keys: Codes, targets: Targets) -> Query:
        """The tests on offer at the root of a tree for these examples."""
        bias, start = self.bias, self.solutions(keys, (), set())
        refiner = Refiner(
            bias, lambda each: generate(each, bias, self.database, start, targets.shares)
        )
        tree = _Tree(self, refiner, keys, targets)
        return Query(tree, refiner.root, (), {}, np.arange(len(keys), dtype=np.int32))

    def solutions(self, keys: Codes, groups: Groups, wanted: set[Var]) -> Bindings:
        bindings = Bindings.of_examples(keys)
        if self._parts is not None:
            names = (*bindings.variables, *self.bias.target.key_variables)
            bindings = Bindings(names, np.column_stack([keys, self._parts[keys]]))
        for group in groups:
            bindings = bindings.joined(group, wanted)
        return bindings

    def cover(self, refinement: Refinement, groups: Groups, keys: Codes) -> Coverage | None:
        """What a refinement covers among the examples with these keys; None if it cannot run."""
        template = refinement.template
        with _blamed_on(refinement):
            try:
                return cover(
                    self.database, template, self.solutions(keys, groups, set(template.variables))
                )
            except NotNumbersError as error:
                # Without types, comparisons are offered every variable. That is worth no note.
                if error.among_numbers and not self._warned:
                    self._warned = True
                    log.warning(
                        located(
                            f"note: {error} Until then its tests are skipped.",
                            *refinement.rmode.conjunction.place,
                        )
                    )
                return None

    def cover_all(self, refinement: Refinement) -> Coverage | None:
        """The same among all training examples, for a refinement of the root."""
        if refinement.template not in self._at_root:
            self._at_root[refinement.template] = self.cover(refinement, (), self._all_keys)
        return self._at_root[refinement.template]


@contextmanager
def _blamed_on(refinement: Refinement) -> Iterator[None]:
    place = refinement.rmode.conjunction.place
    try:
        yield
    except InputError as error:
        raise error.at(*place) from None
    except MemoryError:
        raise InputError(
            "this rmode gives a query too many solutions to hold. "
            "Limit its uses, as in rmode(2: ...), or make its variables fewer.",
            *place,
        ) from None


class _Tree:
    """What all the queries of one tree share."""

    def __init__(self, language: Language, refiner: Refiner, keys: Codes, targets: Targets) -> None:
        self.language = language
        self.refiner = refiner
        self.keys = keys
        self.targets = targets
        self.test_numbers = count()
        self.example_of = np.full(language.key_limit, -1, dtype=np.int32)
        self.example_of[keys] = np.arange(len(keys))


@dataclass(frozen=True)
class _Family:
    """Where a template's tests are kept."""

    block: Block
    index: int
    first_feature: int
    coverage: Coverage


class Query:
    """The conjunction of the tests passed on the way to a node, and what may follow it."""

    def __init__(
        self,
        tree: _Tree,
        scope: Scope,
        groups: Groups,
        inherited: dict[tuple[Template, Groups], _Family | None],
        examples: Indices,
    ) -> None:
        self._tree, self._scope, self._groups = tree, scope, groups
        # Of two refinements with the same tests, the later could never win.
        offered: dict[tuple[Template, Groups], Refinement] = {}
        for refinement in tree.refiner.refinements(scope):
            offered.setdefault(
                (refinement.template, self._mentioned(refinement.template)), refinement
            )
        fresh = {key: refinement for key, refinement in offered.items() if key not in inherited}
        self._families = {key: inherited.get(key) for key in offered} | self._new_block(
            fresh, examples
        )

        self.blocks: dict[Block, Priorities] = {}
        self._offered: dict[tuple[Block, int], tuple[Refinement, _Family]] = {}
        for rank, (key, refinement) in enumerate(offered.items()):
            if family := self._families[key]:
                if family.block not in self.blocks:
                    self.blocks[family.block] = np.full(len(family.block.ascending), -1)
                # Ties go to the test with fewer literals, then to the earlier one.
                priority = len(refinement.template.literals) * len(offered) + rank
                self.blocks[family.block][family.index] = priority
                self._offered[family.block, family.index] = refinement, family

    def offered(self) -> Iterator[tuple[Refinement, Coverage | None]]:
        """Every refinement, with what it covers among all the tree's examples."""
        tree = self._tree
        for refinement in tree.refiner.refinements(self._scope):
            groups = self._mentioned(refinement.template)
            yield refinement, tree.language.cover(refinement, groups, tree.keys)

    def test(self, block: Block, feature: int, loosest: int, strictest: int) -> Test:
        refinement, family = self._offered[block, block.family_of.item(feature)]
        level = loosest if family.coverage.ascending else strictest  # the smallest number
        number = next(self._tree.test_numbers)
        return Test(refinement, family.coverage, feature - family.first_feature, level, number)

    def after(self, test: Test, examples: Indices) -> Query:
        tree, touched = self._tree, self._mentioned(test.refinement.template)
        scope = tree.refiner.after(self._scope, test.refinement, test.names)
        if scope == self._scope and not touched:
            return self
        groups = tuple(group for group in self._groups if group not in touched)
        if touched or scope.variables != self._scope.variables:
            usable = {each.variable for each in scope.variables[len(tree.refiner.root.variables) :]}
            with _blamed_on(test.refinement):
                start = tree.language.solutions(tree.keys[examples], touched, usable)
                groups += (tree.language.database.solve(start, test.literals, usable),)
        return Query(tree, scope, groups, self._families, examples)

    def _mentioned(self, template: Template) -> Groups:
        mentioned = template.variables.keys()
        return tuple(each for each in self._groups if not mentioned.isdisjoint(each.variables[1:]))

    def _new_block(
        self, fresh: dict[tuple[Template, Groups], Refinement], examples: Indices
    ) -> dict[tuple[Template, Groups], _Family]:
        tree, keys = self._tree, self._tree.keys[examples]
        language, is_root = tree.language, len(keys) == len(tree.keys)
        covered = {
            key: language.cover_all(each) if is_root else language.cover(each, key[1], keys)
            for key, each in fresh.items()
        }
        coverages = {
            key: each for key, each in covered.items() if each is not None and len(each.keys)
        }
        if not coverages:
            return {}
        parts = coverages.values()
        sizes = [len(each.constants) for each in parts]
        firsts = np.cumsum([0, *sizes[:-1]]).tolist()
        members = tree.example_of[np.concatenate([each.keys for each in parts])]
        features = np.concatenate(
            [each.features + first for each, first in zip(parts, firsts, strict=True)]
        )
        levels = np.concatenate([each.levels for each in parts])
        here = members >= 0
        block = Block(
            members[here],
            features[here],
            levels[here],
            tree.targets,
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            np.array([each.ascending for each in parts]),
        )
        return {
            key: _Family(block, index, firsts[index], coverage)
            for index, (key, coverage) in enumerate(coverages.items())
        }
