"""Lines of code and prose cut down to the few tokens that say something."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

VERSION = re.compile(r"v?\d+(?:\.(?:\d+|x))+(?:[-+.]?[A-Za-z0-9])*|v\d+")

_URL = re.compile(r"https?://(?:www\.)?([^\s/)>\]\"'`]+)(/[^\s)>\]\"'`]*)?")
_TOKEN = re.compile(
    rf"(?:{VERSION.pattern})(?!\w)|--[a-z][\w-]*"
    r"|\w+(?:(?:-(?=[A-Za-z])|'(?=[st]\b))\w+)*(?:\.(?:md|rst|txt|json|ya?ml|toml|xml|html|sh|py|js|ts|rb|go|rs|com|org|io|dev)\b)?"
    r"|[=!<>]==?|&&|\|\||!(?=[\w(])|(?<= )[=<>+*-](?= )"
)
_SPELLED = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "<": "below", ">": "above"}
_SPELLED |= {"<=": "at most", ">=": "at least"}
_FILLER = frozenset({"self", "this", "const", "let", "var", "val", "end", "_", "std"})
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,}|\w{48,}")
_REFERENCE = re.compile(r"\(\[?[#@].*?\)+|\[[#@][^\]]*\](?:\(\S*\)|\[\S*\])?|(?:by )?(?<!\w)@[\w-]+|#\d+|\]\(\S*\)")
_MAX_SENTENCE = 2_000
_MAX_MATCHES = 2_000


@lru_cache(maxsize=4096)
def tokens(line: str) -> list[str]:
    """The words, names, versions and comparisons of a line. Brackets and punctuation are dropped."""
    found = _TOKEN.findall(_URL.sub(_short_url, line))
    return ["hash" if _HASH.fullmatch(token) else _SPELLED.get(token, token) for token in found]


def _short_url(url: re.Match[str]) -> str:
    return f" link {url[1]} {' '.join((url[2] or '').strip('/').split('/')[-2:])} "


def phrase(line: str, length: int) -> str:
    """The start of a line of code."""
    return " ".join([token for token in tokens(line) if token not in _FILLER][:length])


def sentence(text: str, length: int) -> str:
    """The start of a piece of prose, without links and references to people or issues."""
    words = tokens(_REFERENCE.sub(" ", re.sub(r"</?\w+>", " ", text[:_MAX_SENTENCE])))
    return " ".join([word for word in words if word not in "-*="][:length])


@dataclass(frozen=True, slots=True)
class Swap:
    """Tokens `old` became `new`, between the unchanged tokens `before` and `after`."""

    before: tuple[str, ...]
    old: tuple[str, ...]
    new: tuple[str, ...]
    after: tuple[str, ...]


def swaps(old: list[str], new: list[str]) -> list[Swap] | None:
    """How one run of tokens became another, or None if it was rewritten and not edited."""
    if len(old) * len(new) > _MAX_MATCHES and sum(map(Counter(new).__getitem__, old)) > _MAX_MATCHES:
        return None  # a row of data: with so many equal tokens, matching takes cubic time and tells nothing
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if shared < 0.5 * min(len(old), len(new)) or shared < 0.2 * max(len(old), len(new)) or not shared:
        return None
    spans: list[tuple[int, int, int, int]] = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        if spans and old_start - spans[-1][1] == 1 and old_end - spans[-1][0] > 3:  # one shared token is chance
            old_start, _, new_start, _ = spans.pop()
        spans.append((old_start, old_end, new_start, new_end))
    return [Swap(tuple(new[:c]), tuple(old[a:b]), tuple(new[c:d]), tuple(new[d:])) for a, b, c, d in spans]
