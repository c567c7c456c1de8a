"""Scoring pull request titles against their authors', through the same function that users call."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from rouge_score import rouge_scorer, tokenize, tokenizers

from difflore.change import Change, split_message
from difflore.files import StrPath
from difflore.sources.tables import Row
from difflore.tasks.describe import describe
from difflore.training.scoring.sets import other_outputs

_PART = re.compile(r"<(desc|cmt|iss)>(.*?)</\1>", re.DOTALL)


class _Tokenizer:
    """ROUGE's own stemming tokenizer, remembering words: stemming would be most of the time spent."""

    def __init__(self) -> None:
        self._word = lru_cache(maxsize=2**16)(tokenizers.DefaultTokenizer(use_stemmer=True).tokenize)

    def tokenize(self, text: str) -> list[str]:
        return [token for word in tokenize.tokenize(text, None) for token in self._word(word)]


_SCORER = rouge_scorer.RougeScorer(["rougeL"], tokenizer=_Tokenizer())


@dataclass(frozen=True, slots=True)
class TitleEvaluation:
    """`rouge_l` is by system: difflore, the first commit's subject, and any whose outputs the set holds."""

    set: str
    rows: int
    rouge_l: dict[str, float]
    titles: list[str]


def rouge_l(title: str, reference: str) -> float:
    """The F1 of the longest common subsequence of stemmed words, from 0 to 100."""
    return 100 * float(_SCORER.score(reference, title)["rougeL"].fmeasure)


def evaluate_titles(rows: Sequence[Row], name: str, model: StrPath | None = None) -> TitleEvaluation:
    """Score rows with a `reference` title and a `source` of `<desc>`, `<cmt>` and `<iss>` parts."""
    references = [row.required("reference") for row in rows]
    pulls = [_pull(row) for row in rows]
    with tempfile.TemporaryDirectory() as nowhere:  # no repository lends its style or template
        titles = [
            describe(pull, repo=nowhere, issue_titles=issues, model=model, llm=False)[0].title for pull, issues in pulls
        ]
    systems = {
        "difflore": titles,
        "first commit": [split_message(pull.commits[0])[0] if pull.commits else "" for pull, _ in pulls],
    }
    systems |= sorted(other_outputs(rows, systems).items())
    scores = {system: round(fmean(map(rouge_l, written, references)), 2) for system, written in systems.items()}
    return TitleEvaluation(name, len(rows), scores, titles)


def _pull(row: Row) -> tuple[Change, list[str]]:
    parts = _PART.findall(row.required("source"))
    body, commits, issues = ([text.strip() for tag, text in parts if tag == each] for each in ("desc", "cmt", "iss"))
    if not any(body + commits):
        raise row.error("'source' has no <desc> or <cmt> part")
    return Change(id=str(row.line), body="\n\n".join(body), commits=tuple(commits), kind="pull"), issues
