"""The only module that runs git. It uses plumbing commands, so users' display settings do not matter."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Thread

from difflore.errors import GitError
from difflore.files import StrPath

MAX_MESSAGE_LENGTH = 2**20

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
        # Like git's output, its arguments and input are UTF-8 whatever the locale.
        command = [b"git", b"-C", os.fsencode(self.path), *map(_encode, args)]
        lines, said = _encode("".join(f"{line}\n" for line in feed)), list[bytes]()
        reader, writer = os.pipe()
        with io.TextIOWrapper(io.BufferedReader(io.FileIO(reader)), "utf-8", "replace", "\n") as output:
            try:
                process = Popen(command, stdin=PIPE, stdout=writer, stderr=PIPE, env=os.environ | _ENVIRONMENT)
            except FileNotFoundError as error:
                raise GitError("git is not installed, or not on the PATH") from error
            finally:
                os.close(writer)
            # Pipes and a thread, not temporary files, so that reading a repository needs no room on any disk.
            talker = Thread(target=lambda: said.append(process.communicate(lines)[1]), daemon=True)
            try:
                talker.start()
                yield output
            except BaseException:
                process.kill()
                raise
        talker.join()
        if process.returncode:
            raise GitError(_reason(b"".join(said).decode(errors="replace"), process.returncode))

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
        """Return where git keeps `name` (`hooks`, `config`), also in a worktree or submodule."""
        return self._path_from("--git-path", name)

    def cache_folder(self) -> Path:
        """Return where difflore keeps what it can work out again. All worktrees share it."""
        return self._common_folder / "difflore"

    @cached_property
    def _common_folder(self) -> Path:
        return self._path_from("--git-common-dir")

    def _path_from(self, *options: str) -> Path:
        with self.stream("rev-parse", *options) as output:
            return self.path / os.fsdecode(bytes(output.buffer.read()).removesuffix(b"\n"))

    @cached_property
    def root(self) -> Path | None:
        """The top of the work tree; None in a bare repository or outside any."""
        inside, _, top = (self.ask("rev-parse", "--is-inside-work-tree", "--show-cdup") or "").partition("\n")
        return self.path / top if inside == "true" else None

    @cached_property
    def shallow_edge(self) -> frozenset[str]:
        """The commits of a shallow clone whose parents were cut off. Git shows them as roots."""
        listing = self._common_folder / "shallow"
        ids = listing.read_text("ascii", "replace").split() if listing.exists() else []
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
            fields = _fields(output)
            for id_, parents, author, date, message in zip(*[fields] * 5, strict=False):
                yield Commit(id_.lstrip(), tuple(parents.split()), author, date, message.strip())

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


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _fields(output: io.TextIOWrapper) -> Iterator[str]:
    """Yield each field that a NUL ends, cut to the length of the longest message."""
    unfinished = ""
    while chunk := output.read(8192):
        first, *others = chunk.split("\0")
        unfinished += first[: MAX_MESSAGE_LENGTH - len(unfinished)]
        if others:
            yield unfinished
            *whole, unfinished = others
            yield from whole


def _reason(stderr: str, status: int) -> str:
    lines = [line for line in stderr.splitlines() if line.strip()]
    fatal = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return next(iter(fatal or lines), f"git exited with status {status}")
