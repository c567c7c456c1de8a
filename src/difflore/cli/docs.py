"""`difflore docs`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json
from difflore.cli.workflow_commands import annotation
from difflore.errors import UsageError
from difflore.sources.targets import STAGED, is_url
from difflore.tasks.docs.check import docs
from difflore.tasks.docs.finding import Finding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="RANGE", help="a revision, A..B, A...B or a pull request's URL (default: HEAD)"
    )
    parser.add_argument("--staged", action="store_true", help="check the staged change against the staged docs")
    parser.add_argument("--stale-only", action="store_true", help="do not look for undocumented names")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--github", action="store_true", help="print GitHub Actions annotations")
    add_json(formats)  # type: ignore[arg-type]


def run(args: argparse.Namespace) -> int:
    if args.staged and args.range:
        raise UsageError("give a range or --staged, not both")
    findings = docs(
        STAGED if args.staged else args.range or "HEAD",
        undocumented=not args.stale_only,
        warn=output.warning,
    )
    for finding in findings:
        if args.json:
            output.print_json(finding)
        else:
            output.print_text(annotation(finding) if args.github else _line(finding))
    stale = sum(finding.reason == "stale" for finding in findings)
    if not args.json:
        rest = "" if args.stale_only else f", {len(findings) - stale} undocumented"
        name = "the pull request" if is_url(args.range) else args.range or "HEAD"  # an address may hold a password
        output.warn(f"{'the staged change' if args.staged else name}: {stale} stale{rest}")
    return 1 if stale else 0


def _line(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: {finding.reason}: {finding.message}".replace("\n", " ")
