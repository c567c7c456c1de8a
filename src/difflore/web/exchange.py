"""The endpoints of the Export and import view."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from difflore.errors import UsageError
from difflore.tasks.annotations.exchange import Format, Imported, export_text, import_file
from difflore.web.bodies import CheckedRoute, read_body
from difflore.web.desk import Desk

MAX_IMPORT_BYTES = 64 * 2**20

_MEDIA = {"jsonl": "application/jsonl", "csv": "text/csv"}
_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


def exchange_routes(desk: Desk) -> APIRouter:
    router = APIRouter(route_class=CheckedRoute)

    @router.get("/export", response_class=Response, responses={200: {"content": {m: {} for m in _MEDIA.values()}}})
    def export(format: Format = "jsonl", annotator: str | None = None) -> Response:
        text = export_text(desk.queue.store, format, annotator=annotator)
        headers = {"Content-Disposition": f'attachment; filename="annotations.{format}"'}
        return Response(text, headers=headers, media_type=_MEDIA[format])

    @router.post("/import", openapi_extra={"requestBody": _FILE})
    async def import_(
        request: Request, name: Annotated[str, Query(max_length=255)], annotator: str | None = None
    ) -> Imported:
        """The body is the file. Its `name` gives the format, and is never used as a path."""
        return await run_in_threadpool(store, await read_body(request, MAX_IMPORT_BYTES), name, annotator)

    def store(data: bytes, name: str, annotator: str | None) -> Imported:
        if data.startswith(b"PK\3\4"):
            raise UsageError(f"{name} is a workbook or an archive; save it as CSV")
        suffix = next((each for each in (".csv", ".tsv") if name.lower().endswith(each)), ".jsonl")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"upload{suffix}")
            path.write_bytes(data)
            return import_file(desk.queue.source, path, annotator=annotator, name=name)

    return router
