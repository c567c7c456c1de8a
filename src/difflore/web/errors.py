"""Every failure as `{"error": "one line that names the cause"}`."""

from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from difflore.errors import DiffloreError
from difflore.sources.tables import valid_text
from difflore.tasks.annotations.database import StoreError

_MAX_LENGTH = 500


class Failure(BaseModel):
    error: str


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": valid_text(message[:_MAX_LENGTH])}, status, headers)


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(DiffloreError)
    async def refused(request: Request, error: DiffloreError) -> JSONResponse:
        return failure(422, str(error))

    @app.exception_handler(StoreError)
    async def unstored(request: Request, error: StoreError) -> JSONResponse:
        return failure(503, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return failure(422, f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}")

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> JSONResponse:
        return failure(error.status_code, error.detail, error.headers)

    @app.exception_handler(OSError)
    async def broken(request: Request, error: OSError) -> JSONResponse:
        return failure(503, error.strerror or str(error))
