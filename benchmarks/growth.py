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
facts {}.faa --no-search -o made.pl
learn {}.pl --learner tilde -o made.pl
learn {}.pl --learner hmc -o made.pl
crossval {}.pl --learner tilde --folds 3
bias check default {}.pl
annotate tilde.pl {}.pl -o calls.tsv
evaluate calls.tsv {}.pl
annotate tilde.pl {}.pl --format jsonl
annotate rules.pl {}.pl
explain tilde.pl {}.pl 0.L0002
query tilde.pl {}.pl --goal predict(P,'G',F)
report tilde.pl {}.pl -o report.html""".splitlines()


def run() -> None:
    with TemporaryDirectory() as name:
        measured(folder := Path(name), _PROTLOG, "demo", "-o", ".")
        kb = load_facts(folder / "l_lactis.pl")
        seconds = {}
        for stem, times in (("one", 1), ("ten", 10)):
            write_parts(copies := list(repeated(kb, times)), folder / f"{stem}.pl")
            records = (f">{p}\n{residues}\n" for c in copies for p, residues in c.facts(SEQUENCE))
            (folder / f"{stem}.faa").write_text("".join(records))
            for command in _COMMANDS:
                seconds[stem, command] = measured(folder, _PROTLOG, *command.format(stem).split())
        for command in _COMMANDS:
            one, ten = seconds["one", command], seconds["ten", command]
            print(
                f"{command.format('KB'):48}{one.seconds:6.1f} s {ten.seconds:6.1f} s "
                f"{ten.seconds / one.seconds:5.1f}x   CPU {ten.cpu / one.cpu:5.1f}x"
            )
