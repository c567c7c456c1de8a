"""`difflore mine`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json, positive
from difflore.errors import UsageError
from difflore.training.mine import list_ghtorrent, mine

_MINING_ONLY = ("repos", "repositories", "labels", "limit", "min_message", "jobs", "wait")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repos", nargs="*", metavar="REPO", help="a clone's folder, or the URL of a repository or pull request")
    add("-o", "--output", required=True, metavar="DIR", help="the data set to start or add to")
    add("--repositories", metavar="FILE", help="a table with repo, and optionally split, head, sha or number")
    add("--clones", metavar="DIR", default=".", help="the folder that holds the table's repositories")
    add("--labels", metavar="FILE", help="a table with sha and type; it wins over prefixes")
    add("--limit", type=positive, metavar="N", help="only each repository's newest N changes, and labelled commits")
    add(
        "--active",
        type=positive,
        metavar="MONTHS",
        help="only repositories with a second person's review in the last MONTHS",
    )
    add("--min-message", type=positive, default=0, metavar="N", help="only messages of N characters or more")
    add(
        "--languages",
        default="",
        metavar="NAMES",
        help="only changes to files in these languages, such as python,java,c#",
    )
    add("--dev-share", type=float, metavar="X", help="share of REPOs in the dev split (default: 0.1)")
    add("-j", "--jobs", type=positive, metavar="N", help="how many processes (default: one a core; with URLs, one)")
    add("--wait", action="store_true", help="sleep through a forge's rate limit, and go on")
    add("--spark", metavar="MASTER", help="read on a Spark cluster, such as spark://HOST:7077")
    add("--ghtorrent", metavar="DUMPS", help="with --spark: write lists for --repositories from GHTorrent's tables")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.ghtorrent is not None:
        _list(args)
        return
    with output.progress() as progress:
        report = mine(
            *args.repos,
            output=args.output,
            repositories=args.repositories,
            clones=args.clones,
            labels=args.labels,
            limit=args.limit,
            active=args.active,
            min_message=args.min_message,
            languages=args.languages,
            dev_share=args.dev_share,
            jobs=args.jobs,
            wait=args.wait,
            spark=args.spark,
            progress=progress,
            warn=output.warning,
        )
    for name in report.inactive_names:
        output.warn(f"left out {name}: no second person's review in the {args.active} months up to today")
    if report.incomplete:
        output.warning(f"part of {report.incomplete:,} changes was not to be had; see the 'incomplete' column")
    if report.missing:
        output.warning(f"the clones lack {report.missing:,} listed commits; clone with --mirror to get more")
    if args.json:
        output.print_json(report)
    else:
        counts = {"commits": report.commits, "pull requests": report.pulls}
        read = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "0 changes"
        filtered = f"Filtered out {report.filtered:,} changes and {report.inactive:,} repositories. "
        output.print_text(
            f"Read {read} and dropped {report.duplicates:,} duplicates. "
            f"{filtered if report.filtered or report.inactive else ''}{args.output} holds {report.rows:,} changes."
        )
    report.raise_failures()


def _list(args: argparse.Namespace) -> None:
    if args.spark is None:
        raise UsageError("--ghtorrent needs --spark; for this machine alone, use --spark 'local[*]'")
    if given := next((name for name in _MINING_ONLY if getattr(args, name)), None):
        shown = "REPO" if given == "repos" else f"--{given.replace('_', '-')}"
        raise UsageError(f"--ghtorrent only writes lists; give {shown} to the run that mines them")
    with output.progress() as progress:
        report = list_ghtorrent(
            args.ghtorrent,
            output=args.output,
            spark=args.spark,
            active=args.active,
            languages=args.languages,
            dev_share=args.dev_share,
            progress=progress,
        )
    if args.json:
        output.print_json(report)
    else:
        output.print_text(
            f"{args.output} lists {report.pulls:,} pull requests and {report.commits:,} commits "
            f"of {report.repositories:,} repositories."
        )
