"""A recurrent decoder with global attention over code tokens' embeddings. There is no encoder."""

import torch
from torch import Tensor, nn

from difflore.training.summariser.inputs import PAD
from difflore.training.summariser.recipe import Settings

State = Tensor | tuple[Tensor, ...]


class Network(nn.Module):
    """In the paper's letters: `code` is F, `words` E, `from_state` W1, `from_code` W2 and `output` W."""

    def __init__(self, settings: Settings, code_tokens: int, words: int) -> None:
        super().__init__()
        size, cell = settings.size, nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.code, self.words = nn.Embedding(code_tokens, size), nn.Embedding(words, size)
        between = settings.dropout if settings.layers > 1 else 0
        self.cell = cell(size, size, settings.layers, batch_first=True, dropout=between)
        self.from_state, self.from_code = nn.Linear(size, size), nn.Linear(size, size, bias=False)
        self.output = nn.Linear(size, words)
        self.dropout = nn.Dropout(settings.dropout)
        nn.init.normal_(self.code.weight, std=0.3)  # at PyTorch's 1, attention starts out fixed on random tokens

    def read(self, words: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """The hidden state after each word. It does not depend on the code."""
        result: tuple[Tensor, State] = self.cell(self.dropout(self.words(words)), state)
        return result

    def attend(self, hidden: Tensor, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """For (piece, step, size) states and (piece, token) ids: what `output` reads, and the attention weights."""
        embedded = self.code(pieces)
        scores = (hidden @ embedded.mT).masked_fill((pieces == PAD)[:, None], -torch.inf)
        weights = scores.softmax(-1)
        return self.dropout(torch.tanh(self.from_state(hidden) + self.from_code(weights @ embedded))), weights

    def losses(self, pieces: Tensor, subjects: Tensor) -> Tensor:
        """The cross-entropy of every word of padded `subjects`, which run from START to END."""
        mixed, _ = self.attend(self.read(subjects[:, :-1])[0], pieces)
        real = subjects[:, 1:] != PAD
        return nn.functional.cross_entropy(self.output(mixed[real]).float(), subjects[:, 1:][real], reduction="none")
