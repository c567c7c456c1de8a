"""Who may talk to the server, and what a browser may do with its answers."""

import hmac
import re
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from difflore.web.errors import failure

_LOOPBACK_HOST = re.compile(r"(?:localhost|127(?:\.[0-9]{1,3}){3}|\[::1\])(?::[0-9]+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Access:
    """Middleware. The page's own files, the description and the health check hold no data, and need no token."""

    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        holds_data = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    _HEADERS | {"Cache-Control": "no-store" if holds_data else "no-cache"}
                )
            await send(message)

        return await (self._refusal(Headers(scope=scope), holds_data) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, holds_data: bool) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A page that points its own name at this machine has no token: browsers never send one by themselves.
        if not self.token and not _LOOPBACK_HOST.fullmatch(host):
            return failure(403, "the Host header must be localhost or a loopback address, unless a token is set")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return failure(403, "the Origin header names another site")
        if holds_data and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return failure(403, "the request comes from a page of another site")
        if holds_data and self.token and not self._has_token(headers):
            message = "the token is missing or wrong; send the header 'Authorization: Bearer TOKEN'"
            return failure(401, message, {"WWW-Authenticate": "Bearer"})
        return None

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode())
