"""First-order tests for the tree grower.

The variables of a query fall into groups that share nothing but the example. What a template
covers depends only on the groups that it mentions, so it is computed once and then serves every
node below until one of those groups changes. The root's templates are computed once for all trees.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from protlog.bias.generators import generate
from protlog.bias.language import Bias
from protlog.bias.modes import Rmode
from protlog.bias.refinement import Refinement, Refiner, Scope
from protlog.engine import limits
from protlog.engine.bindings import Bindings
from protlog.engine.coverage import Coverage, Coverages, Indices, cover
from protlog.engine.database import Database
from protlog.engine.forms import Candidate, Forms
from protlog.engine.jobs import Account
from protlog.engine.templates import KEY, Template
from protlog.kb.errors import located
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Var, substitute
from protlog.learners.tree.blocks import Block, Priorities
from protlog.learners.tree.targets import Targets

log = logging.getLogger(__name__)

Groups = dict[Var, Bindings]
"""The solutions of each variable's group."""


@dataclass(frozen=True)
class Test:
    """One of a refinement's tests. Its new variables get `names` that no test above it has."""

    refinement: Refinement
    coverage: Coverage
    feature: int
    level: int
    names: dict[Var, Var]

    @property
    def literals(self) -> tuple[Compound, ...]:
        literals = self.coverage.test(self.feature, self.level)
        return tuple(substitute(each, self.names) for each in literals)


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
        self._key_variables: tuple[Var, ...] = (KEY,)
        if parts is not None:
            self._parts = np.zeros((self.key_limit, parts.shape[1]), dtype=np.int32)
            self._parts[keys] = parts
            self._key_variables += tuple(bias.target.key_variables)
        self._forms = Forms(database, self._key_variables)
        self._accounts = {each: Account(each.conjunction.place) for each in bias.rmodes}
        self._candidates: dict[Template, Candidate] = {}
        self._at_root: dict[Candidate, Coverages] = {}
        self._warned = False

    @property
    def seconds(self) -> Counter[Rmode]:
        """The time spent so far on finding what each rmode's tests cover."""
        return Counter({rmode: each.seconds for rmode, each in self._accounts.items()})

    def root(self, keys: Codes, targets: Targets) -> Query:
        """The tests on offer at the root of a tree for these examples."""
        bias, start = self.bias, self.start(keys)
        refiner = Refiner(
            bias, lambda each: generate(each, bias, self.database, start, targets.shares)
        )
        tree = _Tree(self, refiner, keys, targets)
        return Query(tree, refiner.root, {}, np.arange(len(keys), dtype=np.int32), {})

    def start(self, keys: Codes) -> Bindings:
        """The solutions of the empty query."""
        if self._parts is None:
            return Bindings.of_examples(keys)
        return Bindings(self._key_variables, np.column_stack([keys, self._parts[keys]]))

    def candidate(self, refinement: Refinement, known: Sequence[Var]) -> Candidate:
        template = refinement.template
        found = self._candidates.get(template)
        if found is None:
            found = self._forms.candidate(template, known, self._accounts[refinement.rmode])
            self._candidates[template] = found
        return found

    def cover(
        self, candidates: Sequence[Candidate], groups: Groups, keys: Codes
    ) -> Iterator[Coverages]:
        """What some candidates cover among the examples with these keys."""
        starts = _Starts(self.start(keys), groups)
        for each in {each.inputs: each for each in reversed(candidates)}.values():
            starts.add(each.inputs, each.account)
        for coverages in cover(self.database, candidates, [starts[c.inputs] for c in candidates]):
            for index, error in coverages.failures.items():
                # Without types, comparisons are offered every variable. That is worth no note.
                if error.among_numbers and not self._warned:
                    self._warned, place = True, coverages.candidates[index].account.place
                    log.warning(located(f"note: {error} Until then its tests are skipped.", *place))
            yield coverages

    def cover_all(self, candidates: Sequence[Candidate]) -> Iterator[Coverages]:
        """The same among all training examples, for candidates of the root. Others may be added."""
        yield from dict.fromkeys(filter(None, map(self._at_root.get, candidates)))
        fresh = [each for each in candidates if each not in self._at_root]
        for coverages in self.cover(fresh, {}, self._all_keys):
            self._at_root |= dict.fromkeys(coverages.candidates, coverages)
            yield coverages


class _Starts(dict[tuple[Var, ...], Bindings]):
    """A node's solutions, for each choice of the query's variables."""

    def __init__(self, examples: Bindings, groups: Groups) -> None:
        self[()], self._groups, self._cells = examples, groups, 0

    def add(self, wanted: tuple[Var, ...], account: Account) -> Bindings:
        if wanted not in self:
            group = self._groups[wanted[-1]]
            last = tuple([each for each in wanted if self._groups[each] is group])
            rest = self.add(tuple([each for each in wanted if each not in last]), account)
            try:
                joined = rest.joined(group, last, limits.MOST_CELLS - self._cells)
            except MemoryError:
                raise account.too_large() from None
            if wanted[-len(last) :] != last:
                order = self[()].variables + wanted
                joined = Bindings(order, joined.columns(order))
            self[wanted], self._cells = joined, self._cells + joined.table.size
        return self[wanted]


class _Menu(NamedTuple):
    """What is on offer in a scope. Of two refinements with the same tests, the first stands."""

    refinements: dict[Candidate, Refinement]
    priorities: dict[Candidate, int]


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
        self._menus: dict[Scope, _Menu] = {}

    def menu(self, scope: Scope, keys: Codes) -> _Menu:
        if self.refiner.per_node or scope not in self._menus:
            known = [each.variable for each in scope.variables[len(self.refiner.root.variables) :]]
            offered: dict[Candidate, Refinement] = {}
            for refinement in self.refiner.refinements(scope, keys):
                offered.setdefault(self.language.candidate(refinement, known), refinement)
            # Ties go to the test with fewer literals, then to the earlier one.
            priorities = {
                each: len(each.template.literals) * len(offered) + rank
                for rank, each in enumerate(offered)
            }
            self._menus[scope] = _Menu(offered, priorities)
        return self._menus[scope]

    def block(self, coverages: Coverages) -> Block:
        entries = self.example_of.take(coverages.keys), coverages.features, coverages.levels
        if entries[0].min(initial=0) < 0:
            here = entries[0] >= 0
            entries = entries[0][here], entries[1][here], entries[2][here]
        ascending = np.array([each.form.ascending for each in coverages.candidates])
        return Block(*entries, self.targets, coverages.owners, ascending)


class _Stock(NamedTuple):
    """The families of a block. Those in `usable` still hold for a query."""

    coverages: Coverages
    usable: set[Candidate]


class Query:
    """The conjunction of the tests passed on the way to a node, and what may follow it."""

    def __init__(
        self,
        tree: _Tree,
        scope: Scope,
        groups: Groups,
        examples: Indices,
        inherited: dict[Block, _Stock],
    ) -> None:
        self._tree, self._scope, self._groups = tree, scope, groups
        language, keys = tree.language, tree.keys[examples]
        self._keys = keys if tree.refiner.per_node else tree.keys
        self._menu = tree.menu(scope, keys)
        self._stocks: dict[Block, _Stock] = {}
        self.blocks: dict[Block, Priorities] = {}
        missing = set(self._menu.priorities)
        for block, (coverages, usable) in inherited.items():
            self._offer(block, coverages, usable, missing)
        if fresh := [each for each in self._menu.priorities if each in missing]:
            is_root = len(keys) == len(tree.keys)
            for made in (
                language.cover_all(fresh) if is_root else language.cover(fresh, groups, keys)
            ):
                self._offer(tree.block(made), made, made.candidates, missing)

    def offered(self) -> Iterator[tuple[Refinement, Coverage | None]]:
        """Every refinement, with what it covers among all the tree's examples, if it can run."""
        tree, covered = self._tree, {}
        for made in tree.language.cover(list(self._menu.refinements), self._groups, tree.keys):
            for index, candidate in enumerate(made.candidates):
                covered[candidate.template] = None if index in made.failures else made.part(index)
        for refinement in tree.refiner.refinements(self._scope, self._keys):
            yield refinement, covered[refinement.template]

    def test(self, block: Block, feature: int, loosest: int, strictest: int) -> Test:
        coverages, family = self._stocks[block].coverages, block.family_of.item(feature)
        candidate, coverage = coverages.candidates[family], coverages.part(family)
        refinement = self._menu.refinements[candidate]
        level = loosest if candidate.form.ascending else strictest  # the smallest number
        number = next(self._tree.test_numbers)
        names = {new: Var(f"V{number}{new.name}") for new, _ in refinement.introduced}
        # Named by their place in the scope, so that branches with the same types share all work.
        usable = self._tree.refiner.usable(refinement)
        for place, (new, _) in enumerate(usable, len(self._scope.variables)):
            names[new] = Var(f"V{place}")
        return Test(refinement, coverage, feature - coverage.first_feature, level, names)

    def after(self, test: Test, examples: Indices) -> Query:
        tree, groups, refinement = self._tree, self._groups, test.refinement
        language, candidate = tree.language, tree.language.candidate(refinement, ())
        literals = test.literals if language.bias.constraints else ()
        scope = tree.refiner.after(self._scope, refinement, test.names, literals)
        if not candidate.inputs and scope == self._scope:
            return self.without(examples) if tree.refiner.per_node else self
        touched = [groups[each] for each in candidate.inputs]
        changed = tuple([each for each in groups if groups[each] in touched])
        new = tuple([each.variable for each in scope.variables[len(self._scope.variables) :]])
        if changed or new:
            account = candidate.account
            start = _Starts(language.start(tree.keys[examples]), groups).add(changed, account)
            solved = language.database.solve(start, test.literals, changed + new, account=account)
            groups = groups | dict.fromkeys(changed + new, solved)
        is_spared = frozenset(changed).isdisjoint
        inherited = {
            block: _Stock(coverages, {each for each in usable if is_spared(each.inputs)})
            for block, (coverages, usable) in self._stocks.items()
        }
        return Query(tree, scope, groups, examples, inherited)

    def without(self, examples: Indices) -> Query:
        """What is on offer for the examples that failed a test."""
        if not self._tree.refiner.per_node:
            return self
        return Query(self._tree, self._scope, self._groups, examples, self._stocks)

    def _offer(
        self,
        block: Block,
        coverages: Coverages,
        valid: Iterable[Candidate],
        missing: set[Candidate],
    ) -> None:
        """Offer those of a block's valid families that are still missing."""
        if usable := missing.intersection(valid):
            missing -= usable
            self._stocks[block], priorities = _Stock(coverages, usable), self._menu.priorities
            listed = [priorities[each] if each in usable else -1 for each in coverages.candidates]
            self.blocks[block] = np.array(listed, dtype=np.int64)
