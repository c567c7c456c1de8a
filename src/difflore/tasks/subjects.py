"""The built-in writer: subjects and bodies that the change bears out."""

import textwrap
from collections.abc import Iterator

from difflore.conventions import strip_prefix
from difflore.diffs.account import Account
from difflore.diffs.phrases import sentence
from difflore.files import StrPath
from difflore.tasks.writing.body import draft_body
from difflore.tasks.writing.checker import Checker, stems
from difflore.tasks.writing.plain import plain_subjects

__all__ = ["draft_body", "draft_subjects"]

_BEAMS = 6
_MAX_BEAMS = 20
_LEAST_SCORE = -0.9


def draft_subjects(
    account: Account, *, n: int = 1, hint: str = "", max_length: int = 72, model: StrPath | None = None
) -> list[str]:
    """Return up to `n` subjects, best first: imperative, with a lower-case first word and no prefix."""
    hint = " ".join(strip_prefix(hint.strip()).split()).rstrip(".")
    subjects: list[str] = []
    for subject in _candidates(account, n, hint, max_length, model):
        if len(subject) <= max_length and subject not in subjects:
            subjects.append(subject)
        if len(subjects) == n:
            break
    return subjects or [textwrap.shorten(subject, max_length, placeholder="") or "update"]


def _candidates(account: Account, n: int, hint: str, max_length: int, model: StrPath | None) -> Iterator[str]:
    drafts = _checked_drafts(account, min(_BEAMS + n - 1, _MAX_BEAMS), hint, model) if account.entries else []
    if hint:
        # The user knows why; a draft that drops most of what they said must not outrank their own words.
        wanted = set(stems(hint))
        yield from (draft for draft in drafts if len(wanted & set(stems(draft))) >= 0.7 * len(wanted))
        first, _, rest = hint.partition(" ")
        own = f"{first.lower() if first.istitle() else first} {rest}"
        yield from filter(None, [textwrap.shorten(own, max_length, placeholder="")])
    yield from drafts
    yield from plain_subjects(account)


def _checked_drafts(account: Account, beams: int, hint: str, model: StrPath | None) -> list[str]:
    from difflore.models.writer import load_writer

    writer = load_writer(model)
    # The model has learned to trust an author's changelog line, so that is how it is shown the hint.
    text = f"changelog CHANGELOG.md: says {sentence(hint, 20)} | {account.text}" if hint else account.text
    checker = Checker(account, writer.general_words, hint)
    proposals = writer.propose(text, beams)
    return [each.text for each in proposals if each.score >= _LEAST_SCORE and not checker.objection(each.text)]
