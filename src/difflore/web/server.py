"""`difflore.serve`: check the arguments, load the models and listen."""

import ipaddress
import os
import re
import socket
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import DiffloreError, UsageError, needs_extra
from difflore.files import StrPath
from difflore.progress import Report, quiet
from difflore.sources.git import Repository
from difflore.sources.targets import Records

if TYPE_CHECKING:
    from difflore.tasks.annotations.sources import Source

HOST, PORT = "127.0.0.1", 8377
TOKEN_VARIABLE = "DIFFLORE_TOKEN"
MIN_TOKEN = 16

_GRACE_SECONDS = 5


def serve(
    source: "str | Records | Source" = "HEAD",
    *,
    repo: StrPath = ".",
    host: str = HOST,
    port: int = PORT,
    token: str | None = None,
    ready: Report = quiet,
) -> None:
    """Serve the app and the API until interrupted. `ready` gets the address; with port 0, a free one is chosen.

    The app shows `source`: a revision's history, a range `A..B`, `Records(FILE)` or a `DatasetSource`.
    Any `host` but a loopback address needs a `token`, which is by default that in `DIFFLORE_TOKEN`.
    """
    token = os.environ.get(TOKEN_VARIABLE, "").strip() if token is None else token
    family, address = _address(host, port, token)
    with needs_extra("web"):
        import uvicorn

        from difflore.web.app import create_app
    from difflore.web.desk import Desk

    with _listen(family, address) as listener, closing(Desk(_checked(source, Path(repo)), Path(repo))) as desk:
        _load_models()
        config = uvicorn.Config(
            create_app(desk, token),
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        name, number = listener.getsockname()[:2]
        ready(f"http://{f'[{name}]' if ':' in name else name}:{number}/")
        uvicorn.Server(config).run([listener])


def _address(host: str, port: int, token: str) -> tuple[socket.AddressFamily, tuple[str, int]]:
    if not 0 <= port <= 65535:
        raise UsageError("the port must be from 0 to 65535")
    if token and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN},}}", token):
        raise UsageError(f"the token must be {MIN_TOKEN} or more ASCII characters, with no spaces")
    try:
        address = ipaddress.ip_address(HOST if host.lower() == "localhost" else host.strip("[]"))
    except ValueError as error:
        raise UsageError(f"the host '{host}' is not an IP address of this machine, such as 0.0.0.0") from error
    if not (address.is_loopback or token):
        raise UsageError(f"other machines could read your code at {address}; set {TOKEN_VARIABLE} to a secret first")
    return socket.AF_INET6 if address.version == 6 else socket.AF_INET, (str(address), port)


def _listen(family: socket.AddressFamily, address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DiffloreError(f"cannot listen on port {address[1]} of {address[0]}: {cause}") from error
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _checked(source: "str | Records | Source", repo: Path) -> "str | Source":
    """A source that was named must exist now. The default need not: the API also labels records."""
    from difflore.tasks.annotations.sources import RecordsSource, history_ends

    if not repo.is_dir():
        raise DiffloreError(f"{repo} is not a folder")
    if isinstance(source, Records):
        if os.fspath(source.path) == "-":
            raise UsageError("annotations are stored beside their records, so name a file and not stdin")
        return RecordsSource(repo / source.path)
    if isinstance(source, str) and source != "HEAD":
        if os.path.isfile(repo / source):  # noqa: PTH113 (unlike pathlib, never raises on an impossible name)
            raise UsageError(f"'{source}' is a file, not a revision; name it with --records")
        history_ends(Repository(repo), source)
    return source


def _load_models() -> None:
    from difflore.models.classifier import load_classifier
    from difflore.models.embedder import shipped_embedder
    from difflore.models.writer import load_writer

    load_classifier().members.load_encoder()
    shipped_embedder()
    load_writer(None)
