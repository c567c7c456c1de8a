"""Giving a change the repository's own labels."""

from dataclasses import dataclass
from typing import Literal

from difflore.change import Change
from difflore.conventions import parse_prefix
from difflore.models.embedder_input import stems_of, words_of
from difflore.models.labeller import Labeller
from difflore.models.labeller_input import build_input, name_stems, split_scopes

Source = Literal["scopes", "file", "pulls"]


@dataclass(frozen=True, slots=True)
class OwnLabels:
    """Labels that are not `on` are never predicted. They stay as rivals, so that their changes get no other label.

    `applied` are right so often that a prediction of them may be set on a forge.
    """

    source: Source
    labeller: Labeller
    on: frozenset[str]
    applied: frozenset[str]

    def labels_of(self, change: Change, *, ignore_scope: bool = False) -> list[str]:
        """Return the labels that the author's scopes name, then the predicted ones, best first."""
        declared = [] if ignore_scope else self._declared(change.title)
        if declared and self.source == "scopes":
            return declared
        names, scores = self.labeller.names, self.labeller.scores([build_input(change)])
        chosen = self.labeller.decide(scores)[0]
        for name in declared:
            chosen &= ~self.labeller.rivals[names.index(name)]
        predicted = (names[each] for each in (-scores[0]).argsort(kind="stable") if chosen[each])
        return list(dict.fromkeys([*declared, *(name for name in predicted if name in self.on)]))

    def held_back(self, title: str) -> dict[str, str]:
        """Return the labels that must not be set on a forge for a change with this title, each with the reason."""
        declared = self._declared(title)
        unsure = self.on - self.applied - {*declared}
        # Anyone can write a title, and a label such as "safe to test" grants rights.
        claimed = {*declared} - self.on
        return {name: f"the learned label '{name}' is not right often enough to be set" for name in unsure} | {
            name: f"the scope '{name}' is not a learned label that is on" for name in claimed
        }

    def _declared(self, title: str) -> list[str]:
        scopes, names = list(dict.fromkeys(split_scopes(title)[0])), self.labeller.names
        if self.source == "scopes":  # "Note: ..." looks like a scope, so without a type only a known one counts
            return scopes if parse_prefix(title) else [scope for scope in scopes if scope in names]
        if not scopes:
            return []
        wanted = [stems_of(words_of(scope)) for scope in scopes]
        stems = name_stems(tuple(names))
        return [name for name, own in zip(names, stems, strict=True) if name in self.on and own in wanted]
