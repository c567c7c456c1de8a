"""A trained summariser: beam search, its attention, and its files."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from difflore.change import Change
from difflore.files import StrPath, read_text, write_text
from difflore.models.bundle import open_bundle
from difflore.training.loop import pad
from difflore.training.summariser import inputs
from difflore.training.summariser.inputs import END, PAD, START, UNKNOWN, Piece, Vocabulary
from difflore.training.summariser.network import Network, State
from difflore.training.summariser.recipe import Settings

_WEIGHTS = "model.safetensors"
_VOCABULARIES = "vocabularies.json"
_CPU = torch.device("cpu")


@dataclass(frozen=True, slots=True)
class Attention:
    """A row of `weights` for each word, over a piece's `tokens`."""

    words: list[str]
    tokens: list[str]
    weights: list[list[float]]


class Summariser:
    def __init__(self, settings: Settings, code: Vocabulary, words: Vocabulary) -> None:
        self.settings, self.code, self.words = settings, code, words
        self.network = Network(settings, len(code.tokens), len(words.tokens)).eval()

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / _WEIGHTS)
        write_text(folder / _VOCABULARIES, json.dumps({"code": self.code.tokens, "words": self.words.tokens}))

    @classmethod
    def load(cls, model: StrPath) -> "Summariser":
        bundle = open_bundle(model, "summariser", inputs.INPUT_VERSION)
        tokens = json.loads(read_text(bundle.folder / _VOCABULARIES))
        loaded = cls(Settings(**bundle.manifest["settings"]), Vocabulary(tokens["code"]), Vocabulary(tokens["words"]))
        loaded.network.load_state_dict(load_file(bundle.folder / _WEIGHTS))
        return loaded

    def pieces(self, change: Change) -> list[Piece]:
        return inputs.pieces_of(change, self.settings.pieces)

    def _ids(self, pieces: list[Piece]) -> torch.Tensor:
        return pad([self.code.encode(piece) for piece in pieces] or [[UNKNOWN]], PAD, _CPU)[0]

    @torch.no_grad()
    def summarise(self, pieces: list[Piece]) -> str:
        """Search for the subject with the best log probability a word, averaged over the pieces."""
        network, code = self.network, self._ids(pieces)
        beams, totals = torch.tensor([[START]]), torch.zeros(1)
        state: State | None = None
        finished: list[tuple[float, list[int]]] = []
        for length in range(1, inputs.MAX_WORDS + 2):
            hidden, state = network.read(beams[:, -1:], state)
            mixed, _ = network.attend(hidden.transpose(0, 1).expand(len(code), -1, -1), code)
            scores = totals[:, None] + network.output(mixed).log_softmax(-1).mean(0)
            scores[:, : END + (length == 1)] = -torch.inf  # no reserved token is written, and no subject is empty
            if length > inputs.MAX_WORDS:
                scores[:, END + 1 :] = -torch.inf
            width = min(self.settings.beams - len(finished), int(scores.isfinite().sum()))
            totals, best = scores.flatten().topk(width)
            parents, words = best // scores.shape[1], best % scores.shape[1]
            ended = words == END
            finished += zip((totals[ended] / length).tolist(), beams[parents[ended], 1:].tolist(), strict=True)
            if ended.all():
                break
            parents, totals = parents[~ended], totals[~ended]
            beams = torch.cat([beams[parents], words[~ended, None]], 1)
            state = tuple(each[:, parents] for each in state) if isinstance(state, tuple) else state[:, parents]
        return " ".join(self.words.tokens[id_] for id_ in max(finished)[1])

    @torch.no_grad()
    def attention(self, pieces: list[Piece], subject: str) -> Attention:
        """Where each word looks, in the piece that makes `subject` likeliest."""
        words = subject.split()
        ids = torch.tensor([[START, *self.words.encode(words), END]])
        piece = min(pieces, key=lambda piece: float(self.network.losses(self._ids([piece]), ids).sum()))
        _, weights = self.network.attend(self.network.read(ids[:, :-2])[0], self._ids([piece]))
        known = [self.code.tokens[id_] for id_ in self.code.encode(piece)]
        return Attention(words, known, weights[0, :, : len(piece)].tolist())
