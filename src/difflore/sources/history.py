"""Changes from a repository: commits, pull requests, ranges and the index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from difflore.change import Change, split_message
from difflore.diffs.patch import Diff
from difflore.errors import DiffloreError, GitError
from difflore.sources import git_diffs
from difflore.sources.git import Commit, Repository
from difflore.sources.merged_commits import merged_commits
from difflore.sources.merges import is_long_lived, read_message

MAX_COMMITS_KEPT = 100

_CUT_BRANCH = "this shallow clone cuts its branch short, so its commits are uncertain; run git fetch --unshallow"


def read_commits(repo: Repository, ids: Sequence[str]) -> Iterator[Change]:
    """Yield one change for each commit id. A merge stands for its pull request."""
    commits = repo.commits(ids)
    merged = merged_commits(repo, commits)
    return with_diffs(repo, [_change(commit, merged.get(commit.id, [])) for commit in commits])


def read_range(repo: Repository, base: str | None, head: str) -> Iterator[Change]:
    """Yield the changes in `base..head`, newest first. Both are resolved ids."""
    return with_diffs(repo, group(repo.log(head, *([f"^{base}"] if base else [])), head))


def read_branch(repo: Repository, base: str, head: str, name: str) -> Change:
    """Return `base...head` as one pull request. Both are resolved ids."""
    fork = repo.ask("merge-base", base, head)
    if not fork:
        hint = " in this shallow clone; run git fetch --unshallow" if repo.shallow_edge else ""
        raise GitError(f"the two sides of {name} have no common ancestor{hint}")
    commits = list(repo.log("--reverse", "--topo-order", head, f"^{base}"))
    if not commits:
        raise DiffloreError(f"{name} holds no commits")
    change = Change(id=f"{base}...{head}", kind="pull", author=commits[-1].author, date=commits[-1].date)
    change = _with_commits(change, commits)
    if len(change.commits) == 1:  # as on the forges, a lone commit gives the pull request its text
        title, body = split_message(change.commits[0])
        change = replace(change, title=title, body=body)
    return _with_diff(repo, change, git_diffs.tree_diff(repo, fork, head))


def read_staged(repo: Repository) -> Change:
    diff = git_diffs.staged_diff(repo)
    if not diff.files:
        raise DiffloreError("nothing is staged; stage changes with git add")
    return _with_diff(repo, Change(id="staged", kind="patch", branch=repo.current_branch()), diff)


def with_diffs(repo: Repository, changes: Sequence[Change]) -> Iterator[Change]:
    """Add their diffs to changes from `group`. A sync gets none: its diff is other changes' work."""
    diffs = git_diffs.commit_diffs(repo, [change.id for change in changes if change.kind != "sync"])
    for change in changes:
        yield change if change.kind == "sync" else _with_diff(repo, change, next(diffs))


def group(commits: Iterable[Commit], head: str, is_sync: Callable[[Change], bool] | None = None) -> list[Change]:
    """Fold a history into changes without diffs, newest first.

    A pull request takes in the commits of its branch. Pull requests inside that branch stay changes of
    their own, and so does everything that a sync carries, so work that lands on a development branch
    first is found. Each commit is in exactly one change: as its `id`, or among its `commit_ids`.
    `is_sync` picks further pull requests that only carry their commits along.
    """
    unseen = {commit.id: commit for commit in commits}
    order: list[Commit] = []
    changes: list[Change] = []
    # Depth first, first parent first: what a merge brings in is then the run just before it.
    stack = [(unseen.pop(head), 0, 0, 0)] if head in unseen else []
    while stack:
        commit, visited, order_mark, change_mark = stack.pop()
        if visited <= 1:
            order_mark, change_mark = len(order), len(changes)
        if visited < len(commit.parents):
            stack.append((commit, visited + 1, order_mark, change_mark))
            if parent := unseen.pop(commit.parents[visited], None):
                stack.append((parent, 0, 0, 0))
            continue
        change = _change(commit, order[order_mark:])
        if change.kind == "pull":
            nested = [each for each in changes[change_mark:] if _stands_alone(each, change)]
            # People also send pull requests from a fork's main branch: only one that holds others is a sync.
            if (nested and is_long_lived(change.branch)) or (is_sync and is_sync(change)):
                change = replace(change, kind="sync", commits=(), commit_ids=())
            else:
                changes[change_mark:] = nested
                if taken := {id_ for each in nested for id_ in (each.id, *each.commit_ids)}:
                    change = _change(commit, [each for each in order[order_mark:] if each.id not in taken])
        changes.append(change)
        order.append(commit)
    return changes[::-1]


def _stands_alone(inner: Change, pull: Change) -> bool:
    """Whether a change on a pull request's branch is another pull request.

    A commit's "(#12)" that the title repeats names the issue, or the original of a backport.
    """
    return inner.number not in (None, pull.number) and bool(inner.commit_ids or f"(#{inner.number})" not in pull.title)


def _change(commit: Commit, merged: Sequence[Commit]) -> Change:
    change = read_message(commit.message, is_merge=len(commit.parents) > 1)
    change = replace(change, id=commit.id, author=commit.author, date=commit.date)
    if not merged or change.kind == "sync":
        return change
    return replace(_with_commits(change, merged), author=merged[0].author)


def _with_commits(change: Change, commits: Sequence[Commit]) -> Change:
    messages = [commit.message for commit in commits if len(commit.parents) < 2][:MAX_COMMITS_KEPT]
    return replace(change, commits=tuple(messages), commit_ids=tuple(commit.id for commit in commits))


def _with_diff(repo: Repository, change: Change, diff: Diff) -> Change:
    cut = change.commit_ids and not repo.shallow_edge.isdisjoint(change.commit_ids)
    return replace(change, files=diff.files, incomplete=(*diff.problems, _CUT_BRANCH) if cut else diff.problems)
