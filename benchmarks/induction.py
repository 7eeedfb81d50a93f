"""Growing a tree, against ACE's times and against proving each test per example in SWI-Prolog.

Ours is the whole induction from loaded files: indexing, listing and planning the refinements,
background calls, discretization, search, scoring and pruning. Prolog's is only the proofs, at the
same nodes, of the tests that ACE would try there. Both must count the same successes.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.common import best_of, public_data
from protlog.bias.language import Bias
from protlog.bias.reader import read_bias
from protlog.engine.coverage import Coverage
from protlog.engine.database import Database
from protlog.engine.facts import load_facts
from protlog.engine.templates import KEY, Choices
from protlog.kb.example import example_facts
from protlog.kb.store import KnowledgeBase
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Term, compound, term_text
from protlog.learners import tilde
from protlog.learners.clauses import independent_groups
from protlog.learners.first_order import Test
from protlog.learners.task import Task, open_task
from protlog.learners.tree.grower import Node, leaves


class Application(NamedTuple):
    folder: str
    stem: str
    exhaustive_lookahead: int = 0
    ace_seconds: float | None = None
    """ACE 1.2.20's induction time on a machine of the same kind. It is not run here."""


_APPLICATIONS = {
    "yeast": Application("yeast", "yeast", ace_seconds=4.9),
    "Carcinogenesis, lookahead": Application("carcinogenesis", "canc-d", 1, ace_seconds=99),
    "Carcinogenesis": Application("carcinogenesis", "canc-d"),
    "Mutagenesis": Application("mutagenesis", "muta", ace_seconds=0.17),
}
_ROW = "{:26}{:>7}{:>7}{:>9}{:>8}{:>8}{:>13}{:>10}{:>8}"


def run() -> None:
    print(_ROW.format(*"task,grown,kept,ours s,ACE s,ratio,proofs,Prolog s,ratio".split(",")))
    genome = example_facts(["h_pylori"])["h_pylori"]
    _compare("H. pylori, top(metab)", genome, read_bias(None), [], "metab", None)
    for name, (folder, stem, lookahead, ace_seconds) in _APPLICATIONS.items():
        if path := public_data(f"ilp/{folder}"):
            kb, bias = load_facts(path / f"{stem}.kb"), read_bias(path / f"{stem}.s")
            bias.settings.exhaustive_lookahead = lookahead
            _compare(name, kb, bias, [path / f"{stem}.bg"], "all", ace_seconds)


def _compare(
    name: str, kb: KnowledgeBase, bias: Bias, background: list[Path], tree: str, ace: float | None
) -> None:
    with open_task(kb, bias, background=background) as task:
        problem = next(each for each in tilde.problems(task) if tree in term_text(each.tree))

        def induce() -> list[Node[Test]]:
            task.database = Database(kb, task.database.session)  # with no index, plan or answer
            return tilde.grow_tree(task, tilde.task_language(task), problem)

        is_long = bias.settings.exhaustive_lookahead > 0  # far too many proofs to wait for
        ours, pruned = best_of(3 if is_long else 15, induce)
        task.bias.settings.pruning = "none"
        nodes = induce()
        against_prolog = ("", "", "")
        if not is_long:
            theirs, tried = _proofs(task, problem, nodes, background)
            against_prolog = f"{tried:,}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"
    grown, kept = (len(list(leaves(each, lambda _: ()))) - 1 for each in (nodes, pruned))
    against_ace = (ace, f"{ace / ours:.0f}x") if ace else ("", "")
    print(_ROW.format(name, grown, kept, f"{ours:.4f}", *against_ace, *against_prolog), flush=True)


def _proofs(
    task: Task, problem: tilde.Problem, nodes: list[Node[Test]], background: list[Path]
) -> tuple[float, int]:
    """The seconds that Prolog takes, and the proofs that it tries."""
    with TemporaryDirectory() as folder:
        facts, tests = Path(folder, "facts.pl"), Path(folder, "tests.txt")
        task.database.kb.write(facts)
        passes: list[int] = []
        tests.write_text("".join(_node_terms(task, problem, nodes, passes)), encoding="utf-8")
        seconds, tried, proved = _prove(tests, [facts, *background])
    assert int(proved) == sum(passes), (proved, sum(passes))
    return seconds, int(tried)


def _node_terms(
    task: Task, problem: tilde.Problem, nodes: list[Node[Test]], passes: list[int]
) -> Iterator[str]:
    """Retrace the tree, writing the examples and refinements of each node that sought a test."""
    symbols = task.database.kb.symbols
    keys = symbols.encode(problem.labels)
    root, _ = tilde.root_query(tilde.task_language(task), problem)
    pending = [(nodes[0], root, ())]
    while pending:
        node, query, path = pending.pop()
        if node.size < 2 * tilde.minimal_cases(task) or node.counts.max() == node.size:
            continue
        here, kinds = keys[node.examples], []
        for refinement, coverage in query.offered():
            constants, successes = _constants(coverage, here)
            passes.append(successes)
            body = ", ".join(map(str, _needed(path, refinement.template.literals)))
            kinds.append(f"kind({KEY.name}, ({body}), {term_text(constants)})")
        yield f"node({term_text(tuple(symbols.decode(here)))}, [{', '.join(kinds)}]).\n"
        if node.test:
            after = query.after(node.test, nodes[node.yes].examples)
            pending.append((nodes[node.yes], after, path + node.test.literals))
            pending.append((nodes[node.no], query, path))


def _constants(coverage: Coverage, examples: Codes) -> tuple[Term, int]:
    """The values of each slot, and how many successes all these tests have among some examples.

    As in ACE, a list gives all its constants and `#` those that occur in the node's examples.
    """
    template, here = coverage.template, np.isin(coverage.keys, examples)
    columns = coverage.constants[coverage.features[here]].T
    met = dict(zip(template.constant_slots, columns, strict=True))
    decode = coverage.database.kb.symbols.decode
    constants = tuple(
        compound("-", name, tuple(dict.fromkeys(slot.values)))
        if isinstance(slot, Choices)
        else compound("-", name, tuple(decode(np.unique(met[name]))))
        for name, slot in template.slots
    )
    return constants, int((coverage.levels[here] + 1).sum())


def _needed(path: tuple[Compound, ...], test: tuple[Compound, ...]) -> list[Compound]:
    """Leave out the parts of the query that the test does not depend on, as TILDE does."""
    groups = independent_groups((*path, *test))
    return [literal for group in groups if set(group) & set(test) for literal in group]


def _prove(tests: Path, files: list[Path]) -> list[float]:
    loads = "".join(f"load_files({term_text(str(each))}, []), " for each in files)
    goal = f"style_check(-discontiguous), {loads}prove_all({term_text(str(tests))})"
    command = ["swipl", "-O", "-g", goal, "-t", "halt", Path(__file__).with_name("per_example.pl")]
    return list(map(float, subprocess.check_output(command, text=True).split()))
