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
MAX_VALUES = 100_000  # validation keeps a kilobyte for each wrong one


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
    """A route whose query and JSON body hold only text that git, SQLite and the models can take.

    FastAPI ignores a misspelt query field, which would leave a search unfiltered.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known = [field.alias for field in self.dependant.query_params]
        hint = f"the fields are {', '.join(known)}" if known else "this endpoint takes none"

        async def checked(request: Request) -> Response:
            _check([text for pair in request.query_params.multi_items() for text in pair], "the query")
            for name in request.query_params:
                if name not in known:
                    raise HTTPException(422, f"unknown query field '{name}'; {hint}")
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


def _check(value: object, where: str) -> None:
    level, count = [value], 0
    for _ in range(MAX_DEPTH + 1):
        for each in level:
            if isinstance(each, str):
                _check_text(each, where)
        nested = [each for each in level if isinstance(each, list | dict)]
        if (count := count + sum(map(len, nested))) > MAX_VALUES:
            raise HTTPException(413, f"{where} holds more than the limit of {MAX_VALUES:,} values")
        level = [inner for each in nested for inner in ([*each, *each.values()] if isinstance(each, dict) else each)]
        if not level:
            return
    raise _too_deep()


def _check_text(text: str, where: str) -> None:
    if "\0" in text:
        raise HTTPException(400, f"{where} holds a NUL character")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise HTTPException(400, f"{where} holds half of a surrogate pair, which is not text") from error


def _too_deep() -> HTTPException:
    return HTTPException(400, f"the body is nested more than {MAX_DEPTH} levels deep")
