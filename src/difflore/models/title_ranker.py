"""Ranks candidate titles. One small network says which words belong in a title, and a second scores candidates."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from difflore.files import StrPath, read_text
from difflore.models.bundle import open_bundle
from difflore.models.title_input import INPUT_VERSION, Candidate, Statement, candidate_features, word_features

TASK = "titles"
WEIGHTS = "ranker.json"


@dataclass(frozen=True, slots=True)
class Network:
    """One layer of rectifiers and one linear output. `hidden` has a row for each feature."""

    hidden: list[list[float]]
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    def __call__(self, rows: Sequence[Sequence[float]]) -> Any:
        return np.maximum(np.array(rows, float) @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


@dataclass(frozen=True, slots=True)
class WordModel:
    priors: dict[str, float]
    network: Network

    def features(self, candidates: Sequence[Candidate], statements: Sequence[Statement]) -> list[list[float]]:
        """The features of each candidate, given how likely its words are to be in the author's own title."""
        words = word_features(candidates, statements, self.priors)
        chances = (1 / (1 + np.exp(-self.network(list(words.values()))))).tolist() if words else []
        return candidate_features(candidates, statements, dict(zip(words, chances, strict=True)))


@dataclass(frozen=True, slots=True)
class TitleRanker:
    words: WordModel
    titles: Network

    def best(self, candidates: Sequence[Candidate], statements: Sequence[Statement]) -> Candidate:
        return candidates[int(self.titles(self.words.features(candidates, statements)).argmax())]


@cache
def load_ranker(path: StrPath | None = None) -> TitleRanker:
    """Load the bundle at `path`, or the shipped one."""
    stored = json.loads(read_text(open_bundle(path, TASK, INPUT_VERSION).folder / WEIGHTS))
    words = WordModel(stored["words"]["priors"], Network(**stored["words"]["network"]))
    return TitleRanker(words, Network(**stored["titles"]))
