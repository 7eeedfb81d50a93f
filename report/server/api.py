"""The JSON API. Ids go in queries and bodies, never in paths, since they may hold a slash."""

import io
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from protlog.engine.survey import Json
from protlog.report.exports.export import export, genome_format
from protlog.report.exports.settings import ExportSettings, Format
from protlog.report.server import schemas
from protlog.report.server.console import RemoteConsole
from protlog.report.server.desk import Desk
from protlog.report.server.jobs import Jobs
lazy from protlog.report.evaluation_view import evaluation_view
lazy from protlog.report.tree_views import tree_views

Offset = Annotated[int, Query(ge=0, lt=2**63)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Class = Annotated[str | None, Query(alias="class")]
Order = Literal[
    "protein",
    "description",
    "call",
    "confidence",
    "runner_up",
    "known",
    "uncertainty",
    "suspicion",
]

_SUFFIXES = {
    Format.GENBANK: "gbk",
    Format.CAFA: "cafa.tsv",
    Format.LABELS: "labels.tsv",
    Format.FACTS: "pl",
}


def reading_routes(desk: Desk, settings: ExportSettings, curator: str) -> APIRouter:
    routes, views = APIRouter(tags=["Reading"]), desk.views

    @routes.get("/overview")
    def overview() -> Json:
        """The model, the counts of calls and decisions, and every class with its name."""
        genome = settings.into and genome_format(settings.into)
        server = {"review": desk.review.path.name, "curator": curator, "genome_format": genome}
        return views.overview | server | desk.progress() | {"edition": desk.edition}

    @routes.get("/proteins", response_model=schemas.Page)
    def proteins(
        search: Annotated[str, Query(max_length=200)] = "",
        class_: Class = None,
        rule: str | None = None,
        show: Literal["called", "uncalled", "differing", "suspects"] | None = None,
        status: Literal["open", "decided"] | None = None,
        sort: Order | None = None,
        descending: bool = False,
        offset: Offset = 0,
        limit: Limit = 50,
    ) -> Json:
        """A page of proteins. The queue is `status=open&sort=uncertainty`."""
        tags = [show, class_ and f"class:{class_}", rule and f"rule:{rule}"]
        return desk.find(search, list(filter(None, tags)), status, sort, descending, offset, limit)

    @routes.get("/protein", response_model=schemas.Protein)
    def protein(protein: str, suspects: bool = False) -> Json:
        """One protein, with its decisions and their history."""
        return desk.protein(protein, suspects)

    @routes.get("/proof")
    def proof(protein: str, class_: Class = None, full: bool = False) -> Json:
        """Why a protein has its calls, or why it has or lacks a class. `full` lists every test."""
        desk.position(protein)
        return views.proofs([protein], class_, full)[protein]

    @routes.get("/rules")
    def rules() -> list[Json]:
        """Each rule in words and in Prolog, with its record in training and on these proteins."""
        return views.rules

    @_once
    def drawn() -> list[Json]:
        return tree_views(views.survey)

    @routes.get("/trees")
    def trees() -> list[Json]:
        """Each tree as an indented list of tests and leaves."""
        return drawn()

    @_once
    def evaluated() -> Json | None:
        return evaluation_view(views)

    @routes.get("/evaluation")
    def evaluation() -> Json | None:
        """The measures of `protlog evaluate`, and plots as SVG. Null if no class is known."""
        return evaluated()

    @routes.get("/export/{format}", response_class=Response)
    def download(
        format: Format,
        reviewed: bool = True,
        taxon: Annotated[int | None, Query(ge=1)] = None,
        assigned_by: str = settings.assigned_by,
        gaf_reference: str | None = None,
    ) -> Response:
        """A file of what was accepted, or with `reviewed=false` of all calls."""
        wanted, out = (
            ExportSettings(settings.into, taxon, assigned_by, gaf_reference),
            io.StringIO(),
        )
        export(views.survey, format, out, wanted, review=desk.review if reviewed else None)
        name = f"{'accepted' if reviewed else 'calls'}.{_SUFFIXES.get(format, format)}"
        saving = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(out.getvalue(), media_type="text/plain", headers=saving)

    return routes


def review_routes(desk: Desk, curator: str) -> APIRouter:
    routes = APIRouter(tags=["Reviewing"])

    def recorded(action: int) -> Json:
        return {"action": action, "count": desk.review.size(action)}

    @routes.post("/decide", response_model=schemas.Recorded)
    def decide(body: schemas.Deciding) -> Json:
        """Accept or reject classes of one protein. The answer comes once that is on disk."""
        by = body.curator or curator
        return recorded(
            desk.decide(body.protein, body.accept, body.reject, by, body.comment, body.seen)
        )

    @routes.post("/accept-rule", response_model=schemas.Recorded)
    def accept_rule(body: schemas.AcceptingRule) -> Json:
        """Accept every call of a rule that is undecided and implies no rejected class."""
        return recorded(desk.accept_rule(body.rule, body.curator or curator, body.comment))

    @routes.post("/undo", response_model=schemas.Recorded)
    def undo(body: schemas.Undoing) -> Json:
        """Withdraw the decisions of one action. It stays in the history."""
        return recorded(desk.review.undo(body.action, body.curator or curator))

    @routes.get("/history", response_model=list[schemas.Action])
    def history(offset: Offset = 0, limit: Limit = 50) -> list[Json]:
        """Actions, the latest first."""
        return desk.history(None, offset, limit)

    return routes


def tool_routes(console: RemoteConsole, jobs: Jobs) -> APIRouter:
    routes = APIRouter(tags=["Tools"])

    @routes.post("/console", response_model=schemas.Answers)
    def ask(body: schemas.Goal) -> Json:
        """The answers to a read-only Prolog goal."""
        return {"text": console.ask(body.goal, body.limit)}

    @routes.post("/jobs", response_model=schemas.Job, status_code=202)
    def submit(body: schemas.Sequences) -> Json:
        """Start annotating sequences."""
        return jobs.submit(body.sequences, body.interpro, body.any_evidence)

    @routes.get("/jobs/{job}", response_model=schemas.Job)
    def job(job: str) -> Any:
        """A job's state, and once it is done its calls and proofs."""
        return jobs.get(job)

    return routes


def _once[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Requests that come while slow work is under way wait for it, and do not repeat it."""
    lock, cached = Lock(), cache(work)

    def run() -> Result:
        with lock:
            return cached()

    return run
