"""GitLab, hosted or self-managed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from difflore.change import FileDiff, Status
from difflore.diffs.patch import Diff
from difflore.sources.forges.client import Query
from difflore.sources.forges.errors import ReadOnlyError
from difflore.sources.forges.file_lists import assemble
from difflore.sources.forges.forge import EditableForge, Issue, LabelEvent, Pull, State, commit, moment, text
from difflore.sources.git import Commit

_STATES: dict[str, State] = {"merged": "merged", "closed": "closed"}
_STATUSES: dict[str, Status] = {"new_file": "added", "deleted_file": "deleted", "renamed_file": "renamed"}


class GitLab(EditableForge):
    name = "GitLab"
    _PULL_PAGE = "-/merge_requests"

    def head_ref(self, pull: Pull) -> str:
        return f"refs/merge-requests/{pull.number}/head"

    def exclusive_scope(self, label: str) -> str:
        return label.rpartition("::")[0]

    def relabel(self, number: int, add: list[str], remove: list[str]) -> None:
        lists = {"add_labels": ",".join(add), "remove_labels": ",".join(remove)}  # no label's name has a comma
        self._client.write("PUT", f"{self._pulls_path}/{number}", {key: each for key, each in lists.items() if each})
        present = set(self.pull(number).labels)  # GitLab drops, without a word, what a role may not change
        if not present.issuperset(add) or present.intersection(remove):
            raise ReadOnlyError(f"the token may not label {self.pull_url(number)}", 403)

    def set_body(self, number: int, body: str) -> None:
        self._client.write("PUT", f"{self._pulls_path}/{number}", {"description": body})

    @property
    def _root(self) -> str:
        return f"/projects/{quote(self.path, safe='')}"

    @property
    def _pulls_path(self) -> str:
        return f"{self._root}/merge_requests"

    def _pages(self, path: str, query: Query | None = None) -> Iterator[Any]:
        return self._client.pages(path, {"per_page": 100, **(query or {})})

    def _pull(self, item: Any) -> Pull:
        state = _STATES.get(item["state"], "open")
        # A fast-forward leaves no commit of its own: the branch's last one lands.
        landed = text(item, "merge_commit_sha") or text(item, "squash_commit_sha") or text(item, "sha")
        return Pull(
            number=int(item["iid"]),
            url=self.pull_url(item["iid"]),
            title=text(item["title"]).strip(),
            body=text(item, "description"),
            state=state,
            author=text(item, "author", "username"),
            labels=tuple(map(text, item["labels"])),
            draft=bool(item.get("draft")),
            branch=text(item, "source_branch"),
            base_branch=text(item, "target_branch"),
            head=text(item, "sha"),
            base=text(item, "diff_refs", "base_sha"),
            merge_commit=landed if state == "merged" else "",
            created=moment(item["created_at"]),
            updated=moment(item["updated_at"]),
        )

    def _listing(self, state: State | None, since: str, newest_first: bool) -> Iterator[Any]:
        query = {"state": "opened" if state == "open" else state or "all", "order_by": "created_at"}
        query |= {"sort": "desc" if newest_first else "asc"} | ({"created_after": since} if since else {})
        return self._pages(self._pulls_path, query)

    def _commits(self, pull: Pull) -> tuple[list[Commit], tuple[str, ...]]:
        items = self._pages(f"{self._pulls_path}/{pull.number}/commits")
        return self._newest_first(commit(item["id"], item.get("parent_ids"), item["message"]) for item in items)

    def _diff(self, pull: Pull) -> Diff:
        path = f"{self._pulls_path}/{pull.number}"
        # Older servers answer 500 to pages of more than 30 diffs.
        diff = assemble(map(_file, self._pages(f"{path}/diffs", {"per_page": 30})), self.name)
        total = text(self._client.get(path), "changes_count")  # "1000+" past the server's limit
        if total.endswith("+") or int(total or 0) > len(diff.files):
            gap = f"GitLab listed only {len(diff.files):,} of its {total} files"
            diff = replace(diff, problems=(*diff.problems, gap))
        elif not (total or diff.files):
            diff = Diff(problems=("GitLab has no diff for it yet",))
        whole = self._whole_diff(f"{path}/raw_diffs") if diff.problems else None
        return whole if whole and len(whole.files) >= len(diff.files) + total.endswith("+") else diff

    def _issues(self, pull: Pull) -> Iterator[Issue]:
        for item in self._pages(f"{self._pulls_path}/{pull.number}/closes_issues"):
            if text(item, "web_url").lower().startswith(f"{self.url.lower()}/-/"):  # not another project or tracker
                labels = tuple(map(text, item["labels"]))
                yield Issue(int(item["iid"]), text(item["title"]), text(item, "description"), labels)

    def _labels(self) -> Iterator[Any]:
        return self._pages(f"{self._root}/labels")

    def _label_events(self, number: int) -> Iterator[LabelEvent]:
        items = self._pages(f"{self._pulls_path}/{number}/resource_label_events")
        for item in sorted(items, key=lambda item: item["id"]):
            yield LabelEvent(text(item, "label", "name"), item["action"] == "add", text(item, "user", "username"))

    def _account(self) -> str:
        return text(self._client.get("/user")["username"])


def _file(item: Any) -> tuple[FileDiff, str]:
    status: Status = next((status for key, status in _STATUSES.items() if item[key]), "modified")
    old_mode, new_mode = (text(item, key).lstrip("0") for key in ("a_mode", "b_mode"))
    hunks = item["diff"] or ""
    # Before 18.4 nothing marks a withheld diff, except that an edit has no lines.
    unmarked = "collapsed" not in item and not hunks and status != "renamed"
    unmarked = unmarked and (status != "modified" or old_mode == new_mode)
    file = FileDiff(
        text(item["new_path"]),
        status,
        text(item["old_path"]) if status == "renamed" else "",
        old_mode,
        new_mode,
        binary=hunks.startswith("Binary files "),
        unavailable=bool(item.get("collapsed") or item.get("too_large") or unmarked),
    )
    return file, hunks
