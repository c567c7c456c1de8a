"""`difflore message`"""

import argparse

from difflore.cli import output
from difflore.cli.arguments import add_json, add_targets, positive, targets_of
from difflore.cli.llm import add_llm, llm_of
from difflore.config import MESSAGE_STYLES
from difflore.errors import DiffloreError
from difflore.tasks.message import Drafter, Message


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, "the staged change")
    parser.add_argument("-n", type=positive, default=1, metavar="N", help="offer up to N subjects")
    parser.add_argument("--hint", default="", metavar="TEXT", help="what the change is for; may start with a type")
    parser.add_argument(
        "--style", type=str.lower, choices=MESSAGE_STYLES, help="the subject's form (default: as in the history)"
    )
    parser.add_argument(
        "--max-length", type=positive, metavar="N", help="the longest subject, in characters (default: 72)"
    )
    parser.add_argument("--body", action=argparse.BooleanOptionalAction, help="list the parts of a larger change")
    parser.add_argument("--model", metavar="DIR", help="a writer bundle to use in place of the shipped one")
    add_llm(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("n", "hint", "style", "max_length", "body", "model")}
    drafts = []
    for draft in Drafter(llm=llm_of(args), **options).messages(targets_of(args)):
        output.warn_incomplete(draft.id, draft.incomplete)
        if args.json:
            output.print_json(draft)
        drafts.append(draft)
    written = [draft for draft in drafts if draft.subject]
    if written and not args.json:
        output.print_text("\n\n".join(_text(draft, named=len(drafts) > 1) for draft in written))
    if not drafts:
        output.warn("no changes to draft for")
    if missing := len(drafts) - len(written):
        raise DiffloreError(f"no draft for {missing} of {len(drafts)}, for lack of a diff")


def _text(draft: Message, *, named: bool) -> str:
    """One draft with one subject is a message that `git commit -F -` can take."""
    text = "\n\n".join(filter(None, ("\n".join(draft.candidates), draft.body)))
    return f"[{output.short_id(draft.id)}]\n{text}" if named else text
