"""`difflore label`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json, add_targets, targets_of
from difflore.sources.git import Repository
from difflore.sources.targets import read_targets
from difflore.tasks.label import Label, label_changes

_COLOURS = {"fix-bugs": "red", "new-features": "green", "documentation": "blue", "non-functional": ""}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, "HEAD")
    parser.add_argument("--ignore-prefix", action="store_true", help="ask the model even where the author gave a type")
    parser.add_argument("--model", metavar="DIR", help="a classifier bundle to use in place of the shipped one")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    changes = read_targets(list(targets_of(args)) or ["HEAD"], Repository())
    rows, count = [], 0
    for result in label_changes(changes, ignore_prefix=args.ignore_prefix, model=args.model):
        count += 1
        output.warn_incomplete(result.id, result.incomplete)
        if args.json:
            output.print_json(result)
        else:
            rows.append(_row(result))
    if rows:
        output.print_table(("change", "category", "type", "sure", "title"), rows)
    elif not count:
        output.warn("no changes to label")


def _row(result: Label) -> list[output.Cell]:
    sure = f"{min(result.confidence, 0.99):.0%}" if result.source == "model" else result.source
    return [
        (output.short_id(result.id), "dim"),
        (result.category, _COLOURS[result.category]),
        result.type,
        (sure, "yellow" if result.confidence < 0.7 else ""),
        f"{result.title} (#{result.number})" if result.number else result.title,
    ]
