"""A linear head on any Transformers encoder, cut in two so that its frozen part runs once for each text."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from difflore.conventions import CATEGORIES
from difflore.errors import DiffloreError
from difflore.files import replacing
from difflore.models.linear import Floats
from difflore.progress import Report
from difflore.training.export import load_base
from difflore.training.loop import half_precision, pad
from difflore.training.thesis.recipe import MIN_TOKENS

Ids = tuple[int, ...]
States = dict[Ids, torch.Tensor]

_HEAD = "head.safetensors"
_BATCH_TOKENS = 1024
_TEXTS_A_FILE = 1000


class _Reached(Exception):
    """The frozen layers are done."""


def _by_length(texts: Iterable[Ids]) -> list[Ids]:
    return sorted(set(texts), key=lambda ids: (len(ids), ids))


def _in_batches(texts: Iterable[Ids], compute: Callable[[list[Ids]], Iterable[torch.Tensor]]) -> States:
    batches: list[list[Ids]] = []
    for ids in _by_length(texts):
        if not batches or len(ids) * (len(batches[-1]) + 1) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(ids)
    return {ids: result.cpu() for batch in batches for ids, result in zip(batch, compute(batch), strict=True)}


def _mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def _on_disk(frozen: torch.Tensor, path: Path, report: Report) -> torch.Tensor:
    try:
        with replacing(path) as scratch:
            save_file({"states": frozen}, scratch)
        return load_file(path)["states"]
    except (OSError, SafetensorError) as error:
        report(f"warning: cannot write {path} ({error}), so its states stay in memory")
        return frozen


class Network:
    """`learning` holds all that training changes: the `head`, and the encoder's last `unfrozen` layers."""

    def __init__(self, name: str, unfrozen: int, device: torch.device) -> None:
        self.encoder, self.tokenizer = load_base(AutoModel, name)
        self.encoder.float().requires_grad_(False).to(device).eval()
        self.device, self.unfrozen = device, unfrozen
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(CATEGORIES))
        self._top = torch.nn.ModuleList()
        if unfrozen:
            self._place, self._layers = self._find_layers(name)
            self._top = self._layers[-unfrozen:].requires_grad_()
        self.learning = torch.nn.ModuleList([self.head, self._top]).to(device)

    def _find_layers(self, name: str) -> tuple[str, torch.nn.ModuleList]:
        depth = self.encoder.config.num_hidden_layers
        for place, module in self.encoder.named_modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth >= self.unfrozen:
                return place, module
        raise DiffloreError(f"{name} does not have {self.unfrozen} separate layers to unfreeze")

    def fingerprint(self) -> str:
        """Tells pre-trained weights apart, whatever their name."""
        digest = hashlib.sha256()
        for tensor in self.encoder.parameters():
            digest.update(tensor.detach().cpu().numpy())
        return f"{digest.hexdigest()} {self.unfrozen}"

    def tokenise(self, texts: list[str], length: int) -> Iterator[Ids]:
        for start in range(0, len(texts), _TEXTS_A_FILE):
            chunk = texts[start : start + _TEXTS_A_FILE]
            yield from map(tuple, self.tokenizer(chunk, truncation=True, max_length=length)["input_ids"])

    def choose_length(self, texts: list[str], most: int) -> int:
        """The length that covers 95% of the texts: 32 at least, and at most what the encoder can read."""
        reserved = getattr(self.encoder.embeddings, "padding_idx", -1) + 1  # RoBERTa counts positions from here
        most = min(most, (self.encoder.config.max_position_embeddings - reserved) // 4 * 4)
        covering = np.percentile([len(ids) for ids in self.tokenise(texts, most)], 95, method="higher")
        return min(max(int(covering), MIN_TOKENS), most)

    def _pad(self, batch: Sequence[Ids]) -> tuple[torch.Tensor, torch.Tensor]:
        return pad(list(map(list, batch)), self.encoder.config.pad_token_id or 0, self.device)

    def _freeze(self, batch: list[Ids]) -> list[torch.Tensor]:
        ids, mask = self._pad(batch)
        if not self.unfrozen:
            return list(_mean(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state, mask)[:, None])
        states: list[torch.Tensor] = []

        def stop(_: Any, args: tuple[Any, ...]) -> None:
            states.extend(row[: len(text)].to(torch.bfloat16) for row, text in zip(args[0], batch, strict=True))
            raise _Reached

        with self._top[0].register_forward_pre_hook(stop), suppress(_Reached):
            self.encoder(input_ids=ids, attention_mask=mask)
        return states

    def freeze(self, texts: Iterable[Ids]) -> States:
        """What the frozen layers make of each text: a vector a token, or their mean if no layer follows."""
        with torch.no_grad(), half_precision(self.device):
            return _in_batches(texts, self._freeze)

    def freeze_once(self, texts: Iterable[Ids], fingerprint: str, folder: Path, report: Report) -> States:
        """`freeze`, kept in files that later runs map into memory."""
        ordered, states = _by_length(texts), States()
        for start in range(0, len(ordered), _TEXTS_A_FILE):
            chunk = ordered[start : start + _TEXTS_A_FILE]
            path = folder / f"{hashlib.sha256(repr((fingerprint, chunk)).encode()).hexdigest()[:16]}.safetensors"
            try:
                frozen = load_file(path)["states"]
            except (OSError, SafetensorError):
                frozen = _on_disk(torch.cat(list(self.freeze(chunk).values())), path, report)
                report(f"frozen layers: {start + len(chunk):,} of {len(ordered):,} texts")
            sizes = [len(ids) if self.unfrozen else 1 for ids in chunk]
            states |= zip(chunk, frozen.split(sizes), strict=True)
        return states

    def logits(self, batch: Sequence[Ids], states: States) -> torch.Tensor:
        frozen = torch.nn.utils.rnn.pad_sequence([states[ids] for ids in batch], batch_first=True)
        frozen = frozen.to(self.device, torch.float32)
        if self.unfrozen:
            ids, mask = self._pad(batch)
            frozen = torch.nn.functional.pad(frozen, (0, 0, 0, ids.shape[1] - frozen.shape[1]))
            # The encoder still makes its own masks and positions, but starts at the first layer that learns.
            with ExitStack() as undo:
                self.encoder.set_submodule(self._place, self._top)
                undo.callback(self.encoder.set_submodule, self._place, self._layers)
                undo.enter_context(self._top[0].register_forward_pre_hook(lambda _, args: (frozen, *args[1:])))
                pooled = _mean(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state, mask)
        else:
            pooled = frozen[:, 0]
        with torch.autocast(self.device.type, enabled=False):
            logits: torch.Tensor = self.head(pooled)
        return logits

    def predict(self, changes: Sequence[Sequence[Ids]], states: States) -> Floats:
        """Each change's logits: the mean over its texts."""
        with torch.no_grad(), half_precision(self.device):
            logits = _in_batches((ids for texts in changes for ids in texts), lambda batch: self.logits(batch, states))
        return np.array([np.mean([logits[ids].numpy() for ids in texts], axis=0) for texts in changes], np.float32)

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / _HEAD)

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> "Network":
        network = cls(str(folder), 0, device)
        network.head.load_state_dict(load_file(folder / _HEAD))
        return network
