"""The classifier: a linear model and, where that is unsure, a transformer, stacked and calibrated."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPES
from difflore.files import StrPath
from difflore.models.bundle import open_bundle, read_manifest
from difflore.models.classifier_input import INPUT_VERSION, VIEWS, Input
from difflore.models.linear import Floats, Linear, softmax

if TYPE_CHECKING:
    from difflore.models.engine import Encoder

ARRAYS = "heads.npz"

_SURE = 0.9  # where the linear model gives a type this much, the transformer changes no category on `dev`
_GLOSSED_TEMPERATURE = 1.5  # the words that a gist leaves out can reverse it
_LOADING = threading.Lock()

# Type probabilities times this matrix are category probabilities.
TO_CATEGORY = np.array([[CATEGORY_OF[type_] == category for category in CATEGORIES] for type_ in TYPES], np.float32)


@dataclass(frozen=True, slots=True)
class Stack:
    """For each view, how much the encoder's and the linear model's logits count, and a bias by type."""

    weights: Floats
    bias: Floats

    def combine(self, logits: Floats, inputs: Sequence[Input]) -> Floats:
        views = [VIEWS.index(each.view) for each in inputs]
        result: Floats = np.einsum("nmt,nm->nt", logits, self.weights[views]) + self.bias[views]
        return result


class Members:
    """The two models under the stack. There is a linear model for each view; the encoder loads on first use."""

    def __init__(self, folder: Path, arrays: Mapping[str, Any]) -> None:
        self._folder, self._loading = folder, threading.Lock()
        self._encoder: Encoder | None = None
        self._head, self._head_bias = arrays["head.weight"], arrays["head.bias"]
        self._linear = {view: Linear(*(arrays[f"{view}.{f.name}"] for f in fields(Linear))) for view in VIEWS}

    def load_encoder(self) -> "Encoder":
        from difflore.models.engine import Encoder

        with self._loading:
            self._encoder = self._encoder or Encoder(self._folder / "encoder")
            return self._encoder

    def linear(self, inputs: Sequence[Input]) -> Floats:
        return np.concatenate([self._linear[each.view].logits([each.features]) for each in inputs])

    def encoded(self, inputs: Sequence[Input]) -> Floats:
        vectors = self.load_encoder().encode([each.encoder_text for each in inputs])
        logits: Floats = vectors @ self._head.T + self._head_bias
        return logits

    def logits(self, inputs: Sequence[Input]) -> Floats:
        """Return an array indexed by input, member and type."""
        return np.stack([self.encoded(inputs), self.linear(inputs)], axis=1)


class Classifier:
    def __init__(self, path: StrPath | None = None) -> None:
        folder = open_bundle(path, "classifier", INPUT_VERSION).folder
        with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
            self.members = Members(folder, arrays)
            self._stack = Stack(arrays["stack.weights"], arrays["stack.bias"])

    def predict(self, inputs: Sequence[Input], *, quick: bool = False) -> Floats:
        """Return calibrated probabilities, indexed by input and type.

        The linear model answers for both members where it is sure, and everywhere if `quick`.
        """
        logits = np.stack([self.members.linear(inputs)] * 2, axis=1)
        probabilities = softmax(self._stack.combine(logits, inputs))
        if not quick and (unsure := np.flatnonzero(probabilities.max(axis=1) < _SURE).tolist()):
            logits[unsure, 0] = self.members.encoded([inputs[index] for index in unsure])
            probabilities = softmax(self._stack.combine(logits, inputs))
        glossed = [bool(each.text and each.text.glossed) for each in inputs]
        probabilities[glossed] = _hedged(probabilities[glossed])
        # With nothing to read, each category is as likely as the next.
        probabilities[[not (each.text or each.diff) for each in inputs]] = TO_CATEGORY @ (
            0.25 / TO_CATEGORY.sum(axis=0)
        )
        return probabilities


def _hedged(probabilities: Floats) -> Floats:
    """Bring the categories' probabilities closer together, in the same order."""
    of_category = (probabilities @ TO_CATEGORY @ TO_CATEGORY.T).clip(1e-9)
    scaled = probabilities * of_category ** (1 / _GLOSSED_TEMPERATURE - 1)
    result: Floats = scaled / scaled.sum(axis=1, keepdims=True)
    return result


def load_classifier(path: StrPath | None = None) -> Classifier:
    """The classifier in a bundle's folder, or the shipped one: loaded once, until the bundle is replaced."""
    manifest = None if path is None else read_manifest(Path(path))
    with _LOADING:
        return _loaded(None if path is None else Path(path).absolute(), repr(manifest))


@lru_cache(maxsize=2)
def _loaded(path: StrPath | None, manifest: str) -> Classifier:
    return Classifier(path)
