"""A join that would blow up runs in bounded memory, or is stopped at its rmode."""

import pytest

from protlog.bias.reader import parse_bias
from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.learners import tilde
from protlog.learners.task import open_task

# Positive examples have 61 values, from 0, and negative ones 60.
FACTS = "".join(f"t({n}, c{n % 2}). " for n in range(4)) + "".join(
    f"v({n}, {m}). " for n in range(4) for m in range(60 + n % 2)
)


@pytest.fixture
def learn(write, monkeypatch):
    monkeypatch.setattr("protlog.engine.limits.MOST_CELLS", 20_000)

    def run(modes, **options):
        bias = parse_bias(f"predict(t(+, -)). rmode(v(+K, 0)).\n{modes}")
        with open_task(load_facts(write("facts.pl", FACTS)), bias, **options) as task:
            return {rule.outcome: rule.size for rule in tilde.learn_rules(task)}

    return run


def test_a_chain_is_searched_without_holding_its_solutions(learn):
    # 60 ** 6 ways to pick the values; only the positive examples have one that passes.
    links = "".join(f"v(K, -X{n + 1}), X{n} < X{n + 1}, " for n in range(5))
    assert learn(f"rmode((v(+K, -X0), {links}X5 > 59)).") == {"c1": 2, "c0": 2}


def test_results_that_outgrow_their_room_are_kept_whole(write, monkeypatch):
    monkeypatch.setattr("protlog.engine.jobs._BATCH_CELLS", 100)
    modes = "rmode((v(+K, #), v(K, #))). rmode(v(+K, 60)). rmode((v(+K, #), v(K, -X), X > #X))."
    bias = parse_bias(f"predict(t(+, -)). {modes}")
    with open_task(load_facts(write("facts.pl", FACTS)), bias) as task:
        query, _ = tilde.root_query(tilde.task_language(task), next(tilde.problems(task)))
        successes = [int((each.levels + 1).sum()) for _, each in query.offered()]
    assert successes == [2 * (60 * 60 + 61 * 61), 2, 2 * (60 * 59 + 61 * 60)]


@pytest.mark.parametrize(
    "mode",
    [
        "rmode((v(+K, #), v(K, #), v(K, #))).",
        "rmode((v(+K, -A), v(K, -B), v(K, -C), v(K, -D), A < B, v(K, -E), B < E, C < E, D < E)).",
        "rmode(many(+K, #)). many(_, N) :- between(1, 10000, N).",
    ],
)
def test_what_cannot_be_held_names_its_rmode(learn, mode):
    with pytest.raises(InputError, match=r"bias:2:1: this rmode gives a query too many solutions"):
        learn(mode)


def test_a_search_without_end_names_its_rmode(learn):
    cycle = "rmode((v(+K, -A), v(K, -B), v(K, -C), v(K, -D), A < B, B < C, C < D, D < A))."
    with pytest.raises(InputError, match=r"bias:2:1: this rmode's search has no end"):
        learn(cycle, time_limit=0.05)
