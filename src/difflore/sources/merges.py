"""What the message of a merge or squash says about the pull request behind it."""

import re
from dataclasses import replace

from difflore.change import Change, split_message

_GITHUB = re.compile(r"Merge pull request #(?P<number>\d{1,9})(?: in \S+)? from (?P<branch>\S+)")
_BITBUCKET = re.compile(r"Merged in (?P<branch>\S+) \(pull request #(?P<number>\d{1,9})\)")
_GITLAB_FOOTER = re.compile(r"^See merge request \S*(?:!|/merge_requests/)(\d{1,9})\s*$", re.MULTILINE)
_TITLED = re.compile(r"(?:Merged PR |Pull request #|Merge #)(?P<number>\d{1,9}): (?P<title>.+)")
_BRANCH = re.compile(
    r"Merge (?P<what>(?:remote[- ](?:tracking )?)?branch(?:es)?|tag|commit) '?(?P<branch>[^'\s]+)'?"
    r"(?P<remote> of \S+)?"
)
_REWORDED = re.compile(
    r"(?:chore(?:\(.{1,40}?\))?: )?(?:(?:auto|back|forward|up)[- ]?)?merg(?:e|ed|ing)(?:[- ]?(?:up|back))? "
    r"(?:branch )?['\"`]?(?P<branch>[^'\"`\s]+)",
    re.IGNORECASE,
)
_SQUASH = re.compile(r" \([#!](\d{1,9})\)$")
_SQUASHED_COMMIT = re.compile(r"^\* (.+)$(?=\n\n|\Z)", re.MULTILINE)
_LONG_LIVED = re.compile(
    r"(?:[\w.-]+/)?(?:main|master|trunk|default|dev|devel|develop|development|next|stable|staging|production)"
    r"|(?:origin/|upstream/)?(?:(?:release|releases|stable|maint|maintenance|support)(?:[/-]v?\d.*)?"
    r"|v?\d+(?:\.(?:\d+|x))*(?:-\w+)?)",
    re.IGNORECASE,
)


def is_long_lived(branch: str) -> bool:
    """Whether a branch's name marks it as one that many changes land on."""
    return bool(_LONG_LIVED.fullmatch(branch))


def read_message(message: str, *, is_merge: bool) -> Change:
    """Return the title, body, kind, number and branch that a commit message gives."""
    title, body = split_message(message)
    change = Change(title=title, body=body)
    if match := _GITHUB.match(title) or _BITBUCKET.match(title):
        branch = match["branch"]
        if match.re is _GITHUB and " in " not in match[0]:
            branch = branch.partition("/")[2] or branch  # the fork's owner comes first
        return _titled_by_body(change, int(match["number"]), branch)
    if match := _TITLED.match(title):
        return replace(change, kind="pull", title=match["title"], number=int(match["number"]))
    merged = _BRANCH.match(title)
    if footer := _GITLAB_FOOTER.search(body):
        change = replace(change, kind="pull", number=int(footer[1]), body=_GITLAB_FOOTER.sub("", body).strip())
        return _titled_by_body(change, int(footer[1]), merged["branch"]) if merged else change
    if match := _SQUASH.search(title):
        commits = tuple(_SQUASHED_COMMIT.findall(body)) if body.startswith("* ") else ()
        return replace(change, kind="pull", title=title[: match.start()], number=int(match[1]), commits=commits)
    if not is_merge:
        return change
    if not merged:
        worded = _REWORDED.match(title)
        return replace(change, kind="sync" if worded and is_long_lived(worded["branch"]) else "pull")
    # `git pull`, a tag, several branches at once, or a long-lived branch: none is one piece of work.
    carries = merged["what"] != "branch" and not merged["what"].startswith("remote")
    carries = carries or is_long_lived(merged["branch"]) or _is_self_merge(title, merged["branch"])
    return replace(change, kind="sync" if carries else "pull", branch=merged["branch"])


def _is_self_merge(title: str, branch: str) -> bool:
    target = title.rpartition(" into ")[2].strip("'")
    return branch == target or branch.endswith(f"/{target}")


def _titled_by_body(change: Change, number: int, branch: str) -> Change:
    title, body = split_message(change.body)
    return replace(change, kind="pull", title=title or change.title, body=body, number=number, branch=branch)
