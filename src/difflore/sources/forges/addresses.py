"""Web addresses and git remotes, to a site, a repository and a pull request's number."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from difflore.sources.forges.errors import ForgeError
from difflore.sources.forges.sites import Site, known_sites, self_hosted
from difflore.sources.git import Repository

# A user and password are matched only to be dropped.
_URL = re.compile(
    r"(?:(?P<scheme>https?|ssh|git|git\+ssh)://(?:[^/?#\\]*@)?(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?P<port>:\d{1,5})?/"
    r"|(?:[^/@:]+@)?(?P<scp>[\w.-]{2,}):(?!//)/?)(?P<path>[^?#]*)(?:[?#].*)?",
    re.ASCII | re.IGNORECASE,
)
_PULL = r"(?P<path>[^/]+/.+?)/{}/(?P<number>[1-9][0-9]{{0,8}})(?:\.diff|\.patch|/.*)?"
_PULLS = [  # GitLab's comes first, since a subgroup may be named "pull"
    re.compile(_PULL.format(words)) for words in ("(?:-/)?(?P<word>merge_requests)", "(?P<word>pulls?|pull-requests)")
]
_PATH = re.compile(r"(?!.*(?:^|/)\.+(?:/|$))[\w.+~-]+(?:/[\w.+~-]+)+", re.ASCII)
_KIND_OF_WORD = {"pull": "github", "merge_requests": "gitlab", "pulls": "gitea", "pull-requests": "bitbucket"}
_KIND_IN_HOST = {
    "github": "github",
    ".ghe.com": "github",
    "gitlab": "gitlab",
    "gitea": "gitea",
    "forgejo": "gitea",
    "bitbucket": "bitbucket",
}


@dataclass(frozen=True, slots=True)
class Address:
    """`path` is `owner/name`, with more groups on GitLab. `number` is 0 for the repository itself."""

    site: Site
    path: str
    number: int = 0


def locate(url: str, *, pull: bool = False) -> Address:
    """Read an address. With `pull`, it must be a pull request's."""
    shown = re.sub(r"(?<=://).*@|[?#].*", "", url, flags=re.DOTALL)[:200]
    wanted = "a pull request, such as https://github.com/OWNER/NAME/pull/1" if pull else "a repository on a forge"
    wrong = ForgeError(f"{shown} is not the address of {wanted}")
    if not (parts := _URL.fullmatch(url.strip())):
        raise wrong
    path = parts["path"].strip("/")
    found = next(filter(None, (each.fullmatch(path) for each in _PULLS)), None)
    if pull and not found:
        raise wrong
    path = found["path"] if found else path.partition("/-/")[0].removesuffix(".git")
    site = _site(parts, found["word"] if found else "")
    path = _within(site.web, path)
    if site.kind != "gitlab" and not found:
        path = "/".join(path.split("/")[:2])
    if not _PATH.fullmatch(path) or (site.kind != "gitlab" and path.count("/") > 1):
        raise wrong
    return Address(site, path, int(found["number"]) if found else 0)


def remote_of(repo: Repository) -> str:
    """The address of a clone's `upstream`, `origin` or else first remote; "" if it has none."""
    names = sorted(repo.run("remote").split(), key=lambda name: (name != "upstream", name != "origin"))
    return (repo.ask("remote", "get-url", "--", names[0]) or "") if names else ""


def home_page(remote: str) -> tuple[str, str] | None:
    """A repository's web address, without credentials, and its kind of forge, or "" where that is unknown."""
    if not (parts := _URL.fullmatch(remote.strip())):
        return None
    site, web = None, _web(parts)
    web = web if _is_web(parts) else web.replace("://ssh.", "://")
    with suppress(ForgeError):  # a wrong variable is an error only once a forge is asked
        site = _known_site(parts)
    web, kind = (site.web, site.kind) if site else (web, _kind_in(web))
    path = _within(web, parts["path"].strip("/").removesuffix(".git"))
    is_alias = parts["scp"] and "." not in parts["scp"] and not site  # only the user's SSH settings know its host
    return None if is_alias or not _PATH.fullmatch(path.replace("%", "_")) else (f"{web}/{path}", kind)


def _site(parts: re.Match[str], word: str) -> Site:
    if site := _known_site(parts):
        return site
    web = _web(parts)
    host, kind = web.partition("://")[2], _KIND_OF_WORD.get(word) or _kind_in(web)
    if kind == "bitbucket":
        raise ForgeError(f"{host} looks like Bitbucket Data Center; only Bitbucket Cloud is supported")
    if not kind:
        raise ForgeError(f"cannot tell which forge {host} is; name it in GH_HOST, GITLAB_HOST or GITEA_HOST")
    return self_hosted(kind, web)


def _known_site(parts: re.Match[str]) -> Site | None:
    """A known site keeps its own scheme, so an `http://` address cannot send a token in the clear."""
    host = _web(parts).partition("://")[2]
    for site in known_sites():
        own = site.host if _is_web(parts) else re.sub(r":\d+$", "", site.host)
        if host in (own, f"www.{own}", f"ssh.{own}", f"altssh.{own}"):
            return site
    return None


def _is_web(parts: re.Match[str]) -> bool:
    return (parts["scheme"] or "").lower().startswith("http")


def _web(parts: re.Match[str]) -> str:
    """The server as the address alone tells it. An SSH port says nothing of the web's."""
    name = (parts["host"] or parts["scp"]).lower()
    if not _is_web(parts):
        return f"https://{name}"
    return f"{parts['scheme'].lower()}://{name}{parts['port'] or ''}".removesuffix(":443")


def _kind_in(web: str) -> str:
    return next((kind for mark, kind in _KIND_IN_HOST.items() if mark in web), "")


def _within(web: str, path: str) -> str:
    """A server may live in a folder of its host."""
    return path.removeprefix(f"{urlsplit(web).path[1:]}/")
