"""Merged pull requests with their authors' titles, descriptions and commits, read from clones."""

from collections.abc import Iterator
from dataclasses import replace

from difflore.change import Change, split_message
from difflore.conventions import is_bot
from difflore.sources.git import Commit, Repository
from difflore.sources.history import group
from difflore.tasks.titles import says_nothing
from difflore.training.corpus import Clone

_NEWEST_COMMITS = 3000
_MOST_COMMITS = 20


def titled_pulls(clone: Clone) -> Iterator[Change]:
    """Yield people's pull requests, newest first, without diffs.

    A squash keeps the description; its commits are found where the clone has `refs/pull/*`. A lone commit is
    dropped, because the forge copied the title from it.
    """
    repo = Repository(clone.path)
    head = repo.resolve(clone.head)
    pulls = [
        change
        for change in group(repo.log(f"--max-count={_NEWEST_COMMITS}", head), head)
        if change.kind == "pull" and not says_nothing(change.title) and not is_bot(change.author)
    ]
    listing = repo.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/pull/*/head")
    tips = dict(line.split() for line in listing.splitlines())
    tip_of = {each.id: tips.get(f"refs/pull/{each.number}/head", "") for each in pulls if not each.commit_ids}
    unmerged = {each.id: each for each in repo.log("--stdin", f"^{head}", feed=filter(None, tip_of.values()))}
    for pull in pulls:
        commits = pull.commits if pull.commit_ids else _messages(tip_of[pull.id], unmerged)
        body = "" if len(commits) > 1 and _lists_commits(pull.body, commits) else pull.body
        if 1 < len(commits) <= _MOST_COMMITS:
            yield replace(pull, body=body, commits=commits)
        elif len(commits) == 1 and body:
            yield replace(pull, commits=())


def _messages(tip: str, unmerged: dict[str, Commit]) -> tuple[str, ...]:
    """The messages along the first parents of a branch, oldest first."""
    messages = []
    while commit := unmerged.get(tip):
        messages += [commit.message] if len(commit.parents) == 1 else []
        tip = commit.parents[0] if commit.parents else ""
    return tuple(reversed(messages))


def _lists_commits(body: str, commits: tuple[str, ...]) -> bool:
    """Whether the body is the forge's list of the squashed messages, and so no description."""
    return any(f"* {split_message(message)[0]}\n" in f"{body}\n" for message in commits)
