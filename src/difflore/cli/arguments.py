"""Arguments that several commands share."""

import argparse
from collections.abc import Iterator

from difflore.sources.targets import STAGED, Records, Target


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")


def add_targets(parser: argparse.ArgumentParser, default: str, range_is: str = "each change") -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"a revision, A..B ({range_is}), A...B (one pull request), a patch file, "
        f"or - for a patch on stdin (default: {default})",
    )
    parser.add_argument("--staged", action="store_true", help="the staged change")
    parser.add_argument(
        "--records",
        metavar="FILE",
        action="append",
        default=[],
        help="JSON Lines with any of id, title, body, commits and diff",
    )


def targets_of(args: argparse.Namespace) -> Iterator[Target]:
    """Yield the targets in the order that they were typed, which argparse forgets between options."""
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
