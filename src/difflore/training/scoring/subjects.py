"""Scoring the writer's subjects against their authors', and laying drafts out for blind judging."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import exp, prod
from pathlib import Path
from statistics import fmean

from sacrebleu import corpus_bleu

from difflore.change import Change
from difflore.conventions import strip_prefix
from difflore.diffs.account import account_of
from difflore.diffs.edits import by_weight
from difflore.diffs.languages import language_of
from difflore.errors import needs_extra
from difflore.files import StrPath
from difflore.models.bundle import read_manifest
from difflore.sources.tables import Row
from difflore.tasks.writing.subjects import draft_subjects
from difflore.training.scoring.plot_names import Plots
from difflore.training.scoring.sets import changes_of, other_outputs

_TOKEN = re.compile(r"[^\W_]+|_|[^\s\w]")


@dataclass(frozen=True, slots=True)
class Draft:
    id: str
    language: str
    subject: str
    reference: str


@dataclass(frozen=True, slots=True)
class SubjectEvaluation:
    """`b_norm` is by system: difflore, and any whose outputs the set holds. `bleu` and `rows` are by language."""

    set: str
    b_norm: dict[str, float]
    bleu: dict[str, float]
    rows: dict[str, int]
    drafts: list[Draft]


def b_norm(hypothesis: str, reference: str) -> float:
    """Sentence BLEU-4 as the commit message literature smooths it, from 0 to 100."""
    written, wanted = (_TOKEN.findall(text.lower()) for text in (hypothesis, reference))
    precisions = []
    for n in range(1, 5):
        grams, allowed = (Counter(zip(*(words[i:] for i in range(n)), strict=False)) for words in (written, wanted))
        smoothing = n > 1
        precisions.append(((grams & allowed).total() + smoothing) / (grams.total() + smoothing or 1))
    return 100 * float(prod(precisions) ** 0.25) * exp(min(0, 1 - (len(wanted) + 1) / (len(written) + 1)))


def author_subject(change: Change) -> str:
    return strip_prefix(change.title).removesuffix(".")


def main_language(change: Change) -> str:
    return next((language_of(file.path).name for file in by_weight(change.files)), "text")


def evaluate_subjects(
    rows: list[Row], name: str, clones: Path | None, model: StrPath | None, plots: Plots | None = None
) -> SubjectEvaluation:
    own, write = _writer(model, plots)
    others = other_outputs(rows, [own])
    drafts = [
        Draft(change.id, main_language(change), write(change), row.text("reference") or author_subject(change))
        for row, change in zip(rows, changes_of(rows, clones, headings=True), strict=True)
    ]
    outputs = {own: [draft.subject for draft in drafts]} | others
    references, languages = [draft.reference for draft in drafts], by_language(drafts)
    return SubjectEvaluation(
        name,
        {system: fmean(map(b_norm, subjects, references)) for system, subjects in outputs.items()},
        {language: bleu(each) for language, each in languages.items()},
        {language: len(each) for language, each in languages.items()},
        drafts,
    )


def _writer(model: StrPath | None, plots: Plots | None) -> tuple[str, Callable[[Change], str]]:
    """The name of the bundle's system, and what drafts with it."""
    if model is None or read_manifest(Path(model))["task"] != "summariser":
        return "difflore", lambda change: draft_subjects(account_of(change.files), model=model)[0]
    with needs_extra("train"):
        from difflore.training.summariser.code import LANGUAGES
        from difflore.training.summariser.heat_map import plot_attention
        from difflore.training.summariser.predict import Summariser

    summariser, undrawn = Summariser.load(model), set(LANGUAGES)

    def write(change: Change) -> str:
        pieces, language = summariser.pieces(change), main_language(change)
        subject = summariser.summarise(pieces)
        if plots is not None and pieces and language in undrawn:
            undrawn.remove(language)
            title = f"{plots.title}, {language}: {change.id[:12]}"
            plot_attention(summariser.attention(pieces, subject), title, plots.path(language))
        return subject

    return "summariser", write


def by_language(drafts: list[Draft]) -> dict[str, list[Draft]]:
    return {name: [d for d in drafts if d.language == name] for name in sorted({d.language for d in drafts})}


def bleu(drafts: list[Draft]) -> float:
    references = [[draft.reference for draft in drafts]]
    return float(corpus_bleu([draft.subject for draft in drafts], references, lowercase=True, force=True).score)
