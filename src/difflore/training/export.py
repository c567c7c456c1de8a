"""Pre-trained models in, int8 weights out."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from ctranslate2.converters import TransformersConverter
from tokenizers import Tokenizer

from difflore.errors import DiffloreError


class _Converter(TransformersConverter):  # type: ignore[misc]
    """Reports the attention of a decoder's last layer but one, over all heads: it points at what a word came from.

    The converter's own choice, the first head of the last layer, mostly does not.
    """

    def _load(self) -> Any:
        spec = super()._load()
        if decoder := getattr(spec, "decoder", None):
            decoder.alignment_layer = np.int16(max(len(decoder.layer) - 2, 0))
            decoder.alignment_heads = decoder.num_heads
        return spec


def load_base(model_class: Any, name: str, **options: Any) -> tuple[Any, Any]:
    """Load a model and its tokenizer by hub name or folder."""
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()
    try:
        # Eager attention trains a fifth faster on a CPU at these lengths.
        model = model_class.from_pretrained(name, attn_implementation="eager", **options)
        return model, transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise DiffloreError(f"cannot load the base model {name}: {str(error).splitlines()[0]}") from error


def plain_tokenizer(tokenizer: Any, max_tokens: int) -> Tokenizer:
    """The tokenizer as inference loads it, so that both cut text at the same place."""
    plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    plain.no_padding()
    plain.enable_truncation(max_tokens)
    return plain


def quantise(model: Any, tokenizer: Any, plain: Tokenizer, folder: Path) -> None:
    """Write a Transformers model as int8 CTranslate2 weights, beside the tokenizer that it was trained with."""
    with tempfile.TemporaryDirectory() as scratch:
        model.cpu().save_pretrained(scratch)
        tokenizer.save_pretrained(scratch)
        try:
            _Converter(scratch).convert(str(folder), quantization="int8", force=True)
        except ValueError as error:
            raise DiffloreError(f"CTranslate2 cannot run a {type(model).__name__}") from error
    plain.save(str(folder / "tokenizer.json"), pretty=False)
