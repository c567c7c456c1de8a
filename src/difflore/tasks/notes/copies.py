"""Count a cherry-pick once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from difflore.sources.git import Commit
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.timeline import Timeline

_PICKED = re.compile(r"\(cherry picked from commit ([0-9a-f]{40,64})\)")


def _marks(commit: Commit) -> Iterator[str]:
    """What a commit shares with its copies: git keeps the author and date, and with `-x` names the original."""
    yield commit.id
    yield "\0".join((commit.author, commit.date, commit.message.partition("\n")[0]))
    if "cherry picked" in commit.message:
        yield from _PICKED.findall(commit.message)


class Copies:
    """Remembers the commits that were announced, release after release, oldest first."""

    def __init__(self, timeline: Timeline, released: Iterable[Commit]) -> None:
        self._timeline = timeline
        self._announced: dict[str, list[str]] = defaultdict(list)
        self._remember(released)

    def drop(self, items: list[Item], head: str) -> None:
        """Omit the changes that repeat another. Of two copies, a pull request is kept before a direct commit."""
        titles = set()
        for item in sorted(standing(items), key=lambda item: item.direct):
            copied = bool(item.commits) and all(self._is_copy(commit, head) for commit in item.commits)
            if copied or (item.direct and not item.vague and item.change.title in titles):
                item.reason = "duplicate"
            else:
                titles.add(item.change.title)
                self._remember(item.commits)

    def _remember(self, commits: Iterable[Commit]) -> None:
        for commit in commits:
            for mark in _marks(commit):
                self._announced[mark].append(commit.id)

    def _is_copy(self, commit: Commit, head: str) -> bool:
        twins = {twin for mark in _marks(commit) for twin in self._announced.get(mark, ())} - {commit.id}
        reaches = self._timeline.reaches
        # A copy on top of its own original restores what was undone in between: that is news.
        return any(reaches(head, twin) and not reaches(commit.id, twin) for twin in twins)
