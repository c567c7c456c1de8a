"""Where the writer looks for each word of a subject, mapped back to names, files and lines."""

import re
from dataclasses import dataclass

import numpy as np

from difflore.change import Change
from difflore.conventions import strip_prefix
from difflore.diffs.account import account_of
from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.models.linear import Floats
from difflore.models.writer import load_writer
from difflore.models.writer_input import PLACEHOLDERS, WriterInput, build_input
from difflore.sources.tables import valid_text
from difflore.tasks.explain.lines import Line
from difflore.tasks.explain.origins import FILE_BREAK, SEPARATOR, origins
from difflore.tasks.writing.subjects import draft_subjects

MAX_SUBJECT = 200

_NO_PLACEHOLDERS = dict.fromkeys(map(ord, PLACEHOLDERS))


@dataclass(frozen=True, slots=True)
class Word:
    """A word of the writer's account of the change, with the file and the changed line that it tells of, if any."""

    text: str
    path: str | None
    line: Line | None


@dataclass(frozen=True, slots=True)
class HeatMap:
    """`weights[i][j]` is the share of its attention that the writer gives `source[j]` as it writes `words[i]`.

    Each row sums to 1. `source` is all that the writer reads; it is empty, like the rows, for a change with no diff.
    """

    subject: str
    words: list[str]
    source: list[Word]
    weights: list[list[float]]


@dataclass(frozen=True, slots=True)
class _Span:
    start: int
    end: int
    text: str


def explain_draft(change: Change, subject: str | None = None, *, model: StrPath | None = None) -> HeatMap:
    """Return the heat map for a subject, less its type prefix; with none, for the writer's own draft."""
    if subject and len(subject) > MAX_SUBJECT:
        raise UsageError(f"a subject to explain has at most {MAX_SUBJECT} characters")
    account = account_of(change.files)
    subject = " ".join(strip_prefix(valid_text(subject or "").translate(_NO_PLACEHOLDERS).strip()).split())
    subject = subject or (draft_subjects(account, model=model)[0] if change.files else "")
    if not account.text:
        return HeatMap(subject, subject.split(), [], [[] for _ in subject.split()])
    attention = load_writer(None if model is None else str(model)).attend(account.text, subject)
    written = _words(attention.target, attention.source, attention.target_spans, spelt=False)
    read = _words(attention.source.text, attention.source, attention.source_spans, spelt=True)
    weights = _membership(written, attention.target_spans) @ attention.weights
    weights = weights @ _membership(read, attention.source_spans).T
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    clauses, source = origins(account), []
    for word in read:  # masking keeps the account's separators, so counting them finds a word's clause
        origin = clauses[min(len(SEPARATOR.findall(attention.source.text, 0, word.start)), len(clauses) - 1)]
        source.append(Word(word.text, origin.path, origin.line_of(word.text)))
    return HeatMap(subject, [each.text for each in written], source, weights.astype(float).round(4).tolist())


def _words(text: str, source: WriterInput, pieces: list[tuple[int, int]], *, spelt: bool) -> list[_Span]:
    """Cut masked text into readable words, as far as the model's pieces reach.

    If `spelt`, a name's first placeholder is followed by the name's words, which count as the name.
    """
    text = text[: pieces[-1][1]] if pieces else ""
    hidden = np.zeros(len(text), np.bool_)
    for mark, name in zip(PLACEHOLDERS, source.names if spelt else (), strict=False):
        if (start := text.find(mark) + 1) and (spelling := _spelling(name)):
            found = text[start : start + len(spelling)]
            hidden[start : start + len(found)] = spelling.startswith(found)
    joined = "".join("\0" if hide else character for character, hide in zip(text, hidden, strict=True))
    return [
        _Span(*word.span(), (source.unmask(word[0].replace("\0", "")) or "").replace("\u2013", "-"))
        for word in re.finditer(r"\S+", joined)
        if not spelt or word[0] != FILE_BREAK.strip()
    ]


def _spelling(name: str) -> str:
    return build_input(name).text[1:]


def _membership(words: list[_Span], pieces: list[tuple[int, int]]) -> Floats:
    """Say which pieces make up each word. A piece that is only a space goes with the word after it."""
    return np.array([[word.start <= end <= word.end for _, end in pieces] for word in words], np.float32).reshape(
        len(words), len(pieces)
    )
