"""Pull requests on GitHub, GitLab, Bitbucket Cloud and Gitea, behind one interface: `Forge`."""

from difflore.sources.forges.addresses import Address, locate, remote_of
from difflore.sources.forges.errors import ForgeError, RateLimitError, ReadOnlyError
from difflore.sources.forges.forge import Forge, Issue, Pull, State
from difflore.sources.git import Repository

__all__ = [
    "Forge",
    "ForgeError",
    "Issue",
    "Pull",
    "RateLimitError",
    "ReadOnlyError",
    "State",
    "forge_of",
    "open_forge",
    "open_pull",
]


def open_forge(url: str) -> Forge:
    """Return the repository that a web address or a git remote names. Nothing is fetched yet."""
    return _forge(locate(url))


def open_pull(url: str) -> tuple[Forge, int]:
    """Return the repository and the number in a pull request's address. Nothing is fetched yet."""
    address = locate(url, pull=True)
    return _forge(address), address.number


def forge_of(repo: Repository) -> Forge:
    """Return the repository behind a clone's `upstream`, `origin` or else first remote."""
    if not (remote := remote_of(repo)):
        raise ForgeError("this repository has no remote, so its forge is unknown")
    return open_forge(remote)


def _forge(address: Address) -> Forge:
    """These imports bring the HTTP client, which reading an address does not need."""
    from difflore.sources.forges.bitbucket import Bitbucket
    from difflore.sources.forges.gitea import Gitea
    from difflore.sources.forges.github import GitHub
    from difflore.sources.forges.gitlab import GitLab

    kinds: dict[str, type[Forge]] = {"github": GitHub, "gitlab": GitLab, "bitbucket": Bitbucket, "gitea": Gitea}
    return kinds[address.site.kind](address.site, address.path)
