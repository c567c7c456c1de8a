"""What an author wrote about a change, split into subjects and sentences."""

import re
from collections.abc import Iterator, Sequence

from difflore.change import split_message
from difflore.conventions import GITHUB_CLOSES, parse_prefix
from difflore.models.title_input import Statement
from difflore.prose import plain_lines
from difflore.tasks.titles import clean_title, says_nothing

_MAX_READ = 8000
_MAX_COMMITS = 30
_MAX_SENTENCES = {"description": 14, "message": 4}
_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.!] +|(?<=\?) +")
_BREAK = re.compile(r"\n[ \t]*(?:>.*)?(?=\n)")
_LINKED = re.compile(r"(?:!\[[^\[\]]*|\[([^\[\]]*))\]\([^\s()]*\)")
_REFERENCE = re.compile(
    r"[(\[]?(?:\b(?:and|also|this|which|to) )?"
    rf"(?:\b(?:{GITHUB_CLOSES}|see|refs?|for|in|from|of):? )?(?:\bissue )?"
    r"(?:(?<![\w/.-])[\w.-]+/[\w.-]+|(?<!\w))#\d+\b[)\]]?[:,]?",
    re.IGNORECASE,
)
_REVERT = re.compile(r'Revert "(.+)"')


def standing(messages: Sequence[str]) -> list[str]:
    """Return the messages less each commit that a later one reverts, and less that revert."""
    kept: dict[int, str] = {}
    places: dict[str, list[int]] = {}
    for place, message in enumerate(messages):
        subject = split_message(message)[0]
        if (revert := _REVERT.fullmatch(subject)) and places.get(revert[1]):
            del kept[places[revert[1]].pop()]
        else:
            kept[place] = message
            places.setdefault(subject, []).append(place)
    return list(kept.values())


def statements_of(description: str, messages: Sequence[str], issue_titles: Sequence[str] = ()) -> list[Statement]:
    """Split what the author wrote into subjects and sentences. An issue's title counts as an opening sentence."""
    found = list(_sentences(description, "description", 0))
    for index, message in enumerate(messages[:_MAX_COMMITS]):
        subject, body = split_message(message)
        if not says_nothing(subject):
            prefix = parse_prefix(subject)
            found.append(Statement(_tidy(subject), "subject", index, 0, prefix.type if prefix else ""))
        found += _sentences(body, "message", index)
    found += [Statement(_tidy(title), "description", 0, 0) for title in issue_titles]
    return [each for each in found if each.text]


def _sentences(body: str, source: str, commit: int) -> Iterator[Statement]:
    paragraphs: list[str] = []
    for line in plain_lines(
        _BREAK.sub("\n.\n", _LINKED.sub(r"\1", body[:_MAX_READ]))
    ):  # a lone full stop ends a paragraph
        if line == "." or _BULLET.match(line) or not paragraphs:
            paragraphs.append(_BULLET.sub("", line, count=1) if line != "." else "")
        else:
            paragraphs[-1] += f" {line}"
    texts = (_tidy(sentence) for paragraph in paragraphs for sentence in _SENTENCE_END.split(paragraph))
    telling = [text for text in texts if " " in text and not says_nothing(text)]
    return (Statement(text, source, commit, place) for place, text in enumerate(telling[: _MAX_SENTENCES[source]]))


def _tidy(text: str) -> str:
    return clean_title(_REFERENCE.sub(" ", text[:600].replace("**", "")).strip(" ,:;-")).rstrip(" ,:;-")
