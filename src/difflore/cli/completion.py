"""`difflore completion`. The script lists everything, so pressing Tab starts no Python."""

import argparse

import shtab

from difflore.cli.main import COMMANDS, command_parser, global_options

_PATHS = {
    **dict.fromkeys(("FILE", "PATH", "RECIPE", "SET", "SOURCE", "TARGET"), shtab.FILE),
    **dict.fromkeys(("BUNDLE", "DIR", "DUMPS", "REPO"), shtab.DIRECTORY),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shell", type=str.lower, choices=("bash", "zsh", "fish", "powershell"), help="the shell that will read it"
    )


def run(args: argparse.Namespace) -> None:
    print(shtab.complete(_every_command(), args.shell))


def _every_command() -> argparse.ArgumentParser:
    top = global_options()
    commands = top.add_subparsers()
    parsers = [
        commands.add_parser(name, help=summary, parents=[command_parser(name)], add_help=False)
        for name, summary in COMMANDS.items()
    ]
    for action in (action for parser in (top, *parsers) for action in parser._actions):
        if paths := _PATHS.get(str(action.metavar or action.dest.upper())):
            action.complete = paths  # type: ignore[attr-defined]
    return top
