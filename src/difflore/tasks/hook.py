"""The `prepare-commit-msg` hook: putting it in place, taking it out, and the work that it does."""

import os
import re
import shlex
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import DiffloreError
from difflore.files import StrPath, replacing
from difflore.sources.git import Repository

if TYPE_CHECKING:
    from difflore.tasks.message import Message

NAME = "prepare-commit-msg"

_SIGNATURE = re.compile(rb"#!/bin/sh\r?\n# difflore hook, format \d")
_RELEASED = (0x1B967353,)  # the fingerprints of earlier formats
_NOTHING_STAGED = ("diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_SCISSORS = b" ------------------------ >8 ------------------------"
_TRAILER = re.compile(rb"[A-Za-z][\w-]*: \S")
_SIGN_OFF = re.compile(rb"Signed-off-by: ")


def install_hook(repo: StrPath = ".") -> Path:
    """Install the hook where git looks for it, or renew it, and return its path. Another tool's hook is an error."""
    path = _hook_path(repo)
    if os.path.lexists(path) and not _is_ours(path):
        raise DiffloreError(
            f"{path} belongs to another tool and was left alone; to use both, add this line to it: "
            'case "${2-}" in ""|template) difflore hook run "$@" || true ;; esac'
        )
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(_script().replace(b"@PYTHON@", os.fsencode(shlex.quote(sys.executable))))
        path.chmod(0o755)
    except OSError as error:
        raise DiffloreError(f"cannot write {path}: {error.strerror}") from error
    return path


def uninstall_hook(repo: StrPath = ".") -> Path | None:
    """Remove the hook and return its path, or None if it was not installed. Another tool's hook stays."""
    path = _hook_path(repo)
    if not _is_ours(path):
        return None
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise DiffloreError(f"cannot remove {path}: {error.strerror}") from error
    return path


def _hook_path(repo: StrPath) -> Path:
    return Repository(repo).git_path("hooks").resolve() / NAME


def _script() -> bytes:
    """The hook, with the line endings that a shell needs, however this package was checked out."""
    return Path(__file__).with_name(f"{NAME}.sh").read_text(encoding="utf-8").encode()


def _is_ours(path: Path) -> bool:
    """Whether difflore wrote the hook. One that someone has edited since is an error, so that the edit is not lost."""
    script = path.read_bytes() if path.is_file() else b""
    if not _SIGNATURE.match(script):
        return False
    if _fingerprint(script) not in (_fingerprint(_script()), *_RELEASED):
        raise DiffloreError(f"{path} was edited, or is from a newer difflore, and was left alone; delete it yourself")
    return True


def _fingerprint(script: bytes) -> int:
    return zlib.crc32(b" ".join(re.sub(rb"(?m)^python=.*", b"", script).split()))


def run_hook(file: StrPath, source: str = "", *, repo: StrPath = ".") -> "Message | None":
    """Put a draft at the top of git's message file, unless it holds a message. `source` is as git gives it."""
    # Without an editor, git would keep a template's comments in the message.
    if (source and (source != "template" or os.environ.get("GIT_EDITOR") == ":")) or os.environ.get("DIFFLORE_SKIP"):
        return None
    git = Repository(repo)
    path = git.path / file
    existing = path.read_bytes()  # bytes: after `commit -v`, it holds a diff in any encoding
    comment = _comment_start(git)
    if _has_message(existing, comment.encode(), _SIGN_OFF if source else _TRAILER) or git.ask(*_NOTHING_STAGED) == "":
        return None
    from difflore.tasks.message import message

    (draft,) = message(repo=repo)
    # Git drops a line that starts like a comment, as "#12 Fix the parser" does, but not an indented one.
    lines = [f" {line}" if line.startswith(comment) else line for line in draft.text.split("\n")]
    encoding = git.ask("config", "i18n.commitEncoding") or "utf-8"
    with replacing(path) as scratch:
        scratch.write_bytes("\n".join([*lines, "", ""]).encode(encoding, "replace") + existing.lstrip(b"\r\n"))
    return draft


def _comment_start(git: Repository) -> str:
    """Ask git, since the settings that name it differ between versions."""
    return git.run("stripspace", "--comment-lines", feed=["x"]).removesuffix(" x")


def _has_message(text: bytes, comment: bytes, trailer: re.Pattern[bytes]) -> bool:
    """Comments, what lies below the scissors, and the trailers that git adds are not a message."""
    lines = text.partition(comment + _SCISSORS)[0].splitlines()
    return any(
        line.strip() and not line.startswith(comment) and not (number and trailer.match(line))
        for number, line in enumerate(lines)
    )
