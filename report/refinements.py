"""The tests that a bias allows at the root, listed for its author."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import prod

from protlog.bias.checks import any_constant, widest_scope
from protlog.bias.giveaways import warn_of_perfect_tests
from protlog.bias.modes import Rmode
from protlog.bias.refinement import Refiner
from protlog.engine.coverage import Coverage
from protlog.engine.templates import Choices
from protlog.kb.terms import Compound, Var, substitute
from protlog.learners.clauses import readable_variables
from protlog.learners.task import Task
from protlog.learners.tilde import Problem, root_query, task_language

_MOST_LISTED = 12
_SAMPLE = 3


def root_refinements(task: Task, list_all: bool = False) -> Iterator[str]:
    """A line for each kind of test, with how many examples pass each of its first tests."""
    classes = list(frozenset().union(*task.labels.values()))
    query, _ = root_query(task_language(task), Problem("all", classes, task.labels))
    offered = [(each, coverage) for each, coverage in query.offered() if coverage is not None]
    total = sum(len(coverage) for _, coverage in offered)
    bias, at_root = task.bias, Counter[Rmode]()
    for refinement, coverage in offered:
        at_root[refinement.rmode] += len(coverage)
    if not (bias.is_shipped or bias.is_regression):
        by_rmode = ((each.rmode, coverage) for each, coverage in offered)
        warn_of_perfect_tests(by_rmode, task.labels, task.database)
    yield f"{bias.file}: no faults."
    yield "Candidates at the root, and after a query with one variable of each type:"
    yield "line     root    later  rmode"
    later = _later_tests(task)
    for rmode in bias.rmodes:
        yield f"{rmode.conjunction.place.line:>4} {at_root[rmode]:8,} {later[rmode]:>8}  {rmode}"
    yield f"{total:,} tests at the root, on {len(task.labels):,} examples:"
    for refinement, coverage in offered:
        place = f"line {refinement.rmode.conjunction.place.line}"
        if coverage.template.slots:
            slots = [slot for slot, _ in coverage.template.slots]
            text = _text(coverage.template.literals, slots)
            yield f"{place:>9}  {text}  ({len(coverage):,} tests)"
            yield from _tests(coverage, " " * 13, list_all)
        else:
            yield f"{place:>9}  {_text(coverage.template.literals)}  passes {len(coverage.keys):,}"


def _later_tests(task: Task) -> dict[Rmode, str]:
    """A count ends in # where each of its tests stands for as many as the facts have constants."""
    refiner = Refiner(replace(task.bias, constraints=[]), any_constant)
    counts, open_ended = Counter[Rmode](), set()
    for refinement in widest_scope(refiner)[1]:
        listed = [
            len(s.values) if isinstance(s, Choices) else 0 for _, s in refinement.template.slots
        ]
        counts[refinement.rmode] += prod(filter(None, listed))
        if 0 in listed:
            open_ended.add(refinement.rmode)
    return {each: f"{counts[each]:,}{'#' * (each in open_ended)}" for each in task.bias.rmodes}


def _tests(coverage: Coverage, indent: str, list_all: bool) -> Iterator[str]:
    shown = len(coverage) if list_all or len(coverage) <= _MOST_LISTED else _SAMPLE
    for literals, passing in islice(coverage.tests(), shown):
        yield f"{indent}{_text(literals)}  passes {len(passing):,}"
    if shown < len(coverage):
        yield f"{indent}... (--all lists them)"


def _text(literals: Sequence[Compound], slots: Sequence[Var] = ()) -> str:
    marked = [substitute(each, dict.fromkeys(slots, Var("#"))) for each in literals]
    names = readable_variables([substitute(each, dict.fromkeys(slots, 0)) for each in literals])
    return ", ".join(str(substitute(each, names)) for each in marked)
