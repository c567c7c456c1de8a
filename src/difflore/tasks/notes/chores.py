"""Titles of changes that are no news: release chores, back-merges and fix-ups."""

import re

from difflore.sources.merges import is_long_lived

_VERSION = re.compile(r"(?<![\w.])v?\d+(?:\.(?:\d+|x))+(?:[-+.]?[a-z]+[.-]?\d*|-\d+)*", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\xaa-\u024f]{2}")
_RELEASE_NOUNS = (
    r"releas|\bver(?:sion)?s?\b|_version|change ?log|\bnews\b|publish|\bdevelopment (?:iteration|cycle)|snapshot"
)
_ABOUT_A_RELEASE = re.compile(rf"\d\.\d|{_RELEASE_NOUNS}")
_ABOUT_THE_LOG = re.compile(r"change ?log|release notes|\bnews\b")
_RELEASE_WORDS = """
a after and as at back begin beta bookmark bullet bump bumped bumping bumps candidate change changelog changelogs
changes cran cut cycle date dev development doc docs edge entries entry final finalise finalize fledge for from gems
in increment is it items iteration kickoff log main major master md minor new news next note notes number numbers of
on open package packages patch polish post pre prep preparation prepare prepared prepares preparing publish
published rc ready release released releases releasing rocket rst set snapshot start submitted tada tag the to txt
upcoming update updated updates updating use usethis v ver version versions
"""
_RELEASE_VOCABULARY = frozenset(_RELEASE_WORDS.split())
_NAMED_RELEASE = re.compile(
    r"(?:(?:prepare |prep )?(?:for )?releas(?:e|ing):? (?:of |for )?[\w@/.-]+[ @-]?(?:version )?"
    r"|[\w@/.-]+[ @]release )\0"
)
_BACK_MERGE = re.compile(
    r"(?:back-?merge|merged?|sync|update) (?:branch |from |with )?(\S+)(?: branch)?"
    r"(?: (?:back )?(?:in|into|to|with|from) (\S+).*)?",
    re.IGNORECASE,
)
_FIX_UP = re.compile(
    r"(?:fixup|squash|amend)!|(?:oops|whoops|nit)\b|(?:fix\w* |amend )?(?:the |my )?(?:previous|last) commit"
    r"|(?:address|apply|respond to|incorporate)\w* .{0,20}(?:review|feedback|suggestions? from)"
    r"|fix\w* (?:bad )?(?:merge|rebase)(?: conflicts?)?$"
    r"|(?:fix\w* |correct\w* )?(?:a |some |minor |small |another |more )?typos?(?: in (?:a )?comments?| fix\w*)?$",
    re.IGNORECASE,
)


def is_release_chore(title: str) -> bool:
    """Whether a cleaned title says only that a version was cut or the changelog kept."""
    if not _ABOUT_A_RELEASE.search(title.lower()):
        return False
    bare = _VERSION.sub("\0", title.lower().removeprefix("[maven-release-plugin] "))
    if _ABOUT_THE_LOG.search(bare):  # "Add version info" is a feature, "Add changelog info" is not
        bare = re.sub(r"\b(?:add|added|info|with)\b", "", bare)
    return _RELEASE_VOCABULARY.issuperset(re.findall(r"[^\W\d_]+", bare)) or bool(_NAMED_RELEASE.fullmatch(bare))


def names_version(title: str, version: str, *, tagged: bool) -> bool:
    """Whether a title is one word and the given version, as "odbc v1.6.0" is.

    In a script whose words are unknown here, it is enough that the `tagged` commit holds the version.
    """
    words, numbers = title.split(), version.lstrip("vV")
    if tagged and in_other_script(title):
        return numbers in re.findall(r"\d[\w.+-]*\w", title, re.ASCII)
    return len(words) == 2 and words[1].lstrip("vV") == numbers


def in_other_script(title: str) -> bool:
    """Whether a title has a word in letters that are not Latin."""
    return not title.isascii() and bool(_OTHER_SCRIPT.search(title))


def is_back_merge(title: str) -> bool:
    match = _BACK_MERGE.fullmatch(title)
    if not match or (match[2] is None and title[0] in "uU"):
        return False
    return all(is_long_lived(name.strip("`'\".")) for name in match.groups() if name)


def is_fix_up(title: str) -> bool:
    return bool(_FIX_UP.match(title))
