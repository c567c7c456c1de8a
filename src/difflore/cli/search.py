"""`difflore search`"""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from difflore.cli import output
from difflore.cli.arguments import add_json, positive
from difflore.conventions import CATEGORIES

if TYPE_CHECKING:
    from difflore.tasks.search import Hit

_REASONS = {"closes": "closes the issue", "mentions": "mentions the issue", "named": "named in your text"}
_COLOURS = {"+": "green", "-": "red", " ": ""}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="what the change did, in your own words")
    parser.add_argument("-n", type=positive, default=10, help="how many changes to show (default: 10)")
    parser.add_argument("--issue", metavar="FILE", help="rank the changes that resolved this issue; - for stdin")
    parser.add_argument("--category", type=str.lower, choices=CATEGORIES, help="only changes of this category")
    parser.add_argument(
        "--path", action="append", default=[], help="only changes to this file, folder or glob; may be repeated"
    )
    parser.add_argument("--author", metavar="TEXT", help="only authors with this in their name or address")
    parser.add_argument("--since", metavar="DATE", help="only changes of this day (YYYY-MM-DD) or later")
    parser.add_argument("--until", metavar="DATE", help="only changes of this day or earlier")
    parser.add_argument("--rerank", action="store_true", help="slower and more often right: reread the first ten diffs")
    parser.add_argument("--oneline", action="store_true", help="one line a change, without hunks")
    parser.add_argument("--index", metavar="DIR", help="keep the index here, not in the git directory")
    parser.add_argument("--rebuild", action="store_true", help="index the whole history again")
    parser.add_argument("--model", metavar="DIR", help="an embedder bundle to use in place of the shipped one")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from difflore.tasks.search import search

    names = ("n", "issue", "category", "author", "since", "until", "rerank", "model", "index", "rebuild")
    options = {name: getattr(args, name) for name in names}
    with output.progress() as progress:
        hits = search(" ".join(args.query), paths=args.path, progress=progress, warn=output.warning, **options)
    for hit in hits:
        output.warn_incomplete(hit.matched, hit.incomplete)
    if not hits:
        output.warn("no change matches")
    elif args.json:
        for hit in hits:
            output.print_json(hit)
    else:
        output.print_lines(line for hit in hits for line in ([_title(hit)] if args.oneline else _lines(hit)))


def _title(hit: "Hit") -> list[tuple[str, str]]:
    title = f"{hit.title} (#{hit.number})" if hit.number else hit.title
    return [(output.short_id(hit.id), "yellow"), (f"  {hit.date[:10]}  ", "dim"), (title, "bold")]


def _lines(hit: "Hit") -> Iterator[list[tuple[str, str]]]:
    facts = [hit.author.partition(" <")[0], _REASONS.get(hit.reason, f"score {hit.score:.2f}")]
    if hit.matched != hit.id:
        facts.append(f"in its commit {output.short_id(hit.matched)}")
    yield _title(hit)
    yield [(f"    {', '.join(facts)}", "dim")]
    if hit.hunk:
        yield [(f"    {hit.hunk.path}:{hit.hunk.line}", "cyan"), (f"  {hit.hunk.heading}".rstrip(), "dim")]
        for line in hit.hunk.text.split("\n"):
            yield [(f"    {line[0]}{line[1:].expandtabs(4)}".rstrip(), _COLOURS[line[0]])]
    yield []
