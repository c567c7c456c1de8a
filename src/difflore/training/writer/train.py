"""Training the writer to turn accounts of changes into subjects."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from difflore.conventions import strip_prefix
from difflore.diffs.account import account_of
from difflore.diffs.symbols import split_words, stem
from difflore.errors import DiffloreError
from difflore.models.writer import Writer
from difflore.models.writer_input import INPUT_VERSION, WriterInput, build_input, names_in
from difflore.sources.tables import read_rows
from difflore.tasks.writing.subjects import ranked_subjects
from difflore.training import dataset, export
from difflore.training.corpus import commit_id
from difflore.training.loop import Sample, pad
from difflore.training.new_bundle import seal
from difflore.training.recipe import Stage
from difflore.training.run import Run
from difflore.training.scoring.subjects import author_subject, b_norm
from difflore.training.writer import shrink
from difflore.training.writer.ranking import fit_ranking, graded_features

_SCORED = 150
_IGNORED = -100
_SMOOTHING = 0.05
_GENERAL_SHARE = 1 / 4000


@dataclass(frozen=True, slots=True)
class _Pair:
    """`unseen` holds the stems of the subject's words that its account does not have."""

    source: WriterInput
    target: str
    unseen: frozenset[str]


def train_writer(run: Run, folder: Path) -> dict[str, Any]:
    """Write a writer's weights into `folder`, and return its part of the manifest."""
    recipe = run.recipe
    run.report("building inputs")
    stages = [_read_pairs(run, stage) for stage in recipe.stages]
    # Words such as "add" or "support" need not be in an account; any other would teach the model to guess.
    general = [_general_words(pairs) for pairs in stages]
    stages = [[pair for pair in pairs if pair.unseen <= words] for pairs, words in zip(stages, general, strict=True)]
    if not all(stages):
        dataset.require_split(run.data, "train")
        raise DiffloreError(f"{run.data} holds none of the commits that a stage has subjects for")

    model, tokenizer = export.load_base(AutoModelForSeq2SeqLM, recipe.base.name)
    texts = (text for pair in stages[0] for text in (pair.source.text, *[pair.target] * 3))
    tokenizer = shrink.prune_vocabulary(model, tokenizer, texts, recipe.base.vocabulary)
    if recipe.base.decoder_layers:
        shrink.keep_decoder_layers(model, recipe.base.decoder_layers)
    plain = export.plain_tokenizer(tokenizer, recipe.base.max_tokens)

    def samples(index: int, rng: random.Random) -> list[Sample]:
        return [Sample(plain.encode(pair.source.text).ids, plain.encode(pair.target).ids) for pair in stages[index]]

    def loss(batch: list[Sample], device: torch.device) -> torch.Tensor:
        ids, mask = pad([sample.ids for sample in batch], tokenizer.pad_token_id, device)
        labels, _ = pad([sample.target for sample in batch], _IGNORED, device)
        shifted = model.prepare_decoder_input_ids_from_labels(labels)
        logits = model(input_ids=ids, attention_mask=mask, decoder_input_ids=shifted, use_cache=False).logits
        return torch.nn.functional.cross_entropy(
            logits.float().flatten(0, 1), labels.flatten(), label_smoothing=_SMOOTHING
        )

    run.fit_stages(model, loss, samples)
    export.quantise(model, tokenizer, plain, folder / "model")
    settings: dict[str, Any] = {"general_words": " ".join(sorted(general[-1]))}
    examples = {f"stage {index}": len(pairs) for index, pairs in enumerate(stages, 1)}
    manifest = {"task": "writer", "input_version": INPUT_VERSION, "settings": settings, "examples": examples}
    if recipe.data.grades:
        run.report("fitting the ranker")
        seal(folder, manifest)
        graded = list(graded_features(run, Writer(folder)))
        settings["ranking"], examples["graded"] = fit_ranking(graded), len(graded)
    seal(folder, manifest)
    return manifest | {"scores": _dev_scores(run, Writer(folder))}


def _dev_scores(run: Run, writer: Writer) -> dict[str, dict[str, float]]:
    rows = dataset.read_columns(run.data, "id", "split", "bot")
    ids = sorted(row["id"] for row in rows if row["split"] == "dev" and not row["bot"])
    changes = [each.change for each in dataset.read_examples(run.data, ids[-_SCORED:]) if each.change.files]
    scores = [b_norm(next(ranked_subjects(account_of(c.files), writer)), author_subject(c)) for c in changes]
    return {"dev": {"changes": len(scores), "b_norm": round(fmean(scores), 1)}} if scores else {}


def _read_pairs(run: Run, stage: Stage) -> list[_Pair]:
    """The first `stage.examples` subjects of the recipe's lists, or of the authors, with their accounts."""
    if stage.source == "given":
        rows = (row for path in run.recipe.data.subjects for row in read_rows(path))
        subjects = {commit_id(row): row.required("subject") for row in islice(rows, stage.examples)}
    else:
        mined = dataset.read_columns(run.data, "id", "title", "split", "bot")
        found = sorted((row["id"], row["title"]) for row in mined if row["split"] == "train" and not row["bot"])
        subjects = {id_: strip_prefix(title) for id_, title in found[: stage.examples]}
    pairs = {}
    for example in dataset.read_examples(run.data, subjects.keys() - run.excluded):
        if example.split != "train" or not example.change.files:
            continue
        account, subject = account_of(example.change.files).text, subjects[example.change.id]
        source = build_input(account)
        unseen = frozenset(map(stem, split_words(subject))) - frozenset(map(stem, split_words(account)))
        # Names that the account lacks count as words, so that "GitHub" is general and "parse_url" is not.
        unseen |= {name for name in names_in(subject) if name not in source.names}
        pairs[example.change.id] = _Pair(source, source.mask(subject), unseen)
    return [pairs[id_] for id_ in sorted(pairs)]


def _general_words(pairs: list[_Pair]) -> set[str]:
    counts = Counter(word for pair in pairs for word in pair.unseen)
    return {word for word, count in counts.items() if count >= _GENERAL_SHARE * len(pairs)}
