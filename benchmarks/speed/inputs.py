"""Scratch clones, generated changes and generated histories. The user's clone is only read."""

import os
import subprocess
import tempfile
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

SMALL_FILE, LARGE_FILE = 25, 320  # functions, which make 2 KB and 25 KB
CHANGE = "generated-change"
_VERBS = ("Fix", "Add", "Rename", "Document", "Test", "Speed up", "Change")


def output(folder: Path, *command: object, stdin: str = "") -> str:
    """Run a command that is not timed."""
    done = subprocess.run(list(map(str, command)), cwd=folder, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def isolate(scratch: Path) -> None:
    """Keep the user's own git and difflore settings out of every process that starts from now on."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "DIFFLORE_"))]:
        del os.environ[name]
    (settings := scratch / "gitconfig").write_text("[user]\nname = Author One\nemail = one@example.com\n")
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(settings),
        GIT_CONFIG_NOSYSTEM="1",
        XDG_CONFIG_HOME=str(scratch / "config"),
        XDG_STATE_HOME=str(scratch / "state"),
    )


class Inputs:
    """With `quick`, every size is tiny."""

    def __init__(self, source: Path, scratch: Path, *, quick: bool) -> None:
        self.source, self.scratch, self.quick = source, scratch, quick
        self._line = output(source, "git", "rev-list", "--first-parent", "--reverse", "HEAD").split()
        self.head = self._line[-1]

    def tenfold(self, usual: int, quick: int = 2) -> tuple[int, int]:
        size = quick if self.quick else usual
        return size, size * 10

    def commits(self, usual: int, quick: int = 2) -> tuple[int, int]:
        """Two sizes, made smaller if the first-parent history is too short for them."""
        size = min(self.tenfold(usual, quick)[0], (len(self._line) - 1) // 10)
        if not size:
            raise ValueError("the clone has fewer than 11 first-parent commits")
        return size, size * 10

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def file(self, name: str, text: str) -> Path:
        (path := self.folder() / name).write_bytes(text.encode())
        return path

    def clone(self, head: str = "") -> Path:
        """A new clone with an index but no files checked out, which borrows the objects."""
        folder = self.folder()
        output(folder, "git", "clone", "--quiet", "--shared", "--no-checkout", "--", self.source, ".")
        output(folder, "git", "remote", "remove", "origin")
        output(folder, "git", "update-ref", "HEAD", head or self.head)
        output(folder, "git", "read-tree", "HEAD")
        return folder

    @cached_property
    def stages(self) -> dict[int, Path]:
        """By their number of commits: a clone as it stood with a tenth of its history, and the whole."""
        whole = self._line[:100][-1] if self.quick else self.head
        tenth = self._line[bisect_left(self._line, self._count(whole) / 10, key=self._count)]
        return {self._count(head): self.clone(head) for head in (tenth, whole)}

    def _count(self, head: str) -> int:
        return int(output(self.source, "git", "rev-list", "--count", head))

    def staged(self, files: int, functions: int) -> Path:
        """A new clone with generated source staged. The same change is a commit on the branch `CHANGE`."""
        folder = self.clone()
        (package := folder / "generated_loaders").mkdir()
        for file in range(files):
            code = "def load_{0}_{1}(path):\n    return parse(read(path), limit={1}, strict=True)\n\n\n"
            (package / f"module_{file}.py").write_text("".join(code.format(file, n) for n in range(functions)))
        output(folder, "git", "add", "--force", package)
        tree = output(folder, "git", "write-tree").strip()
        commit = output(folder, "git", "commit-tree", tree, "-p", "HEAD", "-m", "Load each kind of file strictly")
        output(folder, "git", "branch", CHANGE, commit.strip())
        return folder

    def records(self, count: int) -> list[dict[str, str]]:
        """The newest first-parent commits, as records."""
        log = output(self.source, "git", "log", "--first-parent", "-p", f"-{count}", "--format=%x00%x01%B%x00%x02")
        parts = (each.split("\0\2") for each in log.split("\0\1")[1:])
        return [{"message": message, "diff": _cut(diff.lstrip("\n"))} for message, diff in parts]

    def made_up(self, commits: int) -> Path:
        """A repository whose commits each rewrite the 40 lines of one file."""
        script = []
        for n in range(commits):
            message = f"{_VERBS[n % len(_VERBS)]} the total of order {n}"
            code = "".join(f"def total_{k}(items):\n    return sum(items) * {n + k}  # net\n" for k in range(20))
            script.append(
                f"commit refs/heads/main\ncommitter Author One <one@example.com> {1_500_000_000 + 3600 * n} +0000\n"
                f"data {len(message)}\n{message}\nM 100644 inline shop/part{n % 50}.py\ndata {len(code)}\n{code}\n"
            )
        folder = self.folder()
        output(folder, "git", "init", "--quiet", "--initial-branch=main")
        output(folder, "git", "fast-import", "--quiet", stdin="".join(script))
        return folder


def _cut(diff: str) -> str:
    """Keep the whole files that fit well inside a request. JSON may not hold a NUL."""
    return (diff if len(diff) <= 100_000 else diff[: diff.rfind("\ndiff --git ", 0, 100_000) + 1]).replace("\0", "")
