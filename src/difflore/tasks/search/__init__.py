"""Finding changes in plain language."""

from difflore.tasks.search.find import Hit, search
from difflore.tasks.search.passages import Passage

__all__ = ["Hit", "Passage", "search"]
