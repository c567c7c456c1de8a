"""Ranges as users type them: `A..B` is each change in it, and `A...B` is one pull request."""

from collections.abc import Iterable
from dataclasses import dataclass

from difflore.change import Change
from difflore.sources import history
from difflore.sources.git import Repository


@dataclass(frozen=True, slots=True)
class Range:
    """`base` and `head` are whole commit ids, and `name` is what the user typed."""

    base: str
    head: str
    as_one: bool
    name: str

    def read(self, repo: Repository) -> Iterable[Change]:
        if self.as_one:
            return [history.read_branch(repo, self.base, self.head, self.name)]
        return history.read_range(repo, self.base, self.head)


def find_range(text: str, repo: Repository) -> Range | None:
    """Resolve both ends of a range; one that is left out is HEAD. Return None for a lone revision."""
    base, dots, head = text.partition("..." if "..." in text else "..")
    if not dots or ((":/" in text or "^{/" in text) and repo.find(text)):  # a search of messages may hold dots
        return None
    return Range(repo.resolve(base or "HEAD"), repo.resolve(head or "HEAD"), dots == "...", text)
