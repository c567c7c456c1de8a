"""The work queue: which change an annotator sees next, and what becomes of their answer."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from difflore.change import Change
from difflore.conventions import parse_prefix
from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.tasks.annotations.agreement import Agreement, compare
from difflore.tasks.annotations.choice import MODEL, Action, Choice, Mode
from difflore.tasks.annotations.corrections import correction_of
from difflore.tasks.annotations.database import verify
from difflore.tasks.annotations.predictions import Prediction, Predictions
from difflore.tasks.annotations.sources import Source, UnknownChangeError
from difflore.tasks.annotations.store import Store

_STATES: tuple[Action | None, ...] = (None, "label", "skip", "reject")
_REMEMBERED_ANNOTATORS = 64


@dataclass(frozen=True, slots=True)
class Card:
    """A change to decide on, with the annotator's own last `choice` and the type that its author `declared`.

    Blind, it has no `prediction`, `declared` type or `correction`.
    """

    change: Change
    choice: Choice | None
    prediction: Prediction | None = None
    declared: str | None = None
    correction: Choice | None = None


@dataclass(frozen=True, slots=True)
class Progress:
    """One annotator's counts among the `total` listed changes, of which the model has `scored` some."""

    total: int
    remaining: int
    labelled: int
    skipped: int
    rejected: int
    scored: int


class Queue:
    """Offers a source's changes, least certain first. Safe to share between threads.

        with Queue(HistorySource(".")) as queue:
            card = queue.next("annotator-a")
            queue.choose(card.change.id, "annotator-a", type="fix")

    Inside the `with` block, the model reads the source in the background; `model` is a bundle's folder.
    `store`, `source` and `predictions` are open to callers. An unknown id raises UnknownChangeError.
    """

    def __init__(self, source: Source, *, model: StrPath | None = None) -> None:
        self.source, self.store = source, Store(source.store_path)
        verify(self.store.path)
        self.predictions = Predictions(source, model)
        self._states: dict[str, tuple[int, NDArray[np.int8]]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self.predictions.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.predictions.stop()

    def upcoming(self, annotator: str, count: int = 1, *, skipped: bool = False) -> list[str]:
        """Return the ids that the annotator should see next: undecided changes, or with `skipped` those put off.

        Skipped changes come in the order in which they were put off.
        """
        if skipped:
            last = {choice.id: choice for choice in self.store.choices(annotator=annotator)}.values()
            waiting = (each for each in last if each.action == "skip" and each.id in self.predictions.places)
            return [each.id for each in sorted(waiting, key=lambda each: each.time)[:count]]
        self.predictions.wait_for_sample()
        ranks = np.where(self._state(annotator) == 0, self.predictions.certainty, np.inf)
        ids: list[str] = []
        while len(ids) < count and len(ranks) and ranks[place := int(ranks.argmin())] < np.inf:
            ids.append(self.source.listing[place].id)
            ranks[place] = np.inf
        return ids

    def next(self, annotator: str, *, blind: bool = False, skipped: bool = False) -> Card | None:
        """Return the first of `upcoming`, or None when nothing is left."""
        ids = self.upcoming(annotator, skipped=skipped)
        return self.card(ids[0], annotator, blind=blind) if ids else None

    def card(self, id_: str, annotator: str, *, blind: bool = False) -> Card:
        (change,) = self.source.read([id_])
        choices = self.store.choices(id_=id_)[::-1]
        own = next((each for each in choices if each.annotator == annotator), None)
        if blind:
            return Card(change, own)
        prefix, correction = parse_prefix(change.title), correction_of(change, self.store.corrections())
        return Card(change, own, self.predictions.of([id_])[0], prefix.type if prefix else None, correction)

    def choose(
        self,
        id_: str,
        annotator: str,
        action: Action = "label",
        *,
        type: str | None = None,
        labels: Iterable[str] | None = None,
        mode: Mode = "annotation",
        again: bool = False,
    ) -> Choice:
        """Store a choice, which is on the disk when this returns. See `Choice` and `Store.add` for the arguments."""
        names = None if labels is None or action != "label" else tuple(dict.fromkeys(labels))
        choice, subjects = Choice(id_, annotator, action, type, names, mode), self.source.subjects([id_])
        if id_ not in subjects:
            raise UnknownChangeError(id_)
        return self.store.add(choice, subjects[id_], again=again)

    def undo(self, annotator: str, time: str | None = None) -> Choice | None:
        """Take back the annotator's last choice and return it; `card` shows its change again."""
        return self.store.undo(annotator, time)

    def progress(self, annotator: str) -> Progress:
        remaining, labelled, skipped, rejected = np.bincount(self._state(annotator), minlength=len(_STATES)).tolist()
        return Progress(len(self.source.listing), remaining, labelled, skipped, rejected, self.predictions.scored)

    def agreement(self, first: str, second: str = MODEL) -> Agreement:
        """Compare two annotators' last labels. Either may be `MODEL`, which answers for the listed changes."""
        if first == second:
            raise UsageError("name two different annotators")
        people = {name: self._types(name) for name in (first, second) if name != MODEL}
        if MODEL in (first, second):
            ids = [id_ for types in people.values() for id_ in types if id_ in self.predictions.places]
            people[MODEL] = {id_: each.type for id_, each in zip(ids, self.predictions.of(ids), strict=True)}
        pairs = {id_: (type_, people[second][id_]) for id_, type_ in people[first].items() if id_ in people[second]}
        titles = {id_: subject.title for id_, subject in self.store.subjects().items()}
        return compare((first, second), pairs, titles | {each.id: each.title for each in self.source.listing})

    def _types(self, annotator: str) -> dict[str, str]:
        last = {choice.id: choice.type for choice in self.store.choices(annotator=annotator)}
        return {id_: type_ for id_, type_ in last.items() if type_}

    def _state(self, annotator: str) -> NDArray[np.int8]:
        """Index `_STATES` for each listed change, catching up with what any process has stored since last time."""
        with self._lock:
            revision, state = self._states.pop(annotator, (0, np.zeros(len(self.source.listing), np.int8)))
            newest, actions = self.store.changed_since(revision, annotator)
            if newest < revision:  # an older copy was restored
                state[:] = 0
                newest, actions = self.store.changed_since(0, annotator)
            for id_, action in actions.items():
                if (place := self.predictions.places.get(id_)) is not None:
                    state[place] = _STATES.index(action)
            if len(self._states) >= _REMEMBERED_ANNOTATORS:
                del self._states[next(iter(self._states))]
            self._states[annotator] = newest, state
            return state.copy()
