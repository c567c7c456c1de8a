"""`difflore mine`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json, positive
from difflore.training.mine import mine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repos", nargs="*", metavar="REPO", help="a clone's folder")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the data set to start or add to")
    parser.add_argument("--repositories", metavar="FILE", help="a table with repo, and optionally split and head")
    parser.add_argument("--clones", metavar="DIR", default=".", help="the folder that holds the table's repositories")
    parser.add_argument("--labels", metavar="FILE", help="a table with sha and type; it wins over prefixes")
    parser.add_argument("--limit", type=positive, metavar="N", help="the newest N commits of each, and labelled ones")
    parser.add_argument(
        "--dev-share", type=float, default=0.1, metavar="X", help="share of REPOs in dev (default: 0.1)"
    )
    parser.add_argument("-j", "--jobs", type=positive, metavar="N", help="processes (default: one a core)")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with output.progress() as progress:
        report = mine(
            *args.repos,
            output=args.output,
            repositories=args.repositories,
            clones=args.clones,
            labels=args.labels,
            limit=args.limit,
            dev_share=args.dev_share,
            jobs=args.jobs,
            progress=progress,
        )
    if report.incomplete:
        output.warn(f"warning: the clones lack part of {report.incomplete:,} changes; see the 'incomplete' column")
    if args.json:
        output.print_json(report)
    else:
        output.print_text(
            f"Read {report.commits:,} commits and dropped {report.duplicates:,} duplicates. "
            f"{args.output} holds {report.rows:,} changes."
        )
    report.raise_failures()
