"""Pre-trained models in, int8 weights and sealed bundles out."""

import json
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from ctranslate2.converters import TransformersConverter
from tokenizers import Tokenizer

from difflore.errors import DiffloreError
from difflore.files import write_text
from difflore.models.bundle import FORMAT, MANIFEST, checksum

CARD = "README.md"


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


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Write the manifest, with a checksum for every file of weights."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name not in (MANIFEST, CARD))
    checksums = {path.relative_to(folder).as_posix(): checksum(path) for path in files}
    write_text(folder / MANIFEST, json.dumps({"format": FORMAT, **manifest, "checksums": checksums}, indent=1) + "\n")


@contextmanager
def new_bundle(output: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces the bundle at `output` once the block finishes."""
    if output.exists() and not (output / MANIFEST).exists() and (output.is_file() or any(output.iterdir())):
        raise DiffloreError(f"{output} exists and is not a model bundle; name a new folder")
    output.parent.mkdir(parents=True, exist_ok=True)
    folder, previous = (output.with_name(f".{output.name}.{suffix}") for suffix in ("new", "old"))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
        if output.exists():
            shutil.rmtree(previous, ignore_errors=True)
            output.rename(previous)
        folder.rename(output)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
