"""A change to the features from which a repository's own labels are learned. Scopes and type prefixes are hidden."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import log1p, sqrt

import numpy as np

from difflore.change import Change
from difflore.conventions import TYPE_OF_WORD, parse_prefix, split_emoji, strip_prefix
from difflore.diffs.edits import by_weight, weight
from difflore.models.embedder_input import build_document, stems_of, terms_of, words_of
from difflore.models.linear import Features
from difflore.prose import plain_lines

INPUT_VERSION = 1
HASH_BITS = 24  # so few that a hash cannot be traced back to a secret

MAX_FILES = 100
MAX_TERMS = 150

# The squared length of each part of the feature vector.
FIELDS = {"title": 0.5, "body": 0.1, "edited": 0.5, "nearby": 0.3, "type": 0.3, "file": 0.5, "folder": 0.3, "path": 1}
# What a label gains, before anything is learned, where its own name occurs.
NAMED = {"path": 0.4, "title": 0.2, "edited": 0.1}

_SCOPED = re.compile(r"[A-Za-z]+!? ?\(([^()\n]{1,80})\)!? ?:(?!:)\s*")
_AREA = re.compile(r"([\w.-]{1,30}(?:(?:/|, ?)[\w.-]{1,30}){0,4}): +|\[([\w ./,-]{1,40})\]:? +")
_NO_AREA = {*TYPE_OF_WORD, "wip", "draft", "revert", "merge", "ci skip", "skip ci", "breaking", "*"}


@dataclass(frozen=True, slots=True)
class Input:
    """`mentions` says, from 0 to 1, how much each stem stands in each field of `NAMED`."""

    features: Features
    mentions: dict[str, dict[str, float]]


def split_scopes(title: str) -> tuple[list[str], str]:
    """Return the lower-case scopes of `fix(a, b): ...`, `a: ...` or `[a] ...`, and the title without any prefix."""
    text = split_emoji(title)[1]
    match = _SCOPED.match(text) or (None if parse_prefix(text) else _AREA.match(text))
    if not match:
        return [], strip_prefix(title)
    names = (name.strip().lower() for name in (match[1] or match[2]).split(","))
    no_scope = _NO_AREA if match.re is _AREA else {"*"}
    return [name for name in names if name and name not in no_scope], strip_prefix(text[match.end() :])


def build_input(change: Change) -> Input:
    prose = "\n".join(split_scopes(line.lstrip("-* "))[1] for line in plain_lines(_body(change)))
    document = build_document(replace(change, title=split_scopes(change.title)[1], body=prose, commits=(), branch=""))
    prefix = parse_prefix(change.title)
    shares = _path_shares(change)
    fields: dict[str, Mapping[str, float]] = {
        **{name: {key: sqrt(share) for key, share in each.items()} for name, each in shares.items()},
        **{name: _damped(getattr(document, name)) for name in ("title", "body", "edited", "nearby")},
        "type": {prefix.type: 1} if prefix else {},
    }
    values: defaultdict[int, float] = defaultdict(float)
    for name, terms in fields.items():
        scale = sqrt(FIELDS[name] / (sum(value**2 for value in terms.values()) or 1))
        for term, value in terms.items():
            values[zlib.crc32(f"{name} {term}".encode(errors="replace")) % 2**HASH_BITS] += scale * value
    mentions = {
        "path": shares["path"],
        "title": dict.fromkeys(document.title, 1.0),
        "edited": {term: min(value / 3, 1) for term, value in fields["edited"].items()},
    }
    return Input((np.fromiter(values, np.uint32), np.fromiter(values.values(), np.float32)), mentions)


@lru_cache(maxsize=4)
def name_stems(names: tuple[str, ...]) -> list[list[str]]:
    """Return the stems that would mention each label. A family's word, as in `area/parser`, is not one."""
    stems = [stems_of(words_of(name)) for name in names]
    families = Counter(each[0] for each in stems if len(each) > 1)
    return [each[1:] if each[1:] and families[each[0]] > 1 and each[:1] not in stems else each for each in stems]


def named(change: Input, stems: Sequence[str]) -> float:
    """How strongly a change mentions a label."""
    found = change.mentions
    return sum(gain * min((found[field].get(stem, 0) for stem in stems), default=0) for field, gain in NAMED.items())


def _body(change: Change) -> str:
    return "\n".join([change.body, *change.commits])


def _damped(counts: Counter[str]) -> dict[str, float]:
    return {term: log1p(count) for term, count in counts.most_common(MAX_TERMS)}


def _path_shares(change: Change) -> dict[str, dict[str, float]]:
    """The share of the change that falls to each file, folder and word of a path."""
    files = by_weight(change.files)[:MAX_FILES]
    total = sum(weight(file) ** 2 for file in files)
    shares: dict[str, dict[str, float]] = {"file": {}, "folder": {}, "path": {}}
    for file in files:
        parts, share = file.path.split("/"), weight(file) ** 2 / total
        folders = ["/".join(parts[:end]) for end in range(1, len(parts))] or ["."]
        for field, keys in zip(shares.values(), ([file.path], folders, terms_of(file.path)), strict=True):
            for key in dict.fromkeys(keys):
                field[key] = field.get(key, 0) + share
    return shares
