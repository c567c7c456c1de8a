"""`difflore label`"""

import argparse
from collections import deque
from functools import partial
from itertools import tee

from difflore.change import Change
from difflore.cli import output
from difflore.cli.arguments import add_apply, add_json, add_targets, targets_of
from difflore.errors import UsageError
from difflore.sources.git import Repository
from difflore.sources.targets import is_url, read_targets
from difflore.tasks.label import Label, label_changes

_COLOURS = {"fix-bugs": "red", "new-features": "green", "documentation": "blue", "non-functional": ""}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, "HEAD")
    parser.add_argument("--ignore-prefix", action="store_true", help="ask the model even where the author gave a type")
    parser.add_argument("--model", metavar="DIR", help="a classifier bundle to use in place of the shipped one")
    parser.add_argument("--explain", action="store_true", help="show the words, files and lines that moved the model")
    add_apply(parser, "set the labels on the forge")
    parser.add_argument(
        "--sync-labels", action="store_true", help="also replace category labels that the token's account set"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.apply or args.dry_run:
        if args.explain:
            raise UsageError("--explain cannot go with --apply or --dry-run")
        _apply(args)
        return
    if args.sync_labels:
        raise UsageError("--sync-labels goes with --apply or --dry-run")
    repo = Repository()
    changes = read_targets(list(targets_of(args)) or ["HEAD"], repo)
    labelled = partial(label_changes, repo=repo, ignore_prefix=args.ignore_prefix, model=args.model)
    if args.explain:
        from difflore.cli.explanation import print_explained

        changes, again = tee(changes)
        print_explained(zip(labelled(changes), again, strict=True), args.model, as_json=args.json)
        return
    headlines: deque[str] = deque()

    def noting_headline(change: Change) -> Change:
        headlines.append(change.headline)
        return change

    rows, count = [], 0
    for result in labelled(map(noting_headline, changes)):
        count += 1
        title = headlines.popleft()
        output.warn_incomplete(result.id, result.incomplete)
        if args.json:
            output.print_json(result)
        else:
            rows.append(_row(result, title))
    if rows:
        columns = [name for name in rows[0] if name != "labels" or any(row["labels"] for row in rows)]
        output.print_table(columns, ([row[name] for name in columns] for row in rows))
    elif not count:
        output.warn("no changes to label")


def _apply(args: argparse.Namespace) -> None:
    from difflore.tasks.apply.labels import applied_labels

    verbs = ("would add", "would remove") if args.dry_run else ("added", "removed")
    for result in applied_labels(
        targets_of(args),
        dry_run=args.dry_run,
        sync=args.sync_labels,
        ignore_prefix=args.ignore_prefix,
        model=args.model,
    ):
        output.warn_incomplete(result.id, result.incomplete)
        if args.json:
            output.print_json(result)
            continue
        lists = zip(verbs, (result.added, result.removed), strict=True)
        done = [f"{verb} {', '.join(names)}" for verb, names in lists if names] or ["no change"]
        output.print_lines([[(f"{result.id}: ", "dim"), ("; ".join(done), "")]])
        for note in result.notes:
            output.warn(f"{result.id}: {note}")


def _row(result: Label, title: str) -> dict[str, output.Cell]:
    sure = f"{min(result.confidence, 0.99):.0%}" if result.source == "model" else result.source
    return {
        "change": (f"#{result.number}" if is_url(result.id) and result.number else output.short_id(result.id), "dim"),
        "category": (result.category, _COLOURS[result.category]),
        "type": result.type,
        "sure": (sure, "yellow" if result.confidence < 0.7 else ""),
        "labels": ", ".join(result.labels),
        "title": f"{title} (#{result.number})" if result.number and not is_url(result.id) else title,
    }
