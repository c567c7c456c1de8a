"""The `prepare-commit-msg` hook: putting it in place, taking it out, and the work that it does."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import DiffloreError
from difflore.files import StrPath, replacing
from difflore.sources.git import Repository

if TYPE_CHECKING:
    from difflore.tasks.message import Message

NAME = "prepare-commit-msg"

_SIGNATURE = re.compile(rb"#!/bin/sh\r?\n# difflore hook, format \d")
_SCISSORS = b" ------------------------ >8 ------------------------"
_TRAILER = re.compile(rb"[A-Za-z][\w-]*: \S")


def install_hook(repo: StrPath = ".") -> Path:
    """Install the hook where git looks for it, or renew it, and return its path. Another tool's hook is an error."""
    path = _hook_path(repo)
    if os.path.lexists(path) and not _is_ours(path):
        raise DiffloreError(
            f"{path} belongs to another tool and was left alone; to use both, add this line to it: "
            'difflore hook run "$@" || true'
        )
    script = Path(__file__).with_name(f"{NAME}.sh").read_text(encoding="utf-8")
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(os.fsencode(script.replace("@PYTHON@", shlex.quote(sys.executable))))
        path.chmod(0o755)
    except OSError as error:
        raise DiffloreError(f"cannot write {path}: {error.strerror}") from error
    return path


def uninstall_hook(repo: StrPath = ".") -> Path | None:
    """Remove the hook and return its path, or None if it was not installed. Another tool's hook stays."""
    path = _hook_path(repo)
    if not _is_ours(path):
        return None
    path.unlink()
    return path


def _hook_path(repo: StrPath) -> Path:
    return Repository(repo).git_path("hooks").resolve() / NAME


def _is_ours(path: Path) -> bool:
    return path.is_file() and bool(_SIGNATURE.match(path.read_bytes()))


def run_hook(file: StrPath, source: str = "", *, repo: StrPath = ".") -> "Message | None":
    """Put a draft at the top of git's message file, unless it holds a message. `source` is as git gives it."""
    # Without an editor, git would keep a template's comments in the message.
    if (source and (source != "template" or os.environ.get("GIT_EDITOR") == ":")) or os.environ.get("DIFFLORE_SKIP"):
        return None
    git = Repository(repo)
    path = git.path / file
    existing = path.read_bytes()  # bytes: after `commit -v`, it holds a diff in any encoding
    comment = _comment_start(git)
    if _has_message(existing, comment.encode()) or git.ask("diff-index", "--cached", "--quiet", "HEAD", "--") == "":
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


def _has_message(text: bytes, comment: bytes) -> bool:
    """Comments, what lies below the scissors, and the trailers that `commit -s` adds are not a message."""
    lines = text.partition(comment + _SCISSORS)[0].splitlines()
    return any(
        line.strip() and not line.startswith(comment) and not (number and _TRAILER.match(line))
        for number, line in enumerate(lines)
    )
