"""`difflore hook`"""

import argparse
import os

from difflore.cli import output
from difflore.errors import UsageError
from difflore.files import as_typed
from difflore.tasks.hook import install_hook, run_hook, uninstall_hook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("install", "uninstall", "run"),
        help="add the hook to this repository, or remove it; run is what the hook itself calls",
    )
    parser.add_argument(
        "given", nargs="*", default=[], metavar="ARG", help="for run: git's arguments to prepare-commit-msg"
    )


def run(args: argparse.Namespace) -> None:
    if bool(args.given) != (args.action == "run"):
        raise UsageError(f"hook {args.action} takes {'no arguments' if args.given else 'the message file'}")
    if args.action == "install":
        output.print_text(as_typed(f"Installed {install_hook()}"))
    elif args.action == "uninstall":
        path = uninstall_hook()
        output.print_text(as_typed(f"Removed {path}") if path else "The hook is not installed.")
    else:
        _draft(*args.given[:2])


def _draft(file: str, source: str = "") -> None:
    try:
        draft = run_hook(file, source or os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", ""))
    except Exception as error:  # a failing hook would stop the commit
        output.warn(f"no draft: {error}")
    else:
        output.warn_incomplete("staged", draft.incomplete if draft else ())
