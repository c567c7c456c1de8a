"""The only module that runs git. It uses plumbing commands, so users' display settings do not matter."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from difflore.errors import GitError
from difflore.files import StrPath

_COMMIT_FORMAT = "--format=%H%x00%P%x00%aN <%aE>%x00%aI%x00%B%x00"
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would otherwise reach for the network, one request a blob
    "GIT_LITERAL_PATHSPECS": "0",  # some editors run git, and so its hooks, with this on
    "GIT_DIFF_OPTS": "",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    message: str


class Repository:
    """A git repository, named by any folder inside it.

    With `headings`, hunks name their enclosing method and not just its class, which slows git by half.
    """

    def __init__(self, path: StrPath = ".", *, headings: bool = False) -> None:
        self.path = Path(path)
        self.headings = headings

    @contextmanager
    def stream(self, *args: str, feed: Iterable[str] = ()) -> Iterator[io.TextIOWrapper]:
        """Run git with the lines of `feed` as its input and yield its output, to be read to the end.

        Leaving the block raises GitError if git failed, however much it had printed by then.
        """
        env = os.environ | _ENVIRONMENT
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.writelines(f"{line}\n".encode() for line in feed)
            stdin.seek(0)
            command = ["git", "-C", os.fspath(self.path), *args]
            try:
                process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=env)
            except FileNotFoundError as error:
                raise GitError("git is not installed, or not on the PATH") from error
            with process:
                assert process.stdout
                try:
                    yield io.TextIOWrapper(process.stdout, encoding="utf-8", errors="replace", newline="\n")
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                stderr.seek(0)
                raise GitError(_reason(stderr.read().decode(errors="replace"), process.returncode))

    def run(self, *args: str, feed: Iterable[str] = ()) -> str:
        with self.stream(*args, feed=feed) as output:
            return output.read().removesuffix("\n")

    def ask(self, *args: str) -> str | None:
        """Run a command that answers "no" by failing."""
        try:
            return self.run(*args)
        except GitError:
            return None

    def git_path(self, name: str) -> Path:
        """Return where git keeps `name` (`hooks`, `shallow`), also in a worktree or submodule."""
        return self.path / self.run("rev-parse", "--git-path", name)

    def cache_folder(self) -> Path:
        """Return where difflore keeps what it can work out again. All worktrees share it."""
        return self.path / self.run("rev-parse", "--git-common-dir") / "difflore"

    @cached_property
    def root(self) -> Path | None:
        """The top of the work tree; None in a bare repository or outside any."""
        top = self.ask("rev-parse", "--show-cdup")
        inside = self.ask("rev-parse", "--is-inside-work-tree") == "true"
        return self.path / top if inside and top is not None else None

    @cached_property
    def shallow_edge(self) -> frozenset[str]:
        """The commits of a shallow clone whose parents were cut off. Git shows them as roots."""
        listing = self.git_path("shallow")
        ids = listing.read_text().split() if listing.exists() else []
        return frozenset(id_ for id_ in ids if self._had_parents(id_))

    def _had_parents(self, commit: str) -> bool:
        return "\nparent " in (self.ask("cat-file", "commit", commit) or "").partition("\n\n")[0]

    def find(self, revision: str) -> str | None:
        """Return the whole id of the commit that `revision` names, if any."""
        if "\0" in revision or revision.startswith("^"):
            return None
        # ":/text" searches messages, and would take a suffix as part of the text.
        peeled = revision if revision.startswith(":/") else f"{revision}^{{commit}}"
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", peeled)

    def resolve(self, revision: str) -> str:
        """Like `find`, with an error that says why the revision is unknown."""
        if commit := self.find(revision):
            return commit
        if self.shallow_edge:  # outside a repository, this raises git's own explanation
            raise GitError(f"unknown revision '{revision}' in this shallow clone; run git fetch --unshallow")
        if revision == "HEAD":
            raise GitError("the current branch has no commits yet")
        raise GitError(f"unknown revision '{revision}'")

    def log(self, *args: str, feed: Iterable[str] = ()) -> Iterator[Commit]:
        """Yield the commits that `git rev-list ARGS` selects. Revisions must be resolved ids."""
        options = ("--no-commit-header", "--encoding=UTF-8", _COMMIT_FORMAT)
        with self.stream("rev-list", *options, *args, "--", feed=feed) as output:
            record: list[str] = []
            for line in output:
                record.append(line)
                if line.endswith("\0\n") and (len(record) > 1 or line.count("\0") == 5):
                    id_, parents, author, date, message, _ = "".join(record).split("\0")
                    yield Commit(id_, tuple(parents.split()), author, date, message.strip())
                    record.clear()

    def commits(self, ids: Sequence[str]) -> list[Commit]:
        found = {commit.id: commit for commit in self.log("--no-walk", "--stdin", feed=ids)} if ids else {}
        return [found[id_] for id_ in ids]

    def present(self, ids: Iterable[str]) -> set[str]:
        """Return those of the object ids that this clone holds."""
        # Unlike cat-file, this does not stop at an object that a partial clone was promised.
        options = ("--objects", "--no-walk", "--ignore-missing", "--missing=allow-any", "--no-object-names")
        return set(self.run("rev-list", *options, "--filter=tree:0", "--stdin", feed=ids).split())

    def current_branch(self) -> str:
        return self.ask("symbolic-ref", "--quiet", "--short", "HEAD") or ""


def _reason(stderr: str, status: int) -> str:
    lines = [line for line in stderr.splitlines() if line.strip()]
    fatal = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return next(iter(fatal or lines), f"git exited with status {status}")
