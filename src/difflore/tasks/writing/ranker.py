"""Chooses among checked subjects by how likely a reader is to find each good, vague or false.

The weights come from a logistic regression on blind grades, fitted when the writer is trained.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import exp, log2

from difflore.diffs.account import Account, Entry, tell_fact
from difflore.diffs.roles import role_of
from difflore.models.writer import Proposal
from difflore.tasks.writing.checker import GLUE, stems

GRADES = ("good", "vague", "false")

# A false subject costs this many good ones.
_FALSE_COST = 4.0
_ENTRIES_READ = 30

Weights = Mapping[str, Sequence[float]]


def worth(features: Mapping[str, float], weights: Weights) -> float:
    """The chance that a subject is good, less the cost of the chance that it is false."""
    known = [(value, weights[name]) for name, value in features.items() if name in weights]
    good, vague, false = (exp(sum(value * row[grade] for value, row in known)) for grade in range(len(GRADES)))
    return (good - _FALSE_COST * false) / (good + vague + false)


class Evidence:
    """Describes subjects by how they sit with one account. `plain` are its true-by-construction sentences."""

    def __init__(self, account: Account, plain: Sequence[str]) -> None:
        self._account, self._plain = account, plain
        self._seen = set(stems(account.text))
        self._facts = [(entry, stems(tell_fact(entry.fact))) for entry in account.entries[:_ENTRIES_READ]]
        self._places = {word for file in account.files[:10] for word in stems(file.path)}
        self._places |= {word for entry, _ in self._facts for word in stems(entry.fact.scope)}

    def features(self, proposal: Proposal) -> dict[str, float]:
        verb, *words = stems(proposal.text)
        content = [word for word in words if word not in GLUE]
        novel = [word for word in content if word not in self._seen]
        origin = "plain" if proposal.text in self._plain else "model"
        files = self._account.files
        lines = sum(file.added + file.removed for file in files if role_of(file.path) == role_of(files[0].path))
        measures = {
            "bias": 1.0,
            "score": max(proposal.score, -3),
            "total score": max(proposal.score * proposal.pieces, -30) / 10,
            "words": len(proposal.text.split()) / 5,
            "novel": len(novel) / 2,
            "lines": log2(1 + lines) / 5,
            "files": log2(len(files)) / 3,
            "facts": log2(1 + len(self._account.entries)) / 4,
            **self._grounding([word for word in content if word in self._seen and word not in self._places]),
        }
        marks = [f"verb {verb}", f"{origin} verb {verb}", f"{origin} role {role_of(files[0].path)}"]
        marks += [f"word {word}" for word in words if word in GLUE or word in novel]
        marks += self._marks(verb, set(content) - self._places)
        return measures | {f"{origin} {name}": value for name, value in measures.items()} | dict.fromkeys(marks, 0.6)

    def _grounding(self, claimed: list[str]) -> dict[str, float]:
        """How much of the change the words speak of, and whether they come from one place in it."""
        touched = [(entry, set(claimed) & set(words)) for entry, words in self._facts]
        total = sum(entry.score for entry, _ in touched) or 1
        adjacent = {pair for _, words in self._facts for pair in pairwise(w for w in words if w not in GLUE)}
        return {
            "says only where": float(not claimed),
            "coverage": sum(entry.score * len(shared) / len(set(claimed)) for entry, shared in touched if shared)
            / total,
            "in one fact": max((len(shared) / len(set(claimed)) for _, shared in touched if shared), default=0),
            "seams": sum(pair not in adjacent for pair in pairwise(claimed)) / 2,
        }

    def _marks(self, verb: str, claimed: set[str]) -> Iterator[str]:
        """What kind of fact the subject rests on most, and how weighty that one is."""
        overlaps = [len(claimed & set(words)) for _, words in self._facts]
        if not any(overlaps):
            yield f"{verb} of nothing"
            return
        rank = overlaps.index(max(overlaps))
        entry: Entry = self._facts[rank][0]
        yield from (f"rank {min(rank, 3)}", f"kind {entry.fact.kind}", f"{verb} of {entry.fact.kind}")
        yield "in the main file" if entry.edits is self._account.edits[0] else f"in other {entry.edits.role}"
        yield "repeated" if entry.times > 1 else "once"
