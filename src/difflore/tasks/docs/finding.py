"""What the check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """For `stale`, `path` and `line` say where the old name stands; for `undocumented`, where the new one belongs.

    `source` is the file that held or holds the name, and `change` the id of the change that removed or added it.
    """

    path: str
    line: int
    symbol: str
    reason: Literal["stale", "undocumented"]
    kind: str
    source: str
    change: str
    replacement: str | None = None

    @property
    def message(self) -> str:
        name = f"{self.kind} {self.symbol}"
        if self.reason == "undocumented":
            return f"{name} is new in {self.source}, and no page mentions it"
        if self.replacement:
            return f"{name} is now {self.replacement}"
        return f"{name} was removed" if self.kind in ("file", "folder") else f"{name} was removed from {self.source}"
