"""`difflore describe`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_apply, add_json, add_targets, targets_of
from difflore.cli.llm import add_llm, llm_of
from difflore.errors import UsageError
from difflore.sources.git import Repository
from difflore.sources.merges import is_long_lived
from difflore.tasks.describe import Describer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, "the current branch", range_is="read as A...B")
    parser.add_argument(
        "--base", metavar="BRANCH", help="what the current branch goes into (default: the default branch)"
    )
    parser.add_argument("--template", default=True, metavar="NAME", help="one of the repository's templates, or a file")
    parser.add_argument("--no-template", dest="template", action="store_false", help="use no template")
    parser.add_argument(
        "--issue-title",
        metavar="TEXT",
        action="append",
        default=[],
        help="the title of an issue that it closes, as a guide; may be repeated",
    )
    parser.add_argument("--only", type=str.lower, choices=("title", "body"), help="print just that part")
    parser.add_argument("--model", metavar="DIR", help="a writer or titles bundle to use in place of the shipped one")
    add_apply(parser, "add or renew the marked parts of the description")
    add_llm(parser)
    add_json(parser)


def _is_base_branch(name: str) -> bool:
    return is_long_lived(name) and any(Repository().find(f"refs/{kind}/{name}") for kind in ("heads", "remotes"))


def _apply(args: argparse.Namespace) -> None:
    from difflib import unified_diff

    from difflore.tasks.apply.descriptions import applied_descriptions

    if args.base or args.only or isinstance(args.template, str):
        raise UsageError("--apply and --dry-run do not go with --base, --only or --template")
    for result in applied_descriptions(
        targets_of(args), dry_run=args.dry_run, issue_titles=args.issue_title, model=args.model, llm=llm_of(args)
    ):
        output.warn_incomplete(result.id, result.incomplete)
        if args.json:
            output.print_json(result)
        elif result.changed and args.dry_run:
            sides = result.previous.splitlines(), result.body.splitlines()
            output.print_text("\n".join(unified_diff(*sides, result.id, f"{result.id} (with --apply)", lineterm="")))
        else:
            output.print_text(f"{result.id}: {'updated' if result.changed else 'no change'}")


def run(args: argparse.Namespace) -> None:
    if args.apply or args.dry_run:
        _apply(args)
        return
    describer = Describer(template=args.template, issue_titles=args.issue_title, model=args.model, llm=llm_of(args))
    for name in filter(_is_base_branch, args.targets):
        output.warning(f"{name} alone is its last commit; for the current branch against it, use --base {name}")
    texts = []
    for change in describer.read(targets_of(args), args.base):
        result = describer.describe(change)
        output.warn_incomplete(result.id, result.incomplete)
        if args.json:
            output.print_json(result)
        texts.append((result.id, getattr(result, args.only) if args.only else f"{result.title}\n\n{result.body}"))
    if not texts:
        output.warn("no changes to describe")
    elif not args.json:
        named = (f"[{output.short_id(id_)}]\n{text}" if texts[1:] else text for id_, text in texts)
        output.print_text("\n\n".join(text.rstrip() for text in named))
