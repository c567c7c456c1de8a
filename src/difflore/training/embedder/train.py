"""Training the embedder: word vectors distilled from a sentence encoder, then tuned to pair subjects with changes."""

import hashlib
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel

from difflore.errors import DiffloreError
from difflore.files import write_text
from difflore.models.embedder import FIELD_DAMPING, VECTORS, VOCABULARY, WEIGHTS
from difflore.models.embedder_input import INPUT_VERSION, stems_of
from difflore.training import export
from difflore.training.embedder.items import Corpus, Ids, Item, read_corpus
from difflore.training.loop import Sample
from difflore.training.run import Run

GROUP = 128

_WIDTH = 256
_FIELDS = 6
_TITLE, _BODY, _PATHS = range(3)
_SHARPNESS = 16
_FIELD_PACE = 4  # the field weights must move further than any one word's numbers
_MIN_QUERY_WORDS = 2
_DEV_GROUPS = 40


@dataclass(frozen=True, slots=True)
class _Pair:
    """A query and its change, whose fields before `first_field` are hidden because they would give it away."""

    query: Ids
    item: Item
    first_field: int


@dataclass(frozen=True, slots=True, repr=False)
class _Group:
    """Pairs from one repository, which make each other's hard negatives."""

    pairs: list[_Pair]

    def __repr__(self) -> str:
        """Checkpoints are named after this."""
        return hashlib.sha256(b"".join(p.query.tobytes() + p.item.words.tobytes() for p in self.pairs)).hexdigest()


class _Model(torch.nn.Module):
    """What `Embedder` computes, a batch at a time."""

    def __init__(self, vectors: torch.Tensor, shares: torch.Tensor) -> None:
        super().__init__()
        rarity = (1 + 1 / (shares + 1e-3)).log().log().float() - 1.5
        self.vectors = torch.nn.Parameter(vectors)
        self.query_weights = torch.nn.Parameter(rarity.clone())
        self.change_weights = torch.nn.Parameter(rarity.clone())
        self.field_weights = torch.nn.Parameter(torch.zeros(_FIELDS))

    def forward(self, pairs: list[_Pair]) -> torch.Tensor:
        """Return the cosine of each query with each change."""
        with torch.autocast(self.vectors.device.type, enabled=False):
            return self._queries(pairs) @ self._changes(pairs).T

    def _queries(self, pairs: list[_Pair]) -> torch.Tensor:
        words, rows = self._joined([pair.query for pair in pairs])
        return self._sum(words, rows, self.query_weights[words].exp(), len(pairs))

    def _changes(self, pairs: list[_Pair]) -> torch.Tensor:
        words, rows = self._joined([pair.item.words for pair in pairs])
        fields, _ = self._joined([pair.item.fields for pair in pairs])
        counts, _ = self._joined([pair.item.counts * (pair.item.fields >= pair.first_field) for pair in pairs])
        weights = counts.log1p() * self.change_weights[words].exp()
        places = rows * _FIELDS + fields
        squares = weights.new_zeros(len(pairs) * _FIELDS).index_add(0, places, weights**2)
        weights = weights * (_FIELD_PACE * self.field_weights).exp()[fields] / (squares[places] + 1) ** FIELD_DAMPING
        return self._sum(words, rows, weights, len(pairs))

    def _joined(self, arrays: list[Any]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the arrays end to end, and which array each value came from."""
        values, rows = np.concatenate(arrays), np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
        return torch.tensor(values).long().to(self.vectors.device), torch.tensor(rows).to(self.vectors.device)

    def _sum(self, words: torch.Tensor, rows: torch.Tensor, weights: torch.Tensor, count: int) -> torch.Tensor:
        used, columns = words.unique(return_inverse=True)
        table = weights.new_zeros(count * len(used)).index_add(0, rows * len(used) + columns, weights)
        return functional.normalize(table.view(count, -1) @ self.vectors.index_select(0, used))


def train_embedder(run: Run, folder: Path) -> dict[str, Any]:
    """Write an embedder's weights into `folder`, and return its part of the manifest."""
    run.report("building inputs")
    corpus = read_corpus(run)
    run.report("distilling word vectors")
    vocabulary, model = _distil(run, corpus)
    scores = {"distilled": _score(model, corpus.dev)}

    def samples(index: int, rng: random.Random) -> list[Sample]:
        stage = run.recipe.stages[index]
        groups = _groups(_pairs(corpus.train, rng, given=stage.source == "given"), rng)
        if not groups:
            raise DiffloreError(f"{run.data} holds no change with a subject to learn from")
        return [Sample([], group) for group in groups[: stage.examples and -(-stage.examples // GROUP)]]

    def loss(batch: list[Sample], device: torch.device) -> torch.Tensor:
        pairs = [pair for sample in batch for pair in sample.target.pairs]
        items = torch.tensor([id(pair.item) for pair in pairs], device=device)
        twins = (items[:, None] == items).fill_diagonal_(False)
        logits = (_SHARPNESS * model(pairs)).masked_fill(twins, -torch.inf)
        return functional.cross_entropy(logits, torch.arange(len(pairs), device=device))

    run.fit_stages(model, loss, samples)
    scores["tuned"] = _score(model, corpus.dev)
    _save(model.cpu(), vocabulary, folder)
    return {
        "input_version": INPUT_VERSION,
        "settings": {"field_weights": (_FIELD_PACE * model.field_weights).exp().tolist()},
        "examples": {"changes": len(corpus.train), "given": sum(bool(len(item.given)) for item in corpus.train)},
        "scores": scores if scores["tuned"] else {},
    }


def _distil(run: Run, corpus: Corpus) -> tuple[list[str], _Model]:
    """Start each stem from the base model's reading of its word, in the main directions of them all.

    The base's own words fill the vocabulary up, since people search in words that no commit uses.
    """
    base, tokenizer = export.load_base(AutoModel, run.recipe.base.name)
    spelling = dict(zip(corpus.vocabulary, corpus.spellings, strict=True))
    pieces = sorted(tokenizer.get_vocab(), key=tokenizer.get_vocab().get)
    words = [piece for piece in pieces if piece.isascii() and piece.isalpha() and piece.islower()]
    for stem, word in zip(stems_of(words), words, strict=True):
        spelling.setdefault(stem, word)
    vocabulary = list(spelling)[: run.recipe.base.vocabulary]
    ids = tokenizer([spelling[stem] for stem in vocabulary])["input_ids"]
    vectors = torch.zeros(len(ids), base.config.hidden_size)
    with torch.no_grad():
        for length in set(map(len, ids)):
            for rows in torch.tensor([row for row, each in enumerate(ids) if len(each) == length]).split(512):
                vectors[rows] = base(torch.tensor([ids[row] for row in rows])).last_hidden_state.mean(dim=1)
    vectors = functional.normalize(vectors)
    vectors -= vectors.mean(dim=0)
    directions = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
    shares = functional.pad(torch.tensor(corpus.shares), (0, len(vocabulary) - len(corpus.shares)))
    return vocabulary, _Model(functional.normalize(vectors @ directions), shares)


def _pairs(items: list[Item], rng: random.Random, *, given: bool) -> list[_Pair]:
    """Authors' titles must find their changes, half the time by the diff alone. Given subjects see it all."""
    pairs = [_Pair(item.words[item.fields == _TITLE], item, rng.choice((_BODY, _PATHS))) for item in items]
    pairs += [_Pair(item.given, item, _TITLE) for item in items if given]
    return [pair for pair in pairs if len(pair.query) >= _MIN_QUERY_WORDS]


def _groups(pairs: list[_Pair], rng: random.Random) -> list[_Group]:
    by_repo = defaultdict(list)
    for pair in rng.sample(pairs, len(pairs)):
        by_repo[pair.item.repo].append(pair)
    groups = [_Group(each[start : start + GROUP]) for each in by_repo.values() for start in range(0, len(each), GROUP)]
    return rng.sample(groups, len(groups))


def _score(model: _Model, items: list[Item]) -> dict[str, float]:
    rng = random.Random(0)
    ranks = []
    with torch.no_grad():
        for group in _groups(_pairs(items, rng, given=False), rng)[:_DEV_GROUPS]:
            cosines = model(group.pairs)
            ranks += (cosines >= cosines.diagonal()[:, None]).sum(dim=1).tolist()
    if not ranks:
        return {}
    return {
        "titles": len(ranks),
        "first": round(ranks.count(1) / len(ranks), 3),
        "MRR": round(sum(1 / rank for rank in ranks) / len(ranks), 3),
    }


def _save(model: _Model, vocabulary: list[str], folder: Path) -> None:
    with torch.no_grad():
        scales = model.vectors.abs().amax(dim=1) / 127
        np.save(folder / VECTORS, (model.vectors / scales[:, None]).round().to(torch.int8).numpy())
        np.save(folder / WEIGHTS, torch.stack([scales, model.query_weights.exp(), model.change_weights.exp()]).numpy())
    write_text(folder / VOCABULARY, "".join(f"{stem}\n" for stem in vocabulary))
