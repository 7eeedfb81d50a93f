"""How each command's time grows from one example genome to ten copies of it under new ids."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import repeated
from benchmarks.scale import measured
from protlog.engine.facts import load_facts
from protlog.kb.store import write_parts
from protlog.learners.prototypes import SEQUENCE

_PROTLOG = str(Path(sys.executable).with_name("protlog"))
_COMMANDS = """\
facts KB.faa --no-search -o made.pl
learn KB.pl --learner tilde -o made.pl
learn KB.pl --learner hmc -o made.pl
crossval KB.pl --learner tilde --folds 3
bias check default KB.pl
annotate tilde.pl KB.pl -o KB.tsv
evaluate KB.tsv KB.pl
annotate tilde.pl KB.pl --format jsonl
explain tilde.pl KB.pl 0.L0002
query tilde.pl KB.pl --goal predict(P,'G',F)
report tilde.pl KB.pl -o report.html
annotate rules.pl KB.pl""".splitlines()


def run() -> None:
    with TemporaryDirectory() as name:
        measured(Path(name), _PROTLOG, "demo", "-o", ".")
        compare_sizes(Path(name))


def compare_sizes(demo: Path) -> None:
    kb, sizes = load_facts(demo / "l_lactis.pl"), {"one": 1, "ten": 10}
    for stem, times in sizes.items():
        write_parts(copies := list(repeated(kb, times)), demo / f"{stem}.pl")
        records = (f">{p}\n{residues}\n" for c in copies for p, residues in c.facts(SEQUENCE))
        (demo / f"{stem}.faa").write_text("".join(records))
    for command in _COMMANDS:
        one, ten = (measured(demo, _PROTLOG, *command.replace("KB", n).split()) for n in sizes)
        print(
            f"{command:48}{one.seconds:6.1f} s {ten.seconds:6.1f} s "
            f"{ten.seconds / one.seconds:5.1f}x   CPU {ten.cpu / one.cpu:5.1f}x",
            flush=True,
        )
