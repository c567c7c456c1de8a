"""The branch that a pull request from the current one would go into."""

from difflore.errors import DiffloreError
from difflore.sources.git import Repository
from difflore.sources.merges import is_long_lived

_USUAL = ("main", "master", "trunk", "default", "develop", "devel", "dev")


def default_branch(repo: Repository) -> str:
    """Return the default branch's full ref: the remotes' copy nearest to HEAD, or with none, the local branch."""
    listing = repo.run("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = dict(line.partition(" ")[::2] for line in listing.split("\n"))
    current = repo.current_branch()
    declared = [_name(target) for ref, target in refs.items() if ref.endswith("/HEAD") and target]
    # A clone of someone's work tree takes whatever branch they were on for the default.
    declared = [name for name in declared if name != current or is_long_lived(name)]
    for name in (*declared, repo.ask("config", "init.defaultBranch"), *_USUAL):
        copies = [ref for ref in refs if ref and _name(ref) == name]
        if remote := [ref for ref in copies if ref.startswith("refs/remotes/")]:
            return min(remote, key=lambda ref: commits_ahead(repo, ref)) if remote[1:] else remote[0]
        if copies:
            return copies[0]
    raise DiffloreError("cannot tell which branch is the default; name it with --base")


def commits_ahead(repo: Repository, base: str) -> int:
    """How many commits HEAD has that `base`, a full ref or an id, lacks."""
    return int(repo.run("rev-list", "--count", "HEAD", f"^{base}", "--"))


def _name(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
