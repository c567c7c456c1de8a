"""The few lines of a change that answer a query best."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import nlargest

from difflore.change import FileDiff
from difflore.models.embedder import Embedder
from difflore.models.embedder_input import terms_of
from difflore.models.linear import Floats
from difflore.tasks.search.ranking import COSINE_WEIGHT

MAX_LINES = 12

_CONTEXT_WORTH = 0.4
_EMBEDDED = 8


@dataclass(frozen=True, slots=True)
class Passage:
    """Part of a hunk. `line` is where `text` starts in the file after the change."""

    path: str
    line: int
    heading: str
    text: str


def best_passage(
    files: Iterable[FileDiff], worth: Mapping[str, float], query: Floats, embedder: Embedder
) -> Passage | None:
    """Choose by the query's terms, most of all in changed lines, and among the leaders by meaning too."""
    found = []
    for passage in (passage for file in files for passage in _passages(file)):
        lines = passage.text.split("\n")
        changed = terms_of(" ".join(line for line in lines if line[0] != " "))
        around = terms_of(" ".join([passage.path, passage.heading, *(line for line in lines if line[0] == " ")]))
        shares = dict.fromkeys(worth.keys() & around, _CONTEXT_WORTH) | dict.fromkeys(worth.keys() & changed, 1.0)
        found.append((sum(worth[term] * shares[term] for term in sorted(shares)), changed, passage))

    def score(candidate: tuple[float, list[str], Passage]) -> float:
        return candidate[0] + COSINE_WEIGHT * float(query @ embedder.embed_query(dict.fromkeys(candidate[1], 1.0)))

    return max(nlargest(_EMBEDDED, found, key=lambda candidate: candidate[0]), key=score)[2] if found else None


def _passages(file: FileDiff) -> Iterator[Passage]:
    """Cut each hunk into even parts, and keep those with a changed line."""
    for hunk in file.hunks:
        lines, line = hunk.lines, max(hunk.new_start, 1)
        parts = -(-len(lines) // MAX_LINES)
        for index in range(parts):
            part = lines[index * len(lines) // parts : (index + 1) * len(lines) // parts]
            marks = Counter(each[0] for each in part)
            if marks["+"] or marks["-"]:
                yield Passage(file.path, line, hunk.heading, "\n".join(part))
            line += len(part) - marks["-"]
