"""Templates made ready to run. Those that differ only in their variables' names share a plan."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from protlog.engine.bindings import Bindings
from protlog.engine.database import Database
from protlog.engine.jobs import Account, Job, NotNumbersError
from protlog.engine.planner import Planner, open_slots
from protlog.engine.plans import Plan
from protlog.engine.templates import Choices, Template
from protlog.kb.terms import Compound, Term, Var


class Form(NamedTuple):
    """Its plan's results are the constants, then any threshold's variable and its source."""

    plan: Plan | None
    """None if it depends on the values met at a node."""
    orders: tuple[dict[int, int] | None, ...]
    """For each constant, the place of each code in its list."""
    threshold: str | None
    """The operator."""
    listed: Choices | None
    """The thresholds, unless they are the values met."""
    ascending: bool


@dataclass(eq=False, slots=True)
class Candidate:
    template: Template
    inputs: tuple[Var, ...]
    """The query's variables that it mentions, other than the keys."""
    form: Form
    account: Account

    def job(self, database: Database, start: Bindings) -> Job:
        """With a plan made for these bindings."""
        literals, results = _body(self.template)
        try:
            with self.account.blamed():
                slots = dict(self.template.slots)
                planner = database.planner(start, literals, results, slots, self.account)
                return Job(planner.plan(results), start, self.account)
        except NotNumbersError as error:
            idle = Planner(database, start.variables, {}).plan(())
            return Job(idle, start, self.account, error)


class Forms:
    """`keys` are the first columns of all bindings, and a candidate's inputs follow them."""

    def __init__(self, database: Database, keys: tuple[Var, ...]) -> None:
        self._database = database
        self._keys = keys
        self._forms: dict[Hashable, Form] = {}
        self._orders: dict[Choices, dict[int, int]] = {}

    def candidate(self, template: Template, known: Sequence[Var], account: Account) -> Candidate:
        numbers = dict(zip(self._keys, range(len(self._keys)), strict=True))
        shape = _shape(template.literals, numbers)
        inputs = tuple([each for each in known if each in numbers])
        for variable, slot in template.slots:
            shape += numbers[variable], numbers[slot] if isinstance(slot, Var) else slot
        key = (*shape, *map(numbers.get, inputs))
        form = self._forms.get(key)
        if form is None:
            start = time.perf_counter()
            with account.blamed():
                form = self._forms[key] = self._form(template, self._keys + inputs)
            account.seconds += time.perf_counter() - start
        return Candidate(template, inputs, form, account)

    def _form(self, template: Template, columns: tuple[Var, ...]) -> Form:
        (literals, results), slots, plan = _body(template), dict(template.slots), None
        if not any(open_slots(self._database, columns, literals, slots)):
            planner = Planner(self._database, columns, slots)
            planner.add(literals, results)
            plan = planner.plan(results)
        threshold = template.threshold
        listed = slots[threshold.slot] if threshold else None
        return Form(
            plan,
            tuple(
                self._order(slot) if isinstance(slot, Choices) else None
                for slot in template.constant_slots.values()
            ),
            threshold.operator if threshold else None,
            listed if isinstance(listed, Choices) else None,
            template.ascending,
        )

    def _order(self, choices: Choices) -> dict[int, int]:
        if choices not in self._orders:
            codes = dict.fromkeys(self._database.codes(choices).tolist())
            self._orders[choices] = {code: place for place, code in enumerate(codes)}
        return self._orders[choices]


def _body(template: Template) -> tuple[tuple[Compound, ...], list[Var]]:
    """The literals to solve, and the variables whose values are wanted."""
    results, threshold = list(template.constant_slots), template.threshold
    if not threshold:
        return template.literals, results
    source = dict(template.slots)[threshold.slot]
    others = [source] if isinstance(source, Var) and source != threshold.variable else []
    return template.literals[:-1], [*results, threshold.variable, *others]


def _shape(terms: Sequence[Term], numbers: dict[Var, int]) -> list[Hashable]:
    """Some terms written out flat, with variables numbered as they appear."""
    shape: list[Hashable] = []
    for term in terms:
        if type(term) is Var:
            shape.append(numbers.setdefault(term, len(numbers)))
        elif type(term) is Compound:
            shape += term.name, *_shape(term.args, numbers), ...
        elif type(term) is tuple:
            shape += tuple, *_shape(term, numbers), ...
        else:
            shape.append((type(term).__name__, term))
    return shape
