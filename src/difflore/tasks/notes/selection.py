"""From the user's range and flags to the spans of history that get notes."""

from collections.abc import Sequence
from dataclasses import replace

from difflore.errors import DiffloreError, GitError
from difflore.sources.git import Repository
from difflore.tasks.notes.tags import Tag, existing_tag
from difflore.tasks.notes.timeline import Span, Timeline


def in_range(
    repo: Repository, revisions: str, pattern: str | None, hints: Sequence[str], *, recent: bool
) -> tuple[Timeline, list[Span]]:
    """Return the releases in `A..B`, or in all the history of a lone revision.

    With `recent`, only what is unreleased and the latest release are sure to be there, and whole. Where several
    packages have tags, the ends of the range pick one, and failing them the `hints`: names of tags, or paths.
    """
    base, dots, head = revisions.replace("...", "..").rpartition("..")
    base_id = _resolve(repo, base or "HEAD") if dots else None
    head_id = _resolve(repo, head or "HEAD")
    if base_id is None:
        timeline = Timeline(repo, head_id, pattern, _tag_name(head), set() if recent else None, hints)
        return timeline, timeline.spans
    inside = set(repo.run("rev-list", head_id, f"^{base_id}", "--").split())
    if not inside and base_id != head_id and repo.ask("merge-base", base_id, head_id) == head_id:
        raise DiffloreError(f"{revisions} holds no commits; the older revision comes first")
    timeline = Timeline(repo, head_id, pattern, _tag_name(head), inside, (_tag_name(base), *hints))
    start = next((tag for tag in timeline.all_tags if tag.name == _tag_name(base)), None)
    return timeline, [_clipped(span, inside, start) for span in timeline.spans if span.head in inside]


def _resolve(repo: Repository, revision: str) -> str:
    if found := repo.find(revision):
        return found
    if tag := existing_tag(repo, revision):
        raise GitError(f"unknown revision '{revision}'; did you mean {tag}?")
    return repo.resolve(revision)


def _tag_name(revision: str) -> str:
    return revision.removeprefix("refs/").removeprefix("tags/")


def _clipped(span: Span, inside: set[str], start: Tag | None) -> Span:
    commits = [commit for commit in span.commits if commit in inside]
    previous = span.previous or start
    return replace(span, commits=commits, previous=previous)


def unreleased_of(spans: list[Span]) -> list[Span]:
    return [span for span in spans[:1] if span.tag is None]


def latest_of(spans: list[Span]) -> list[Span]:
    """The release that the head builds on, which a later fix to an older version is not."""
    tagged = [span for span in spans if span.tag]
    if not tagged:
        return []
    return [span for span in tagged if span.tag == spans[0].previous and not spans[0].tag] or tagged[:1]


def require_whole(repo: Repository, spans: list[Span]) -> None:
    if repo.shallow_edge and any(repo.shallow_edge.intersection(span.commits) for span in spans):
        raise GitError(
            "this shallow clone lacks part of the history that the notes need; "
            "run git fetch --unshallow --tags (in GitHub Actions, check out with fetch-depth: 0)"
        )
