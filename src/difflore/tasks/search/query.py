"""What the user asked for, as weighted terms. No character of a query has any other meaning."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from difflore.errors import DiffloreError, UsageError
from difflore.files import StrPath, as_typed, display_name, read_text
from difflore.models.embedder_input import is_pair, pairs_of, stems_of, terms_of, words_of
from difflore.prose import without_colour
from difflore.tasks.search.references import References, references_in

MAX_CHARACTERS = 20_000
MAX_TERMS = 200

_PAIR_WEIGHT = 0.3
_BODY_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Query:
    title: str
    terms: dict[str, float]
    references: References


def read_query(text: str, issue: StrPath | None) -> Query:
    """Read the words of a query, the file of an issue, or both. An issue's first line is its title."""
    report = "" if issue is None else without_colour(read_text(issue).strip()[:MAX_CHARACTERS])
    if issue is not None and not report:
        raise DiffloreError(f"{display_name(issue)} is empty")
    first, *rest = report.splitlines() or [""]
    title, body = " ".join(as_typed(text[:MAX_CHARACTERS]).split() + first.split()), "\n".join(rest)
    if not title:
        raise UsageError("say what to search for, or name an issue's file with --issue")
    return Query(title, _weigh(title, body), references_in(f"{title}\n{body}", Path(issue or "").stem))


def _weigh(title: str, body: str) -> dict[str, float]:
    stems = stems_of(words_of(title))
    weights = dict.fromkeys([*stems, *pairs_of(stems)], 1.0)
    for term, count in Counter(terms_of(body)).most_common():
        weights.setdefault(term, min(1.0, _BODY_WEIGHT * count**0.5))
    return {term: weight * (_PAIR_WEIGHT if is_pair(term) else 1) for term, weight in list(weights.items())[:MAX_TERMS]}
