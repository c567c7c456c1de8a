"""The Markdown of a description's parts: what changed, the tests touched, and the issues closed."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

from difflore.change import Change, FileDiff, split_message
from difflore.conventions import GITHUB_CLOSES
from difflore.diffs.account import Account
from difflore.diffs.roles import Role, role_of
from difflore.markdown import code, escape, one_line
from difflore.tasks.describing.groups import categories_of
from difflore.tasks.notes.declared import breaking_note
from difflore.tasks.titles import capitalised, clean_title

MAX_BULLETS = 30
MAX_NAMES = 8
MAX_QUOTED = 4000

_GROUPS = {"new-features": "Features", "fix-bugs": "Fixes", "": "Other changes", "documentation": "Documentation"}
_ROLES: dict[Role, str] = {
    "source": "Source",
    "docs": "Docs",
    "changelog": "Changelog",
    "example": "Examples",
    "build": "Build",
    "ci": "CI",
    "config": "Configuration",
    "asset": "Assets",
    "lock": "Lock files",
    "generated": "Generated",
}
_ONLY_FILES = re.compile(r"update \S+|\w+ (?:tests|docs|examples) in .+|change \d+ more files?")
# A paragraph that only closes issues, which the description does in a part of its own.
_CLOSING = re.compile(rf"(?:\A|\n\n)(?:{GITHUB_CLOSES}:? #\d+\.?\n)+(?=\n|\Z)", re.IGNORECASE)
_TRAILER = re.compile(r"^(?:[\w-]+-(?:by|id|on|to)|cc): .*$|^\(cherry picked from .*$", re.IGNORECASE | re.MULTILINE)
_PIECE = re.compile(
    r"^```.*\n(?P<fenced>(?:.*\n)*?)```$|(?<=\n\n)(?P<indented>(?:(?: {4}|\t).*\n)+)"
    r"|^ *(?P<bullet>[-*+] +)?(?P<prose>\S.*(?:\n(?! *(?:[-*+] |\d+[.)] |```)) *\S.*)*)",
    re.MULTILINE,
)


def is_breaking(message: str) -> bool:
    return breaking_note(Change(commits=(message,))) is not None


def quoted(body: str) -> str:
    """A commit's body as Markdown that shows as typed, without its trailers. Lists and code keep their shape."""
    text = _TRAILER.sub("", body if len(body) <= MAX_QUOTED else f"{body[:MAX_QUOTED].rpartition(' ')[0]} ...")
    text, markdown = _CLOSING.sub("\n", text.strip("\n") + "\n"), ""
    for piece in _PIECE.finditer(f"\n\n{text}\n"):
        if piece["prose"]:
            line = "- " * bool(piece["bullet"]) + escape(" ".join(piece["prose"].split()))
        else:
            line = _fenced(textwrap.dedent(piece["fenced"] or piece["indented"] or ""))
        in_list = piece["bullet"] and markdown.rpartition("\n")[2].startswith("- ")
        markdown += ("\n" if in_list else "\n\n") + line
    return markdown.lstrip("\n")


def _fenced(text: str) -> str:
    """Indented by one space, which a fence drops, so that no line of it can pass for one of difflore's comments."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join(f" {line}".rstrip() for line in (fence, *text.splitlines(), fence))


def commit_groups(messages: Sequence[str], diffs: Mapping[str, tuple[FileDiff, ...]], whole: Account) -> Iterator[str]:
    """Yield the commits' subjects as lists by category. `diffs` has those messages' own diffs that are known."""
    by_title = {clean_title(split_message(message)[0]): message for message in messages}
    groups: dict[str, list[str]] = {category: [] for category in _GROUPS}
    shown = list(by_title.items())[:MAX_BULLETS]
    commits = [Change("", *split_message(message), files=diffs.get(message, ())) for _, message in shown]
    for (title, message), category in zip(shown, categories_of(commits, whole), strict=True):
        groups.get(category, groups[""]).append("**Breaking:** " * is_breaking(message) + escape(title))
    groups[""] += [f"And {len(by_title) - len(shown)} more"] * (len(by_title) > len(shown))
    filled = {_GROUPS[category]: lines for category, lines in groups.items() if lines}
    for place, (heading, lines) in enumerate(filled.items()):
        yield _listing("Changes" if heading == _GROUPS[""] and not place else heading, lines)


def drafted(heading: str, bullets: Iterable[str]) -> str:
    """The writer's bullets, less those that only repeat the lists of files."""
    return _listing(heading, [escape(capitalised(each)) for each in bullets if not _ONLY_FILES.fullmatch(each)])


def file_groups(files: Sequence[FileDiff]) -> str:
    """The files other than tests, by role, the weightiest first."""
    groups = {name: [file for file in files if role_of(file.path) == role] for role, name in _ROLES.items()}
    lines = [f"{name}: {_some([_file(file) for file in group])}" for name, group in groups.items() if group]
    return _listing("Files", lines)


def tests_touched(account: Account) -> str:
    """Each test file, and each other file that gained a test, with the names of the new tests."""
    names: dict[str, list[str]] = {}
    for entry in account.entries:
        if entry.fact.kind == "test" and entry.fact.new:
            names.setdefault(entry.edits.file.path, []).append(f'"{escape(entry.fact.new)}"')
    files = [file for file in account.files if role_of(file.path) == "test" or _has_inline_tests(file, names)]
    lines = [
        f"{_file(file)}: adds {_some(names[file.path], 4)}" if file.path in names else _file(file)
        for file in files[:MAX_NAMES]
    ]
    return _listing("Tests touched", lines + [f"And {len(files) - MAX_NAMES} more"] * (len(files) > MAX_NAMES))


def _has_inline_tests(file: FileDiff, names: dict[str, list[str]]) -> bool:
    return file.path in names and any(re.search(r"^\+\s*#\[(?:\w+::)?test\b", h.text, re.MULTILINE) for h in file.hunks)


def closing_lines(issues: Sequence[str]) -> str:
    """One keyword for each issue, as GitHub wants."""
    return "\n".join(f"Closes {one_line(issue)}" for issue in issues)


def _file(file: FileDiff) -> str:
    notes = {"added": "new", "copied": "new", "deleted": "deleted", "renamed": f"was {code(file.old_path)}"}
    return code(file.path) + (f" ({notes[file.status]})" if file.status in notes else "")


def _some(names: Sequence[str], most: int = MAX_NAMES) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _listing(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([f"**{heading}**", "", *(f"- {line}" for line in lines)]) if lines else ""
