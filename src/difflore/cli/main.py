"""The entry point: picks the command, imports only that one, and turns errors into exit codes.

A command's module has `add_arguments(parser)` and `run(args)`, which may return an exit code.
"""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from difflore import __version__
from difflore.cli.output import reader_left, standard_streams, warn
from difflore.errors import DiffloreError, UsageError

COMMANDS = {
    "label": "give the category and type of commits, pull requests and patches",
    "docs": "find the docs that changes outdated or left out",
    "message": "draft a commit message for the staged change, or for commits",
    "describe": "draft a pull request's title and description",
    "hook": "install or uninstall the hook that drafts a message at each commit",
    "notes": "write release notes from the history",
    "search": "find commits and pull requests in plain language",
    "learn": "fit a repository's own labels",
    "serve": "review and annotate in the browser, and serve an HTTP API",
    "mine": "turn clones and pull requests into a Parquet data set",
    "train": "train a model from a recipe",
    "evaluate": "score a model on a labelled set",
    "completion": "print the script that completes commands, options and files in a shell",
}

USAGE, FAILURE, INTERRUPTED = 2, 3, 130


def _add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-C", dest="folders", metavar="DIR", action="append", default=[], help="run as if started in DIR"
    )


def global_options() -> argparse.ArgumentParser:
    """What may come before a command."""
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="difflore",
        usage="difflore [-C DIR] COMMAND ...",
        description=f"Says what a code change is, offline.\n\ncommands:\n{listing}",
        epilog="For a command's own options: difflore COMMAND --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_folder(parser)
    parser.add_argument(
        "--version", action="version", version=f"difflore {__version__}", help="print the version and exit"
    )
    return parser


def _top_parser() -> argparse.ArgumentParser:
    parser = global_options()
    parser.add_argument("command", nargs="?", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("argv", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def command_parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"difflore {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        allow_abbrev=False,
    )
    _add_folder(parser)
    module = import_module(f"difflore.cli.{name}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def _run(argv: list[str]) -> int:
    parser = _top_parser()
    # Both a REMAINDER and intermixed parsing lose the `--` that ends the options.
    literal = argv[argv.index("--") :] if "--" in argv else []
    top = parser.parse_args(argv[: len(argv) - len(literal)])
    if not top.command:
        parser.print_help(sys.stderr)
        return USAGE
    command, words = command_parser(top.command), top.argv + literal
    args = (command.parse_args if literal else command.parse_intermixed_args)(words, argparse.Namespace(argv=words))
    for folder in filter(None, top.folders + args.folders):
        os.chdir(folder)
    status: int = args.run(args) or 0
    sys.stdout.flush()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    with standard_streams():
        status = _status_of(sys.argv[1:] if argv is None else list(argv))
    if argv is None:  # the process ends here, and collecting its garbage would take a tenth of a short run
        gc.freeze()
    return status


def _status_of(argv: list[str]) -> int:
    try:
        return _run(argv)
    except DiffloreError as error:
        warn(f"error: {error}")
        return USAGE if isinstance(error, UsageError) else FAILURE
    except OSError as error:
        if reader_left(error):  # the reader, such as `head`, has what it wanted
            return 0
        warn(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        return FAILURE
    except (MemoryError, RecursionError) as error:
        reason = "out of memory" if isinstance(error, MemoryError) else "the input is nested too deeply"
        warn(f"error: {reason}")
        return FAILURE
    except KeyboardInterrupt:
        return INTERRUPTED
