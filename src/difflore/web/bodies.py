"""Limits on what a request may hold, applied before any endpoint reads it."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from difflore.files import decode

MAX_BODY_BYTES = 4 * 2**20
MAX_DEPTH = 16


async def read_body(request: Request, limit: int) -> bytes:
    """Refuse a declared length at once, and a chunked body as soon as it passes the limit."""
    too_large = HTTPException(413, f"the body is over the limit of {limit >> 20} MiB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect as error:
        raise HTTPException(400, "the body was cut short") from error
    return bytes(body)


class CheckedRoute(APIRoute):
    """A route whose query and JSON body hold only text that git, SQLite and the models can take."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            _check(list(request.query_params.values()), "the query")
            return await handle(_JSONRequest(request.scope, request.receive))

        return checked


class _JSONRequest(Request):
    async def body(self) -> bytes:
        if self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "the body must be JSON, with the header 'Content-Type: application/json'")
        self._body = await read_body(self, MAX_BODY_BYTES)
        return self._body

    async def json(self) -> Any:
        try:
            value = json.loads(decode(self._body, "surrogatepass"))
        except RecursionError as error:
            raise _too_deep() from error
        except ValueError as error:
            raise HTTPException(400, f"the body is not valid JSON: {error}") from error
        _check(value, "the body")
        return value


def _check(value: object, where: str, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, list | dict):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(each, where, depth + 1)
    elif isinstance(value, str):
        if "\0" in value:
            raise HTTPException(400, f"{where} holds a NUL character")
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise HTTPException(400, f"{where} holds half of a surrogate pair, which is not text") from error


def _too_deep() -> HTTPException:
    return HTTPException(400, f"the body is nested more than {MAX_DEPTH} levels deep")
