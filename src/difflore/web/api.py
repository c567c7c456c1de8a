"""The public endpoints. Each translates a request for the library function of the same name."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from difflore.change import Change
from difflore.config import MessageStyle
from difflore.conventions import CATEGORIES
from difflore.sources.git import Repository
from difflore.tasks.describe import Description, describe
from difflore.tasks.label import Label, label
from difflore.tasks.message import MAX_CANDIDATES, MAX_HINT, Message, message
from difflore.tasks.search import Hit, search
from difflore.web.batches import Batcher
from difflore.web.bodies import CheckedRoute
from difflore.web.targets import Strict, Target, changes_of, find, read_found

MAX_LABELS = 500
MAX_DRAFTS = 10
MAX_HITS = 100

Category = Literal[CATEGORIES]  # type: ignore[valid-type]
Day = Annotated[str, Field(json_schema_extra={"format": "date"})]  # the library reads it, and names its faults
_EXAMPLES = [["HEAD"], [{"title": "Stop a crash on empty input"}]]


class LabelRequest(Strict):
    targets: list[Target] = Field(min_length=1, max_length=MAX_LABELS, examples=_EXAMPLES)
    ignore_prefix: bool = Field(False, description="Ask the model even where the author gave a type")


class MessageRequest(Strict):
    targets: list[Target] = Field(min_length=1, max_length=MAX_DRAFTS, examples=_EXAMPLES[:1])
    n: int = Field(1, ge=1, le=MAX_CANDIDATES, description="How many subjects to offer")
    hint: str = Field("", max_length=MAX_HINT, description="What the change is for")
    style: MessageStyle | None = None
    max_length: int | None = Field(None, ge=30, le=100)
    body: bool | None = None


class DescribeRequest(Strict):
    targets: list[Target] = Field(min_length=1, max_length=MAX_DRAFTS, examples=_EXAMPLES)
    template: bool = Field(True, description="Fill the repository's pull request template")
    issue_titles: list[Annotated[str, Field(max_length=1000)]] = Field([], max_length=20)


def public_routes(repo: Path) -> APIRouter:
    router = APIRouter(prefix="/api", route_class=CheckedRoute)

    def label_all(ignore_prefix: bool, found: list[str | Change]) -> list[Label]:
        return label(*read_found(found, Repository(repo)), repo=repo, ignore_prefix=ignore_prefix) if found else []

    batchers = {each: Batcher(partial(label_all, each)) for each in (False, True)}

    @router.post("/label", operation_id="label", summary="Label changes")
    def label_(asked: LabelRequest) -> list[Label]:
        found = find(asked.targets, Repository(repo), MAX_LABELS)
        return [batchers[asked.ignore_prefix](found[0])] if len(found) == 1 else label_all(asked.ignore_prefix, found)

    @router.post("/message", operation_id="message", summary="Draft commit messages")
    def message_(asked: MessageRequest) -> list[Message]:
        changes = changes_of(asked.targets, Repository(repo, headings=True), MAX_DRAFTS)
        options = asked.model_dump(exclude={"targets"})
        return message(*changes, repo=repo, llm=False, **options) if changes else []

    @router.post("/describe", operation_id="describe", summary="Draft pull request titles and descriptions")
    def describe_(asked: DescribeRequest) -> list[Description]:
        changes = changes_of(asked.targets, Repository(repo, headings=True), MAX_DRAFTS, as_one=True)
        return describe(*changes, repo=repo, template=asked.template, issue_titles=asked.issue_titles, llm=False)

    @router.get("/search", operation_id="search", summary="Find changes in plain language")
    def search_(
        q: Annotated[str, Query(min_length=1, max_length=2000, examples=["retry on reset"])],
        n: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10,
        category: Category | None = None,
        path: Annotated[list[str] | None, Query(max_length=20, description="From the top of the repository")] = None,
        author: str | None = None,
        since: Day | None = None,
        until: Day | None = None,
    ) -> list[Hit]:
        paths = [each.lstrip("/") for each in path or ()]
        return search(q, repo=repo, n=n, category=category, paths=paths, author=author, since=since, until=until)

    return router
