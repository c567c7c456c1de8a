"""The inference engine's settings, and an encoder that turns texts into vectors."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from difflore.models.linear import Floats

_BATCH = 16


def engine_options() -> dict[str, Any]:
    """One thread a batch, and batches side by side: threads that share a batch spin on a busy machine."""
    return {
        "device": "cpu",
        "compute_type": "int8",
        "intra_threads": 1,
        "inter_threads": min(os.cpu_count() or 1, 4),
    }


def load_tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


class Encoder:
    """A transformer encoder whose output is the mean of its token states."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = load_tokenizer(folder)
        self._model = ctranslate2.Encoder(str(folder), **engine_options())

    def encode(self, texts: Sequence[str]) -> Floats:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        batches = [[ids[index] for index in order[start : start + _BATCH]] for start in range(0, len(ids), _BATCH)]
        with ThreadPoolExecutor(self._model.num_encoders) as pool:
            vectors = np.concatenate(list(pool.map(self._encode_batch, batches)))
        result: Floats = vectors[np.argsort(order)]
        return result

    def _encode_batch(self, batch: list[list[int]]) -> Floats:
        output = self._model.forward_batch(batch)
        states = np.asarray(output.last_hidden_state)
        return np.stack([row[: len(ids)].mean(axis=0) for row, ids in zip(states, batch, strict=True)])
