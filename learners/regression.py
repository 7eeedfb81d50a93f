"""Regression trees: the tests of a bias, scored by the variance that they remove."""

from collections.abc import Iterator

import numpy as np

from protlog.bias.target import SEVERAL_VALUES
from protlog.engine.coverage import Indices
from protlog.kb.errors import InputError
from protlog.kb.labels import Labels
from protlog.kb.terms import Compound, Term, plain_text
from protlog.learners.first_order import Language, Test
from protlog.learners.rule import Rule
from protlog.learners.tree.blocks import COUNT, FEATURE, LABEL, LEVEL, Block, Priorities, Tally
from protlog.learners.tree.grower import Node, Split, grow, leaves
from protlog.learners.tree.targets import Counts, Targets
from protlog.learners.tree.variance import Floats, least_score

_TOLERANCE = 1e-9
_DIGITS = 10


def value_table(labels: Labels) -> Floats:
    """A row for each example, and a column for each value to predict."""
    rows = []
    for example, (value, *others) in labels.items():
        row = (
            value.args if isinstance(value, Compound) and value.name == SEVERAL_VALUES else [value]
        )
        if others or not all(isinstance(each, int | float) and np.isfinite(each) for each in row):
            given = " and ".join(sorted(map(plain_text, (value, *others))))
            raise InputError(
                f"regression needs one number for each example, and {plain_text(example)} has "
                f"{given}. Correct or remove that."
            )
        rows.append(row)
    return np.array(rows, dtype=float)


class Values(Targets):
    """Each distinct row of values is a label. A node's counts are its sums, then its squares.

    Every column is scaled to a variance of 1, so that none outweighs another by its unit.
    """

    def __init__(self, table: Floats) -> None:
        distinct, label_of = np.unique(table, axis=0, return_inverse=True)
        super().__init__((frozenset({label}) for label in label_of.ravel().tolist()), len(distinct))
        spread = table.std(axis=0)
        scaled = (distinct[self.classes] - table.mean(axis=0)) / np.where(spread > 0, spread, 1)
        self.sums = np.column_stack([scaled, np.square(scaled).sum(axis=1)])

    def counts(self, examples: Indices) -> tuple[int, Counts]:
        return len(examples), self.sums[self.label_of[examples]].sum(axis=0)

    def shares(self) -> Floats:
        return np.ones((len(self), 1))


def _squared_error(size: int, sums: Counts) -> float:
    return float(sums[-1] - np.square(sums[:-1]).sum() / size)


class SquaredError:
    """A split's score is the share of the node's squared error that it removes."""

    needs_counts = True

    def __init__(self, values: Values, minimal_cases: int, f_test: float) -> None:
        self._values, self._minimal_cases, self._f_test = values, minimal_cases, f_test

    def can_split(self, size: int, counts: Counts) -> bool:
        return size >= 2 * self._minimal_cases and _squared_error(size, counts) > _TOLERANCE * size

    def improve(
        self,
        best: Split,
        block: Block,
        tally: Tally,
        priorities: Priorities,
        size: int,
        counts: Counts,
    ) -> tuple[Split, Tally]:
        if not len(tally):
            return best, tally
        features, moved = tally[:, FEATURE], tally[:, COUNT, None]
        starts = np.diff(features, prepend=-1) != 0
        firsts = np.flatnonzero(starts)[starts.cumsum() - 1]
        ends = np.append(starts[1:] | (np.diff(tally[:, LEVEL]) != 0), True)
        # Taken from the node's mean, the two sides' sums are each other's negatives.
        centred = self._values.sums[tally[:, LABEL], :-1] - counts[:-1] / size
        rows = np.column_stack([moved, moved * centred])
        running = rows.cumsum(axis=0)
        yes = running - (running - rows)[firsts]
        cases, ranks = yes[:, 0], priorities[block.family_of[features]]
        usable = np.flatnonzero(
            ends & (ranks >= 0) & (np.minimum(cases, size - cases) >= self._minimal_cases)
        )
        removed = np.square(yes[usable, 1:]).sum(axis=1) * size
        scores = removed / (cases * (size - cases))[usable] / _squared_error(size, counts)
        top = float(scores.max(initial=0))
        if top < max(best.score - _TOLERANCE, least_score(size, self._f_test), _TOLERANCE):
            return best, tally
        tied = usable[scores > top - _TOLERANCE]
        last = int(tied[ranks[tied].argmin()])
        if top > best.score + _TOLERANCE or ranks[last] < best.priority:
            best = Split(top, int(ranks[last]), int(firsts[last]), last)
        return best, tally


def regression_tree(language: Language, labels: Labels, minimal_cases: int) -> list[Node[Test]]:
    settings, values = language.bias.settings, Values(value_table(labels))
    query = language.root(language.database.kb.symbols.encode(labels), values)
    criterion = SquaredError(values, minimal_cases, settings.ftest)
    return grow(query, values, criterion, settings.tilde_maxdepth)


def regression_rules(nodes: list[Node[Test]], labels: Labels) -> Iterator[Rule]:
    """A leaf gives its mean. Its confidence is 1 less its variance over that of all examples."""
    table = value_table(labels)
    variance = _squared_error(nodes[0].size, nodes[0].counts) / nodes[0].size
    for leaf, body in leaves(nodes, lambda test: test.literals):
        node = nodes[leaf]
        means = tuple(float(f"{each:.{_DIGITS}g}") for each in table[node.examples].mean(axis=0))
        outcome: Term = means[0] if len(means) == 1 else Compound(SEVERAL_VALUES, means)
        left = _squared_error(node.size, node.counts) / node.size / variance if variance else 0
        yield Rule("all", body, outcome, node.size, {}, round(min(max(1 - left, 0.0), 1.0), 4))
