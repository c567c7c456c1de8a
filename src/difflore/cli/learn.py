"""`difflore learn`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json
from difflore.tasks.learn.judge import LabelScore
from difflore.tasks.learn.run import learn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a JSON Lines or CSV file of examples, or the URL of a repository with labelled pull requests "
        "(default: the commits that have a scope)",
    )
    parser.add_argument("--pulls", action="store_true", help="learn from the labelled pull requests of the remote")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with output.progress() as report:
        result = learn(args.source, pulls=args.pulls, report=report)
    if args.json:
        for score in result.labels:
            output.print_json(score)
    else:
        output.print_table(("label", "examples", "tested", "precision", "recall", "state"), map(_row, result.labels))
    rare = f"; {result.rare:,} more labels are too rare to try" if result.rare else ""
    output.warn(f"scored on the newest {result.tested:,} of {result.examples:,} examples{rare}")
    if result.incomplete:
        output.warning(f"{result.incomplete:,} examples lacked part of their diff")
    if result.path:
        on = sum(each.on for each in result.labels)
        output.warn(f"wrote {result.path} with {on} of {len(result.labels)} labels on; commit it to share them")
    else:
        output.warning("no label is predicted well enough, so nothing was written")


def _row(score: LabelScore) -> list[output.Cell]:
    shares = ("n/a" if share is None else f"{share:.0%}" for share in (score.precision, score.recall))
    state = (
        (f"{'on, applied' if score.apply else 'on'}: {score.reason}", "green")
        if score.on
        else (f"off: {score.reason}", "dim")
    )
    return [score.label, str(score.examples), str(score.tested), *shares, state]
