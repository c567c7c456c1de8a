"""The endpoints of the Explain view."""

from dataclasses import dataclass

from fastapi import APIRouter

from difflore.change import Change
from difflore.sources.git import Repository
from difflore.sources.targets import without_ignored
from difflore.tasks.explain import Explanation, HeatMap, explain_draft, explain_label
from difflore.tasks.label import Label, label_changes
from difflore.web.bodies import CheckedRoute
from difflore.web.desk import Desk
from difflore.web.targets import changes_of


@dataclass(frozen=True, slots=True)
class Explained:
    """`label` is what difflore answers, which a prefix or a correction can make differ from the `model`."""

    label: Label
    model: Explanation


def explain_routes(desk: Desk) -> APIRouter:
    router = APIRouter(route_class=CheckedRoute)

    def read(id_: str, *, headings: bool = False) -> Change:
        """In a repository, any revision or range will do."""
        if not desk.is_history:
            return next(desk.queue.source.read([id_]))
        repo = Repository(desk.repo, headings=headings)
        return next(without_ignored(changes_of([id_], repo, 1, as_one=True), repo))

    @router.get("/evidence")
    def evidence(id: str) -> Explained:
        change = read(id)
        (label,) = label_changes([change], repo=Repository(desk.repo) if desk.is_history else None)
        return Explained(label, explain_label(change))

    @router.get("/attention")
    def attention(id: str, subject: str | None = None) -> HeatMap:
        return explain_draft(read(id, headings=True), subject)

    return router
