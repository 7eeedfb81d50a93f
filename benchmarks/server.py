"""A review server to send requests to."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

Ask = Callable[..., Any]
"""Takes a route, a body to post if any, and the query's parameters."""


@contextmanager
def serving(folder: Path, rules: str, facts: Path) -> Iterator[tuple[Ask, int]]:
    """Gives the server's process id too."""
    options = ["--port", "0", "--review", f"{Path(rules).stem}.sqlite", "--any-evidence"]
    command = [str(Path(sys.executable).with_name("protlog")), "serve", rules, str(facts), *options]
    streams: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        subprocess.Popen(command, cwd=folder, text=True, **streams) as process,
        requests.Session() as client,
    ):
        assert process.stdout
        address, client.trust_env = process.stdout.readline().strip(), False

        def ask(route: str, body: Any = None, **query: Any) -> Any:
            method = "POST" if body else "GET"
            response = client.request(method, f"{address}api/{route}", params=query, json=body)
            response.raise_for_status()
            return response.json() if "json" in response.headers["content-type"] else response.text

        try:
            yield ask, process.pid
        finally:
            process.terminate()
