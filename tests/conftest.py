import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
COMMAND = Path(sys.executable).with_name("protlog")


@pytest.fixture(scope="session")
def protlog():
    """Run the installed command; by default it must succeed."""

    def run(*args, ok=True, **options):
        result = subprocess.run(
            [COMMAND, *map(str, args)], capture_output=True, encoding="utf-8", **options
        )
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
