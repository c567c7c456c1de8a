"""Diffs written for a test, from a file's text before and after."""

import difflib

from difflore.diffs.account import account_of
from difflore.diffs.patch import parse_diff


def diff_of(path, old, new):
    """None stands for a file that does not exist."""
    sides = ("/dev/null" if old is None else f"a/{path}", "/dev/null" if new is None else f"b/{path}")
    lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), *sides, lineterm="")
    return "\n".join(lines) + "\n"


def account(*edits):
    """The account of (path, old, new) edits."""
    return account_of(parse_diff("".join(diff_of(*edit) for edit in edits)).files)
