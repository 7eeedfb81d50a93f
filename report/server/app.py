"""The web application, and running it."""

import gc
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from urllib.parse import quote

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError
from protlog.report.exports.settings import ExportSettings
from protlog.report.page import page
from protlog.report.review import ConflictError
from protlog.report.server import api
from protlog.report.server.access import Access
from protlog.report.server.console import RemoteConsole
from protlog.report.server.desk import Desk, NotFoundError
from protlog.report.server.jobs import Jobs, Opener

_STATUSES = {NotFoundError: 404, ConflictError: 409}


def make_app(
    desk: Desk,
    access: Access,
    opener: Opener,
    curator: str,
    settings: ExportSettings | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> FastAPI:
    survey = desk.views.survey
    console = RemoteConsole([survey.rules_file, *survey.fact_files], survey.threshold, time_limit)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        console.close()

    # FastAPI's own pages for the API would load their scripts from the network.
    app = FastAPI(
        title="protlog",
        version=version("protlog"),
        docs_url=None,
        redoc_url=None,
        openapi_url="/api/openapi.json",
        lifespan=lifespan,
    )
    app.add_middleware(access.guard)

    async def same_edition(request: Request) -> None:
        """A page outlives its server, and the next may mean other things by the same ids."""
        if request.headers.get("protlog-edition", desk.edition) != desk.edition:
            raise HTTPException(412, "the server has other rules or proteins now. Reload the page.")

    for routes in (
        api.reading_routes(desk, settings or ExportSettings(), curator),
        api.review_routes(desk, curator),
        api.tool_routes(console, Jobs(opener)),
    ):
        app.include_router(routes, prefix="/api", dependencies=[Depends(same_edition)])
    html = "".join(page(live=True))

    @app.get("/", include_in_schema=False)
    def index() -> HTMLResponse:
        return HTMLResponse(html, headers={"X-Frame-Options": "DENY", "Cache-Control": "no-store"})

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, _STATUSES.get(type(error), 400))

    @app.exception_handler(RequestValidationError)
    def refuse_shape(_: Request, error: RequestValidationError) -> JSONResponse:
        # The default quotes the input, which may be huge, or not even text.
        kept = [{key: each[key] for key in ("type", "loc", "msg")} for each in error.errors()]
        return JSONResponse({"detail": kept}, 422)

    return app


def listen(host: str, port: int) -> socket.socket:
    """Take the port before any slow step, so that a busy one is known at once."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0].lower()
        raise InputError(f"cannot listen on {host}:{port}: {reason}. Try another --port.") from None
    # Otherwise each answer on a connection that is kept open waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, access: Access) -> str:
    host, port = listener.getsockname()[:2]
    host = (
        socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    )
    return f"http://{host}:{port}/" + (
        f"?token={quote(access.token, safe='')}" if access.token else ""
    )


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C. Requests are not logged, since one holds the token."""
    # Uvicorn passes the signal on once it has stopped. Leaving normally removes temporary files.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    gc.freeze()  # or a request would now and then wait while every row is examined
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])
