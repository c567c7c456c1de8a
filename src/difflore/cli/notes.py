"""`difflore notes`"""

import argparse
from collections import Counter
from pathlib import Path

from difflore.cli import output
from difflore.cli.arguments import add_json
from difflore.errors import UsageError
from difflore.files import as_typed
from difflore.tasks.notes.publish import prepend_notes, render_notes
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.render import checks_of
from difflore.tasks.notes.run import bumped_version, notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "range",
        nargs="?",
        type=as_typed,
        metavar="RANGE",
        help="A..B, or one revision for all its history (default: what is unreleased, else the latest release)",
    )
    add("-l", "--latest", action="store_true", help="only the latest release")
    add("-u", "--unreleased", action="store_true", help="only what no release holds")
    add(
        "-t",
        "--tag",
        type=as_typed,
        metavar="NAME",
        help="name the unreleased changes, or pick the release of that name",
    )
    add("--bump", action="store_true", help="name the unreleased changes with the next SemVer version")
    add("--bumped-version", action="store_true", help="print only the next version")
    add(
        "--tag-pattern",
        type=as_typed,
        metavar="REGEX",
        help="the tags that are releases (default: those that name a version)",
    )
    add(
        "--include-path",
        type=as_typed,
        metavar="GLOB",
        action="append",
        default=[],
        help="only changes that touch these paths",
    )
    add("--forge", action="store_true", help="take titles, labels and authors from the pull requests on the forge")
    add("--keep-minor", action="store_true", help="also list direct commits that are only housekeeping")
    add("--thorough", action="store_true", help="read every diff, however long the history")
    add("--no-cache", action="store_true", help="neither read nor write the cache under the git directory")
    add("--format", choices=("keepachangelog", "github", "json"), help="the layout (default: keepachangelog)")
    add("--template", metavar="FILE", help="a Jinja template for one release")
    add("-p", "--prepend", metavar="FILE", help="add to this changelog in place of printing")
    add("--explain", action="store_true", help="list each omitted change and its reason on stderr")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    _check(args)
    scope = {"tag_pattern": args.tag_pattern, "include_paths": args.include_path, "cache": not args.no_cache}
    scope["forge"] = args.forge
    if args.bumped_version:
        output.print_text(bumped_version(args.range, warn=output.warning, **scope))
        return
    style = {"format": args.format or "keepachangelog", "template": args.template}
    as_json = args.json or args.format == "json"
    with output.progress() as report:
        releases = notes(
            args.range,
            latest=args.latest,
            unreleased=args.unreleased,
            tag=args.tag,
            bump=args.bump,
            keep_minor=args.keep_minor,
            thorough=args.thorough,
            report=report,
            **scope,
        )
    counts = not as_json
    if as_json:
        for release in releases:
            output.print_json(release)
    elif args.prepend:
        verb = "updated" if Path(args.prepend).exists() else "created"
        changed = prepend_notes(args.prepend, releases, **style)
        output.warn(f"{verb} {args.prepend}" if changed else f"nothing to add to {args.prepend}")
        counts = verb == "created" and changed  # a file that was there may have taken only some of the entries
    elif releases:
        output.print_text(render_notes(releases, **style).removesuffix("\n"))
    _summarise(releases, explain=args.explain, counts=counts)


def _check(args: argparse.Namespace) -> None:
    formats = {args.format, "json" if args.json else None, "template" if args.template else None} - {None}
    if len(formats) > 1:
        raise UsageError("choose one of --format, --json and --template")
    if args.prepend and "json" in formats:
        raise UsageError("--prepend writes Markdown, not JSON")
    if args.bumped_version and (formats or args.prepend or args.tag or args.latest):
        raise UsageError("--bumped-version prints only a version; to write notes under it, use --bump")


def _summarise(releases: list[Release], *, explain: bool, counts: bool) -> None:
    for warning in dict.fromkeys(warning for release in releases for warning in release.warnings):
        output.warning(warning)
    omitted = [each for release in releases for each in release.omitted]
    for each in omitted if explain else ():
        output.warn(f"omitted {output.short_id(each.id)} ({each.reason}): {each.title}")
    if not releases:
        output.warn("no changes to write notes for")
    elif counts:
        entries = [entry for release in releases for entry in release.entries]
        reasons = ", ".join(f"{n} {reason}" for reason, n in Counter(each.reason for each in omitted).most_common())
        to_check = sum(any(checks_of(entry)) for entry in entries)
        output.warn(
            f"{len(entries)} listed, {to_check} marked to check, {len(omitted)} omitted{reasons and f' ({reasons})'}"
        )
