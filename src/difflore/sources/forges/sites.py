"""The servers that the environment names, and the one token that each may see.

Only the user's environment counts: neither an address nor a repository's settings can send a token anywhere.
"""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from difflore.sources.forges.errors import ForgeError

_GITHUB, _GITLAB = "https://github.com", "https://gitlab.com"
_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_SELF_HOSTED = {
    "github": "GH_HOST and GH_ENTERPRISE_TOKEN",
    "gitlab": "GITLAB_HOST and GITLAB_TOKEN",
    "gitea": "GITEA_HOST and GITEA_TOKEN",
}
_ROOT = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::[1-9]\d{0,4})?(?:/[\w.~-]+)*", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Site:
    """A server. `variables` names what to set for it to get a token."""

    kind: str
    web: str
    api: str
    variables: str
    authorization: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.web).netloc


def self_hosted(kind: str, web: str, token: str = "") -> Site:
    return Site(kind, web, web + _API_PATHS[kind], _SELF_HOSTED[kind], _bearer(token))


def known_sites() -> list[Site]:
    """The sites that the environment names, then the public ones. The first with a given host is the one to use."""
    gitlab = _root("GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL") or _GITLAB
    token = _first("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN")
    sites = []
    if gitea := _root("GITEA_HOST", "GITEA_SERVER_URL"):
        sites.append(self_hosted("gitea", gitea, _first("GITEA_TOKEN")))
    if gitlab != _GITLAB:
        sites.append(self_hosted("gitlab", gitlab, token))
    return [
        *sites,
        *_github_sites(),
        Site("gitlab", _GITLAB, f"{_GITLAB}/api/v4", "GITLAB_TOKEN", _bearer(token if gitlab == _GITLAB else "")),
        _bitbucket(),
        self_hosted("gitea", "https://codeberg.org"),
    ]


def _github_sites() -> list[Site]:
    """As with `gh`, except that no token follows an address to a host that no variable names."""
    named, runner = _root("GH_HOST"), _root("GITHUB_SERVER_URL")
    # In a workflow, GITHUB_TOKEN belongs to the server that runs it.
    home = runner or (named if named.endswith(".ghe.com") else _GITHUB)
    sites = []
    for web in filter(None, (runner, named, _GITHUB)):
        hosted = web == _GITHUB or web.endswith(".ghe.com")
        token = _first("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN") if web == named and not hosted else ""
        token = token or (_first("GH_TOKEN", "GITHUB_TOKEN") if web == home else "")
        api = web.replace("://", "://api.") if hosted else web + _API_PATHS["github"]
        api = (_root("GITHUB_API_URL") if web == home else "") or api
        variables = "GH_TOKEN or GITHUB_TOKEN" if web == home or hosted else _SELF_HOSTED["github"]
        sites.append(Site("gitea" if api.endswith("/api/v1") else "github", web, api, variables, _bearer(token)))
    return sites


def _bitbucket() -> Site:
    email, api_token = _first("BITBUCKET_EMAIL"), _first("BITBUCKET_API_TOKEN")
    basic = f"Basic {b64encode(os.fsencode(f'{email}:{api_token}')).decode()}" if email and api_token else ""
    return Site(
        "bitbucket",
        "https://bitbucket.org",
        _root("BITBUCKET_API_URL") or "https://api.bitbucket.org/2.0",
        "BITBUCKET_ACCESS_TOKEN, or BITBUCKET_EMAIL and BITBUCKET_API_TOKEN",
        _bearer(_first("BITBUCKET_ACCESS_TOKEN", "BITBUCKET_TOKEN")) or basic,
    )


def _bearer(token: str) -> str:
    return f"Bearer {token}" if token else ""


def _first(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _root(*names: str) -> str:
    """The first of the variables that is set, as an address. A bare host means HTTPS."""
    for name in filter(_first, names):
        root = _first(name).rstrip("/")
        root = root if "://" in root else f"https://{root}"
        if not _ROOT.fullmatch(root):
            raise ForgeError(f"{name} must be a host or an address such as https://git.example.com, with no password")
        parts = urlsplit(root)
        return parts._replace(netloc=parts.netloc.lower().removesuffix(":443")).geturl()
    return ""
