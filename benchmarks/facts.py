"""`protlog facts` on one example genome, and on 10 and 100 copies of it under new ids."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale import measured
from protlog.kb.example import FOLDER
from protlog.kb.files import read_text

_FACTS = str(Path(sys.executable).with_name("protlog")), "facts", "--no-search", "-o", "out.pl"
_ABOUT = {
    "--hits": "l_lactis.hits.tsv.xz",
    "--interpro": "l_lactis.interpro.tsv.xz",
    "--labels": "l_lactis.labels.tsv",
}


def run() -> None:
    with TemporaryDirectory() as name:
        for copies in (1, 10, 100):
            _measure(Path(name), copies)


def _renamed(name: str, copies: int) -> list[str]:
    text = read_text(FOLDER / name)
    return [re.sub(r"(?m)^(>?)(?=L\d)", rf"\g<1>{number}.", text) for number in range(copies)]


def _measure(folder: Path, copies: int) -> None:
    genomes = {f"{n}.faa": text for n, text in enumerate(_renamed("l_lactis.faa.xz", copies))}
    about = {name.removesuffix(".xz"): "".join(_renamed(name, copies)) for name in _ABOUT.values()}
    for name, text in {**genomes, **about, "all.faa": "".join(genomes.values())}.items():
        (folder / name).write_text(text)
    options = [f"{option}={name}" for option, name in zip(_ABOUT, about, strict=True)]
    for title, arguments in {
        "one file": ["all.faa"],
        "a file for each": genomes,
        "with hits, domains, labels": [
            "all.faa",
            *options,
            f"--reference={FOLDER}/reference.tsv.xz",
        ],
    }.items():
        print(f"{copies:3} genomes, {title:28}{measured(folder, *_FACTS, *arguments)}", flush=True)
