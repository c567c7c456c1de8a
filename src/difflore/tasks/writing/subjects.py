"""The built-in writer: subjects that the change bears out."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from difflore.diffs.account import Account
from difflore.diffs.phrases import sentence
from difflore.files import StrPath
from difflore.models.writer import Writer, load_writer
from difflore.tasks.writing.checker import Checker, stems
from difflore.tasks.writing.hints import hint_subject, plain_hint
from difflore.tasks.writing.packages import with_whole_names
from difflore.tasks.writing.plain import plain_subjects
from difflore.tasks.writing.ranker import Evidence, worth

_BEAMS = 6
_PLAIN_RANKED = 4
_STEERING_WORDS = 2


def draft_subjects(
    account: Account, *, n: int = 1, hint: str = "", max_length: int = 72, model: StrPath | None = None
) -> list[str]:
    """Return up to `n` subjects, best first: imperative, with a lower-case first word and no prefix."""
    hint = plain_hint(hint)
    ranked = list(ranked_subjects(account, load_writer(model), hint))
    if hint:
        # The user knows why. A few words steer the drafts; a sentence is better than any of them.
        faithful = [subject for subject in ranked if set(stems(hint)) <= set(stems(subject))]
        own = hint_subject(hint, max_length)
        ranked = [*faithful, own, *ranked] if len(hint.split()) <= _STEERING_WORDS else [own, *faithful, *ranked]
    return [subject for subject in dict.fromkeys(ranked) if 0 < len(subject) <= max_length][:n] or ["update files"]


def ranked_subjects(account: Account, writer: Writer, hint: str = "") -> Iterator[str]:
    """Yield the model's subjects that pass the checker, and plain ones, the most promising first."""
    plain = list(dict.fromkeys(plain_subjects(account)))
    if account.entries:
        # The model has learned to trust an author's changelog line, so that is how it is shown the hint.
        text = f"changelog CHANGELOG.md: says {sentence(hint, 20)} | {account.text}" if hint else account.text
        checker = Checker(account, writer.general_words, hint)
        # "update source files" is never false, and says less than the sentence before it, which names the file.
        ranked = plain[:-1] if len(account.files) == 1 and len(plain) > 1 else plain
        with ThreadPoolExecutor(1) as pool:  # scoring takes as long as the search, and needs nothing from it
            scoring = pool.submit(writer.score, text, ranked[:_PLAIN_RANKED]) if writer.ranking else None
            proposals = [each for each in writer.propose(text, _BEAMS) if not checker.objection(each.text)]
        if scoring:
            proposals += scoring.result()
            evidence = Evidence(account, plain)
            proposals.sort(key=lambda each: -worth(evidence.features(each), writer.ranking))
        yield from (with_whole_names(each.text, account.edits) for each in proposals)
    yield from plain
