"""Authors' titles: tidied for a reader, and told apart from those that say nothing."""

import re

from difflore.conventions import strip_prefix
from difflore.markdown import one_line
from difflore.prose import without_colour

MAX_TITLE_READ = 1000

_MARKS = re.compile(
    r"\[(?:(?:skip|no)[ _-](?:ci|actions|changelog)|(?:ci|actions)[ _-]skip|wip|draft)\]:?|\((?:wip|draft)\):?"
    r"|^(?:wip|draft) ?[:-] |^(?:(?:fixup|squash|amend)! )+",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?: ?\([#!]\d+\)|(?<!\.)\.| )+$")
_FIX_UP = re.compile(r"(?:fixup|squash|amend)!")
_MERGE = re.compile(
    r"merged? (?:(?:remote[- ](?:tracking )?)?branch(?:es)? ['\"]|branch \S+(?: into \S+)?$|(?:tag|commit) '"
    r"|pull request [#!]|in \S+ \(pull request|[0-9a-f]{7,} into |(?:origin|upstream)/|(?:main|master|develop) into )",
    re.IGNORECASE,
)
_FILE_ONLY = re.compile(
    r"(?:updated?|updating|edit(?:ed)?|modif(?:y|ied)|changed?) `?(?:[\w./-]*\.[a-z]\w{0,9}|readme|\w+file)`?",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"https?://\S+|(?:[\w.-]+/[\w.-]+)?[#!]\d+|\b[A-Z]{2,10}-\d+\b|(?<!\w)@[\w-]+")
_WORD = re.compile(r"[^\W_]+")
_FILLER = """
a about according add added adding additional address addressed addresses addressing adjust adjusted adjustment
adjustments after again all an and another applied apply applying as asdf attempt back based bit bug bugfix bugs by
change changed changes checkpoint clean cleaned cleaning cleanup cleanups close closes code comment comments commit
commits conflict conflicts correct corrected correction corrections couple cr done draft edit edits feedback few file
files final finish first fix fixed fixes fixing fixup fixups follow followup for forgot from further implement improve
improved improvement improvements in incorporate init initial issue issues it last latest little main master merge
merged merging minor misc mistake more my new nit nitpick nitpicks nits of on one oops other per polish pr previous
progress quick rebase refactor refactored refactoring remarks requested resolve resolved resolves respond response
review reviewer reviewers reviews save second should small some stuff suggested suggestion suggestions temp that the
thing things this tidy tiny tmp to todo try tweak tweaks up update updated updates updating upload upstream various via
whoops wip with work working works
"""
_EMPTY_WORDS = frozenset(_FILLER.split())


def clean_title(title: str) -> str:
    """Return a title as a sentence: no type prefix, draft or CI mark, `(#12)` or final full stop.

    The first word gets a capital unless it looks like a name from the code.
    """
    title = " ".join(one_line(without_colour(title[:MAX_TITLE_READ])).split())
    bare = strip_prefix(" ".join(_MARKS.sub(" ", title).split()).removeprefix("* ").removeprefix("- "))
    return capitalised(_ENDING.sub("", bare) or title)


def capitalised(text: str) -> str:
    first = text.partition(" ")[0].removesuffix(",")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def says_nothing(title: str) -> bool:
    """Whether a title leaves a reader no wiser: "wip", "Update foo.py", "Address review comments", a bare merge."""
    if _FIX_UP.match(title.lstrip()):
        return True
    title = clean_title(title)
    if _MERGE.match(title) or _FILE_ONLY.fullmatch(title):
        return True
    words = _WORD.findall(_REFERENCE.sub(" ", title).lower())
    return all(word in _EMPTY_WORDS or word.isdecimal() or (len(word) == 1 and word.isascii()) for word in words) and (
        not re.search(r"\d\.\d", title)  # a release's title may be only its version
    )
