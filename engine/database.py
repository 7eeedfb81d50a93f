"""Solving a conjunction for many examples at once.

Facts are searched through indexes. Any other goal is answered in bulk, once for each distinct
input, by a search of its own or else by SWI-Prolog. Its answers are kept as a relation.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from protlog.engine import rows
from protlog.engine.aggregates import inner_literals, summarize
from protlog.engine.bindings import Bindings
from protlog.engine.facts import Importer
from protlog.engine.jobs import Account, Job, Runner, numbers_of
from protlog.engine.lookups import Ask, AskedLookup, Lookup
from protlog.engine.planner import Pattern, Planner, open_slots
from protlog.engine.session import Session
from protlog.engine.templates import Choices, Slot
from protlog.engine.views import ANY, EQUALITIES, Views, is_flat, matching
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Term, Var, compound, map_variables, substitute, variables

_QUESTION = Var("Question")


class Database:
    """A knowledge base with the background clauses that a session holds."""

    def __init__(self, kb: KnowledgeBase, session: Session) -> None:
        self.kb = kb
        self.session = session
        self.runner = Runner(kb.symbols, session.time_limit)
        self._importer = Importer(session, kb.symbols)
        self.background = set(session.definitions())
        self._purity: dict[Term, bool] = {}
        self._lookups: dict[Pattern | tuple[Choices, int], Lookup] = {}
        self._choice_codes: dict[Choices, Codes] = {}
        self._met: dict[bytes, Choices] = {}

    def solve(
        self,
        bindings: Bindings,
        literals: Sequence[Compound],
        wanted: Collection[Var],
        slots: Mapping[Var, Slot] | None = None,
        account: Account | None = None,
    ) -> Bindings:
        """The distinct values of the wanted variables for which all the literals hold."""
        account = account or Account()
        planner = self.planner(bindings, literals, wanted, slots or {}, account)
        kept = [each for each in list(planner.registers)[1:] if each in wanted]
        job = Job(planner.plan(kept), bindings, account)
        (batch,) = self.runner.run([job])
        if job.failure:
            raise job.failure
        return Bindings((bindings.variables[0], *kept), batch.rows(0))

    def planner(
        self,
        bindings: Bindings,
        literals: Sequence[Compound],
        wanted: Collection[Var],
        slots: Mapping[Var, Slot],
        account: Account,
    ) -> Planner:
        """A planner that has these literals, with open slots listed from these bindings."""
        listed = dict(slots)
        for slot, source, goals, others in open_slots(self, bindings.variables, literals, listed):
            met = np.unique(self.solve(bindings, goals, {source}, others, account).column(source))
            choices = Choices(tuple(self.kb.symbols.decode(met)))
            listed[slot] = self._met.setdefault(met.tobytes(), choices)
        planner = Planner(self, bindings.variables, listed)
        planner.add(literals, wanted)
        return planner

    def answers(self, goal: Compound, outputs: Sequence[Var]) -> list[tuple[Term, ...]]:
        """The distinct answers of a goal that has no inputs."""
        self.prepare(goal)
        no_inputs = np.empty((1, 0), dtype=np.int32)
        _, table = self._importer.answers(goal, (), outputs, no_inputs, lambda _: f"in {goal}")
        return list(zip(*map(self.kb.symbols.decode, table.T), strict=True))

    def codes(self, choices: Choices) -> Codes:
        if choices not in self._choice_codes:
            self._choice_codes[choices] = self.kb.symbols.encode(choices.values)
        return self._choice_codes[choices]

    def numbers(self, codes: Codes) -> NDArray[np.float64]:
        return numbers_of(codes, self.kb.symbols)

    def prepare(self, goal: Compound) -> bool:
        """Check a goal and give Prolog the facts that it can reach. Says whether it is pure."""
        kind = map_variables(goal, lambda _: ANY)
        if kind not in self._purity:
            needs = self.session.check([goal])
            self.session.load_store(self.kb, needs.local)
            self._purity[kind] = needs.pure
        return self._purity[kind]

    def is_pure(self, literal: Compound) -> bool:
        """Whether binding an argument before the call only selects among the answers."""
        return self.is_table(literal) or self.equality(literal) == "=" or self.prepare(literal)

    def is_stored(self, literal: Compound) -> bool:
        """Whether a literal is answered by facts alone, without background clauses."""
        predicate = literal.predicate
        return (
            predicate in self.kb.relations and predicate not in self.background and is_flat(literal)
        )

    def is_table(self, literal: Compound) -> bool:
        """Whether all of a literal's answers are known without asking."""
        if literal.predicate in self.background:
            return literal.predicate in self._views.unions and is_flat(literal)
        return self.is_stored(literal)

    def equality(self, literal: Compound) -> str | None:
        """The operator, if a literal only says that two terms are the same or are not."""
        if literal.predicate in self.background:
            return self._views.equalities.get(literal.predicate)
        return literal.name if literal.name in EQUALITIES and len(literal.args) == 2 else None

    def listed(self, choices: Choices, inputs: int) -> Lookup:
        """A lookup that gives each of some constants or, with an input, tests for them."""
        if (choices, inputs) not in self._lookups:
            self._lookups[choices, inputs] = Lookup(self.codes(choices).reshape(-1, 1), inputs)
        return self._lookups[choices, inputs]

    def lookup(self, pattern: Pattern) -> Lookup:
        found = self._lookups.get(pattern)
        if found is None:
            if self.is_table(pattern.goal):
                found = self._indexed(pattern)
            else:
                found = AskedLookup(len(pattern.inputs), len(pattern.outputs), self._asker(pattern))
            self._lookups[pattern] = found
        return found

    @cached_property
    def _views(self) -> Views:
        return Views(self.kb, self.session, self.is_stored)

    def _indexed(self, pattern: Pattern) -> Lookup:
        goal, inputs, outputs, choices = pattern
        source = self._views if goal.predicate in self.background else self.kb
        allowed = {goal.args.index(slot): self.codes(listed) for slot, listed in choices}
        table = matching(source.rows(goal.predicate), goal.args, self.kb.symbols, allowed)
        table = table.take([goal.args.index(each) for each in inputs + outputs], axis=1)
        return Lookup(
            rows.distinct(table) if table.shape[1] < len(goal.args) else table, len(inputs)
        )

    def _asker(self, pattern: Pattern) -> Ask:
        goal = pattern.goal
        if inner_literals(goal):
            return partial(self._summarized, pattern)
        if goal.predicate in self.background and self._views.is_join(goal.predicate):
            return partial(self._unfolded, pattern)
        return partial(self._proved, pattern)

    def _summarized(self, pattern: Pattern, table: Codes) -> tuple[Codes, Codes]:
        goal, literals, start = (
            pattern.goal,
            inner_literals(pattern.goal),
            _numbered(pattern, table),
        )
        if goal.name == "\\+":
            holding = self.solve(start, literals, ()).column(_QUESTION)
            failing = np.delete(start.column(_QUESTION), holding)
            return failing, table[failing, :0]
        function, value = goal.args[0], pattern.outputs[0]
        if function != "count":
            literals += (Compound("=", (goal.args[2], value)),)
        solved = self.solve(start, literals, {*variables(literals)} - {*pattern.inputs})
        owners, values = solved.column(_QUESTION), partial(solved.column, value)
        owners, results = summarize(function, len(table), owners, values, self.kb.symbols)
        return owners, results.reshape(-1, 1)

    def _unfolded(self, pattern: Pattern, table: Codes) -> tuple[Codes, Codes]:
        start, wanted, slots = _numbered(pattern, table), pattern.outputs, dict(pattern.choices)
        try:
            solved = [
                self.solve(start, each, wanted, slots)
                for each in self._views.unfolded(pattern.goal)
            ]
        except InputError:
            solved = []
        # Prolog may get further, as with a variable that is still open, or else says what is wrong.
        if not solved or any(len(each.variables) <= len(wanted) for each in solved):
            return self._proved(pattern, table)
        answers = np.concatenate([each.columns((_QUESTION, *wanted)) for each in solved])
        return answers[:, 0], answers[:, 1:]

    def _proved(self, pattern: Pattern, table: Codes) -> tuple[Codes, Codes]:
        literal, inputs, outputs, choices = pattern
        self.prepare(literal)
        goal: Term = literal if literal.args else literal.name
        for slot, listed in choices:
            member = compound(":", "lists", compound("member", slot, listed.values))
            goal = compound(",", member, goal)

        def describe(values: tuple[Term, ...]) -> str:
            unknown: dict[Var, Term] = dict.fromkeys(variables(literal), ANY)
            return f"in {substitute(literal, unknown | dict(zip(inputs, values, strict=True)))}"

        return self._importer.answers(goal, inputs, outputs, table, describe)


def _numbered(pattern: Pattern, table: Codes) -> Bindings:
    """Rows of inputs, each taken as an example."""
    numbers = np.arange(len(table), dtype=np.int32)
    return Bindings((_QUESTION, *pattern.inputs), np.column_stack([numbers, table]))
