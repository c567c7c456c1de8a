"""The application: its routes, its guards and the page's files."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from difflore.web.access import Access
from difflore.web.annotate import annotate_routes
from difflore.web.api import public_routes
from difflore.web.bodies import MAX_BODY_BYTES, MAX_VALUES
from difflore.web.browse import browse_routes
from difflore.web.desk import Desk
from difflore.web.errors import Failure, add_handlers
from difflore.web.exchange import exchange_routes
from difflore.web.explain import explain_routes

_STATIC = Path(__file__).with_name("static")
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "The body is not JSON, is nested too deep, or holds a NUL or half of a surrogate pair",
        401: "The token is missing or wrong",
        403: "The Host or Origin header is not this server's",
        413: f"The body is over the limit: {MAX_BODY_BYTES >> 20} MiB and {MAX_VALUES:,} values for JSON",
        415: "The body is not declared as JSON",
        422: "The request cannot be met",
        503: "The server cannot read or write a file of its own",
    }.items()
}


def create_app(desk: Desk, token: str = "") -> FastAPI:
    # FastAPI's documentation pages load their scripts from the internet.
    app = FastAPI(title="difflore", version=version("difflore"), docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(Access, token=token)
    add_handlers(app)
    # `Access` checks the token; this only declares it in the description.
    shared: dict[str, Any] = {"responses": _FAILURES, "dependencies": [Depends(HTTPBearer())] if token else []}
    app.include_router(public_routes(desk.repo), tags=["api"], **shared)
    for routes in (annotate_routes, browse_routes, exchange_routes, explain_routes):
        app.include_router(routes(desk), prefix="/api/app", tags=["app"], **shared)

    @app.get("/health", operation_id="health", tags=["api"])
    async def health() -> dict[str, str]:
        """The server listens only once its models are loaded."""
        return {"status": "ok", "version": app.version}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    mimetypes.add_type("text/javascript", ".js")  # some Windows registries call it text/plain, which no module may be
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
