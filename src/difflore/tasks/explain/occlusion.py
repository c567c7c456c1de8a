"""What moved a label: take one word, file or line out of the change, and ask the same model again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import Literal

import numpy as np

from difflore.change import Change, FileDiff
from difflore.conventions import CATEGORIES, strip_prefix
from difflore.diffs.edits import NOISE, by_weight
from difflore.diffs.roles import role_of
from difflore.files import StrPath
from difflore.models.classifier import TO_CATEGORY, Classifier, load_classifier
from difflore.models.classifier_input import Input, build_input
from difflore.models.linear import Floats
from difflore.tasks.explain.lines import Line, changed_lines
from difflore.tasks.label import label_changes

Kind = Literal["word", "file", "line"]

# The linear model screens the first number of candidates, and the whole model measures the second.
_TRIED: dict[Kind, tuple[int, int]] = {"word": (80, 24), "file": (10, 10), "line": (120, 14)}
_FILES_READ = 10
_LINES_READ = 80
_MAX_TEXT = 8000
_WORK = 40_000  # lines and files read over all trials of one kind: a huge diff gets fewer trials
_FEWEST_TRIALS = 3
_NOTICEABLE = 0.05
_WORD = re.compile(r"\w+(?:['-]\w+)*")


@dataclass(frozen=True, slots=True)
class Evidence:
    """A word (`text`, wherever the author wrote it), a file (`text` is its path) or a changed `line`.

    `without` is the category's probability once it is taken out. `weight` is the log-odds that the category then
    loses: positive speaks for the label and negative against. `instead` is the category that then wins, if another.
    """

    kind: Kind
    text: str
    weight: float = 0
    without: float = 0
    instead: str | None = None
    line: Line | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    """The model's own answer, whatever a prefix or a correction says, and its `evidence`, strongest first."""

    id: str
    category: str
    type: str
    confidence: float
    probabilities: dict[str, float]
    type_probabilities: dict[str, float]
    evidence: list[Evidence]


def explain_label(change: Change, *, model: StrPath | None = None) -> Explanation:
    """Explain the classifier's category for a change, with at most about 50 passes of the model whatever its size."""
    (label,) = label_changes([change], ignore_prefix=True, model=model)
    classifier, whole, target = load_classifier(model), build_input(change), CATEGORIES.index(label.category)
    trials = [
        trial
        for kind, candidates in _candidates(change, whole).items()
        for trial in _screen(classifier, whole, target, [(e, _reread(change, whole, e)) for e in candidates], kind)
    ]
    before, *after = classifier.predict([whole, *(each for _, each in trials)]) @ TO_CATEGORY
    evidence = [
        replace(
            candidate,
            weight=round(float(_log_odds(before[target]) - _log_odds(chances[target])), 3),
            without=round(float(chances[target]), 4),
            instead=None if chances[target] == chances.max() else CATEGORIES[chances.argmax()],
        )
        for (candidate, _), chances in zip(trials, after, strict=True)
    ]
    evidence = sorted((each for each in evidence if abs(each.weight) >= _NOTICEABLE), key=lambda e: -abs(e.weight))
    return Explanation(
        label.id, label.category, label.type, label.confidence, label.probabilities, label.type_probabilities, evidence
    )


def without(change: Change, evidence: Evidence) -> Change:
    """Return the change as it would be without a word, a file or a line."""
    if evidence.kind == "word":
        title, body, *commits = (_drop_word(t, evidence.text) for t in (change.title, change.body, *change.commits))
        return replace(change, title=title, body=body, commits=tuple(commits))
    if line := evidence.line:
        return replace(change, files=tuple(_drop_line(f, line) if f.path == line.path else f for f in change.files))
    return replace(change, files=tuple(file for file in change.files if file.path != evidence.text))


def _drop_word(text: str, word: str) -> str:
    """Prefixes go first, as they do for the model: half of one would be read as words."""
    pattern = re.compile(rf"(?<![\w'-]){re.escape(word)}(?![\w'-]) ?", re.IGNORECASE)
    lines = text[:_MAX_TEXT].split("\n")
    return "\n".join(pattern.sub("", strip_prefix(line)) if pattern.search(line) else line for line in lines)


def _drop_line(file: FileDiff, line: Line) -> FileDiff:
    """An added line is never added, and a removed one stays."""
    hunks, lines = list(file.hunks), file.hunks[line.hunk].lines
    lines[line.index : line.index + 1] = [f" {line.text}"] * (line.sign == "-")
    hunks[line.hunk] = replace(hunks[line.hunk], text="\n".join(lines))
    added, removed = file.added - (line.sign == "+"), file.removed - (line.sign == "-")
    return replace(file, hunks=tuple(hunks), added=added, removed=removed)


def _candidates(change: Change, whole: Input) -> dict[Kind, list[Evidence]]:
    words: dict[str, str] = {}
    for word in _WORD.findall(f"{whole.text.lead} {whole.text.rest}" if whole.text else ""):
        words.setdefault(word.lower(), word)
    ranked = by_weight(change.files)
    read = ranked[:_FILES_READ]
    logs = [file for file in ranked[_FILES_READ:] if role_of(file.path) == "changelog"][:1]
    cost = len(ranked) + sum(min(file.added + file.removed, 2 * _LINES_READ) for file in read)
    most = max(_WORK // max(cost, 1), _FEWEST_TRIALS)
    return {
        "word": [Evidence("word", word) for word in words.values()][: _TRIED["word"][0]],
        "file": [Evidence("file", file.path) for file in logs + read][: min(most, _TRIED["file"][0])],
        "line": [
            Evidence("line", line.text.strip(), line=line)
            for line in islice(_in_turn(read + logs), min(most, _TRIED["line"][0]))
        ],
    }


def _in_turn(files: Iterable[FileDiff]) -> Iterator[Line]:
    """Yield the lines that have words, one from each file in turn."""
    each_file = (islice(changed_lines(file), _LINES_READ) for file in files if role_of(file.path) not in NOISE)
    return (line for row in zip_longest(*each_file) for line in row if line and _WORD.search(line.text))


def _reread(change: Change, whole: Input, evidence: Evidence) -> Input:
    """Build again only the half of the input that the evidence is in."""
    if evidence.kind == "word":
        text = replace(change, files=(), commits=change.commits[:12])
        return Input(build_input(without(text, evidence)).text, whole.diff)
    return Input(whole.text, build_input(without(Change(files=change.files), evidence)).diff)


def _screen(
    classifier: Classifier, whole: Input, target: int, trials: list[tuple[Evidence, Input]], kind: Kind
) -> list[tuple[Evidence, Input]]:
    """Keep the trials that move the linear model most; the title's words always stay, as the encoder leans on them."""
    most = _TRIED[kind][1]
    if len(trials) <= most:
        return trials
    odds = _log_odds((classifier.predict([whole, *(each for _, each in trials)], quick=True) @ TO_CATEGORY)[:, target])
    moved = np.abs(odds[1:] - odds[0])
    if kind == "word" and whole.text:
        moved[: len(set(_WORD.findall(whole.text.lead.lower())))] += 100
    return [trials[place] for place in np.argsort(-moved, kind="stable")[:most]]


def _log_odds(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-6, 1 - 1e-6)
    result: Floats = np.log(chance / (1 - chance))
    return result
