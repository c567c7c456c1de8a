"""Which labels on a pull request are difflore's own work.

A forge records who changed a label, but not with what: a token's owner also clicks, and workflows share one account.
So difflore notes, on this machine, the place of each of its changes among that label's events.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from difflore.files import write_text
from difflore.sources.forges.forge import LabelEvent

FORMAT = 1


class Ownership:
    """With `account`, whatever that account did counts as difflore's doing too."""

    def __init__(self, url: str, events: Sequence[LabelEvent], account: str = "") -> None:
        self._events, self._account = events, account
        self._path = _state_folder() / f"{sha256(url.lower().encode()).hexdigest()[:32]}.json"
        self._places: dict[str, int] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):  # without a record, every label is a person's
            record = json.loads(self._path.read_bytes())
            self._places = dict(record["places"]) if record["format"] == FORMAT else {}

    def noted(self, label: str) -> bool:
        """Whether the label's last change was made from this machine."""
        return self._places.get(label) == len(self._events_of(label))

    def owns(self, label: str) -> bool:
        """Whether the label's last change was difflore's."""
        events = self._events_of(label)
        return self.noted(label) or bool(events and self._account and events[-1].actor == self._account)

    def refused(self, label: str) -> bool:
        """Whether someone else took the label off."""
        events = self._events_of(label)
        return bool(events) and not events[-1].added and not self.owns(label)

    def note(self, labels: Iterable[str]) -> None:
        """Record that each label has just had one more event."""
        self._places |= {label: len(self._events_of(label)) + 1 for label in labels}
        write_text(self._path, json.dumps({"format": FORMAT, "places": self._places}))

    def _events_of(self, label: str) -> list[LabelEvent]:
        return [event for event in self._events if event.label == label]


def _state_folder() -> Path:
    folder = Path(os.environ.get("XDG_STATE_HOME", ""))
    home = Path(os.path.expanduser("~/.local/state"))  # noqa: PTH111 (never raises)
    return (folder if folder.is_absolute() else home) / "difflore" / "labels"
