"""What an annotator decided about one change."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from difflore.conventions import CATEGORY_OF, TYPES
from difflore.errors import UsageError

Action = Literal["label", "skip", "reject"]
Mode = Literal["annotation", "blind", "correction"]

MODEL = "model"  # stands for the classifier wherever an annotator is named
MAX_NAME = 100
MAX_ID = 500
MAX_LABELS = 50

_NOT_IN_NAME = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_ACTIONS, _MODES = get_args(Action), get_args(Mode)


def timestamp(moment: datetime | None = None) -> str:
    """Times in this one form sort as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


@dataclass(frozen=True, slots=True)
class Choice:
    """A `label` with one of the ten types, a `skip` (not now) or a `reject` (not fit to be labelled).

    `mode` is `annotation`, `blind` (the model's answer was hidden) or `correction`, which alone changes what
    difflore answers. `labels` are the repository's own; None says that they were not judged.
    Values that do not fit together raise UsageError.
    """

    id: str
    annotator: str
    action: Action = "label"
    type: str | None = None
    labels: tuple[str, ...] | None = None
    mode: Mode = "annotation"
    time: str = field(default_factory=timestamp)

    def __post_init__(self) -> None:
        check_name(self.id, "a change's id", MAX_ID)
        check_name(self.annotator, "an annotator's name")
        if self.annotator.casefold() == MODEL:
            raise UsageError(f"'{MODEL}' stands for the classifier; choose another annotator's name")
        for name, value, allowed in (("action", self.action, _ACTIONS), ("mode", self.mode, _MODES)):
            if value not in allowed:
                raise UsageError(f"the {name} {value!r} is none of {', '.join(allowed)}")
        if self.action == "label" and self.type not in TYPES:
            raise UsageError(f"the type {self.type or ''!r} is none of {', '.join(TYPES)}")
        if self.action != "label" and (self.type or self.labels):
            raise UsageError(f"a {self.action} has no type or labels")
        if len(self.labels or ()) > MAX_LABELS:
            raise UsageError(f"a change can have at most {MAX_LABELS} labels")
        for label in self.labels or ():
            check_name(label, "a label")

    @property
    def category(self) -> str | None:
        return CATEGORY_OF[self.type] if self.type else None

    @property
    def corrects(self) -> bool:
        return self.mode == "correction" and self.action == "label"

    @property
    def key(self) -> tuple[str, str, bool]:
        """A later choice with the same key replaces this one, so only another correction replaces a correction."""
        return self.id, self.annotator, self.corrects


@dataclass(frozen=True, slots=True)
class Subject:
    """What an export says of a change: its `title`, and its `repo` in a data set or its `record` in a records file."""

    title: str = ""
    repo: str = ""
    record: dict[str, Any] | None = None


def check_name(name: str, what: str, most: int = MAX_NAME) -> None:
    if not 0 < len(name) <= most or name != name.strip() or _NOT_IN_NAME.search(name):
        raise UsageError(f"{what} must be one line of 1 to {most} characters, with no space at either end")


def verdicts(choices: Iterable[Choice]) -> dict[str, Choice]:
    """Return each change's one label: the latest correction, or else the latest label. Choices come oldest first.

    A label does not count once its annotator has rejected the change.
    """
    own: dict[tuple[str, str, bool], Choice] = {}
    for choice in choices:
        own.pop(choice.key, None)
        own[choice.key] = choice
    labelled = (choice for choice in own.values() if choice.action == "label")
    return {choice.id: choice for choice in sorted(labelled, key=lambda choice: choice.corrects)}
