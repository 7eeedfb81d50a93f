"""The one HTML page of the front end. For a report, it holds all that it shows."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import TextIO

from protlog.kb.errors import InputError
from protlog.kb.progress import progress
from protlog.report.views import Views
lazy from protlog.report.evaluation_view import evaluation_view
lazy from protlog.report.tree_views import tree_views

PROOFS_PER_PART = 200

_SHARED = ("dom", "proof", "proteins", "overview", "rules", "trees", "evaluation")
_PARTS_AT_ONCE = 10


def page(live: bool, parts: Iterable[tuple[str, object]] = ()) -> Iterator[str]:
    """Its policy lets nothing run or load but what is written here."""
    web = files("protlog.report.web")
    names = (*_SHARED, *(("live", "review", "tools") if live else ("offline",)), "main")
    script = "".join(web.joinpath(f"{name}.js").read_text("utf-8") for name in names)
    style = web.joinpath("style.css").read_text("utf-8")
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"base-uri 'none'; form-action 'none'" + ("; connect-src 'self'" if live else "")
    )
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n<link rel="icon" href="data:,">\n'
        f"<title>protlog</title>\n<style>{style}</style>\n"
        "<body>\n<noscript>This page needs JavaScript.</noscript>\n"
    )
    for name, value in parts:  # each is unpacked only when it is looked at
        packed = gzip.compress(json.dumps(value, separators=(",", ":")).encode(), 6, mtime=0)
        text = base64.b64encode(packed).decode()
        yield f'<script type="text/plain" id="{name}">{text}</script>\n'
    yield f"<script>{script}</script>\n</body>\n</html>\n"


def write_report(views: Views, out: TextIO) -> None:
    out.writelines(page(live=False, parts=_parts(views)))


def _parts(views: Views) -> Iterator[tuple[str, object]]:
    yield "overview", views.overview
    rows = [row | {"suspects": views.suspects.get(row["protein"], [])} for row in views.rows]
    groups = views.groups | {"suspects": views.group("suspects")}
    table = {"rows": rows, "texts": views.texts, "groups": groups, "orders": views.orders()}
    yield "table", table | {"proofs_per_part": PROOFS_PER_PART}
    yield "rules", views.rules
    try:
        yield "trees", tree_views(views.survey)
    except InputError as error:  # an edited rule may fit no tree
        yield "trees", {"problem": str(error)}
    yield "evaluation", evaluation_view(views)
    proteins, size = list(views.positions), PROOFS_PER_PART * _PARTS_AT_ONCE
    with progress("proofs", len(proteins)) as bar:
        for start in range(0, len(proteins), size):
            proofs = list(views.proofs(proteins[start : start + size]).values())
            bar.update(len(proofs))
            for at in range(0, len(proofs), PROOFS_PER_PART):
                yield f"proofs-{(start + at) // PROOFS_PER_PART}", proofs[at : at + PROOFS_PER_PART]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
