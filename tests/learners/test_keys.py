"""Targets with several keys, such as the (protein, class) pairs of `transfer`."""

import numpy as np
import pytest

from protlog.bias.checks import check_bias
from protlog.bias.reader import parse_bias
from protlog.engine.database import Database
from protlog.engine.session import Session
from protlog.kb.store import KnowledgeBase
from protlog.learners.first_order import Language
from protlog.learners.tree.entropy import Entropy
from protlog.learners.tree.grower import grow, leaves
from protlog.learners.tree.targets import Targets

HEAD = """
predict(likes(+person, +dish, -answer)).
typed_language(yes).
type(bears(person, spice, heat)). type(holds(dish, spice)).
"""


@pytest.mark.parametrize(
    "limits", ["H > #[1, 5, 9]", "#(C: threshold(bears(_, _, X), [X], C), H >= C)"]
)
def test_a_test_links_both_keys(limits):
    kb = KnowledgeBase()
    kb.add("bears", ["ann", "ann", "bo", "bo"], ["chili", "mace"] * 2, [9, 1, 2, 8])
    kb.add("holds", ["curry", "salsa", "pie"], ["chili", "chili", "mace"])
    pairs = [(person, dish) for person in ("ann", "bo") for dish in ("curry", "salsa", "pie")]
    liked = [1, 1, 0, 0, 0, 1]
    bias = parse_bias(
        f"{HEAD} rmode((holds(+D, -S), bears(+P, S, -H), {limits})).\n"
        "to_be_discretized(bears(_, _, X), 2, [X]). discretize(equal_freq)."
    )
    with Session() as session:
        session.declare([*kb.relations, bias.target.predicate])
        database, keys = Database(kb, session), np.arange(6, dtype=np.int32)
        parts = np.array([kb.symbols.encode(pair) for pair in pairs])
        language = Language(check_bias(bias, database), database, keys, parts)
        targets = Targets((frozenset({each}) for each in liked), 2)
        nodes = grow(language.root(keys, targets), targets, Entropy(targets, False, 1, 1.0))
    (yes, body), (no, _) = leaves(nodes, lambda test: test.literals)
    assert [each.args[0].name for each in body[:2]] == ["Key2", "Key1"]
    assert (sorted(nodes[yes].examples), sorted(nodes[no].examples)) == ([0, 1, 5], [2, 3, 4])
