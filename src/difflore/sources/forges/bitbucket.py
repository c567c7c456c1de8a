"""Bitbucket Cloud. Its pull requests have no labels."""

from collections.abc import Iterator
from typing import Any

from difflore.change import FileDiff, Status
from difflore.diffs.patch import Diff
from difflore.sources.forges.file_lists import assemble
from difflore.sources.forges.forge import Forge, Issue, Pull, State, commit, moment, text
from difflore.sources.git import Commit

_STATES: dict[str, State] = {"OPEN": "open", "MERGED": "merged", "DECLINED": "closed", "SUPERSEDED": "closed"}
_STATUSES: dict[str, Status] = {"added": "added", "removed": "deleted", "renamed": "renamed"}


class Bitbucket(Forge):
    name = "Bitbucket"
    _PULL_PAGE = "pull-requests"

    def head_ref(self, pull: Pull) -> str:
        return f"refs/heads/{pull.branch}"

    def comments(self, number: int) -> dict[int, str]:
        """The comments on the pull request as a whole, by id, oldest first."""
        with self._reading():
            items = self._client.pages(f"{self._pulls_path}/{number}/comments", {"pagelen": 100})
            general = (item for item in items if not (item.get("deleted") or item.get("inline") or item.get("parent")))
            return {int(item["id"]): text(item, "content", "raw") for item in general}

    def comment(self, number: int, body: str, replacing: int | None = None) -> None:
        path, content = f"{self._pulls_path}/{number}/comments", {"content": {"raw": body}}
        if replacing is None:
            self._client.write("POST", path, content)
        else:
            self._client.write("PUT", f"{path}/{replacing}", content)

    @property
    def _pulls_path(self) -> str:
        return f"/repositories/{self.path}/pullrequests"

    def _pull(self, item: Any) -> Pull:
        return Pull(
            number=int(item["id"]),
            url=self.pull_url(item["id"]),
            title=text(item["title"]).strip(),
            body=text(item, "description") or text(item, "summary", "raw"),
            state=_STATES.get(item["state"], "open"),
            author=text(item, "author", "nickname") or text(item, "author", "display_name"),
            labels=(),
            draft=bool(item.get("draft")),
            branch=text(item, "source", "branch", "name"),
            base_branch=text(item, "destination", "branch", "name"),
            head=text(item, "source", "commit", "hash"),
            base=text(item, "destination", "commit", "hash"),
            merge_commit=text(item, "merge_commit", "hash"),
            created=moment(item["created_on"]),
            updated=moment(item["updated_on"]),
        )

    def _listing(self, state: State | None, since: str, newest_first: bool) -> Iterator[Any]:
        states = [name for name, ours in _STATES.items() if state in (None, ours)]
        query: dict[str, object] = {"state": states, "sort": "-" * newest_first + "created_on", "pagelen": 50}
        if since:  # the filter names the states too, so it does not matter which of the two wins
            either = " OR ".join(f'state = "{name}"' for name in states)
            query["q"] = f"({either}) AND created_on >= {since}"
        return self._client.pages(self._pulls_path, query)

    def _commits(self, pull: Pull) -> tuple[list[Commit], tuple[str, ...]]:
        items = self._client.pages(f"{self._pulls_path}/{pull.number}/commits", {"pagelen": 50})
        return self._newest_first(commit(item["hash"], item["parents"], item["message"]) for item in items)

    def _diff(self, pull: Pull) -> Diff:
        path = f"{self._pulls_path}/{pull.number}"
        listed = map(_file, self._client.pages(f"{path}/diffstat"))
        return self._whole_diff(f"{path}/diff") or assemble(listed, self.name)

    def _issues(self, pull: Pull) -> list[Issue]:
        return []  # they live in Jira


def _file(item: Any) -> tuple[FileDiff, str]:
    old, new, status = text(item, "old", "path"), text(item, "new", "path"), _STATUSES.get(item["status"], "modified")
    added, removed = int(item["lines_added"] or 0), int(item["lines_removed"] or 0)
    old_path = old if status == "renamed" else ""
    return FileDiff(new or old, status, old_path, added=added, removed=removed, unavailable=bool(added or removed)), ""
