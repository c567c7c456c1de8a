"""Gitea and Forgejo, where they differ from GitHub."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

from difflore.diffs.patch import Diff
from difflore.sources.forges.client import MAX_PAGES
from difflore.sources.forges.errors import ForgeError
from difflore.sources.forges.forge import LabelEvent, Pull, text
from difflore.sources.forges.github import GitHub
from difflore.sources.git import Commit


class Gitea(GitHub):
    name = "Gitea"
    _PULL_PAGE = "pulls"
    _HEADERS: ClassVar[dict[str, str]] = {}
    _FULL_PAGES: ClassVar[dict[str, int]] = {"limit": 50}

    def exclusive_scope(self, label: str) -> str:
        return label.rpartition("/")[0] if self._by_name.get(label, {}).get("exclusive") else ""

    @cached_property
    def _by_name(self) -> dict[str, Any]:
        with self._reading():
            return {item["name"]: item for item in self._labels()}

    def _order(self, newest_first: bool) -> dict[str, str]:
        return {} if newest_first else {"sort": "oldest"}

    def _commits(self, pull: Pull) -> tuple[list[Commit], tuple[str, ...]]:
        items = self._pages(f"{self._pulls_path}/{pull.number}/commits", {"files": False, "verification": False})
        return self._newest_first(map(self._commit, items))

    def _diff(self, pull: Pull) -> Diff:
        path = f"{self._pulls_path}/{pull.number}"
        return self._whole_diff(f"{path}.diff") or self._listed_diff(path)

    def _numbered(self, path: str) -> Iterator[Any]:
        """Some lists name no next page."""
        for page in count(1):
            if page > MAX_PAGES:
                raise ForgeError(f"{self.site.host} sent pages without end")
            if not (items := self._client.get(path, {**self._FULL_PAGES, "page": page})):
                return
            yield from items

    def _labels(self) -> Iterator[Any]:
        yield from self._numbered(f"{self._root}/labels")
        try:
            yield from self._numbered(f"/orgs/{self.path.partition('/')[0]}/labels")
        except ForgeError as error:
            if error.status not in (403, 404):  # the owner is a person, or the token may not see the organisation
                raise

    def _label_key(self, name: str) -> str:
        with self._reading():
            return str(int(self._by_name[name]["id"]))

    def _label_events(self, number: int) -> Iterator[LabelEvent]:
        for item in self._client.get(f"{self._root}/issues/{number}/timeline") or ():
            if item["type"] == "label":
                yield LabelEvent(text(item, "label", "name"), item["body"] == "1", text(item, "user", "login"))

    def _account(self) -> str:
        return text(self._client.get("/user")["login"])
