"""Who may talk to the server.

Any web page can make a browser send requests to this machine, or point a name of its own at it.
So the Host header must be one of ours, and the Origin must be that host.
"""

import hashlib
import secrets
import socket
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from protlog.kb.errors import InputError

MOST_BYTES = 8_000_000
_SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Access:
    """`names` are further ones by which the server is reached. Beyond loopback there is a token."""

    def __init__(self, host: str, names: Iterable[str] = (), token: str | None = None) -> None:
        self._names = {name.lower() for name in (host, *names)}
        self._local = all(map(is_loopback, self._names))
        if token and len(token) < _SHORTEST_TOKEN:
            raise InputError(f"the token is too short. Give {_SHORTEST_TOKEN} characters or more.")
        self.token = token or (None if self._local else secrets.token_urlsafe())
        if not self._local:
            self._names.add(socket.gethostname().lower())

    def guard(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            instead = self._instead(Request(scope)) if scope["type"] == "http" else None
            await (instead or app)(scope, receive, send)

        return guarded

    def _instead(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        if not self._knows(host):
            return _refusal(400, "this host name is not known. Add it with --allow-host.")
        # A link from elsewhere may open the page, which does nothing by itself.
        elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
        if foreign or (elsewhere and request.url.path != "/"):
            return _refusal(403, "requests from other sites are refused.")
        if self.token:
            # Cookies are shared by all ports of a host, so each server names its own.
            cookie = f"protlog-{hashlib.sha256(host.encode()).hexdigest()[:8]}"
            if request.url.path == "/" and self._is_token(request.query_params.get("token")):
                response = RedirectResponse("./", 303)
                response.set_cookie(cookie, self.token, httponly=True, samesite="lax")
                return response
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            if not (self._is_token(bearer) or self._is_token(request.cookies.get(cookie))):
                return _refusal(
                    401, "open the address that `protlog serve` printed, token and all."
                )
        if "transfer-encoding" in headers:
            return _refusal(411, "send a Content-Length.")
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return _refusal(413, f"a request may hold {MOST_BYTES // 10**6} MB at most.")
        return None

    def _knows(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name in self._names or (not self._local and _is_address(name))

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), (self.token or "").encode())


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
