"""Finding the modes that let a tree read the answer instead of learning it."""

import logging
from collections.abc import Iterable

import numpy as np

from protlog.bias.language import Bias
from protlog.bias.modes import Rmode
from protlog.engine.coverage import Coverage
from protlog.engine.database import Database
from protlog.kb.errors import located
from protlog.kb.labels import Labels
from protlog.kb.terms import Term, plain_text

log = logging.getLogger(__name__)

_REMEDY = "If that is not known of a new example, it gives away the target: remove this mode."
_SLIPS = 0.02
_LEAST_EXAMPLES = 6
_LARGE_CLASS = 20


def warn_of_sources(bias: Bias, database: Database) -> None:
    """A target that clauses define may be worked out again from the facts that they read."""
    if bias.target.predicate not in database.background:
        return
    session = database.session
    sources = session.dependencies([bias.target.goal]).local & database.kb.relations.keys()
    for goal, place in (pair for each in bias.conjunctions for pair in each.goals):
        stored = database.is_stored(goal)
        for predicate in sources & (
            {goal.predicate} if stored else session.dependencies([goal]).local
        ):
            message = f"warning: this reads {predicate}, from which the target is worked out."
            log.warning(located(f"{message} {_REMEDY}", *place))


def warn_of_perfect_tests(
    offered: Iterable[tuple[Rmode, Coverage]], labels: Labels, database: Database
) -> None:
    """One test that all but settles a large class, or an rmode that settles every class."""
    keys = database.kb.symbols.encode(labels)
    classes = frozenset().union(*labels.values())
    if len(keys) < _LEAST_EXAMPLES or len(classes) < 2:
        return
    members = {name: keys[[name in own for own in labels.values()]] for name in classes}
    smaller = {name: min(len(own), len(keys) - len(own)) for name, own in members.items()}
    # Only a test that passes about as many as a class, or as its complement, is worth comparing.
    by_size: dict[int, list[Term]] = {}
    for name, own in members.items():
        slack = int(_SLIPS * smaller[name])
        for size in {len(own), len(keys) - len(own)} if smaller[name] else ():
            for near in range(size - slack, size + slack + 1):
                by_size.setdefault(near, []).append(name)
    settled: dict[Rmode, set[Term]] = {}
    for rmode, coverage in offered:
        for _, passing in coverage.tests():
            for name in by_size.get(len(passing), ()):
                wrong = len(np.setxor1d(passing, members[name], assume_unique=True))
                if min(wrong, len(keys) - wrong) <= _SLIPS * smaller[name]:
                    settled.setdefault(rmode, set()).add(name)
    for rmode, names in settled.items():
        if len(names) >= len(classes) - 1 or max(map(smaller.__getitem__, names)) >= _LARGE_CLASS:
            name = min(map(plain_text, names))
            message = f"warning: one test of this rmode tells the class {name} from the rest."
            log.warning(located(f"{message} {_REMEDY}", *rmode.conjunction.place))
