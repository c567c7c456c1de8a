"""`search`: building the index, and a query once it is built."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from ..cases import Case, Job
from ..inputs import Inputs
from ..processes import NUMPY, cli, git, library
from ..servers import Requests

QUERY, WORD = "fix a crash when the settings file is missing", "missing"
SEARCH = f"search({QUERY!r}"


def cases(inputs: Inputs) -> Iterator[Case]:
    def index(repo: Path) -> list[Job]:
        elsewhere = str(inputs.folder())
        warm = f"{SEARCH}, repo={str(inputs.made_up(1))!r})"
        return [
            git(repo, "log -p"),
            cli(repo, "search", "--rebuild", QUERY),
            library(repo, f"{SEARCH}, rebuild=True, index={elsewhere!r})", warm=warm),
        ]

    def query(size: int) -> list[Job]:
        repo = inputs.stages[size]
        return [
            git(repo, "log -i --grep", WORD),
            git(repo, "log -G", WORD),
            NUMPY,
            cli(repo, "search", QUERY),
            cli(repo, "search", QUERY, shown="--rerank"),
            library(repo, f"{SEARCH})"),
            library(repo, f"{SEARCH}, rerank=True)", name="library, `rerank`"),
            Requests("HTTP", repo, f"/api/search?{urlencode({'q': QUERY})}"),
        ]

    yield Case("search, indexing", "commits", list(inputs.stages), lambda n: index(inputs.stages[n]), rate=True)
    yield Case("search, indexing equal commits", "commits", inputs.tenfold(500), lambda n: index(inputs.made_up(n)))
    yield Case("search, a query", "commits", list(inputs.stages), query)
