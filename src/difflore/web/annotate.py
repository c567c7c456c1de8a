"""The endpoints of the Annotate and Agreement views."""

from dataclasses import dataclass, replace

from fastapi import APIRouter
from pydantic import Field

from difflore.conventions import CATEGORY_OF
from difflore.sources.git import Repository
from difflore.tasks.annotations.agreement import Agreement
from difflore.tasks.annotations.choice import MODEL, Action, Choice, Mode
from difflore.tasks.annotations.queue import Card, Progress
from difflore.tasks.learn.location import load_labels
from difflore.web.bodies import CheckedRoute
from difflore.web.desk import Desk
from difflore.web.highlight import ShownFile, highlighted
from difflore.web.targets import Strict

UPCOMING = 60


@dataclass(frozen=True, slots=True)
class Session:
    """`types` maps each type to its category. `labels` are the repository's own: learned, or used by annotators."""

    name: str
    is_history: bool
    user: str
    types: dict[str, str]
    labels: list[str]


@dataclass(frozen=True, slots=True)
class Upcoming:
    """`changes` are ids and titles. `error` says why the model stopped reading the source, if it did."""

    changes: list[tuple[str, str]]
    progress: Progress
    error: str | None


@dataclass(frozen=True, slots=True)
class ShownCard:
    """The diff is in `files`, highlighted, and not in the card's change."""

    card: Card
    files: list[ShownFile]


class ChoiceRequest(Strict):
    id: str
    annotator: str
    action: Action = "label"
    type: str | None = None
    labels: list[str] | None = None
    mode: Mode = "annotation"
    again: bool = Field(False, description="An earlier try got no answer, and may have been stored")


class UndoRequest(Strict):
    annotator: str
    time: str | None = Field(None, description="Of the choice to take back, so that a second try takes no other")


class WithdrawRequest(Strict):
    id: str


def annotate_routes(desk: Desk) -> APIRouter:
    router = APIRouter(route_class=CheckedRoute)

    @router.get("/session")
    def session() -> Session:
        labels = desk.open().store.labels()
        repo = Repository(desk.repo)
        if desk.is_history and (learned := load_labels(repo)):
            labels.update(learned.labeller.names)
        user = repo.ask("config", "user.name") or ""
        return Session(desk.name, desk.is_history, user, CATEGORY_OF, sorted(labels))

    @router.get("/upcoming")
    def upcoming(annotator: str, skipped: bool = False) -> Upcoming:
        Choice("any", annotator, "skip")  # a name that cannot be stored is refused before any work is done under it
        queue = desk.queue
        listed = (
            queue.source.listing[queue.predictions.places[id_]]
            for id_ in queue.upcoming(annotator, UPCOMING, skipped=skipped)
        )
        return Upcoming([(each.id, each.title) for each in listed], queue.progress(annotator), queue.predictions.error)

    @router.get("/card")
    def card(id: str, annotator: str, blind: bool) -> ShownCard:
        found = desk.queue.card(id, annotator, blind=blind)
        return ShownCard(replace(found, change=replace(found.change, files=())), list(highlighted(found.change.files)))

    @router.post("/choose")
    def choose(asked: ChoiceRequest) -> Choice:
        """The choice is on the disk before this answers."""
        return desk.queue.choose(asked.id, **asked.model_dump(exclude={"id"}))

    @router.post("/undo")
    def undo(asked: UndoRequest) -> Choice | None:
        return desk.queue.undo(asked.annotator, asked.time)

    @router.post("/withdraw")
    def withdraw(asked: WithdrawRequest) -> bool:
        """Let the model answer for a corrected change again."""
        return desk.queue.store.withdraw(asked.id)

    @router.get("/annotators")
    def annotators() -> dict[str, int]:
        return desk.queue.store.annotators()

    @router.get("/agreement")
    def agreement(first: str, second: str = MODEL) -> Agreement:
        return desk.queue.agreement(first, second)

    return router
