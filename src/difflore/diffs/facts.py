"""The facts that a file's edits establish: what was defined, renamed, bumped, replaced, added, removed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from difflore.diffs.edits import Block, FileEdits, Line, is_layout
from difflore.diffs.languages import is_import
from difflore.diffs.phrases import VERSION, Swap, phrase, sentence, swaps, tokens
from difflore.diffs.symbols import find_definition, find_test_name, split_words

Kind = Literal[
    "define", "undefine", "rename", "signature", "version", "replace", "insert", "delete", "add", "remove",
    "move", "touch", "test", "comment", "uncomment", "heading", "note", "import", "unimport",
]  # fmt: skip

_SCORES: dict[Kind, float] = {
    "note": 12, "rename": 9, "version": 9, "define": 8, "heading": 8, "undefine": 7, "signature": 7, "test": 9,
    "replace": 6, "insert": 6, "delete": 5.5, "add": 5, "comment": 4.5, "remove": 4, "move": 3, "uncomment": 2,
    "touch": 2, "import": 1.5, "unimport": 1.5,
}  # fmt: skip
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) +(\S.*)")
_UNDERLINE = re.compile(r"([-=~^])\1{2,}")
_KEY = re.compile(r"\s*(?:- )?(?:name: (.+)|\[+([\w. -]+)\]+$|\"?([\w./@-]+)\"? ?[:=]? *[\[{(|]?$)")
_ARTIFACT = re.compile(r"<artifactId>(.+?)<|\bname ?[:=] ?\"?([\w./@-]+)|repo: \S*/([\w.-]+)")
_TELLING = re.compile(r"\b(?:if|unless|guard|raise|throw|catch|except|rescue|[Dd]eprecated?|warn\w*)\b")
_BOILERPLATE = re.compile(r"(?i)copyright|licen[sc]e|spdx|warrant|@(?:param|return|author|since|export)|^\W*$")
_LICENCE = re.compile(r"Copyright|SPDX-|Licensed (?:under|to)")
_VERSION_WORDS = frozenset(
    {
        "version",
        "Version",
        "VERSION",
        "rev",
        "hash",
        "at least",
        "at most",
        "==",
        "=",
        "above",
        "below",
        "from",
        "v",
    }
)
_EMPTY_WORDS = frozenset({"else", "try", "do", "return", "break", "fi", "done", "Override", "Test", "then", "pass"})
_MAX_PAIRED_TOKENS = 150


@dataclass(frozen=True, slots=True)
class Fact:
    """One edit. `subject` says what kind of thing, or which line, `old` and `new` belong to."""

    kind: Kind
    old: str = ""
    new: str = ""
    subject: str = ""
    scope: str = ""
    boost: float = 1.0

    @property
    def score(self) -> float:
        return _SCORES[self.kind] * self.boost


def file_facts(edits: FileEdits) -> list[Fact]:
    """Return the facts of one file, in the order of its lines."""
    if edits.reformatted:
        return []
    if edits.role == "changelog":
        return list(_changelog_facts(edits))
    return [fact for block in edits.blocks if not is_layout(block) for fact in _block_facts(block, edits)]


def _changelog_facts(edits: FileEdits) -> Iterator[Fact]:
    entries: list[str] = []
    for line in edits.new.code:
        if version := VERSION.search(line) if len(tokens(line)) < 9 and line[0] not in "-*" else None:
            yield Fact("heading", new=version[0])
        elif line[0] in "-*+" or not entries:
            entries.append("" if line[0] == "#" else line)
        elif line[0] != "#":
            entries[-1] += f" {line}"
    notes = [note for entry in entries if (note := sentence(entry, 20)).count(" ") >= 2]
    for note in notes[:2]:  # a release's many notes tell of earlier changes, not of this one
        yield Fact("note", new=note, boost=1 if len(notes) <= 2 else 0.15)


def _block_facts(block: Block, edits: FileEdits) -> Iterator[Fact]:
    scope = _scope(block, edits)
    for comments in (False, True):
        removed = [line for line in block.removed if line.comment == comments and line.text]
        added = [line for line in block.added if line.comment == comments and line.text]
        prose = comments or (edits.role == "docs" and not edits.language.definitions)
        yield from (_prose_facts if prose else _code_facts)(removed, added, block, edits, scope)


def _prose_facts(removed: list[Line], added: list[Line], block: Block, edits: FileEdits, scope: str) -> Iterator[Fact]:
    comments = any(line.comment for line in removed + added)
    old, new = ([token for line in lines for token in tokens(line.text)] for lines in (removed, added))
    paired = swaps(old, new) if len(old) + len(new) < 2 * _MAX_PAIRED_TOKENS else None
    if paired is not None:
        if not paired:
            yield Fact("touch", subject=" ".join(new[:9]), scope="comment" if comments else scope)
        boost = 0.5 if comments else 1
        yield from (_swap_fact(swap, "comment" if comments else scope, block, boost) for swap in paired)
        return
    for lines, is_new in ((removed, False), (added, True)):
        texts = [line.text for line in lines]
        titles = [] if comments else _headings(texts)
        for title in titles:
            yield Fact("heading", *(("", title) if is_new else (title, "")), boost=1 if is_new else 0.7)
        boost = 1.0
        if comments and any(_LICENCE.search(text) for text in texts):
            texts, boost = ["license header"], 0.3
        elif comments:
            texts = [text for text in texts if not _BOILERPLATE.search(text)]
        if text := sentence(" ".join([each for each in texts[:8] if not _HEADING.match(each)][:4]), 16):
            if is_new:
                yield Fact("comment" if comments else "add", new=text, scope=scope, boost=boost)
            else:
                yield Fact("uncomment" if comments else "remove", old=text, scope=scope, boost=boost)


def _headings(lines: list[str]) -> list[str]:
    titles, fenced = [], False
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        fenced ^= line.startswith("```")
        if not fenced and ((match := _HEADING.match(line)) or _UNDERLINE.fullmatch(below)):
            titles.append(sentence(match[1] if match else line, 9))
    return [title for title in titles if title]


def _code_facts(removed: list[Line], added: list[Line], block: Block, edits: FileEdits, scope: str) -> Iterator[Fact]:
    gone, fresh = set(edits.old.code + edits.old.imports), set(edits.new.code + edits.new.imports)
    local = {line.text for line in removed}
    if moved := [
        line.text for line in added if line.text not in fresh and line.text not in local and len(line.text) > 12
    ]:
        yield Fact("move", subject=phrase(moved[0], 7), scope=scope, boost=0.4 if fresh else 1)
    olds = [line for line in removed if line.text in gone]
    news = [line for line in added if line.text in fresh]
    for old in olds[:30]:
        if pair := _best_pair(old, news[:30]):
            olds.remove(old)
            news.remove(pair[0])
            yield from _pair_facts(old, *pair, block, edits, scope)
    yield from _unpaired_facts(olds, edits, scope, is_new=False)
    yield from _unpaired_facts(news, edits, scope, is_new=True)


def _best_pair(old: Line, candidates: list[Line]) -> tuple[Line, list[Swap]] | None:
    words = tokens(old.text)[:_MAX_PAIRED_TOKENS]
    if len(words) == len(candidates) == 1 and len(other := tokens(candidates[0].text)) == 1 and words != other:
        return candidates[0], [Swap((), tuple(words), tuple(other), ())]
    known = set(words)

    def likeness(line: Line) -> float:
        other = set(tokens(line.text))
        return len(known & other) / (len(known | other) or 1)

    best = max(candidates, key=likeness, default=None)
    if best is None or likeness(best) < (0.3 if len(candidates) < 4 else 0.45):
        return None
    paired = swaps(words, tokens(best.text)[:_MAX_PAIRED_TOKENS])
    return None if paired is None else (best, paired)


def _pair_facts(old: Line, new: Line, paired: list[Swap], block: Block, edits: FileEdits, scope: str) -> Iterator[Fact]:
    before, after = find_definition(old.text, edits.language), find_definition(new.text, edits.language)
    if before and after and before.name != after.name and len(paired) == 1:
        yield Fact("rename", before.name, after.name, after.kind)
    elif before and after and before.name != after.name:
        yield Fact("undefine", old=before.name, subject=before.kind)
        yield Fact("define", new=after.name, subject=after.kind)
    elif before and after:
        for swap in paired:
            yield Fact("signature", " ".join(swap.old[:7]), " ".join(swap.new[:7]), after.name)
    elif not paired:
        yield Fact("touch", subject=phrase(new.text, 7), scope=scope)
    else:
        imported = bool(edits.language.definitions) and is_import(new.text)
        for swap in paired:
            yield _swap_fact(swap, "" if imported else scope, block, 0.4 if imported else 1)


def _swap_fact(swap: Swap, scope: str, block: Block, boost: float) -> Fact:
    old, new = ([token for token in side if token != "hash"] for side in (swap.old, swap.new))
    if len(old) == len(new) == 1 and VERSION.fullmatch(old[0]) and VERSION.fullmatch(new[0]):
        names = [token for token in swap.before if token not in _VERSION_WORDS and not VERSION.fullmatch(token)]
        if not names and not any(line.indent == 0 for line in block.added):
            names = [name for line in block.above[-2:] if (m := _ARTIFACT.search(line)) for name in m.groups() if name]
        return Fact("version", old[0], new[0], " ".join(names[-3:]) or "version", boost=boost)
    place = " ".join([*swap.before[-4:], "_", *swap.after[:2]])
    kind: Kind = "replace" if swap.old and swap.new else "insert" if swap.new else "delete"
    return Fact(kind, " ".join(swap.old[:8]), " ".join(swap.new[:10]), place, scope, boost)


def _unpaired_facts(lines: list[Line], edits: FileEdits, scope: str, *, is_new: bool) -> Iterator[Fact]:
    """Lines that were added or removed whole. The body of a definition counts for less than its name."""
    other = edits.old if is_new else edits.new
    depth: int | None = None

    def fact(if_new: Kind, if_old: Kind, text: str, subject: str = "", scope: str = "", boost: float = 1) -> Fact:
        return (
            Fact(if_new, "", text, subject, scope, boost) if is_new else Fact(if_old, text, "", subject, scope, boost)
        )

    for index, line in enumerate(lines[:80]):
        inside = depth is not None and (line.indent > depth or line.text in "{)")
        definition = find_definition(line.text, edits.language)
        test = find_test_name(line.text) if edits.role == "test" or not definition else None
        if definition and (edits.role == "test" or "test" in definition.name[:5]) and definition.kind == "function":
            words = [word for word in split_words(definition.name) if word != "test"]
            test = " ".join(words) if len(words) > 2 or "test" in definition.name.lower() else None
        if test:
            yield fact("test", "undefine", sentence(test, 14), "test")
        elif definition and definition.name not in other.definitions:
            boost = (1 if definition.public else 0.75) * (0.7 if inside else 1)
            boost *= 0.3 if definition.kind in ("module", "namespace") else 1
            yield fact("define", "undefine", definition.name, definition.kind, "" if inside else scope, boost)
        elif edits.language.definitions and is_import(line.text):
            yield fact("import", "unimport", " ".join(tokens(line.text)[1:][-3:]))
        elif (text := phrase(line.text, 11)) and text not in _EMPTY_WORDS:
            boost = (1.25 if _TELLING.search(text) else 1) * (0.45 if inside else 1) * (1 if " " in text else 0.7)
            yield fact("add", "remove", text, scope="" if inside else scope, boost=boost / (1 + index / 12))
        if (test or (definition and definition.kind not in ("module", "namespace"))) and not inside:
            depth = line.indent
        elif not inside:
            depth = None


def _scope(block: Block, edits: FileEdits) -> str:
    """The name of the definition, section or key that a block lies in."""
    indent = min((line.indent for line in block.added + block.removed if line.text), default=0)
    for raw in reversed(block.above):
        line = raw.strip()
        if edits.role == "docs" and not edits.language.definitions:
            if heading := _HEADING.match(line):
                return sentence(heading[1], 5)
            continue
        level = len(raw) - len(raw.lstrip())
        if edits.language.definitions:
            if level < indent and (definition := find_definition(line, edits.language)):
                return definition.name
            if level < indent and line not in "{" and not line.startswith((")", "#")):
                indent = level
        elif (level < indent or line[0] == "[") and (key := _KEY.match(raw)):
            return phrase(key[1] or key[2] or key[3], 4)
    return ""
