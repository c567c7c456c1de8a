"""Web addresses and git remotes, to a site, a repository and a pull request's number."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from difflore.sources.forges.errors import ForgeError
from difflore.sources.forges.sites import Site, known_sites, self_hosted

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
_KIND_OF_WORD = {"pull": "github", "merge_requests": "gitlab", "pulls": "gitea"}
_KIND_IN_HOST = {"github": "github", ".ghe.com": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea"}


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
    path = path.removeprefix(f"{urlsplit(site.web).path[1:]}/")  # a server may live in a folder of its host
    if site.kind != "gitlab" and not found:
        path = "/".join(path.split("/")[:2])
    if not _PATH.fullmatch(path) or (site.kind != "gitlab" and path.count("/") > 1):
        raise wrong
    return Address(site, path, int(found["number"]) if found else 0)


def _site(parts: re.Match[str], word: str) -> Site:
    """A known site keeps its own scheme, so an `http://` address cannot send a token in the clear."""
    scheme, name = (parts["scheme"] or "ssh").lower(), (parts["host"] or parts["scp"]).lower()
    on_web = scheme.startswith("http")
    host = name + (parts["port"] or "").replace(":443", "", parts["port"] == ":443") if on_web else name
    for site in known_sites():
        own = site.host if on_web else re.sub(r":\d+$", "", site.host)
        if host in (own, f"www.{own}", f"ssh.{own}", f"altssh.{own}"):
            return site
    if word == "pull-requests":
        raise ForgeError(f"{host} looks like Bitbucket Data Center; only Bitbucket Cloud is supported")
    kind = _KIND_OF_WORD.get(word) or next((kind for mark, kind in _KIND_IN_HOST.items() if mark in name), None)
    if not kind:
        raise ForgeError(f"cannot tell which forge {host} is; name it in GH_HOST, GITLAB_HOST or GITEA_HOST")
    return self_hosted(kind, f"{scheme if on_web else 'https'}://{host}")
