"""Types and categories of change, and the prefixes with which authors declare them."""

import re
from dataclasses import dataclass
from typing import Literal

CATEGORIES = ("fix-bugs", "new-features", "documentation", "non-functional")
TYPES = ("fix", "feat", "docs", "perf", "refactor", "style", "test", "build", "ci", "chore")
CATEGORY_OF = dict.fromkeys(TYPES, "non-functional") | dict(zip(TYPES, CATEGORIES[:3], strict=False))

# Patterns for the words before an issue that close it on GitHub, and for those with the forms that GitLab adds.
GITHUB_CLOSES = r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)"
CLOSES = rf"(?:{GITHUB_CLOSES}|closing|fixing|resolving)"

Scheme = Literal["conventional", "numpy", "bracket", "gitmoji"]

_SPELLINGS = {
    "fix": "fix fixes fixed bug bugfix hotfix bf",
    "feat": "feat feature features enh enhancement nf",
    "docs": "docs doc documentation",
    "perf": "perf performance",
    "refactor": "refactor refactoring refac ref rf cln cleanup",
    "style": "style sty lint",
    "test": "test tests tst",
    "build": "build bld deps",
    "ci": "ci cicd",
    "chore": "chore chores maint mnt rel",
}
TYPE_OF_WORD = {word: type_ for type_, words in _SPELLINGS.items() for word in words.split()}

# The first gitmoji of each type is the one that drafts use.
GITMOJI = {
    "fix": {"🐛": "bug", "🚑": "ambulance", "🩹": "adhesive_bandage", "🔒": "lock"},
    "feat": {"✨": "sparkles"},
    "docs": {"📝": "memo", "📚": "books", "💡": "bulb"},
    "perf": {"⚡": "zap"},
    "refactor": {"♻": "recycle", "🔥": "fire", "🚚": "truck", "⚰": "coffin", "🗑": "wastebasket"},
    "style": {"🎨": "art", "🚨": "rotating_light"},
    "test": {"✅": "white_check_mark", "🧪": "test_tube"},
    "build": {
        "📦": "package",
        "⬆": "arrow_up",
        "⬇": "arrow_down",
        "📌": "pushpin",
        "\u2795": "heavy_plus_sign",
        "\u2796": "heavy_minus_sign",
    },
    "ci": {"👷": "construction_worker", "💚": "green_heart"},
    "chore": {"🔧": "wrench", "🔖": "bookmark", "🙈": "see_no_evil", "🔨": "hammer"},
}
_TYPE_OF_EMOJI = {
    form: type_ for type_, marks in GITMOJI.items() for mark, code in marks.items() for form in (mark, f":{code}:")
}

_EMOJI = re.compile(r"(:[a-z][a-z0-9_]+:|[\u2190-\u2bff\U0001f300-\U0001faff])\ufe0f?\s*")
_WORD = re.compile(r"([A-Za-z]+)(?:[/+][A-Za-z]+)*(!)?(?: ?\(([^()\n]{0,80})\))?(!)? ?:(?!:)\s*")
_BRACKET = re.compile(r"\[([A-Za-z]+)\]:?(?!\()\s*")
_CAPITALS = re.compile(r"(BUG|ENH|DOC|TST|MAINT|MNT|STY|BLD|FIX) (?:- )?")
_BOT = re.compile(
    r"\[bot\]|[-_ ]bot\b|^bot\b|dependabot|renovate|greenkeeper|github.actions|scala.steward|pre-commit-ci"
    r"|release-please|semantic-release|weblate|crowdin",
    re.IGNORECASE,
)
_LINE_START = re.compile(r"\s*(?:[-*] +)?")


@dataclass(frozen=True, slots=True)
class Prefix:
    """A declared type, and the `rest` of the title after it."""

    type: str
    scheme: Scheme
    rest: str
    scope: str = ""
    breaking: bool = False


def parse_prefix(title: str) -> Prefix | None:
    """Read a Conventional Commits, NumPy-style, bracketed or gitmoji prefix."""
    if emoji := _EMOJI.match(title):
        rest = title[emoji.end() :]
        type_ = _TYPE_OF_EMOJI.get(emoji[1])
        return _word_prefix(rest) or (Prefix(type_, "gitmoji", rest) if type_ else None)
    return _word_prefix(title)


def _word_prefix(title: str) -> Prefix | None:
    if (match := _WORD.match(title)) and (type_ := TYPE_OF_WORD.get(match[1].lower())):
        scheme: Scheme = "numpy" if match[1].isupper() else "conventional"
        return Prefix(type_, scheme, title[match.end() :], match[3] or "", bool(match[2] or match[4]))
    if (match := _BRACKET.match(title)) and (type_ := TYPE_OF_WORD.get(match[1].lower())):
        return Prefix(type_, "bracket", title[match.end() :])
    if match := _CAPITALS.match(title):
        return Prefix(TYPE_OF_WORD[match[1].lower()], "numpy", title[match.end() :])
    return None


def strip_prefix(line: str) -> str:
    """Return a title, or a line or bullet of a body, without its type prefix or leading emoji."""
    start = _LINE_START.match(line)
    lead, rest = (start[0], line[start.end() :]) if start else ("", line)
    for _ in range(4):  # "[BUGFIX] fix: ..." declares its type twice
        if prefix := parse_prefix(rest):
            rest = prefix.rest
        elif emoji := _EMOJI.match(rest):
            rest = rest[emoji.end() :]
        else:
            break
    return lead + rest


def split_emoji(text: str) -> tuple[str, str]:
    """Return the emoji or `:shortcode:` that opens a text, if any, and the rest."""
    match = _EMOJI.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def is_bot(author: str) -> bool:
    """Whether the name in `Name <address>` is a program's."""
    return bool(_BOT.search(author.partition(" <")[0]))
