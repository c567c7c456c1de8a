"""Loading models into the inference engine, and an encoder that turns texts into vectors."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from difflore.errors import DiffloreError
from difflore.models.linear import Floats

_BATCH = 16


def _load(kind: Callable[..., Any], folder: Path, warm_up: Callable[[Any], object]) -> tuple[Any, Tokenizer]:
    """Return a CTranslate2 model of the class `kind`, and its tokenizer.

    The engine's first call spends longer compiling kernels than the tokenizer takes to load, so `warm_up` makes
    a tiny one meanwhile.
    """
    # One thread a batch, and batches side by side: threads that share a batch spin on a busy machine.
    threads = {"intra_threads": 1, "inter_threads": min(os.cpu_count() or 1, 4)}
    try:
        model = kind(os.fsencode(folder), device="cpu", compute_type="int8", **threads)
        pieces = (folder / "tokenizer.json").read_bytes()
        with ThreadPoolExecutor(1) as pool:
            warming = pool.submit(warm_up, model)
            tokenizer = Tokenizer.from_buffer(pieces)
            warming.result()
    except (RuntimeError, ValueError) as error:
        raise DiffloreError(f"cannot load the model in {folder}: {error}") from error
    return model, tokenizer


def load_translator(folder: Path) -> tuple[Any, Tokenizer]:
    return _load(ctranslate2.Translator, folder, lambda model: model.score_batch([["</s>"]], [["</s>"]]))


class Encoder:
    """A transformer encoder whose output is the mean of its token states."""

    def __init__(self, folder: Path) -> None:
        self._model, self._tokenizer = _load(ctranslate2.Encoder, folder, lambda model: model.forward_batch([[0, 0]]))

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
