"""How far back the notes of recent releases need to look."""

from collections.abc import Iterator, Set

from difflore.sources.git import Repository
from difflore.tasks.notes.tags import Tag, by_family, matching

_MAX_SEARCHED = 3000


def find_floor(repo: Repository, head: str, tags: list[Tag], pattern: str | None, wanted: Set[str]) -> str | None:
    """Return a commit behind which nothing bears on the `wanted` commits, or with none, on the latest release.

    Every path from `head` leads through it, and so no older commit is a copy or belongs to a newer release.
    One more release lies above it, to be the previous one. None means that all the history is needed.
    """
    if len(wanted) >= _MAX_SEARCHED:
        return None
    releases, doubtful = _releases(tags, pattern)
    unseen, covered = set(wanted), False
    for stretch, waist in _stretches(repo, head) if releases else ():
        if not doubtful.isdisjoint(stretch):
            return None
        tagged = not releases.isdisjoint(stretch)
        if covered and tagged:
            return waist
        unseen -= stretch
        covered = covered or (not unseen if wanted else tagged)
    return None


def _releases(tags: list[Tag], pattern: str | None) -> tuple[set[str], set[str]]:
    """The commits that are releases for sure, and those of which only the whole history can tell."""
    if pattern:
        return {tag.commit for tag in matching(tags, pattern)}, set()
    families = by_family(tags)
    sure = families.pop("" if len(families) != 1 else min(families), [])
    return {tag.commit for tag in sure}, {tag.commit for family in families.values() for tag in family}


def _stretches(repo: Repository, head: str) -> Iterator[tuple[set[str], str]]:
    """Cut the history, newest first, wherever it narrows to one commit. Yield each part, and that commit."""
    seen: set[str] = set()
    stretch: set[str] = set()
    ahead: set[str] = set()
    for commit in repo.log(f"--max-count={_MAX_SEARCHED}", head):
        if not commit.parents:
            return
        seen.add(commit.id)
        stretch.add(commit.id)
        ahead = ahead.union(commit.parents) - seen
        if len(ahead) == 1:
            yield stretch, min(ahead)
            stretch = set()
