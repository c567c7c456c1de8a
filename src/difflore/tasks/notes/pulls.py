"""The pull request behind each change, as the forge tells it, in few requests."""

import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from difflore.change import split_message
from difflore.progress import Report
from difflore.sources.forges import Forge, ForgeError, Pull, forge_of
from difflore.sources.git import Repository
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.titles import clean_title

MAX_ASKED_SINGLY = 200

_DAY = 86_400
_SLACK, _LONGEST_OPEN = 30 * _DAY, 365 * _DAY
_SHORT_ID = 12  # Bitbucket gives no more

Found = list[tuple[Pull, list[Item]]]


def find_pulls(
    repo: Repository, releases: Sequence[list[Item]], times: Mapping[str, int], report: Report
) -> tuple[list[Found], tuple[str, ...]]:
    """Return each release's pull requests with their changes, oldest first, and warnings.

    `times` says when each commit was committed.
    """
    try:
        with forge_of(repo) as forge:
            finder = _Finder(forge, report)
            finder.read_list([item for items in releases for item in items if item.change.kind != "sync"], times)
            return [list(finder.match(items)) for items in releases], tuple(finder.warnings())
    except ForgeError as error:
        raise ForgeError(f"no notes were written, as the forge could not be read: {error}", error.status) from error


class _Finder:
    def __init__(self, forge: Forge, report: Report) -> None:
        self._forge, self._report = forge, report
        self._by_number: dict[int, Pull | None] = {}
        self._by_commit: dict[str, Pull] = {}
        self._asked = 0
        self._unconfirmed: list[int] = []

    def read_list(self, items: list[Item], times: Mapping[str, int]) -> None:
        """Read the pull requests that were opened around the time of the changes, at one request a page."""
        if not items:
            return
        landed = [times[item.change.id] for item in items]
        written = (item.commits[0].date for item in items if item.commits)
        first = min(min(landed), max(min(map(_seconds, written), default=max(landed)), min(landed) - _LONGEST_OPEN))
        now = time.time()
        start, end = max(min(first, now) - _SLACK, 0), min(max(landed), now) + _SLACK
        # Finding where an old window starts takes a few requests; a recent one is nearer from the end.
        recent = now - end < end - start
        unseen = {item.change.id[:_SHORT_ID] for item in items}
        since = datetime.fromtimestamp(start, UTC).isoformat()
        for pull in self._forge.pulls(since=since, newest_first=recent):
            self._remember(pull)
            self._report(f"reading pull requests: {len(self._by_number)}")
            unseen.discard(pull.merge_commit[:_SHORT_ID])
            if not unseen or (not recent and _seconds(pull.created) > end):
                break

    def match(self, items: list[Item]) -> Iterator[tuple[Pull, list[Item]]]:
        changes = [item for item in standing(items) if item.change.kind != "sync"]
        pulls = {item: pull for item in changes if (pull := self._landed_as(item) or self._named_by(item))}
        loose = {item.change.id: item for item in changes if item not in pulls and not item.change.commit_ids}
        for item, pull in pulls.items():
            parts = [*self._rebased_before(item, pull, loose), item]
            for part in parts:
                loose.pop(part.change.id, None)
            yield pull, parts
        left = (item for item in changes if item not in pulls and (item.change.commit_ids or item.change.id in loose))
        self._unconfirmed += [item.change.number for item in left if item.change.number is not None]

    def warnings(self) -> Iterator[str]:
        if numbers := list(dict.fromkeys(self._unconfirmed)):
            shown = ", ".join(f"#{number}" for number in numbers[:5]) + f" and {len(numbers) - 5} more" * bool(
                numbers[5:]
            )
            yield f"{self._forge.url} does not confirm the changes that name {shown}; they are as the clone has them"
        if self._asked > MAX_ASKED_SINGLY:
            yield f"only {MAX_ASKED_SINGLY} pull requests were read one by one; for the rest, name a shorter range"

    def _remember(self, pull: Pull) -> None:
        self._by_number[pull.number] = pull
        if pull.merge_commit:
            # A pull request that only carried a branch along may end in the same commit; the earlier one made it.
            known = self._by_commit.get(pull.merge_commit[:_SHORT_ID], pull)
            self._by_commit[pull.merge_commit[:_SHORT_ID]] = min(known, pull, key=lambda each: each.number)

    def _may_ask(self) -> bool:
        self._asked += 1
        return self._asked <= MAX_ASKED_SINGLY

    def _landed_as(self, item: Item) -> Pull | None:
        return self._by_commit.get(item.change.id[:_SHORT_ID])

    def _named_by(self, item: Item) -> Pull | None:
        """A number in a message may be an issue's, or another repository's, so something else must agree."""
        number = item.change.number
        if number is None or not (pull := self._numbered(number)):
            return None
        ids = {id_[:_SHORT_ID] for id_ in (item.change.id, *item.change.commit_ids, *(c.id for c in item.commits))}
        agrees = (
            not ids.isdisjoint((pull.merge_commit[:_SHORT_ID], pull.head[:_SHORT_ID]))
            or clean_title(pull.title).casefold() == item.title.casefold()  # a backport, or rewritten history
            or pull.url.lower() in item.change.body.lower().replace(">", " ").replace("<", " ").split()
        )
        return pull if agrees else None

    def _numbered(self, number: int) -> Pull | None:
        if number not in self._by_number and self._may_ask():
            try:
                self._remember(self._forge.pull(number))
            except ForgeError as error:
                if error.status not in (404, 410):
                    raise
                self._by_number[number] = None
        return self._by_number.get(number)

    def _rebased_before(self, last: Item, pull: Pull, loose: Mapping[str, Item]) -> list[Item]:
        """A forge names only the last commit of a rebase. Those before it are known by their subjects."""

        def before(item: Item) -> Item | None:
            return loose.get(item.commits[0].parents[0]) if item.commits and item.commits[0].parents else None

        if last.change.commit_ids or last.change.number == pull.number or not (before(last) and self._may_ask()):
            return []
        subjects = (split_message(message)[0] for message in reversed(self._forge.messages(pull)))
        parts: list[Item] = []
        item: Item | None = last
        # `in` uses the subjects up, so each commit must come before the one found last.
        while item and split_message(item.commits[-1].message)[0] in subjects:
            parts.append(item)
            item = before(item)
        return parts[:0:-1]


def _seconds(date: str) -> float:
    try:
        return datetime.fromisoformat(date).timestamp()
    except ValueError:  # git accepts dates that no calendar has
        return time.time()
