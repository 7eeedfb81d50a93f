"""Growing a tree, against proving the same refinements per example in SWI-Prolog.

Ours is the whole induction: joins, background calls, discretization, scoring and pruning.
Prolog's is only the proofs, at the same nodes, of the tests that some example there passes.
Both must count the same successes.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import best_of, public_data
from protlog.bias.reader import read_bias
from protlog.engine.database import Database
from protlog.engine.facts import load_facts
from protlog.engine.templates import KEY
from protlog.kb.example import example_facts
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, term_text
from protlog.learners import tilde
from protlog.learners.clauses import independent_groups
from protlog.learners.first_order import Query, Test
from protlog.learners.task import Task, open_task
from protlog.learners.tree.grower import Node


def run() -> None:
    print(f"{'task':22}{'nodes':>6}{'proofs':>14}{'Prolog s':>10}{'ours s':>9}{'ratio':>8}")
    _compare("H. pylori, top(metab)", example_facts(["h_pylori"])["h_pylori"], None, [], "metab")
    for name, stem in (("mutagenesis", "muta"), ("carcinogenesis", "canc-d"), ("yeast", "yeast")):
        if folder := public_data(f"ilp/{name}"):
            kb = load_facts(folder / f"{stem}.kb")
            _compare(name, kb, folder / f"{stem}.s", [folder / f"{stem}.bg"], "all")


def _compare(
    name: str, kb: KnowledgeBase, bias: Path | None, background: list[Path], tree: str
) -> None:
    with open_task(kb, read_bias(bias), background=background) as task:
        task.bias.settings.pruning = "none"
        problem = next(each for each in tilde.problems(task) if tree in term_text(each.tree))

        def induce() -> list[Node[Test]]:
            task.database = Database(kb, task.database.session)  # which forgets every join
            return tilde.grow_tree(task, tilde.task_language(task), problem)

        ours, nodes = best_of(3, induce)
        with TemporaryDirectory() as folder:
            facts, tests = Path(folder, "facts.pl"), Path(folder, "tests.txt")
            kb.write(facts)
            passes: list[int] = []
            tests.write_text("".join(_node_terms(task, problem, nodes, passes)), encoding="utf-8")
            theirs, tried, proved = _prove(tests, [facts, *background])
    assert int(proved) == sum(passes), (proved, sum(passes))
    splits, ratio = len(nodes) // 2, theirs / ours
    print(f"{name:22}{splits:6}{int(tried):14,}{theirs:10.2f}{ours:9.3f}{ratio:7.1f}x", flush=True)


def _node_terms(
    task: Task, problem: tilde.Problem, nodes: list[Node[Test]], passes: list[int]
) -> Iterator[str]:
    """Retrace the tree, writing each split node's examples and refinements."""
    symbols = task.database.kb.symbols
    keys = symbols.encode(problem.labels)
    root, _ = tilde.root_query(tilde.task_language(task), problem)
    pending: list[tuple[Node[Test], Query, tuple[Compound, ...], np.ndarray]]
    pending = [(nodes[0], root, (), np.arange(len(keys), dtype=np.int32))]
    while pending:
        node, query, path, examples = pending.pop()
        if node.test is None:
            continue
        here = np.zeros(len(symbols.terms), dtype=bool)
        here[keys[examples]] = True
        goals = []
        for _, coverage in query.offered():
            for literals, passing in coverage.tests() if coverage else ():
                if count := int(here[passing].sum()):
                    passes.append(count)
                    body = ", ".join(map(str, _needed(path, literals)))
                    goals.append(f"{KEY.name}-({body})")
        yield f"node({term_text(tuple(symbols.decode(keys[examples])))}, [{', '.join(goals)}]).\n"
        chosen = node.test.coverage.passing(node.test.feature, node.test.level)
        yes = np.isin(keys[examples], chosen)
        after = query.after(node.test, examples[yes])
        pending.append((nodes[node.yes], after, path + node.test.literals, examples[yes]))
        pending.append((nodes[node.no], query, path, examples[~yes]))


def _needed(path: tuple[Compound, ...], test: tuple[Compound, ...]) -> list[Compound]:
    """Leave out the parts of the query that the test does not depend on, as TILDE does."""
    groups = independent_groups((*path, *test))
    return [literal for group in groups if set(group) & set(test) for literal in group]


def _prove(tests: Path, files: list[Path]) -> list[float]:
    loads = "".join(f"load_files({term_text(str(each))}, []), " for each in files)
    goal = f"style_check(-discontiguous), {loads}prove_all({term_text(str(tests))})"
    command = ["swipl", "-O", "-g", goal, "-t", "halt", Path(__file__).with_name("per_example.pl")]
    return list(map(float, subprocess.check_output(command, text=True).split()))
