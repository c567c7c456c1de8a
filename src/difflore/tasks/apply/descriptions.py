"""A pull request's description, kept up to date on its forge."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from hashlib import sha256

from difflore.change import Change
from difflore.files import StrPath
from difflore.models.llm import LLMChoice
from difflore.sources.forges import ForgeError, Pull, ReadOnlyError
from difflore.sources.forges.bitbucket import Bitbucket
from difflore.sources.forges.forge import EditableForge
from difflore.sources.forges.gitlab import GitLab
from difflore.sources.git import Repository
from difflore.sources.targets import Target
from difflore.tasks.apply.pulls import open_pulls, read_pulls
from difflore.tasks.describe import Describer, Description
from difflore.tasks.describing import layout

COMMENT_FORMAT = 1
MAX_DRAFTS = 3

_QUICK_ACTION = re.compile(r"^/[A-Za-z_]+(?!\S)", re.MULTILINE)
# Bitbucket shows HTML comments as text, but hides the definition of a link that nothing uses.
_COMMENT = re.compile(r"\[//\]: # \(difflore:(?P<format>\d+) (?P<sum>[0-9a-f]{8})\)(?P<text>.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class AppliedDescription(Description):
    """`body` is the description, or on Bitbucket difflore's comment, and `previous` what it was before."""

    previous: str = ""
    changed: bool = False


def apply_description(
    *urls: str,
    repo: StrPath = ".",
    dry_run: bool = False,
    issue_titles: Sequence[str] = (),
    model: StrPath | None = None,
    llm: LLMChoice = None,
) -> list[AppliedDescription]:
    """Add or renew difflore's marked parts in each pull request's description; on Bitbucket, one comment.

    The title and the author's text are kept. Raises ReadOnlyError if a change is due and the token may not make it.
    """
    return list(applied_descriptions(urls, repo=repo, dry_run=dry_run, issue_titles=issue_titles, model=model, llm=llm))


def applied_descriptions(
    targets: Iterable[Target],
    *,
    repo: StrPath = ".",
    dry_run: bool = False,
    issue_titles: Sequence[str] = (),
    model: StrPath | None = None,
    llm: LLMChoice = None,
) -> Iterator[AppliedDescription]:
    """As `apply_description`, yielding each result as soon as it is written."""
    opened = open_pulls(targets)
    # No template: one may mention teams or hold commands, which are the author's to send.
    describer = Describer(repo, template=False, issue_titles=issue_titles, model=model, llm=llm)
    for forge, pull, change in read_pulls(opened, Repository(repo)):
        if isinstance(forge, EditableForge):
            yield _in_body(forge, pull, change, describer, dry_run)
        elif isinstance(forge, Bitbucket):
            yield _in_comment(forge, pull, describer.describe(change), dry_run, renew=bool(change.files))


def _in_body(
    forge: EditableForge, pull: Pull, change: Change, describer: Describer, dry_run: bool
) -> AppliedDescription:
    for _ in range(MAX_DRAFTS):
        draft = describer.describe(replace(change, body=pull.body))
        result = _result(replace(draft, title=pull.title), pull.body)
        if result.changed and isinstance(forge, GitLab) and (line := _quick_action(result.body)):
            raise ForgeError(f"{pull.url} is left alone: saving its description could run '{line}' as a command")
        if dry_run or not result.changed:
            return result
        # No forge can refuse a stale write, so look again just before it.
        if (pull := forge.pull(pull.number)).body == result.previous:
            forge.set_body(pull.number, result.body)
            return result
    raise ForgeError(f"{pull.url} is left alone: someone is editing its description")


def _quick_action(body: str) -> str:
    """Only fenced code is safe. Anyone can write difflore's marks, and not all that looks like a comment is one."""
    readings = layout.visible(body), layout.visible(body.replace("<!--", "text"))
    return next((line[0] for line in map(_QUICK_ACTION.search, readings) if line), "")


def _in_comment(forge: Bitbucket, pull: Pull, draft: Description, dry_run: bool, *, renew: bool) -> AppliedDescription:
    parts = (layout.part_text(draft.body, name) for name in ("changes", "tests"))
    text = "\n\n".join(filter(None, parts)).replace("@{", "@\u200b{")  # how Bitbucket writes a mention
    draft = replace(draft, title=pull.title, body=f"[//]: # (difflore:{COMMENT_FORMAT} {_digest(text)})\n\n{text}")
    marked = [(id_, found) for id_, each in forge.comments(pull.number).items() if (found := _COMMENT.match(each))]
    for id_, found in reversed(marked):
        untouched = found["format"] == str(COMMENT_FORMAT) and found["sum"] == _digest(found["text"])
        result = _result(draft if untouched and renew else replace(draft, body=found[0]), found[0])
        try:
            if result.changed and not dry_run:
                forge.comment(pull.number, result.body, replacing=id_)
            return result
        except ReadOnlyError:  # only its writer may edit a comment, and an access token cannot ask who it is
            continue
    result = _result(draft if text else replace(draft, body=""), "")
    if result.changed and not dry_run:
        forge.comment(pull.number, result.body)
    return result


def _digest(text: str) -> str:
    return sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]


def _result(draft: Description, previous: str) -> AppliedDescription:
    values = {each.name: getattr(draft, each.name) for each in fields(Description)}
    return AppliedDescription(**values, previous=previous, changed=draft.body.strip() != previous.strip())
