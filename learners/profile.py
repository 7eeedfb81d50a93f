"""What each rmode cost and what it gave, for the author of a bias."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from protlog.bias.modes import Rmode
from protlog.learners.first_order import Test
from protlog.learners.tree.grower import Node

_MOST_LISTED = 20


class Profile:
    def __init__(self) -> None:
        self.wins: Counter[Rmode] = Counter()
        """The tests that each rmode has in the pruned trees."""

    def add(self, nodes: Sequence[Node[Test]]) -> None:
        pending = [nodes[0]]
        while pending:
            if (node := pending.pop()).test:
                self.wins[node.test.refinement.rmode] += 1
                pending += nodes[node.yes], nodes[node.no]

    def lines(self, rmodes: Sequence[Rmode], seconds: Mapping[Rmode, float]) -> Iterator[str]:
        """The slowest first. A lookahead counts toward the rmode that it follows."""
        ranked = sorted(rmodes, key=lambda each: -seconds.get(each, 0))
        shown = [each for n, each in enumerate(ranked) if n < _MOST_LISTED or self.wins[each]]
        yield "line  seconds   won  rmode"
        for each in shown:
            line, spent = each.conjunction.place.line, seconds.get(each, 0)
            yield f"{line:>4} {spent:8.3f} {self.wins[each]:5}  {each}"
        if rest := [each for each in ranked if each not in shown]:
            spent = sum(seconds.get(each, 0) for each in rest)
            yield f"{'':4} {spent:8.3f} {0:5}  {len(rest)} more"
