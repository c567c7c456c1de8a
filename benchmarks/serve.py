"""Label requests a second from 16 clients, and the time to the next change on screen with 50,000 loaded.

python benchmarks/serve.py CLONE

Needs the `web` extra, Playwright, and Chromium on the PATH. Clients and browser share the machine with the server.
"""

import argparse
import http.client
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright
from timing import DIFFLORE, seconds

import difflore
from difflore.sources.git import Repository

CLIENTS = 16
SAMPLE = 200
MAX_DIFF = 500_000
KEY_PAUSE_MS = 250

# From the key going down to the frame after the one that drew the next change with its diff.
NEXT_ON_SCREEN = """() => {
  const before = document.querySelector("article").dataset.id;
  window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      const shown = document.querySelector("article[data-loaded]");
      if (shown && shown.dataset.id !== before) setTimeout(() => resolve(performance.now() - timeStamp));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, { once: true }));
}"""


@contextmanager
def server(folder: object) -> Iterator[str]:
    command = [*DIFFLORE, "-C", str(folder), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[2]
        finally:
            process.terminate()


def spread(times: list[float]) -> str:
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"median {statistics.median(times):.0f} ms, 95th percentile {high:.0f} ms, longest {max(times):.0f} ms"


def load(url: str, name: str, targets: list[object], duration: float) -> None:
    """Each request names one change, and the model answers every one."""
    bodies = [json.dumps({"targets": [target], "ignore_prefix": True}) for target in targets]

    def client(number: int) -> list[tuple[bool, float]]:
        answers = []
        with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)) as connection:
            for body in cycle(bodies[number::CLIENTS] or bodies):
                if (sent := time.perf_counter()) > start + duration:
                    break
                try:
                    connection.request("POST", "/api/label", body, {"Content-Type": "application/json"})
                    response = connection.getresponse()
                    good = b'"category"' in response.read() and response.status == 200
                except (OSError, http.client.HTTPException):
                    good = False
                    connection.close()
                answers.append((good, 1000 * (time.perf_counter() - sent)))
        return answers

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = [answer for each in pool.map(client, range(CLIENTS)) for answer in each]
    good = sum(good for good, _ in answers)
    rate = good / (time.perf_counter() - start)
    print(f"  {name:<10}{rate:7.1f} requests/s, {len(answers) - good} errors; {spread([ms for _, ms in answers])}")


def time_api(clone: str, duration: float) -> None:
    repo = Repository(clone)
    commits = list(repo.log("--no-merges", f"--max-count={SAMPLE}", repo.resolve("HEAD")))
    ids = [each.id for each in commits]
    diffs = [repo.run("diff-tree", "--patch", "--root", "--no-commit-id", id_) for id_ in ids]
    records = [
        {"message": commit.message, "diff": diff}
        for commit, diff in zip(commits, diffs, strict=True)
        if len(diff) < MAX_DIFF and "\0" not in diff
    ]
    difflore.label(ids[0], repo=clone, ignore_prefix=True)
    alone = seconds(lambda: difflore.label(*ids, repo=clone, ignore_prefix=True))
    print(f"POST /api/label from {CLIENTS} clients (one library call labels {len(ids) / alone:.1f} changes/s)")
    with server(clone) as url:
        load(url, "records", records, duration)
        load(url, "revisions", ids, duration)


def make_history(folder: Path, count: int) -> None:
    """Made-up commits that each rewrite the 40 lines of one file."""
    verbs = ("Fix", "Add", "Rename", "Document", "Test", "Speed up", "Change")
    script = []
    for n in range(count):
        message = f"{verbs[n % len(verbs)]} the total of order {n}"
        code = "".join(f"def total_{line}(items):\n    return sum(items) * {n + line}  # net\n" for line in range(20))
        script.append(
            f"commit refs/heads/main\ncommitter Author One <one@example.com> {1_500_000_000 + 3600 * n} +0000\n"
            f"data {len(message)}\n{message}\nM 100644 inline shop/part{n % 50}.py\ndata {len(code)}\n{code}\n"
        )
    subprocess.run(["git", "init", "-q", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="".join(script).encode(), check=True)


def time_app(count: int, presses: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        make_history(Path(folder), count)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script("""localStorage.who = '{"annotator": "annotator-a", "blind": false}'""")
        with server(folder) as url:
            first = seconds(lambda: (page.goto(url), page.wait_for_selector("article[data-loaded]", timeout=120_000)))
            times = []
            for _ in range(presses):
                page.wait_for_timeout(KEY_PAUSE_MS)
                page.evaluate(NEXT_ON_SCREEN)
                page.keyboard.press("1")
                times.append(page.evaluate("window.timed"))
    print(f"The app with {count:,} commits, while the model reads them (first change after {first:.1f} s)")
    print(f"  key to the next change on screen, {presses} times: {spread(times)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--seconds", type=float, default=15, help="of each kind of label request")
    parser.add_argument("--changes", type=int, default=50_000, help="in the app's made-up history")
    parser.add_argument("--presses", type=int, default=100)
    args = parser.parse_args()
    time_api(args.clone, args.seconds)
    time_app(args.changes, args.presses)
