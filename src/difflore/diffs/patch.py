"""The parser for unified diffs: git's output, patch files and plain `diff -u`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, repeat

from difflore.change import FileDiff, Hunk, Status
from difflore.diffs import paths

# Lines past these limits are counted, not kept.
MAX_LINE_LENGTH = 400
MAX_FILE_LINES = 3_000
MAX_CHANGE_LINES = 30_000
MIN_FILE_LINES = 40
MAX_CHANGE_CHARACTERS = 32_000_000

_HUNK = re.compile(r"@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@ ?(.*)")
# A changed line straight after a hunk's last: not the next file's `---`, nor a mail's signature.
_BEYOND_HUNK = re.compile(r"\+|-(?!-|$)")
_EPOCH = re.compile(r"\t(?:1970-01-01|1969-12-31) ")


@dataclass(frozen=True, slots=True)
class Diff:
    """The files of a diff, and a sentence for each part of it that could not be read."""

    files: tuple[FileDiff, ...] = ()
    problems: tuple[str, ...] = ()


@dataclass(slots=True)
class _Section:
    """A file whose lines are still arriving."""

    path: str
    awaits_sides: bool = False
    awaits_hunk: bool = False
    status: Status = "modified"
    old_path: str = ""
    old_mode: str = ""
    new_mode: str = ""
    binary: bool = False
    added: int = 0
    removed: int = 0
    kept: int = 0
    hunks: list[Hunk] = field(default_factory=list)

    def read_header(self, line: str) -> None:
        match line.split(" ", 2):
            case ["new", "file", mode]:
                self.status, self.new_mode = "added", mode.removeprefix("mode ").strip()
            case ["deleted", "file", mode]:
                self.status, self.old_mode = "deleted", mode.removeprefix("mode ").strip()
            case ["old", "mode", mode]:
                self.old_mode = mode.strip()
            case ["new", "mode", mode]:
                self.new_mode = mode.strip()
            case ["index", _, mode]:
                self.old_mode = self.new_mode = mode.strip()
            case ["rename" | "copy" as verb, "from", path]:
                self.status = "renamed" if verb == "rename" else "copied"
                self.old_path = paths.unquote(path)
            case ["rename" | "copy", "to", path]:
                self.path = paths.unquote(path)
            case ["Binary", "files", _] | ["GIT", "binary", "patch"]:
                self.binary, self.awaits_sides = True, False

    def read_sides(self, old_line: str, new_line: str) -> None:
        old, new = paths.side_path(old_line), paths.side_path(new_line)
        self.path = self.path or paths.path_of_sides(old, new)
        self.awaits_sides, self.awaits_hunk = False, True
        # `diff -N` dates an absent file at the epoch.
        old_absent = old == paths.NULL or bool(_EPOCH.search(old_line))
        new_absent = new == paths.NULL or bool(_EPOCH.search(new_line))
        if old_absent != new_absent:
            self.status = "added" if old_absent else "deleted"

    def read_hunk(self, header: re.Match[str], lines: Iterator[str], room: int) -> str | None:
        """Consume as many lines as the header counts. If the hunk ends early, return the line that did it."""
        old_left, new_left = old, new = int(header[2] or 1), int(header[4] or 1)
        kept: list[str] = []
        stray, context = None, 0
        self.awaits_sides = self.awaits_hunk = False
        # This loop is most of the time that a large diff takes: it calls little and touches only locals.
        for line in lines if old or new else ():
            mark = line[0] if line else " "  # an empty line is context too
            if mark == "+" and new_left:
                new_left -= 1
            elif mark == "-" and old_left:
                old_left -= 1
            elif mark == " " and old_left and new_left:
                old_left -= 1
                new_left -= 1
                context += 1
            elif mark == "\\":
                continue
            else:
                stray = line
                break
            if room > 0:
                room -= 1
                kept.append(line if 0 < len(line) <= MAX_LINE_LENGTH else line[:MAX_LINE_LENGTH] or " ")
            if not (new_left or old_left):
                break
        if stray is None and (old_left or new_left):
            stray = "end of input"
        self.added += new - new_left - context
        self.removed += old - old_left - context
        if kept:
            self.kept += len(kept)
            heading = header[5][:MAX_LINE_LENGTH]
            self.hunks.append(Hunk(int(header[1]), int(header[3]), heading, "\n".join(kept)))
        return stray

    def finish(self) -> FileDiff:
        return FileDiff(
            self.path,
            self.status,
            self.old_path,
            self.old_mode,
            self.new_mode,
            self.added,
            self.removed,
            tuple(self.hunks),
            self.binary,
        )


def parse_diff(text: str) -> Diff:
    return parse_lines(chain.from_iterable(_batches(text)))


def _batches(text: str) -> Iterator[list[str]]:
    """Split a little at a time: a list of all the lines takes many times the memory of the text."""
    start, last = 0, len(text) - text.endswith("\n")
    while (end := text.find("\n", start + 2**16, last)) >= 0:
        yield text[start:end].split("\n")
        start = end + 1
    yield text[start:last].split("\n")


def parse_lines(source: Iterable[str]) -> Diff:
    """Parse the lines of one diff, passing over whatever stands between its files."""
    lines = map(str.rstrip, source, repeat("\r\n"))
    sections: list[_Section] = []
    problems: list[str] = []
    section: _Section | None = None
    previous, kept, characters = "", 0, 0
    line = next(lines, None)
    while line is not None:
        stray = None
        if section and (header := _HUNK.match(line)):
            before = section.kept
            limit = MAX_FILE_LINES if kept < MAX_CHANGE_LINES else MIN_FILE_LINES
            stray = section.read_hunk(header, lines, limit - before if characters < MAX_CHANGE_CHARACTERS else 0)
            if section.kept > before:
                kept += section.kept - before
                characters += len(section.hunks[-1].text)
            if stray is not None:
                problems.append(_damaged(section))
        elif line.startswith("diff --git "):
            sections.append(section := _Section(paths.path_of_pair(line[11:]) or "", awaits_sides=True))
        elif line.startswith(("diff --cc ", "diff --combined ")):
            problems.append("it holds a merge's combined diff; name the merge commit itself")
            break
        elif line.startswith("+++ ") and previous.startswith("--- "):
            if not (section and section.awaits_sides):
                sections.append(section := _Section(""))
            section.read_sides(previous, line)
        elif section and previous.startswith("@@ ") and _BEYOND_HUNK.match(line):
            problems.append(_damaged(section))
        elif section and section.awaits_sides:
            section.read_header(line)
        elif line.startswith("Binary files ") and (path := paths.path_of_pair(line[13:-7], " and ")):
            sections.append(section := _Section(path, binary=True))
        previous, line = line, next(lines, None) if stray is None else stray
    problems += [_damaged(each) for each in sections if _is_bare(each)]
    files = _join_type_changes(each.finish() for each in sections if each.path)
    return Diff(files, tuple(dict.fromkeys(problems)))


def _damaged(section: _Section) -> str:
    return f"the diff of {section.path or 'a file'} is truncated or was edited"


def _is_bare(section: _Section) -> bool:
    """Whether a file's header announces an edit that never follows."""
    edited = section.added or section.removed or section.binary or section.old_mode != section.new_mode
    return section.awaits_hunk or (section.status == "modified" and not edited)


def _join_type_changes(files: Iterable[FileDiff]) -> tuple[FileDiff, ...]:
    """Git prints a link that became a file as a deletion and an addition of one path."""
    joined: list[FileDiff] = []
    for file in files:
        if file.status == "added" and joined and (joined[-1].path, joined[-1].status) == (file.path, "deleted"):
            old = joined.pop()
            hunks = old.hunks + file.hunks
            file = replace(file, status="modified", old_mode=old.old_mode, removed=old.removed, hunks=hunks)
        joined.append(file)
    return tuple(joined)
