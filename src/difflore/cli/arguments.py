"""Arguments that several commands share."""

import argparse
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress

from difflore.cli.output import warning
from difflore.sources.targets import STAGED, Records, Target


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")


def add_apply(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--apply", action="store_true", help=f"{what}, for pull requests named by URL")
    parser.add_argument("--dry-run", action="store_true", help="show what --apply would change, and change nothing")


def add_targets(parser: argparse.ArgumentParser, default: str, range_is: str = "each change") -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"a revision, A..B ({range_is}), A...B (one pull request), a pull request's URL, a patch file, "
        f"or - for a patch on stdin (default: {default})",
    )
    parser.add_argument("--staged", action="store_true", help="read the staged change")
    parser.add_argument(
        "--records",
        metavar="FILE",
        action="append",
        default=[],
        help="read changes from JSON Lines with any of id, title, body, commits and diff",
    )


def _stdin_waits() -> bool:
    """Whether bytes wait in a file or a pipe on stdin. None are taken: they may be for a script around this command."""
    with suppress(OSError):
        status = os.fstat(0)
        if stat.S_ISFIFO(status.st_mode) and sys.platform != "win32":
            from fcntl import ioctl
            from termios import FIONREAD

            return any(ioctl(0, FIONREAD, bytes(4)))
        return stat.S_ISREG(status.st_mode) and status.st_size > 0
    return False


def targets_of(args: argparse.Namespace) -> Iterator[Target]:
    """Yield the targets in the order that they were typed, which argparse forgets between options."""
    if not (args.targets or args.records or args.staged) and _stdin_waits():
        warning("stdin is not read; to read a patch from it, name - as the target")
    named, records, words = list(args.targets), iter(args.records), iter(args.argv)
    for word in words:
        if word == "--":
            break
        if word == "--staged":
            yield STAGED
        elif word.partition("=")[0] == "--records":
            yield Records(next(records))
            if word == "--records":
                next(words)
        elif named[:1] == [word]:
            yield named.pop(0)
    yield from named
