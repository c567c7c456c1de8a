"""Addresses on the forge that a repository's remote points to. Nothing is fetched."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from difflore.sources.git import Repository

_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?/|(?:[^/@]+@)?(?P<scp>[\w-]+\.[\w.-]+):/?)"
    r"(?P<path>[\w.~%-]+(?:/[\w.~%-]+?)+)(?:\.git)?/?"
)
# Paths to a pull request, an issue, a commit and a comparison. Gitea and Forgejo accept GitHub's.
_GITHUB = ("pull/{}", "issues/{}", "commit/{}", "compare/{0}...{1}")
_PATHS = {
    "gitlab": ("-/merge_requests/{}", "-/issues/{}", "-/commit/{}", "-/compare/{0}...{1}"),
    "bitbucket": ("pull-requests/{}", "issues/{}", "commits/{}", "branches/compare/{1}%0D{0}"),
}


def web_url(repo: Repository) -> str | None:
    """The web address of `upstream`, `origin` or else the first remote, without any credentials."""
    names = sorted(repo.run("remote").split(), key=lambda name: (name != "upstream", name != "origin"))
    match = _REMOTE.fullmatch(repo.ask("remote", "get-url", "--", names[0]) or "") if names else None
    if not match:
        return None
    if match["scheme"] in ("http", "https"):
        return f"{match['scheme']}://{match['host']}{match['port'] or ''}/{match['path']}"
    return f"https://{(match['host'] or match['scp']).removeprefix('ssh.')}/{match['path']}"


@dataclass(frozen=True, slots=True)
class Links:
    """Each method returns Markdown: a link, or without an address, the bare reference."""

    url: str | None

    def pull(self, number: int) -> str:
        return self._link(f"{'!' if self._forge == 'gitlab' else '#'}{number}", 0, str(number))

    def issue(self, number: int) -> str:
        return self._link(f"#{number}", 1, str(number))

    def commit(self, id_: str) -> str:
        return self._link(id_[:7], 2, id_)

    def comparison_url(self, old: str | None, new: str) -> str | None:
        return self._address(3, old, new) if self.url and old else None

    @property
    def _forge(self) -> str:
        host = (self.url or "").partition("://")[2].partition("/")[0]
        return next((name for name in _PATHS if name in host), "github")

    def _link(self, text: str, kind: int, part: str) -> str:
        return f"[{text}]({self._address(kind, part)})" if self.url else text

    def _address(self, kind: int, *parts: str) -> str:
        return f"{self.url}/{_PATHS.get(self._forge, _GITHUB)[kind].format(*(quote(part) for part in parts))}"
