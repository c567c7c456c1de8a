"""GitHub, GitHub Enterprise Cloud and GitHub Enterprise Server."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, ClassVar
from urllib.parse import quote

from difflore.change import FileDiff, Status
from difflore.conventions import GITHUB_CLOSES
from difflore.diffs.patch import Diff
from difflore.sources.forges.client import MAX_PAGES, Query
from difflore.sources.forges.errors import ForgeError
from difflore.sources.forges.file_lists import assemble
from difflore.sources.forges.forge import EditableForge, Issue, LabelEvent, Pull, State, commit, moment, text
from difflore.sources.git import Commit

MAX_ISSUES = 10

_STATUSES: dict[str, Status] = {
    "added": "added",
    "removed": "deleted",
    "deleted": "deleted",
    "renamed": "renamed",
    "copied": "copied",
}
_NO_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)


class GitHub(EditableForge):
    name = "GitHub"
    _PULL_PAGE = "pull"
    # Later versions drop `merge_commit_sha`, and older Enterprise servers know no other.
    _HEADERS: ClassVar[dict[str, str]] = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    _FULL_PAGES: ClassVar[dict[str, int]] = {"per_page": 100}

    def relabel(self, number: int, add: list[str], remove: list[str]) -> None:
        path = f"{self._root}/issues/{number}/labels"
        if add:
            self._client.write("POST", path, {"labels": add})
        for name in remove:
            try:
                self._client.write("DELETE", f"{path}/{self._label_key(name)}")
            except ForgeError as error:
                if error.status != 404 or name in self.pull(number).labels:  # else someone was quicker
                    raise

    def set_body(self, number: int, body: str) -> None:
        self._client.write("PATCH", f"{self._pulls_path}/{number}", {"body": body})

    @property
    def _root(self) -> str:
        return f"/repos/{self.path}"

    @property
    def _pulls_path(self) -> str:
        return f"{self._root}/pulls"

    def _pages(self, path: str, query: Query | None = None) -> Iterator[Any]:
        return self._client.pages(path, {**self._FULL_PAGES, **(query or {})})

    def _pull(self, item: Any) -> Pull:
        merged = bool(item.get("merged_at"))
        return Pull(
            number=int(item["number"]),
            url=self.pull_url(item["number"]),
            title=text(item["title"]).strip(),
            body=text(item, "body"),
            state="merged" if merged else "open" if item["state"] == "open" else "closed",
            author=text(item, "user", "login"),
            labels=_names(item),
            draft=bool(item.get("draft")),
            branch=text(item, "head", "ref"),
            base_branch=text(item, "base", "ref"),
            head=text(item, "head", "sha"),
            base=text(item, "merge_base") or text(item, "base", "sha"),
            merge_commit=text(item, "merge_commit_sha") if merged else "",  # before that, it is a trial merge
            created=moment(item["created_at"]),
            updated=moment(item["updated_at"]),
        )

    def _listing(self, state: State | None, since: str, newest_first: bool) -> Iterator[Any]:
        query = {"state": "closed" if state == "merged" else state or "all", **self._order(newest_first)}
        page = self._page_before(query, since) if since and not newest_first else 1
        return self._pages(self._pulls_path, {**query, "page": page})

    def _order(self, newest_first: bool) -> dict[str, str]:
        return {"sort": "created", "direction": "desc" if newest_first else "asc"}

    def _page_before(self, query: Query, since: str) -> int:
        """The last page that starts before a time. The list has no filter by time, so this searches by halves."""

        def is_late(page: int) -> bool:
            items = self._client.get(self._pulls_path, {**self._FULL_PAGES, **query, "page": page})
            return not items or moment(items[0]["created_at"]) >= since

        late = 2
        while late < MAX_PAGES and not is_late(late):
            late *= 2
        return bisect_left(range(late), True, lo=late // 2 + 1, key=is_late) - 1

    def _commits(self, pull: Pull) -> tuple[list[Commit], tuple[str, ...]]:
        items = islice(self._pages(f"{self._pulls_path}/{pull.number}/commits"), 250)  # GitHub lists no more
        return list(map(self._commit, items)), ()

    def _commit(self, item: Any) -> Commit:
        return commit(item["sha"], (parent["sha"] for parent in item["parents"] or ()), item["commit"]["message"])

    def _diff(self, pull: Pull) -> Diff:
        path = f"{self._pulls_path}/{pull.number}"
        return self._whole_diff(path, "application/vnd.github.diff") or self._listed_diff(path)

    def _listed_diff(self, path: str) -> Diff:
        try:
            diff = assemble(map(self._file, self._pages(f"{path}/files")), self.name)
        except ForgeError as error:
            if error.status != 422:
                raise
            return Diff(problems=(f"{self.name} withheld its diff",))
        total = self._client.get(path).get("changed_files") or 0
        gap = f"{self.name} listed only {len(diff.files):,} of its {total:,} files"
        return replace(diff, problems=(*diff.problems, gap)) if total > len(diff.files) else diff

    def _file(self, item: Any) -> tuple[FileDiff, str]:
        status, hunks = _STATUSES.get(item["status"], "modified"), item.get("patch") or ""
        added, removed = int(item["additions"]), int(item["deletions"])
        file = FileDiff(
            text(item["filename"]),
            status,
            text(item, "previous_filename") if status in ("renamed", "copied") else "",
            added=added,
            removed=removed,
            # Past its limits GitHub also counts no lines, so a withheld file looks like a binary or empty one.
            unavailable=not hunks and bool(added or removed or status not in ("renamed", "copied")),
        )
        return file, hunks

    def _issues(self, pull: Pull) -> Iterator[Issue]:
        """The REST API does not list them, so this reads the description for the documented keywords."""
        issue = rf"(?:(?:{re.escape(self.path)})?#|{re.escape(self.url)}/issues/)(\d{{1,9}})\b"
        closing = rf"(?i)\b{GITHUB_CLOSES}:? +{issue}"
        for number in list(dict.fromkeys(map(int, re.findall(closing, _NO_PROSE.sub(" ", pull.body)))))[:MAX_ISSUES]:
            try:
                item = self._client.get(f"{self._root}/issues/{number}")
            except ForgeError as error:
                if error.status not in (404, 410):
                    raise
            else:
                if not item.get("pull_request"):
                    yield Issue(number, text(item["title"]), text(item, "body"), _names(item))

    def _labels(self) -> Iterator[Any]:
        return self._pages(f"{self._root}/labels")

    def _label_key(self, name: str) -> str:
        return quote(name, safe="").replace(".", "%2E")

    def _label_events(self, number: int) -> Iterator[LabelEvent]:
        for item in self._pages(f"{self._root}/issues/{number}/events"):
            if item["event"] in ("labeled", "unlabeled"):
                yield LabelEvent(text(item, "label", "name"), item["event"] == "labeled", text(item, "actor", "login"))

    def _account(self) -> str:
        # `GET /user` refuses the token of an app or a workflow.
        reply = self._client.ask(f"{self.site.api.removesuffix('/v3')}/graphql", {"query": "{viewer{login}}"})
        return text(reply["data"]["viewer"]["login"])


def _names(item: Any) -> tuple[str, ...]:
    return tuple(text(label["name"]) for label in item.get("labels") or ())
