"""`serve`: its start, its API under load, and its page. Single requests are timed with their features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..cases import Case, Job
from ..inputs import Inputs, output
from ..servers import Page, Requests, Start

CLIENTS = 16


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()

    def load(size: int) -> list[Job]:
        def requests(name: str, targets: Sequence[object]) -> Requests:
            bodies = [{"targets": [target], "ignore_prefix": True} for target in targets]
            return Requests(name, repo, "/api/label", bodies, CLIENTS)

        records, ids = inputs.records(size), output(repo, "git", "rev-list", "--first-parent", f"-{size}", "HEAD")
        empty = replace(requests("an empty route", records), peer=True)
        return [empty, requests("HTTP, records", records), requests("HTTP, revisions", ids.split())]

    def page(keys: int, size: int) -> list[Job]:
        return [Page("an empty page", repo, keys, peer=True), Page("page", histories[size], keys)]

    starts = [Start("an empty server", repo, peer=True), Start("CLI", repo)]
    yield Case("serve, to the first answer", "process", [1], lambda _: starts)
    yield Case(f"serve, {CLIENTS} clients label", "requests", inputs.commits(100), load, rate=True)
    histories = {size: inputs.made_up(size) for size in inputs.tenfold(5000, quick=10)}
    yield Case("serve, the first change on screen", "commits", list(histories), partial(page, 0))
    yield Case("serve, a key to the next change", "commits", list(histories), partial(page, 2 if inputs.quick else 40))
