import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from forked import run_forked

ROOT = Path(__file__).parent.parent
COMMAND = Path(sys.executable).with_name("protlog")


def pytest_collection_modifyitems(items):
    """The docs' commands take longest, so that one worker would be left with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_project.py")


@pytest.fixture(scope="session")
def protlog():
    """Run the command; by default it must succeed."""

    def run(*args, ok=True, **options):
        command = list(map(str, [COMMAND, *args]))
        if options.keys() <= {"cwd", "input"}:
            result = run_forked(command, **options)
        else:
            result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode == 0) == ok, result.stdout[-2000:] + result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def swipl():
    """Run a goal in stock SWI-Prolog, which must print no warning, and return its output."""

    def run(goal, *files):
        utf8 = f"set_stream(user_output, encoding(utf8)), {goal}"
        result = subprocess.run(
            ["swipl", "-f", "none", "-g", utf8, "-t", "halt", *map(str, files)],
            capture_output=True,
            encoding="utf-8",
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run


@pytest.fixture(scope="session")
def data():
    """The folder of large public data sets, which are not part of the repository."""
    folder = Path(os.environ.get("PROTLOG_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set PROTLOG_DATA to the folder of public data sets")
    return folder


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def demo(protlog, tmp_path_factory):
    """The folder that `protlog demo` writes, once for all workers. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    shared.mkdir(exist_ok=True)
    with (shared / "printed").open("a+", encoding="utf-8") as printed:
        fcntl.flock(printed, fcntl.LOCK_EX)
        if not printed.seek(0, os.SEEK_END):
            environment = os.environ | {"PROTLOG_CACHE": str(shared / "cache")}
            printed.write(protlog("demo", cwd=shared, env=environment).stdout)
        printed.seek(0)
        assert "L0002 is called G" in printed.read()
    shutil.copytree(shared / "cache", os.environ["PROTLOG_CACHE"], dirs_exist_ok=True)
    return shared / "protlog-demo"


@pytest.fixture(scope="session")
def toy(protlog, tmp_path_factory):
    """Forty proteins whose classes follow from one domain each, and the rules learned from them."""
    folder = tmp_path_factory.mktemp("toy")
    lines = [
        ":- multifile((protein/1, interpro/2, class/2)).",
        ":- discontiguous((protein/1, interpro/2, class/2)).",
        "subclass('1.1', '1'). subclass('1.10', '1'). subclass('2.1', '2').",
        "label('1', 'Metabolism'). label('1.10', 'Sugars'). label(kinase, 'Sugar kinase').",
    ]
    kinds = [("1.1", "enzyme lyase"), ("1.10", "enzyme kinase"), ("2.1", "porin"), ("2", "pump")]
    for number in range(40):
        name, domains = kinds[number % 4]
        lines.append(f"protein(p{number}). class(p{number}, '{name}').")
        lines += [f"interpro(p{number}, {domain})." for domain in domains.split()]
    (folder / "train.pl").write_text("\n".join(lines) + "\n")
    protlog("learn", "train.pl", "-o", "rules.pl", cwd=folder)
    return folder
