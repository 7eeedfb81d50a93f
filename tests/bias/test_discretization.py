import numpy as np
from sklearn.tree import DecisionTreeClassifier

from protlog.bias.discretization import entropy_cuts, equal_frequency_cuts


def test_equal_frequency_gives_aces_thresholds():
    assert equal_frequency_cuts(np.ones((8, 1)), 3) == [1, 3, 5]


def test_entropy_stops_once_the_intervals_are_pure():
    assert entropy_cuts(np.eye(2)[[0, 0, 1, 1, 1, 0]], 5) == [1, 4]


def test_entropy_matches_a_best_first_tree():
    for seed in range(10):
        table = np.random.default_rng(seed).random((40, 3)) ** 4
        values, classes = np.indices(table.shape).reshape(2, -1)
        tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=5)
        tree.fit(values[:, None], classes, sample_weight=table.ravel())
        assert entropy_cuts(table, 4) == sorted(int(t) for t in tree.tree_.threshold if t > 0)
