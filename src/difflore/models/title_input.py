"""What the title ranker sees: features of each word that the author used, and of each candidate title."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import log1p

from difflore.diffs.symbols import stem

INPUT_VERSION = 1

_WORD = re.compile(r"[^\W_]+")
_MAIN_TYPES = ("feat", "fix")
_CUTS = ("(", ",", ";:-", "so because since which", "by via using", "instead rather", "and", "to", "that as")


@dataclass(frozen=True, slots=True)
class Statement:
    """A `subject`, or a sentence of a commit's `message` or of the `description`.

    `commit` counts commits and `place` sentences, both from 0. `type` is what the commit's prefix declares.
    """

    text: str
    source: str
    commit: int
    place: int
    type: str = ""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A title made from a statement, less its `lead_in` and whatever followed the word `cut`."""

    text: str
    statement: Statement
    imperative: bool = False
    lead_in: str = ""
    cut: str = ""


@lru_cache(maxsize=4096)
def terms(text: str) -> list[str]:
    return [word if word.isdigit() else stem(word) for word in _WORD.findall(text.lower())]


def word_features(
    candidates: Sequence[Candidate], statements: Sequence[Statement], priors: Mapping[str, float]
) -> dict[str, list[float]]:
    """Describe where each term occurs. `priors` says how much likelier than others a term is to reach a title."""
    uses: dict[str, list[tuple[Statement, int]]] = defaultdict(list)
    for statement in statements:
        for term, position in {term: at for at, term in reversed(list(enumerate(terms(statement.text))))}.items():
            uses[term].append((statement, position))
    subjects = [each for each in statements if each.source == "subject"]
    sentences = sum(each.source == "description" for each in statements)
    context = [log1p(len(subjects)), log1p(sentences), log1p(len(statements)), not subjects, not sentences]
    claims = [each for each in candidates if each.statement.source == "description"]
    groups = (claims, claims[:1], [each for each in claims if each.lead_in == "named"], [e for e in claims if e.cut])
    claimed = [{term for each in group for term in terms(each.text)} for group in groups]
    verbs = {term for each in candidates if each.imperative for term in terms(each.text)[:1]}
    repeated = _repeated_pairs(statements)
    topical = {each: _mean([priors.get(term, 1) for term in terms(each.text)]) for each in statements}
    rows = {}
    for term, used in uses.items():
        in_subjects, described, in_messages = (
            [each for each, _ in used if each.source == source] for source in ("subject", "description", "message")
        )
        rows[term] = [
            *context,
            log1p(len({each.text for each in in_subjects})),
            len(in_subjects) / max(len(subjects), 1),
            max((1 / (1 + subjects.index(each)) for each in in_subjects), default=0),
            bool(subjects) and subjects[-1] in in_subjects,
            log1p(len(described)),
            max((1 / (1 + each.place) for each in described), default=0),
            log1p(len(in_messages)),
            max((1 / (1 + each.place + each.commit) for each in in_messages), default=0),
            bool(in_subjects) and bool(described),
            log1p(min(position for _, position in used)),
            log1p(min(each.text.count(" ") for each, _ in used)),
            log1p(len(term)),
            *(term in each for each in claimed),
            bool(claims),
            term in verbs,
            any(each.type in _MAIN_TYPES for each in in_subjects),
            log1p(repeated[term]),
            max(topical[each] for each, _ in used),
            term.isdigit(),
            term in priors,
            priors.get(term, 0),
        ]
    return rows


def candidate_features(
    candidates: Sequence[Candidate], statements: Sequence[Statement], chances: Mapping[str, float]
) -> list[list[float]]:
    """Describe each candidate. `chances` gives each term's probability of being in the author's own title."""
    expected = sum(chances.values())
    subjects = [each for each in statements if each.source == "subject"]
    pairs = {each: _pairs(terms(each.text)) for each in statements}
    first_claim = next((each.statement for each in candidates if each.statement.source == "description"), None)
    has_main = any(each.type in _MAIN_TYPES for each in subjects)
    leading = sorted(chances, key=lambda term: -chances[term])[:4]
    rows = []
    for candidate in candidates:
        words, origin = terms(candidate.text), candidate.statement
        found = [chances.get(term, 0.2) for term in dict.fromkeys(words)] or [0]
        own = _pairs(words)
        echoes = [len(own & other) / max(len(own), 1) for each, other in pairs.items() if each != origin] or [0]
        rank = subjects.index(origin) if origin.source == "subject" else -1
        rows.append(
            [
                2 * sum(found) / (len(words) + expected + 2),
                sum(found) / max(len(words), 1),
                sum(found) / expected if expected else 0,
                max(found),
                found[0],
                found[-1],
                log1p(len(words)),
                len(words) < 4,
                max(echoes),
                log1p(sum(echoes)),
                origin.source == "description",
                origin.source == "message",
                rank == 0,
                rank == len(subjects) - 1 >= 0,
                log1p(origin.commit),
                log1p(origin.place),
                log1p(len(subjects)),
                any(each.source == "description" for each in statements),
                origin.source == "subject" and any(e.source == "message" and e.commit == origin.commit for e in pairs),
                candidate.imperative,
                *(candidate.lead_in == kind for kind in ("named", "pronoun", "means")),
                origin == first_claim,
                first_claim is None,
                origin.type in _MAIN_TYPES,
                has_main and origin.type not in _MAIN_TYPES and origin.source != "description",
                log1p(len(candidates)),
                min(found),
                sum(chance < 0.15 for chance in found) / len(found),
                leading[0] in words if leading else 0,
                _mean([term in words for term in leading]),
                len(candidate.text) / len(origin.text),
                bool(candidate.cut),
                *(bool(candidate.cut) and candidate.cut in cuts for cuts in _CUTS),
            ]
        )
    best = max((row[0] for row in rows), default=0)
    return [[*row, row[0] - best] for row in rows]


def _pairs(words: Sequence[str]) -> set[tuple[str, str]]:
    return set(pairwise(words))


def _repeated_pairs(statements: Sequence[Statement]) -> Counter[str]:
    """Count, for each term, the repeats of the two-word phrases that hold it."""
    counts = Counter(pair for text in {each.text for each in statements} for pair in _pairs(terms(text)))
    return Counter(term for pair, count in counts.items() for term in pair * (count - 1))


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
