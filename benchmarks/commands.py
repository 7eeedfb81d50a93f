"""Whole commands, start-up included, beside stock SWI-Prolog where it does the same job."""

import lzma
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import best_of, public_data

_PROTLOG = str(Path(sys.executable).with_name("protlog"))
_ALL_CALLS = "forall(predict(P, C, F), format('~w ~w ~w~n', [P, C, F]))"
_ONE_CALL = "predict('L0002', C, F)"


def run() -> None:
    with TemporaryDirectory() as folder:

        def seconds(command: list[str], runs: int) -> float:
            return best_of(
                runs, lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
            )[0]

        def report(arguments: str, *more: str, goal: str = "", runs: int = 3) -> None:
            ours = seconds([_PROTLOG, *arguments.split(), *more], runs)
            line = f"{arguments:58}{ours:7.2f} s"
            if goal:
                files = [each for each in arguments.split() if each.endswith(".pl")]
                theirs = seconds(["swipl", "-g", goal, "-t", "halt", *files], runs)
                line += f"   swipl {theirs:6.2f} s  {theirs / ours:.1f}x"
            print(line, flush=True)

        report("--help")
        report("demo -o .", runs=2)
        report("bias check default l_lactis.pl")
        for learner, rules in (("transfer", "rules.pl"), ("tilde", "tilde.pl")):
            report(f"learn b_subtilis.pl l_innocua.pl h_pylori.pl --learner {learner}", runs=2)
            report(f"annotate {rules} l_lactis.pl", goal=_ALL_CALLS)
            report(f"explain {rules} l_lactis.pl L0002")
            report(
                f"query {rules} l_lactis.pl --goal", _ONE_CALL, goal=f"forall({_ONE_CALL}, true)"
            )
        report("evaluate l_lactis.tsv l_lactis.pl")
        if path := public_data("cog63/cog63.pl.xz"):
            Path(folder, "cog63.pl").write_bytes(lzma.decompress(path.read_bytes()))
            report("learn cog63.pl -o cog63_rules.pl", runs=1)
            report("annotate cog63_rules.pl cog63.pl", goal=_ALL_CALLS, runs=1)
