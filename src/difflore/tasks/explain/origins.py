"""From the clauses of an account back to the files and lines that they tell of."""

import re
from dataclasses import dataclass
from itertools import islice

from difflore.diffs.account import MAX_LINES_READ, Account, tell_fact
from difflore.diffs.edits import FileEdits
from difflore.diffs.facts import Fact
from difflore.diffs.symbols import split_words
from difflore.tasks.explain.lines import Line, changed_lines

FILE_BREAK = " | "
SEPARATOR = re.compile(r" \| |[:;] ")

_WRAP = 3
_Lines = list[tuple[Line, set[str]]]


@dataclass(frozen=True, slots=True)
class Origin:
    """A clause's file, and the lines that best match what it says was added and removed."""

    path: str | None = None
    lines: tuple[Line, ...] = ()

    def line_of(self, word: str) -> Line | None:
        parts = set(split_words(word))
        return max(self.lines, key=lambda line: parts <= set(split_words(line.text)), default=None)


def origins(account: Account) -> list[Origin]:
    """Return one origin for each run of the account's text between two `SEPARATOR`s."""
    found: list[Origin] = []
    left = account.edits
    for section in account.text.split(FILE_BREAK):
        head, *clauses = SEPARATOR.split(section)
        # Files are told in order, by their names alone, which several may share.
        told = {place: _facts(account, each, section) for place, each in enumerate(left) if _names(head, each)}
        if not told:
            found += [Origin()] * (1 + len(clauses))
            continue
        place = max(told, key=lambda place: sum(map(len, told[place])))
        file, left = left[place].file, left[place + 1 :]
        lines = [(line, set(split_words(line.text))) for line in islice(changed_lines(file), 2 * MAX_LINES_READ)]
        found.append(Origin(file.path))
        for clause in clauses:
            text = max((text for text in told[place] if text in clause), key=len, default=None)
            found.append(Origin(file.path, _lines_of(told[place][text], lines) if text else ()))
    return found


def _names(head: str, edits: FileEdits) -> bool:
    return not head.startswith("also ") and bool(re.search(rf"[ /]{re.escape(edits.file.name)}(?: |$)", head))


def _facts(account: Account, edits: FileEdits, section: str) -> dict[str, Fact]:
    facts = (entry.fact for entry in account.entries if entry.edits is edits)
    return {text: fact for fact in facts if (text := tell_fact(fact)) in section}


def _lines_of(fact: Fact, lines: _Lines) -> tuple[Line, ...]:
    """Facts do not keep their lines, so take on each side the one that holds most of the fact's words.

    Where it lacks some, its neighbours follow, since a sentence can run over several lines.
    """
    context, found = set(split_words(fact.subject)), []
    for sign, text in (("+", fact.new), ("-", fact.old)):
        words = set(split_words(text))
        side = [(line, own) for line, own in lines if line.sign == sign and words & own]
        if side:
            best, held = max(side, key=lambda each: (len(words & each[1]), len(context & each[1]), -len(each[1])))
            near = [line for line, own in side if abs(line.number - best.number) <= _WRAP and (words - held) & own]
            found += [best, *near]
    return tuple(found)
