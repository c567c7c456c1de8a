"""The endpoints of the Browse view. Its search of a repository is the public one."""

from dataclasses import dataclass
from itertools import islice

from fastapi import APIRouter

from difflore.tasks.annotations.sources import Listed
from difflore.tasks.mix import Mix, category_mix
from difflore.tasks.notes.publish import render_notes
from difflore.tasks.notes.release import Entry
from difflore.tasks.notes.render import section_heading
from difflore.tasks.notes.run import notes
from difflore.web.bodies import CheckedRoute
from difflore.web.desk import Desk

MAX_TITLES = 50


@dataclass(frozen=True, slots=True)
class Preview:
    version: str | None
    previous: str | None
    sections: list[tuple[str, list[Entry]]]
    omitted: int
    markdown: str


def browse_routes(desk: Desk) -> APIRouter:
    router = APIRouter(route_class=CheckedRoute)

    @router.get("/mix")
    def mix() -> Mix:
        return category_mix(desk.queue)

    @router.get("/titles")
    def titles(q: str) -> list[Listed]:
        """Files and data sets have no search index, so their titles are matched word for word."""
        words = q.casefold().split()
        found = (each for each in desk.queue.source.listing if all(word in each.title.casefold() for word in words))
        return list(islice(found, MAX_TITLES))

    @router.get("/notes")
    def next_notes() -> Preview | None:
        for release in notes(repo=desk.repo, unreleased=True, bump=True):
            sections = [(section_heading(name, "keepachangelog"), each) for name, each in release.sections.items()]
            return Preview(release.version, release.previous, sections, len(release.omitted), render_notes([release]))
        return None

    return router
