"""Jobs that need a server: requests to its API, and its page in a browser."""

import json
import shutil
import signal
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from .cases import Job, JobError, Samples, Turn
from .processes import DIFFLORE, PROGRAMS, PYTHON, Launch, interrupt, read_line

KEY_PAUSE_MS = 250
TIMEOUT = 120

# From the key going down to the frame after the one that drew the next change with its diff.
NEXT_ON_SCREEN = """() => {
  const before = document.querySelector("article").dataset.id;
  window.timed = new Promise((resolve, reject) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      const shown = document.querySelector("article[data-loaded]");
      if (shown && shown.dataset.id !== before) setTimeout(() => resolve(performance.now() - timeStamp));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
    setTimeout(() => reject(new Error("no next change")), 30000);
  }, { once: true }));
}"""


@dataclass
class Served(Job):
    """A job with `difflore serve` in `folder`; for a peer, with the empty server."""

    folder: Path
    needs: tuple[str, ...] = field(default=("fastapi", "uvicorn"), kw_only=True)

    @contextmanager
    def server(self, samples: Samples) -> Iterator[str]:
        command = (*PYTHON, PROGRAMS / "empty_server.py") if self.peer else (DIFFLORE, "serve", "--port", 0)
        with Launch(command, self.folder, codes=(0, 256 - signal.SIGINT)).running(samples) as process:
            url = read_line(process).split()[2]
            send(url, "/health", [None])
            yield url
            interrupt(process)


def send(url: str, path: str, bodies: Sequence[bytes | None]) -> None:
    """Send one request after another on one connection. Without a body it is a GET."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=TIMEOUT)) as connection:
        for body in bodies:
            connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            if response.status != 200:
                raise JobError(f"{path} answered {response.status}: {answer[:200]!r}")


@dataclass
class Start(Served):
    """From the command to the first answer."""

    def open(self, samples: Samples) -> nullcontext[Turn]:
        def turn() -> None:
            start = time.perf_counter()
            with self.server(samples):
                samples.seconds.append(time.perf_counter() - start)

        return nullcontext(turn)


@dataclass
class Requests(Served):
    """The time until all are answered, by a server that has answered the first before."""

    path: str
    bodies: Sequence[object] = (None,)
    clients: int = 1

    @contextmanager
    def open(self, samples: Samples) -> Iterator[Turn]:
        bodies = [None if body is None else json.dumps(body).encode() for body in self.bodies]

        def turn() -> None:
            start = time.perf_counter()
            list(pool.map(lambda n: send(url, self.path, bodies[n :: self.clients]), range(self.clients)))
            samples.seconds.append(time.perf_counter() - start)

        with self.server(samples) as url, ThreadPoolExecutor(self.clients) as pool:
            send(url, self.path, bodies[:1])
            yield turn


@dataclass
class Page(Served):
    """A first visit: the time until a change is on screen or, with `keys`, from each key to the next change."""

    keys: int = 0
    needs: tuple[str, ...] = field(default=("fastapi", "uvicorn", "playwright", "chromium"), kw_only=True)

    def open(self, samples: Samples) -> nullcontext[Turn]:
        return nullcontext(lambda: self._visit(samples))

    def _visit(self, samples: Samples) -> None:
        from playwright.sync_api import sync_playwright

        shutil.rmtree(self.folder / ".git" / "difflore", ignore_errors=True)
        with self.server(samples) as url, sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.add_init_script("""localStorage.who = '{"annotator": "annotator-a", "blind": false}'""")
            start = time.perf_counter()
            page.goto(url)
            page.wait_for_selector("article[data-loaded]", timeout=TIMEOUT * 1000)
            if not self.keys:
                samples.seconds.append(time.perf_counter() - start)
            for _ in range(self.keys):
                page.wait_for_timeout(KEY_PAUSE_MS)
                page.evaluate(NEXT_ON_SCREEN)
                page.keyboard.press("1")
                samples.seconds.append(page.evaluate("window.timed") / 1000)


def post(folder: Path, command: str, *targets: object, **options: object) -> Requests:
    return Requests("HTTP", folder, f"/api/{command}", [{"targets": targets, **options}])
