"""What difflore needs from a forge, and the parts of that which all forges share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, Self

from difflore.change import Change
from difflore.diffs.patch import Diff, parse_diff
from difflore.sources.forges.errors import ForgeError, TooLargeError
from difflore.sources.forges.sites import Site
from difflore.sources.git import Commit
from difflore.sources.history import MAX_COMMITS_KEPT
from difflore.sources.tables import valid_text

State = Literal["open", "merged", "closed"]

MAX_COMMITS_READ = 1_000


@dataclass(frozen=True, slots=True)
class Pull:
    """What a forge says of a pull request, short of its commits and diff. Times are ISO 8601 in UTC.

    A `closed` one was not merged. `author` is a login. `head`, `base` and `merge_commit` are commit ids, which
    Bitbucket shortens, or "" where the forge gives none.
    """

    number: int
    url: str
    title: str
    body: str
    state: State
    author: str
    labels: tuple[str, ...]
    draft: bool
    branch: str
    base_branch: str
    head: str
    base: str
    merge_commit: str
    created: str
    updated: str


@dataclass(frozen=True, slots=True)
class Issue:
    number: int
    title: str
    body: str
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LabelEvent:
    label: str
    added: bool
    actor: str


class Forge(ABC):
    """One repository on a forge. Use it in a `with` block, which closes its connections."""

    name: ClassVar[str]
    _PULL_PAGE: ClassVar[str]
    _HEADERS: ClassVar[dict[str, str]] = {}

    def __init__(self, site: Site, path: str) -> None:
        from difflore.sources.forges.client import Client

        self.site, self.path, self.url = site, path, f"{site.web}/{path}"
        self._client = Client(site, self._HEADERS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def pull_url(self, number: int) -> str:
        return f"{self.url}/{self._PULL_PAGE}/{number}"

    def head_ref(self, pull: Pull) -> str:
        """What `git fetch` takes to get the pull request's commits."""
        return f"refs/pull/{pull.number}/head"

    def pull(self, number: int) -> Pull:
        """One request."""
        with self._reading():
            return self._pull(self._client.get(f"{self._pulls_path}/{number}"))

    def pulls(self, state: State | None = None, *, since: str = "", newest_first: bool = False) -> Iterator[Pull]:
        """Yield pull requests in the order that they were opened, each once, at one request a page.

        To resume, pass the last one's `created` as `since`: that one comes again, with any of the same second.
        """
        seen, since = set(), since and moment(since)
        with self._reading():
            for pull in map(self._pull, self._listing(state, since, newest_first)):
                if newest_first and pull.created < since:
                    return
                if state in (None, pull.state) and pull.created >= since and pull.number not in seen:
                    seen.add(pull.number)
                    yield pull

    def change(self, pull: Pull) -> Change:
        """Fetch the commits and the diff. The change's id is the pull request's address."""
        with self._reading():
            (commits, gaps), diff = self._commits(pull), self._diff(pull)
        return Change(
            id=pull.url,
            title=pull.title,
            body=pull.body.strip(),
            commits=_messages(commits)[:MAX_COMMITS_KEPT],
            files=diff.files,
            kind="pull",
            number=pull.number,
            branch=pull.branch,
            author=pull.author,
            date=pull.created,
            commit_ids=tuple(commit.id for commit in commits),
            incomplete=diff.problems + gaps,
        )

    def messages(self, pull: Pull) -> tuple[str, ...]:
        """The messages of its commits, oldest first and without merges. No diff is fetched."""
        with self._reading():
            return _messages(self._commits(pull)[0])

    def issues(self, pull: Pull) -> list[Issue]:
        """The issues of this repository that the pull request closes."""
        with self._reading():
            return list(self._issues(pull))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
            raise ForgeError(f"{self.site.host} did not answer as {self.name} does") from error

    def _whole_diff(self, path: str, accept: str = "text/plain") -> Diff | None:
        """The diff as git prints it, or None where the forge withholds that."""
        try:
            patch = self._client.text(path, accept)
        except ForgeError as error:
            if isinstance(error, TooLargeError) or error.status in (404, 406, 413, 422) or error.status >= 500:
                return None
            raise
        diff = parse_diff(patch)
        return diff if diff.files else None

    def _newest_first(self, commits: Iterable[Commit]) -> tuple[list[Commit], tuple[str, ...]]:
        """Turn round a list that the forge gives newest first."""
        listed: list[Commit] = []
        for commit in commits:
            if len(listed) == MAX_COMMITS_READ:
                return listed[::-1], (f"only its newest {MAX_COMMITS_READ:,} commits were listed",)
            listed.append(commit)
        return listed[::-1], ()

    @property
    @abstractmethod
    def _pulls_path(self) -> str: ...

    @abstractmethod
    def _pull(self, item: Any) -> Pull: ...

    @abstractmethod
    def _listing(self, state: State | None, since: str, newest_first: bool) -> Iterator[Any]:
        """At least the pull requests asked for, in order."""

    @abstractmethod
    def _commits(self, pull: Pull) -> tuple[list[Commit], tuple[str, ...]]:
        """The commits, oldest first, and what is missing from them."""

    @abstractmethod
    def _diff(self, pull: Pull) -> Diff: ...

    @abstractmethod
    def _issues(self, pull: Pull) -> Iterable[Issue]: ...


class EditableForge(Forge):
    """A forge whose pull requests have labels, and descriptions that hide comments. Bitbucket's have neither."""

    def labels(self) -> list[str]:
        """The labels that the repository's pull requests can have."""
        with self._reading():
            return [text(item["name"]) for item in self._labels()]

    def label_events(self, number: int) -> list[LabelEvent]:
        """Oldest first."""
        with self._reading():
            return list(self._label_events(number))

    def account(self) -> str:
        """The login under which the token's changes appear."""
        with self._reading():
            return self._account()

    def exclusive_scope(self, label: str) -> str:
        """The group in which a pull request can have only one label, if the label belongs to one."""
        return ""

    @abstractmethod
    def relabel(self, number: int, add: list[str], remove: list[str]) -> None:
        """Add and remove labels, leaving all others as they are."""

    @abstractmethod
    def set_body(self, number: int, body: str) -> None: ...

    @abstractmethod
    def _labels(self) -> Iterable[Any]: ...

    @abstractmethod
    def _label_events(self, number: int) -> Iterable[LabelEvent]: ...

    @abstractmethod
    def _account(self) -> str: ...


def _messages(commits: Iterable[Commit]) -> tuple[str, ...]:
    return tuple(commit.message for commit in commits if len(commit.parents) < 2)


def text(item: Any, *keys: str) -> str:
    """The text under a chain of keys, or "" where any is null: forges give null for a deleted user or branch."""
    for key in keys:
        item = (item or {}).get(key)
    return valid_text(re.sub(r"\r\n?", "\n", item or ""))


def moment(time: str) -> str:
    """A time in one form, which sorts as text."""
    return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="seconds")


def commit(id_: str, parents: Iterable[object] | None, message: str) -> Commit:
    return Commit(text(id_), tuple(map(str, parents or ())), "", "", text(message).strip())
