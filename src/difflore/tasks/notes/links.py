"""Addresses on the forge that a repository's remote points to. Nothing is fetched."""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from difflore.sources.forges.addresses import home_page, remote_of
from difflore.sources.git import Repository

# Paths to a pull request, an issue, a commit and a comparison.
_GITHUB = ("pull/{}", "issues/{}", "commit/{}", "compare/{0}...{1}")
_PATHS = {
    "gitea": ("pulls/{}", *_GITHUB[1:]),
    "gitlab": ("-/merge_requests/{}", "-/issues/{}", "-/commit/{}", "-/compare/{0}...{1}"),
    "bitbucket": ("pull-requests/{}", "issues/{}", "commits/{}", "branches/compare/{1}%0D{0}"),
}


def web_url(repo: Repository) -> str | None:
    """The web address of `upstream`, `origin` or else the first remote, without any credentials."""
    page = home_page(remote_of(repo))
    return page[0] if page else None


@dataclass(frozen=True, slots=True)
class Links:
    """Each method returns Markdown: a link, or without an address, the bare reference."""

    url: str | None

    def pull(self, number: int) -> str:
        return self._link(f"{'!' if _kind(self.url) == 'gitlab' else '#'}{number}", 0, str(number))

    def issue(self, number: int) -> str:
        return self._link(f"#{number}", 1, str(number))

    def commit(self, id_: str) -> str:
        return self._link(id_[:7], 2, id_)

    def comparison_url(self, old: str | None, new: str) -> str | None:
        return self._address(3, old, new) if self.url and old else None

    def _link(self, text: str, kind: int, part: str) -> str:
        return f"[{text}]({self._address(kind, part)})" if self.url else text

    def _address(self, kind: int, *parts: str) -> str:
        return f"{self.url}/{_PATHS.get(_kind(self.url), _GITHUB)[kind].format(*(quote(part) for part in parts))}"


@lru_cache(maxsize=8)  # asked for each link, and it reads the environment
def _kind(url: str | None) -> str:
    page = home_page(url or "")
    return page[1] if page else ""
