"""Words that have an opposite. The model sees that something moved, and often guesses which way."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from difflore.diffs.account import Account
from difflore.diffs.symbols import split_words

# Whether a condition, a type or a range admits more cannot be read from its tokens. Only an author can say so.
_UNPROVABLE = frozenset({"loosen", "relax", "widen", "broaden", "tighten", "narrow", "restrict"})
_NUMBER = re.compile(r"-?[0-9]{1,18}|v?[0-9]{1,9}(?:\.[0-9]{1,9})+")
_ON = frozenset({"true", "on", "yes", "enable", "enabled"})
_OFF = frozenset({"false", "off", "no", "none", "disable", "disabled", "skip", "ignore"})
_LOOSE = re.compile(r"(?:>=?|[\^~]|~[>=]) *v?\d")
_EXACT = re.compile(r"(?<![\w.])v?\d+(?:\.\d+)*|\b[0-9a-f]{7,}\b")
_MADE = re.compile(r"make .+ (public|private|internal|static|final|async|optional|nullable|required)(?: .*)?")
_OPEN_ENDED = re.compile(r"(\d\S*) (?:or|and) (?:(?P<up>newer|later|above)|older|below)")
_THROWN = re.compile(r"error|exception|warning", re.IGNORECASE)


def goes_the_wrong_way(clause: str, account: Account, said: Iterable[str]) -> bool:
    """Whether the edits do the opposite of a clause, or it needs an author's word that `said` lacks."""
    verb, _, rest = clause.partition(" ")
    if verb in _UNPROVABLE:
        return not any(word.startswith(verb) for word in said)
    if verb in ("increase", "decrease", "reduce", "lower") or (verb == "raise" and not _THROWN.search(rest)):
        rises = set(_rises(account))
        return bool(rises) and (verb in ("increase", "raise")) not in rises
    if verb in ("expand", "extend", "shorten"):
        longer = _gain(account, len, comments=True)
        return longer > 0 if verb == "shorten" else longer < 0
    gain = partial(_gain, account)
    if verb in ("enable", "disable", "turn"):
        switched = gain(partial(_switch, about=set(split_words(rest)) - _ON - _OFF - {"in", "for", "to"}))
        return switched > 0 if verb == "disable" or "off" in rest.split() else switched < 0
    if verb in ("pin", "unpin"):
        pinned = gain(_exactness)
        return pinned < 0 if verb == "pin" else pinned > 0
    if made := _MADE.fullmatch(clause):
        return gain(lambda line: made[1] in split_words(line)) < 0
    if bound := _OPEN_ENDED.search(clause):
        opposite = re.compile(rf"{'<' if bound['up'] else '>'}=? *v?{re.escape(bound[1])}")
        return gain(lambda line: bool(opposite.search(line))) > 0
    return False


def _gain(account: Account, measure: Callable[[str], int], *, comments: bool = False) -> int:
    """How much more the added lines measure than the removed ones."""
    blocks = [block for edits in account.edits for block in edits.blocks]
    signed = [(1, line) for block in blocks for line in block.added]
    signed += [(-1, line) for block in blocks for line in block.removed]
    return sum(sign * measure(line.text) for sign, line in signed if comments or not line.comment)


def _rises(account: Account) -> Iterator[bool]:
    """Whether each number that changed went up. From 0.5 to 0.25 is down as a decimal and up as a version."""
    for fact in (entry.fact for entry in account.entries):
        if _NUMBER.fullmatch(fact.old) and _NUMBER.fullmatch(fact.new):
            old, new = fact.old.lstrip("v"), fact.new.lstrip("v")
            yield list(map(int, new.split("."))) > list(map(int, old.split(".")))
            if max(old.count("."), new.count(".")) == 1:
                yield float(new) > float(old)


def _switch(line: str, about: set[str]) -> int:
    """1 for a line that turns the thing on, as `skip_lint: false` does, and -1 for one that turns it off."""
    words = split_words(line)
    if about.isdisjoint(words) or (_ON | _OFF).isdisjoint(words):
        return 0
    return -1 if sum(word in _OFF for word in words) % 2 else 1


def _exactness(line: str) -> int:
    """2 for a line with a version or a commit id, but 1 if that is only the start of a range."""
    return 1 if _LOOSE.search(line) and "<" not in line else 2 * bool(_EXACT.search(line))
