"""Tests what a subject claims against what the change shows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from difflore.diffs.account import Account
from difflore.diffs.facts import Fact
from difflore.diffs.phrases import VERSION
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import split_words, stem
from difflore.models.writer_input import names_in
from difflore.tasks.writing.directions import goes_the_wrong_way
from difflore.tasks.writing.plain import is_upgrade


def stems(text: str) -> list[str]:
    return [word if word.isdigit() else stem(word) for word in split_words(text)]


_LINKS = "to|in|into|from|for|with|on|when|of|as|by|via|before|after|if|unless|at|without|instead|using|and|or"
GLUE = frozenset(stems(f"{_LINKS} a an the is are be not no it its all that than"))
# Words for the kind of thing that was added or removed. The code seldom spells them.
_KINDS = frozenset(
    stems(
        "option parameter argument method function class helper property field flag check support section entry test "
        "case docs documentation comment note link example import dependency step job workflow config configuration "
        "setting variable constant macro module type file script call annotation attribute interface struct enum "
        "unused redundant duplicate missing new old extra obsolete handling changelog code line overload constructor"
    )
)
_SMALL_WORDS = frozenset({"a", "an", "the", "is", "are", "be", "it", "to", "of", "in", "on", "that", "than", "then"})
_OBJECT = rf"(.+?)(?: (?:{_LINKS}) .*)?"
_ADDS = re.compile(rf"(?:add|introduce|create|expose|export|include|import) {_OBJECT}")
_REMOVES = re.compile(rf"(?:remove|drop|delete|stop using) {_OBJECT}")
_SWAPS = re.compile(
    r"(rename|replace|change|switch)(?:.* from)? (?P<old>.+?) (?:to|with|by) (?P<new>.+?)(?: (?:in|for) .*)?"
)
_PREFERS = re.compile(rf"(\w+) (?P<new>.+?) instead of (?P<old>.+?)(?: (?:{_LINKS}) .*)?")
_BUMPS = re.compile(rf"(bump|update|upgrade|downgrade|pin) (.*?) ?to ({VERSION.pattern})(?: .*)?")
_PARAMETER = re.compile(r"(?:add|remove) .+ (?:parameters?|arguments?) (?:to|from) (\w+)")
_PLACE = re.compile(r".* in (\S+)")
_NEXT_CLAUSE = re.compile(r",? and (?=(?:add|remove|drop|rename|use|bump|update|move|fix|replace) )")


class Checker:
    def __init__(self, account: Account, general_words: Collection[str], hint: str = "") -> None:
        self._account, self._general, self._hint = account, general_words, hint
        self._facts = [entry.fact for entry in account.entries]
        self._seen = set(stems(f"{account.text} {hint}"))
        self._said = set(stems(" ".join([hint, *(fact.new for fact in self._facts if fact.kind == "note")])))

    def objection(self, subject: str) -> str | None:
        """Return why the subject cannot be trusted, or None if the change bears it out."""
        if problem := self._garbled(subject) or self._unsupported(subject):
            return problem
        if set(stems(subject)[1:]) - GLUE <= self._said and stems(subject)[0] in self._said | {"add", "fix"}:
            return None  # the author's own words
        checks = (self._additions, self._removals, self._swaps, self._versions, self._verb, self._way, self._place)
        return next(filter(None, (check(clause) for clause in _NEXT_CLAUSE.split(subject) for check in checks)), None)

    def _garbled(self, subject: str) -> str | None:
        words = subject.split()
        if len(words) < 2 or words[-1] in _LINKS.split("|") or not words[0].islower():
            return "is not a sentence"
        content = Counter(stem(word.lower()) for word in words if stem(word.lower()) not in GLUE)
        repeats = any(a == b for a, b in pairwise(words))
        return "repeats itself" if repeats or max(content.values(), default=2) > 1 else None

    def _unsupported(self, subject: str) -> str | None:
        known = {*names_in(f"{self._account.text} {self._hint}"), *self._general}
        unknown = [name for name in names_in(subject) if name not in known]
        unknown += [
            word for word in stems(subject) if word not in self._seen and (word.isdigit() or word not in self._general)
        ]
        return f"the change does not show '{unknown[0]}'" if unknown else None

    @cached_property
    def _net(self) -> tuple[Counter[str], Counter[str]]:
        """How often each word and each name stands in the added lines, and in the removed ones."""
        old: list[str] = []
        new: list[str] = []
        for edits in self._account.edits:
            old += (line.text for block in edits.blocks for line in block.removed)
            new += (line.text for block in edits.blocks for line in block.added)
        for file in self._account.files:
            old += {"deleted": [file.path], "renamed": [file.old_path]}.get(file.status, [])
            new += [file.path] if file.status in ("added", "renamed", "copied") else []
        return _terms(new[:1500]), _terms(old[:1500])

    def _shift(self, phrase: str) -> list[int]:
        """For each telling term of a phrase, how many more times it was added than removed."""
        added, removed = self._net
        return [added[term] - removed[term] for term in _telling(phrase)]

    def _additions(self, clause: str) -> str | None:
        if not (match := _ADDS.fullmatch(clause)):
            return None
        if not any(file.added or file.status == "added" for file in self._account.files):
            return "nothing was added"
        shifts, about = self._shift(match[1]), set(stems(match[1]))
        if "test" in about or not about.isdisjoint(("doc", "comment", "exampl")):
            return None
        edited = {each.name for edits in self._account.edits for each in edits.redefined}
        if match[1] in edited or (shifts and (max(shifts) <= 0 or min(shifts) < 0)):
            return f"'{match[1]}' was not added"
        return None

    def _removals(self, clause: str) -> str | None:
        if not (match := _REMOVES.fullmatch(clause)):
            return None
        if not any(file.removed or file.status == "deleted" for file in self._account.files):
            return "nothing was removed"
        shifts = self._shift(match[1])
        return f"'{match[1]}' was not removed" if shifts and (min(shifts) >= 0 or max(shifts) > 0) else None

    def _swaps(self, clause: str) -> str | None:
        if not (match := _PREFERS.fullmatch(clause) or _SWAPS.fullmatch(clause)):
            return None
        old, new = self._shift(match["old"]), self._shift(match["new"])
        names_the_old = match[1] != "change" or " from " in clause  # "change timeout to 5" does not
        if max(new, default=0) <= 0 or (names_the_old and min(old, default=0) >= 0):
            return f"'{match['old']}' did not become '{match['new']}'"
        if names_the_old and not self._side_by_side(match["old"], match["new"]):
            return f"'{match['new']}' does not stand where '{match['old']}' did"
        if match[1] == "rename" and not self._renamed(set(stems(match["old"])), set(stems(match["new"]))):
            return f"'{match['old']}' was not renamed"
        return None

    def _side_by_side(self, old: str, new: str) -> bool:
        pairs = [
            ([line.text for line in block.removed], [line.text for line in block.added])
            for edits in self._account.edits
            for block in edits.blocks
        ]
        files = self._account.files
        pairs.append(([f.old_path or f.path for f in files if f.status != "modified"], [f.path for f in files]))
        return any(
            all(_terms(lines).keys() >= set(_telling(phrase)) for lines, phrase in zip(pair, (old, new), strict=True))
            for pair in pairs[:100] + pairs[-1:]
        )

    def _renamed(self, old: set[str], new: set[str]) -> bool:
        pairs = [(fact.old, fact.new) for fact in self._facts] + [(f.old_path, f.path) for f in self._account.files]
        return any(
            old - new - _KINDS <= set(stems(a)) and new - old - _KINDS <= set(stems(b)) for a, b in pairs if a and b
        )

    def _versions(self, clause: str) -> str | None:
        if not (match := _BUMPS.fullmatch(clause)):
            return "that is no version" if re.fullmatch(r"bump .* to \D+", clause) else None
        verb, name, version = match[1], set(stems(match[2])) - _KINDS - GLUE, match[3].lstrip("v")
        facts = [fact for fact in self._facts if version in (each.lstrip("v") for each in fact.new.split())]
        bumps = [fact for fact in facts if fact.kind == "version"]
        if not facts:
            return f"nothing moved to {version}"
        if verb != "pin" and bumps and all(is_upgrade(fact.old, fact.new) == (verb == "downgrade") for fact in bumps):
            return "the version moved the other way"
        others = [fact for fact in self._facts if fact.kind == "version" and fact not in bumps]
        if _any_about(name, others) and not _any_about(name, facts):
            return f"'{match[2]}' moved to another version"
        return None

    def _verb(self, clause: str) -> str | None:
        """Verbs and nouns that promise one kind of edit."""
        verb, words = clause.split()[0], set(stems(clause))
        files, edits, facts = self._account.files, self._account.edits, self._facts
        kinds, roles = {fact.kind for fact in facts}, {role_of(file.path) for file in files}
        both_ways = any(file.added for file in files) and any(file.removed for file in files)
        moved = "move" in kinds or any(file.status == "renamed" for file in files)
        documented = not roles.isdisjoint(("docs", "example", "changelog")) or any(each.new.comments for each in edits)
        function = match[1] if (match := _PARAMETER.fullmatch(clause)) else ""
        promises = (
            (verb in ("move", "reorder", "sort"), moved or (verb == "move" and both_ways)),
            (verb == "extract", "define" in kinds and both_ways),
            (verb == "reformat", any(each.reformatted for each in edits) or kinds <= {"touch", "move"}),
            (verb == "document", documented),
            (verb == "deprecate", max(self._shift("deprecated deprecation obsolete")) > 0),
            (verb == "revert", "revert" in self._seen),
            ("typo" in words, 3 * sum(map(_is_respelling, facts)) > 2 * len(facts)),
            ("exampl" in words, documented or "exampl" in self._seen or "comment" in self._seen),
            (verb == "add" and "test" in words, "test" in roles or "test" in self._seen),
            (bool(function), any(function in (fact.subject, fact.scope, fact.new) for fact in facts)),
        )
        broken = any(made and not kept for made, kept in promises)
        return f"the edits are not what '{clause}' promises" if broken else None

    def _way(self, clause: str) -> str | None:
        wrong = goes_the_wrong_way(clause, self._account, self._seen)
        return f"the edits do not go the way of '{clause}'" if wrong else None

    def _place(self, clause: str) -> str | None:
        """A named function that only stands in a changed line is not where the change is."""
        match = _PLACE.fullmatch(clause)
        if not match or names_in(match[1]) != [match[1]]:
            return None
        places = [file.path for file in self._account.files] + [fact.scope for fact in self._facts]
        places += [fact.subject for fact in self._facts if fact.kind in ("signature", "move")]
        places += [fact.new for fact in self._facts if fact.kind in ("define", "rename", "note", "test")]
        known = match[1] in {*names_in(" ".join(places)), *self._general}
        return None if known else f"the change is not in '{match[1]}'"


def _is_respelling(fact: Fact) -> bool:
    """Whether an edit changes only spelling, punctuation, or a small or doubled word."""
    if fact.kind in ("replace", "rename"):
        old, new = fact.old.lower(), fact.new.lower()
        small = {old, new} <= _SMALL_WORDS
        return small or (not re.search(r"\d", old + new) and SequenceMatcher(None, old, new).ratio() >= 0.72)
    word = fact.old or fact.new
    return fact.kind == "touch" or (
        fact.kind in ("insert", "delete") and word in {*_SMALL_WORDS, *fact.subject.split()}
    )


def _telling(phrase: str) -> list[str]:
    return names_in(phrase) or [word for word in stems(phrase) if word not in GLUE | _KINDS]


def _terms(lines: Iterable[str]) -> Counter[str]:
    text = " ".join(lines)
    return Counter(stems(text)) + Counter(names_in(text))


def _any_about(name: set[str], facts: Iterable[Fact]) -> bool:
    return bool(name) and any(name <= set(stems(f"{fact.subject} {fact.new}")) for fact in facts)
