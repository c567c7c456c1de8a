"""A passing clone of a GitHub repository, whose work tree is the default branch and never a pull request."""

import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from difflore.errors import GitError
from difflore.sources.forges import Forge
from difflore.sources.git import Repository

# The token is in the clone's own settings, where no list of processes shows it, and no redirect can take it along.
_SETTINGS = """\
[remote "origin"]
url = {url}.git
[core]
hooksPath = /dev/null
[credential]
helper =
[maintenance]
auto = false
[http]
followRedirects = false
lowSpeedLimit = 1
lowSpeedTime = 120
[http "{url}.git"]
extraHeader = {header}
"""


@contextmanager
def default_branch_clone(forge: Forge, *, history: bool) -> Iterator[Repository]:
    """Without `history`, it holds one commit."""
    token = forge.site.authorization.partition(" ")[2]
    header = f"Authorization: Basic {b64encode(f'x-access-token:{token}'.encode()).decode()}" if token else ""
    with TemporaryDirectory(prefix="difflore-") as folder:
        repo = Repository(folder)
        repo.run("init", "--quiet", "--template=")
        with repo.git_path("config").open("a", encoding="utf-8") as settings:
            settings.write(_SETTINGS.format(url=forge.url, header=header))
        try:
            _fetch(repo, "HEAD", *() if history else ("--depth=1",))
        except GitError as error:
            raise GitError(f"cannot fetch {forge.url}; does the token have 'contents: read'? {error}") from error
        repo.run("checkout", "--quiet", "--detach", "FETCH_HEAD")
        yield repo


def fetch_commits(repo: Repository, *ids: str) -> None:
    """Add commits and their history, without checking them out."""
    if not all(re.fullmatch(r"[0-9a-f]{40,64}", id_) for id_ in ids):
        raise GitError(f"cannot fetch '{' '.join(ids)}': not the id of a commit")
    _fetch(repo, *ids)


def fetch_branches_and_tags(repo: Repository) -> None:
    _fetch(repo, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")


def _fetch(repo: Repository, *what: str) -> None:
    repo.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", *what)
