"""The issues that an author said a change closes."""

import re
from collections.abc import Collection, Iterable

from difflore.conventions import CLOSES
from difflore.markdown import code
from difflore.tasks.describing.layout import visible

_ISSUE = r"(?:(?:[\w.-]+/)+[\w.-]+)?#\d+\b|GH-\d+\b|<?https?://[^\s<>`]+?/issues/\d+\b>?"
_CLOSING = rf"\b{CLOSES}:?\s+(?:issues? )?(?P<issues>(?:{_ISSUE})(?:(?:,? and |, ?| )(?:{_ISSUE}))*)"
_SAID = re.compile(_CLOSING, re.IGNORECASE)
# Some forges also close on "implements". Authors seldom mean that, so it is only ever disarmed.
_ARMED = re.compile(
    r"\\.|<!--(?:(?!<!--).)*?-->|(?P<run>`{1,8})[^`].*?(?P=run)"
    rf"|(?P<implements>\bimplement(?:s|ed|ing)?:? +(?:{_ISSUE}))|{_CLOSING}",
    re.IGNORECASE,
)
_TRACKER_KEY = re.compile(r"^(?i:closes|resolves):? +([A-Z][A-Z0-9]+-\d+)\.?$", re.MULTILINE)
_NOT_SAID = re.compile(r'`[^`\n]*`|^[ \t]*(?:>|[-*] \[ \]|Revert ").*', re.MULTILINE)
_DOUBT_BEFORE = re.compile(
    r"(?:(?:\b(?:not|cannot|never|without|no longer|partial(?:ly)?|partly|mostly|almost|may|maybe|might|could|would"
    r"|possibly|helps?|towards?|attempts?|tr(?:y|ies|ying)|before|until|reverts?)|n['\u2019]t)(?:\s+[\w-]+){0,3}"
    r"|\b(?:an?|the))\s+\"?$",
    re.IGNORECASE,
)
_DOUBT_AFTER = re.compile(r"['\u2019]s| ?\?|,? \(?(?:only )?(?:partially|partly|in part|later)\b", re.IGNORECASE)


def closed_issues(texts: Iterable[str]) -> list[str]:
    """Return each issue after a closing keyword, once. Code, quotations, denials and doubts close nothing."""
    found = []
    for text in texts:
        said = _NOT_SAID.sub("|", visible(text))
        for match in _SAID.finditer(said):
            before = said[max(0, match.start() - 80) : match.start()].rpartition("\n\n")[2]
            if _doubts(before, match[0]) or _DOUBT_AFTER.match(said, match.end()):
                continue
            found += _issues(match["issues"])
        found += _TRACKER_KEY.findall(said)
    return list(dict.fromkeys(found))


def _doubts(before: str, phrase: str) -> bool:
    """A capital at the start of a line opens a sentence, whatever the line above says."""
    return not (before.endswith("\n") and phrase[0].isupper()) and bool(_DOUBT_BEFORE.search(before))


def _issues(text: str) -> list[str]:
    return [issue.strip("<>") for issue in re.findall(_ISSUE, text, re.IGNORECASE)]


def disarmed(markdown: str, closes: Collection[str] = ()) -> str:
    """Turn into code each phrase with which a forge would close an issue outside `closes`."""
    meant = set(closes)

    def disarm(match: re.Match[str]) -> str:
        issues = _issues(match["issues"] or match["implements"] or "")
        return match[0] if meant.issuperset(issues) else code(re.sub(r"[<>\\]", "", match[0]))

    return _ARMED.sub(disarm, markdown)
