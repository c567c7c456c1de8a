"""Cutting a T5 model down to size: fewer pieces in its vocabulary, fewer layers in its decoder."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from difflore.errors import DiffloreError
from difflore.models.writer_input import PLACEHOLDERS

_SPECIAL = ("<pad>", "</s>", "<unk>")
_SPACE = "\u2581"


def prune_vocabulary(model: Any, tokenizer: Any, texts: Iterable[str], size: int | None) -> Any:
    """Keep the pieces that `texts` use most, add the placeholders, and return the new tokenizer.

    A placeholder starts from the embedding of one of T5's sentinels, which it already knows as pointers.
    """
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    if layout["model"]["type"] != "Unigram" or model.config.model_type != "t5":
        raise DiffloreError("the writer's base must be a T5 model")
    pieces = layout["model"]["vocab"]
    used = Counter(id_ for text in texts for id_ in tokenizer.backend_tokenizer.encode(text).ids)
    letters = {id_ for id_, (piece, _) in enumerate(pieces) if len(piece) == 1}
    ordinary = [id_ for id_, (piece, _) in enumerate(pieces) if not piece.startswith("<")]
    ordinary.sort(key=lambda id_: (id_ not in letters, -used[id_]))
    room = size and size - len(_SPECIAL) - 2 * len(PLACEHOLDERS)
    kept = [*range(len(_SPECIAL)), *sorted(ordinary[:room])]
    vocabulary = [pieces[id_] for id_ in kept]
    for index, mark in enumerate(PLACEHOLDERS):
        vocabulary += [[mark, -5.0], [_SPACE + mark, -5.0]]
        kept += [tokenizer.convert_tokens_to_ids(f"<extra_id_{index}>")] * 2

    layout["model"]["vocab"] = vocabulary
    layout["added_tokens"] = [token for token in layout["added_tokens"] if token["content"] in _SPECIAL]
    layout["normalizer"] = None
    rows = [layer.weight.data[kept] for layer in (model.get_input_embeddings(), model.get_output_embeddings())]
    model.resize_token_embeddings(len(kept), mean_resizing=False)
    for layer, weight in zip((model.get_input_embeddings(), model.get_output_embeddings()), rows, strict=True):
        layer.weight.data.copy_(weight)
    special = dict(zip(("pad_token", "eos_token", "unk_token"), _SPECIAL, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(json.dumps(layout)), **special)


def keep_decoder_layers(model: Any, layers: Sequence[int]) -> None:
    blocks = model.decoder.block
    if layers[0] != 0 or max(layers) >= len(blocks):
        raise DiffloreError(f"decoder_layers must start at 0, which holds the positions, and stay under {len(blocks)}")
    model.decoder.block = torch.nn.ModuleList(blocks[index] for index in layers)
    model.config.num_decoder_layers = model.decoder.config.num_layers = len(layers)
