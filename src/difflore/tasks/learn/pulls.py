"""Examples from a forge: merged pull requests and their labels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from difflore.change import Change
from difflore.progress import Report
from difflore.sources.forges import Forge, Pull
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.tasks.learn.examples import Examples, commits_named
from difflore.tasks.learn.store import is_name

MAX_PULLS = 1_000
MAX_LISTED = 5_000


def from_pulls(repo: Repository, forge: Forge, report: Report) -> Examples:
    """A pull request without labels is no example: nobody may have looked at it."""
    report(f"listing the pull requests of {forge.url}")
    listed = islice(forge.pulls("merged", newest_first=True), MAX_LISTED)
    pulls = list(islice((pull for pull in listed if pull.labels), MAX_PULLS))[::-1]
    return Examples(_changes(repo, forge, pulls), [list(filter(is_name, pull.labels)) for pull in pulls])


def _changes(repo: Repository, forge: Forge, pulls: list[Pull]) -> Iterator[Change]:
    """A merge or squash in the clone saves the requests. A rebase leaves no commit that holds the whole change."""
    held = commits_named(repo, (pull.merge_commit for pull in pulls))
    ids = [held[pull.merge_commit] for pull in pulls if pull.merge_commit in held]
    merges = read_commits(repo, ids) if ids else iter(())
    for pull in pulls:
        merge = next(merges) if pull.merge_commit in held else None
        if merge and merge.number == pull.number and merge.files and not merge.incomplete:
            yield replace(merge, title=pull.title, body=pull.body)
        else:
            yield forge.change(pull)
