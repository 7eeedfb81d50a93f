"""Coverage and error of keywords in the paper's ten folds, and what the audit finds."""

from random import Random

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.uniprot import dense_tables, entries, tables_of
from protlog.evaluation.audit import audit
from protlog.evaluation.crossval import CrossValidation
from protlog.evaluation.digits import PAPER_THRESHOLDS, coverage_tables, digit_folds
from protlog.evaluation.groups import linked_groups
from protlog.kb.curation import KEYWORD
from protlog.kb.store import KnowledgeBase
from protlog.learners.spearmint.estimator import SpearmintClassifier
from protlog.learners.spearmint.induction import Leaf
from protlog.learners.spearmint.trial import proposals

PLANTED = 200


def run() -> None:
    if not (found := entries()):
        return
    kb, labels = found
    strict, plain = digit_folds(labels, linked_groups(kb, labels)), digit_folds(labels)
    for title, settings, folds in [
        ("defaults", {}, strict),
        ("minimal_cases=1", {"minimal_cases": 1}, strict),
        ("the paper's method", {"veto": False, "tests": "taxon,signature"}, strict),
        ("error_rate=0.015", {"error_rate": 0.015}, strict),
        ("error_rate=0.05", {"error_rate": 0.05}, strict),
        ("defaults, learning from all entries of the other digits", {"hypothetical": True}, plain),
    ]:
        result = CrossValidation(SpearmintClassifier(**settings), kb, labels, folds, KEYWORD)
        for name, table in coverage_tables(result).items():
            _report(f"{title}, at {name}", *table.iloc[-1][["coverage", "error"]])
    _scikit_learn(kb, labels, plain)
    _planted_slips(kb, labels)


def _report(title: str, coverage: float, error: float) -> None:
    print(f"{title}: coverage {coverage:.1%}, error {error:.2%}", flush=True)


def _scikit_learn(kb, labels, folds) -> None:
    tables, row = tables_of(kb, ("taxon", "signature")), {p: n for n, p in enumerate(labels)}
    parts = []
    for fold in folds:
        learned, judged = (tables.of(np.array([row[p] for p in side])) for side in fold[1:])
        leaves = [leaf for table in dense_tables(learned) for leaf in _tree_leaves(*table)]
        parts.append(proposals(leaves, learned, judged, veto=False))
    calls = pd.concat(parts)
    for threshold in PAPER_THRESHOLDS:
        correct = calls["correct"][calls["wilson"] >= threshold]
        title = (
            f"scikit-learn's trees, learning from all entries of the other digits, at {threshold}"
        )
        _report(title, correct.sum() / tables.classes.nnz, 1 - correct.mean())


def _tree_leaves(family, name, columns, X, y):
    if y.all():
        yield Leaf(family, name, (), len(y), len(y))
        return
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    nodes, pending = tree.fit(X, y).tree_, [(0, ())]
    while pending:
        node, tests = pending.pop()
        if nodes.children_left[node] >= 0:
            column = columns[nodes.feature[node]]
            pending.append((nodes.children_right[node], (*tests, column)))
            pending.append((nodes.children_left[node], (*tests, ~column)))
        elif (share := nodes.value[node, 0, 1]) > 0.5:
            seen = int(nodes.n_node_samples[node])
            yield Leaf(family, name, tests, round(share * seen), seen)


def _planted_slips(kb, labels) -> None:
    """Keywords are taken from random entries, and given to others that lack them."""
    random = Random(0)
    pairs = sorted((protein, name) for protein, names in labels.items() for name in names)
    removed, added = set(random.sample(pairs, PLANTED)), set()
    while len(added) < PLANTED:
        protein, name = random.choice(pairs)[0], random.choice(pairs)[1]
        added.update([(protein, name)] if name not in labels[protein] else [])
    damaged = KnowledgeBase(
        kb.symbols, {p: rows for p, rows in kb.relations.items() if p != KEYWORD}
    )
    kept = [pair for pair in kb.facts(KEYWORD) if pair not in removed]
    damaged.add("keyword", *zip(*kept, *sorted(added), strict=True))
    suspects = audit(SpearmintClassifier(), damaged, limit=None)
    for kind, planted in (("forgotten", removed), ("contradicted", added)):
        listed = [(each.protein, each.class_) for each in suspects if each.kind == kind]
        found = len(planted.intersection(listed))
        print(f"audit: {len(listed)} {kind}, among them {found} of the {PLANTED} planted")
