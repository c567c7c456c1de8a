"""The writer: a sequence-to-sequence transformer that reads an account and proposes subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from difflore.files import StrPath
from difflore.models.bundle import open_bundle
from difflore.models.engine import load_translator
from difflore.models.linear import Floats
from difflore.models.writer_input import INPUT_VERSION, WriterInput, build_input

_MAX_PIECES = 28


@dataclass(frozen=True, slots=True)
class Proposal:
    """An unchecked subject, with the mean log probability of its pieces and their number, the end mark included."""

    text: str
    score: float
    pieces: int


@dataclass(frozen=True, slots=True)
class Attention:
    """`weights` has a row for each piece of `target` and a column for each of `source.text`, whose spans are given.

    The end marks have neither, so a row sums to less than 1.
    """

    source: WriterInput
    source_spans: list[tuple[int, int]]
    target: str
    target_spans: list[tuple[int, int]]
    weights: Floats


class Writer:
    """`general_words` are the stems that subjects may use though the account does not have them.

    `ranking` holds the weights that choose among checked subjects; it is empty if the recipe had no grades.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        bundle = open_bundle(path, "writer", INPUT_VERSION)
        self.general_words = frozenset(bundle.manifest["settings"]["general_words"].split())
        self.ranking: dict[str, list[float]] = bundle.manifest["settings"].get("ranking", {})
        self._model, self._tokenizer = load_translator(bundle.folder / "model")

    def propose(self, account: str, beams: int) -> list[Proposal]:
        """Return the subjects that beam search finds, likeliest first."""
        source = build_input(account)
        (result,) = self._model.translate_batch(
            [self._pieces(source)],
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=_MAX_PIECES,
            disable_unk=True,
            return_scores=True,
        )
        proposals = []
        for pieces, score in zip(result.hypotheses, result.scores, strict=True):
            text = source.unmask(self._tokenizer.decoder.decode(pieces).strip())
            if text and len(pieces) < _MAX_PIECES:
                proposals.append(Proposal(text, score, len(pieces) + 1))
        return proposals

    def score(self, account: str, subjects: Sequence[str]) -> list[Proposal]:
        """Score subjects that the model did not write, as `propose` scores its own."""
        source = build_input(account)
        targets = [self._tokenizer.encode(source.mask(each), add_special_tokens=False).tokens for each in subjects]
        results = self._model.score_batch([self._pieces(source)] * len(targets), targets, max_batch_size=2)
        return [
            Proposal(subject, sum(result.log_probs) / len(result.log_probs), len(result.log_probs))
            for subject, result in zip(subjects, results, strict=True)
        ]

    def attend(self, account: str, subject: str) -> Attention:
        """Return where the model looks in an account while it is made to write a subject, which must not be blank."""
        source = build_input(account)
        target = source.mask(subject)
        written = self._tokenizer.encode(target, add_special_tokens=False)
        read = self._tokenizer.encode(source.text).offsets[:-1]
        (result,) = self._model.translate_batch(
            [self._pieces(source)],
            target_prefix=[[self._tokenizer.id_to_token(id_) for id_ in written.ids]],
            beam_size=1,
            max_decoding_length=len(written.ids) + 1,
            return_attention=True,
        )
        weights = np.array(result.attention[0], np.float32)[: len(written.ids), : len(read)]
        return Attention(source, read, target, written.offsets[: len(weights)], weights)

    def _pieces(self, source: WriterInput) -> list[str]:
        return [str(self._tokenizer.id_to_token(id_)) for id_ in self._tokenizer.encode(source.text).ids]


def load_writer(path: StrPath | None = None) -> Writer:
    """The writer in a bundle's folder, or the shipped one, loaded once."""
    return _loaded(None if path is None else Path(path).absolute())


@lru_cache(maxsize=2)
def _loaded(path: Path | None) -> Writer:
    return Writer(path)
