"""A change on its way into the notes."""

from dataclasses import dataclass, field

from difflore.change import Change
from difflore.diffs.roles import Role
from difflore.sources.git import Commit
from difflore.tasks.notes.declared import breaking_note
from difflore.tasks.notes.release import Reason


@dataclass(slots=True, eq=False)
class Item:
    """`commits` are the change's own, oldest first and without merges; `reason` is set once it is omitted.

    `title` is the change's title as a sentence, and `vague` whether that says nothing. `roles` are those of
    the files that it touches, and empty where they are unknown. The commits of a pull request that was rebased
    without a trace share the time when they `landed`. An `advisory` is the merge of a security advisory's private fork.
    `labels` are the forge's, and `breaking` a break that they, or a title since replaced, declare.
    """

    change: Change
    commits: list[Commit]
    title: str
    vague: bool
    roles: frozenset[Role] = field(default_factory=frozenset)
    reason: Reason | None = None
    landed: int | None = None
    advisory: bool = False
    labels: tuple[str, ...] = ()
    breaking: bool = False

    @property
    def breaking_note(self) -> str | None:
        """None unless a break was declared; then its explanation, which may be empty."""
        note = breaking_note(self.change)
        return "" if note is None and self.breaking else note

    @property
    def direct(self) -> bool:
        return self.change.kind == "commit"


def standing(items: list[Item]) -> list[Item]:
    return [item for item in items if item.reason is None]
