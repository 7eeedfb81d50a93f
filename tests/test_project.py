"""The layout, the wheel and the docs."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["kb", "engine", "bias", "evaluation", "learners", "report", "cli"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def source_files():
    files = (path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.is_file())
    return [path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts]


def test_a_folder_imports_only_those_before_it():
    for path in (each for each in source_files() if each.suffix == ".py"):
        for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("protlog."):
                assert LAYERS.index(node.module.split(".")[1]) <= LAYERS.index(path.parts[0]), path


def test_help_imports_no_heavy_library():
    heavy = "{'numpy', 'pandas', 'numba', 'sklearn', 'lark', 'pyswip', 'Bio'}"
    code = f"import sys, protlog.cli.main; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_wheel_holds_every_file_under_protlog(tmp_path):
    for path in (*source_files(), "pyproject.toml", "README.md", "LICENSE"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").iterdir()
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"protlog/{path.as_posix()}" for path in source_files()}


def test_every_link_of_the_docs_leads_to_a_file_and_a_heading():
    for page in (*PAGES, ROOT / "CONTRIBUTING.md"):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, file, anchor)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_commands_run_and_print_what_is_shown(page, demo, tmp_path):
    """`sh` and `python` blocks are run. An `output` block quotes lines of the one before it."""
    shutil.copytree(demo, tmp_path / "protlog-demo")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    text, script, printed = page.read_text("utf-8"), "", ""
    for language, block in re.findall(r"^```([\w ]*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        if language in ("sh", "python"):
            script += block * (language == "python")
            command = ["bash", "-ec", block] if language == "sh" else [sys.executable, "-c", script]
            result = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
            )
            assert result.returncode == 0, block + result.stderr
            printed = result.stdout + result.stderr
        elif language == "output":
            for line in block.splitlines():
                assert line.strip() == "..." or line in printed
