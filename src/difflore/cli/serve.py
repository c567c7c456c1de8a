"""`difflore serve`"""

import argparse
from contextlib import suppress
from typing import TYPE_CHECKING

from difflore.errors import UsageError, needs_extra
from difflore.sources.targets import Records
from difflore.web.server import HOST, PORT, TOKEN_VARIABLE, serve

if TYPE_CHECKING:
    from difflore.tasks.annotations.sources import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("range", nargs="?", metavar="RANGE", help="A..B, or one revision for all its history (default: HEAD)")
    add("--records", metavar="FILE", help="review this JSON Lines file in place of the history")
    add("--dataset", metavar="DIR", help="review this data set, made by difflore mine, in place of the history")
    add("--port", type=int, default=PORT, metavar="N", help=f"the port; 0 picks a free one (default: {PORT})")
    add(
        "--host",
        default=HOST,
        metavar="ADDRESS",
        help=f"where to listen; beyond loopback, set {TOKEN_VARIABLE} (default: {HOST})",
    )


def run(args: argparse.Namespace) -> None:
    with suppress(KeyboardInterrupt):  # the ordinary way to stop a server
        serve(_source(args), host=args.host, port=args.port, ready=_announce)


def _source(args: argparse.Namespace) -> "str | Records | Source":
    if sum(each is not None for each in (args.range, args.records, args.dataset)) > 1:
        raise UsageError("choose one of RANGE, --records and --dataset")
    if args.dataset is not None:
        with needs_extra("mine"):
            from difflore.training.dataset_source import DatasetSource
        return DatasetSource(args.dataset)
    return (args.range or "HEAD") if args.records is None else Records(args.records)


def _announce(url: str) -> None:
    print(f"Serving at {url} (Ctrl+C stops)", flush=True)
