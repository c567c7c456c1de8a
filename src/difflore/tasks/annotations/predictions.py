"""The model's answer for each change of a source, worked out once for each bundle."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from difflore.change import Change
from difflore.conventions import CATEGORIES, TYPES, parse_prefix
from difflore.errors import DiffloreError
from difflore.files import StrPath
from difflore.models.bundle import SHIPPED, read_manifest
from difflore.tasks.annotations.sources import Source
from difflore.tasks.label import label_changes
from difflore.tasks.notes.cache import Cache, digest

# Raise the number when the shape of a value changes.
_CACHE_SUFFIX = ".predictions-1.sqlite"
_FIRST_BATCH, _LARGEST_BATCH = 8, 128
_SAMPLE, _SAMPLE_SECONDS = 200, 5
_UNSCORED = 0.8  # a change that the model has not read yet ranks as one of ordinary confidence


@dataclass(frozen=True, slots=True)
class Prediction:
    """The model's own answer, whatever the title's prefix or a correction says. Fields are as in `Label`."""

    category: str
    type: str
    confidence: float
    probabilities: dict[str, float]
    type_probabilities: dict[str, float]


class Predictions:
    """`certainty` has a number for each listed change; those whose authors declared a type rank last.

    `error` says why the background work stopped, if it failed.
    """

    def __init__(self, source: Source, model: StrPath | None = None) -> None:
        self._source, self._model = source, model
        self._cache = Cache(source.store_path.with_suffix(_CACHE_SUFFIX))
        self.places = {each.id: place for place, each in enumerate(source.listing)}
        bundle = digest(read_manifest(SHIPPED / "classifier" if model is None else Path(model)))
        self._keys = {each.id: f"{bundle} {each.id} {each.version}" for each in source.listing}
        self._declared = np.array([parse_prefix(each.title) is not None for each in source.listing], np.bool_)
        self.certainty = _UNSCORED + self._declared.astype(np.float64)
        self._answers: dict[str, list[Any]] = {}
        cached = self._cache.get(self._keys.values())
        for id_, key in self._keys.items():
            if key in cached:
                self._remember(id_, cached[key])
        self.error: str | None = None
        self._stop, self._sampled = threading.Event(), threading.Event()
        self._worker = threading.Thread(target=self._work, name="difflore predictions", daemon=True)

    @property
    def scored(self) -> int:
        return len(self._answers)

    def known(self, id_: str) -> Prediction | None:
        """Return a listed change's prediction if it is ready."""
        return _prediction(answer) if (answer := self._answers.get(id_)) else None

    def of(self, ids: Sequence[str]) -> list[Prediction]:
        """Return predictions, working out the missing ones now."""
        fresh = self._score(self._source.read(missing)) if (missing := self._missing(ids)) else {}
        return [_prediction(fresh.get(id_) or self._answers[id_]) for id_ in ids]

    def start(self) -> None:
        self._worker.start()

    def wait(self) -> None:
        if self._worker.is_alive():
            self._worker.join()

    def wait_for_sample(self) -> None:
        """Until the model has read some changes, the least certain would be only the newest."""
        if self._worker.is_alive():
            self._sampled.wait(_SAMPLE_SECONDS)
            self._sampled.set()

    def stop(self) -> None:
        self._stop.set()
        self.wait()

    def _missing(self, ids: Iterable[str]) -> list[str]:
        return [id_ for id_ in ids if id_ not in self._answers]

    def _work(self) -> None:
        ids = [self._source.listing[place].id for place in np.argsort(self._declared, kind="stable")]
        missing, done, size = self._missing(ids), 0, _FIRST_BATCH
        try:
            while done < len(missing) and not self._stop.is_set():
                self.of(missing[done : done + size])
                done, size = done + size, min(2 * size, _LARGEST_BATCH)
                if done >= _SAMPLE:
                    self._sampled.set()
        except (DiffloreError, OSError) as error:
            self.error = str(error)
        finally:
            self._sampled.set()

    def _score(self, changes: Iterable[Change]) -> dict[str, list[Any]]:
        answers, lasting = {}, {}
        for label in label_changes(changes, ignore_prefix=True, model=self._model):
            chances = [*label.probabilities.values(), *label.type_probabilities.values()]
            answers[label.id] = answer = [label.category, label.type, *(round(chance, 4) for chance in chances)]
            if label.id in self.places:
                self._remember(label.id, answer)
                if not label.incomplete:  # a deeper clone will give another answer
                    lasting[self._keys[label.id]] = answer
        self._cache.put(lasting)
        return answers

    def _remember(self, id_: str, answer: list[Any]) -> None:
        place = self.places[id_]
        self._answers[id_] = answer
        self.certainty[place] = max(answer[2 : 2 + len(CATEGORIES)]) + self._declared[place]


def _prediction(answer: list[Any]) -> Prediction:
    category, type_, *chances = answer
    by_category = dict(zip(CATEGORIES, chances, strict=False))
    by_type = dict(zip(TYPES, chances[len(CATEGORIES) :], strict=True))
    return Prediction(category, type_, by_category[category], by_category, by_type)
