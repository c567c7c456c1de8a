"""A structured account of a whole change: its weightiest files and facts, within a budget of words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import log2

from difflore.change import FileDiff
from difflore.diffs.edits import FileEdits, by_weight, read_edits, weight
from difflore.diffs.facts import Fact, file_facts
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import split_words

MAX_FILES_READ = 40
MAX_LINES_READ = 400

_BUDGET = 72
_FILE_DECAY = 0.85
_KIND_DECAY = 0.8
_GENERIC_NAMES = frozenset({"index", "mod", "lib", "main", "__init__", "init", "readme", "build", "package", "pom"})
_SUBSTITUTIONS = ("replace", "insert", "delete", "version", "add", "remove", "import", "unimport")


@dataclass(frozen=True, slots=True)
class Entry:
    """A fact, the file where it first shows, and how many times the change repeats it."""

    fact: Fact
    edits: FileEdits
    times: int
    score: float


@dataclass(frozen=True, slots=True)
class Account:
    """`entries` holds every fact found, weightiest first; `text` tells those that fit the budget."""

    files: list[FileDiff]
    edits: list[FileEdits]
    entries: list[Entry]
    text: str


def account_of(files: Iterable[FileDiff]) -> Account:
    ranked = by_weight(files)
    read = ranked[:MAX_FILES_READ] + [file for file in ranked[MAX_FILES_READ:] if role_of(file.path) == "changelog"][:2]
    edits = [read_edits(file, MAX_LINES_READ) for file in read]
    entries = _entries(edits)
    order = {id(entry): index for index, entry in enumerate(entries)}
    entries.sort(key=lambda entry: -entry.score)
    chosen = sorted(_within_budget(entries), key=lambda entry: order[id(entry)])
    return Account(ranked, edits, entries, _tell(ranked, edits, chosen))


def _entries(all_edits: list[FileEdits]) -> list[Entry]:
    top = weight(all_edits[0].file) if all_edits else 1
    found = [(fact, edits) for edits in all_edits for fact in file_facts(edits)]
    defined, undefined = (
        {fact.old or fact.new for fact, _ in found if fact.kind == kind} for kind in ("define", "undefine")
    )
    entries: dict[tuple[str, ...], Entry] = {}
    for fact, edits in found:
        name = fact.old or fact.new
        if fact.kind in ("define", "undefine") and name in defined and name in undefined:
            if fact.kind == "undefine":
                continue
            fact = Fact("move", subject=f"{fact.subject} {name} here", boost=2.3 * fact.boost)
        # Authors say what a change is for in its changelog line and in the names of its tests.
        share = 1 if fact.kind == "note" else max(weight(edits.file) / top, 0.62 if fact.kind == "test" else 0)
        key = (fact.kind, fact.old, fact.new, "" if fact.kind in _SUBSTITUTIONS else fact.subject)
        if seen := entries.get(key):
            entries[key] = replace(seen, times=seen.times + 1)
        else:
            entries[key] = Entry(fact, edits, 1, fact.score * share)
    return [replace(entry, score=entry.score * _repeat_bonus(entry)) for entry in entries.values()]


def _repeat_bonus(entry: Entry) -> float:
    return 1 + (0.1 if entry.fact.kind in ("add", "remove") else 0.3) * log2(entry.times)


def _within_budget(entries: list[Entry]) -> list[Entry]:
    """Pick greedily; each pick makes more of its file, and of its kind, worth less."""
    left, room = entries[:60], _BUDGET
    chosen: list[Entry] = []
    of_file: Counter[str] = Counter()
    of_kind: Counter[str] = Counter()

    def worth(entry: Entry) -> float:
        picked = of_file[entry.edits.file.path]
        return entry.score * _KIND_DECAY ** of_kind[entry.fact.kind] * (1 if picked else _FILE_DECAY ** len(of_file))

    while left and room > 3:
        entry = max(left, key=worth)
        left.remove(entry)
        path = entry.edits.file.path
        cost = _cost(tell_fact(entry.fact)) + (0 if of_file[path] else _cost(_tell_file(entry.edits)))
        if cost <= room or not chosen:
            chosen.append(entry)
            room -= cost
            of_file[path] += 1
            of_kind[entry.fact.kind] += 1
    return chosen


def _cost(text: str) -> int:
    return len(split_words(text)) + 1


def short_path(path: str) -> str:
    """A file's name, with its folder where the name alone says nothing."""
    *folders, name = path.split("/")
    generic = name.partition(".")[0].lower() in _GENERIC_NAMES and folders and folders[-1] != "src"
    return f"{folders[-1]}/{name}" if generic else name


def _size(lines: int) -> str:
    return "" if lines < 12 else " medium" if lines < 60 else " large"


def _tell_file(edits: FileEdits) -> str:
    file = edits.file
    what = f"{edits.role} {short_path(file.path)}"
    if file.status == "renamed":
        old_folder, _, old_name = file.old_path.rpartition("/")
        if old_name != file.name:
            return f"renamed {edits.role} {old_name} to {file.name}"
        old, new = old_folder.split("/"), file.path.split("/")[:-1]
        source = next((part for part in old if part not in new), old[-1]) or "top"
        return f"moved {what} from {source} to {next((part for part in new if part not in old), (new or ['top'])[-1])}"
    if file.status != "modified":
        return f"{'deleted' if file.status == 'deleted' else 'new'}{_size(file.added + file.removed)} {what}"
    if edits.reformatted:
        return f"reformatted {what}"
    if file.new_mode == "160000":
        return f"submodule {file.name}"
    if file.old_mode != file.new_mode and file.new_mode == "100755":
        return f"now executable {what}"
    return f"{what}{_size(file.added + file.removed)}"


def tell_fact(fact: Fact) -> str:
    match fact.kind:
        case "define":
            return f"new {fact.subject} {fact.new}"
        case "undefine":
            return f"deleted {fact.subject} {fact.old}"
        case "rename":
            return f"renamed {fact.subject} {fact.old} to {fact.new}"
        case "signature":
            parts = (f" loses {fact.old}" if fact.old else "", f" gains {fact.new}" if fact.new else "")
            return f"signature of {fact.subject}{''.join(parts)}"
        case "version":
            return f"{fact.subject} from {fact.old} to {fact.new}"
        case "replace" | "insert" | "delete":
            edit = " ".join(filter(None, (fact.old and f"- {fact.old}", fact.new and f"+ {fact.new}")))
            before, _, after = f" {fact.subject} ".partition(" _ ")
            return f"{before} ( {edit} ) {after}".strip()
        case "heading":
            return f"new section {fact.new}" if fact.new else f"deleted section {fact.old}"
        case "touch":
            return f"punctuation or link in {fact.subject}"
        case "move":
            return f"moved {fact.subject}"
    lead = {"add": "+", "remove": "-", "test": "new test", "comment": "+ comment", "uncomment": "- comment"}
    lead |= {"note": "says", "import": "+ import", "unimport": "- import"}
    return f"{lead[fact.kind]} {fact.old or fact.new}"


def _tell(files: list[FileDiff], all_edits: list[FileEdits], chosen: list[Entry]) -> str:
    lines, told = [], set()
    for index, edits in enumerate(all_edits):
        parts, scope = [], ""
        for entry in (entry for entry in chosen if entry.edits is edits):
            lead = f"in {entry.fact.scope}: " if entry.fact.scope not in ("", scope) else ""
            scope = entry.fact.scope or scope
            times = "" if entry.times == 1 else " twice" if entry.times == 2 else " repeatedly"
            parts.append(f"{lead}{tell_fact(entry.fact)}{times}")
        if parts or index < (3 if len(chosen) < 3 else 1):
            lines.append(f"{_tell_file(edits)}{': ' if parts else ''}{'; '.join(parts)}")
            told.add(edits.file.path)
    states = {"added": "new ", "deleted": "deleted ", "renamed": "moved "}
    rest = Counter(states.get(file.status, "") + role_of(file.path) for file in files if file.path not in told)
    if rest:
        amounts = (f"{'one' if n == 1 else 'some' if n < 6 else 'many'} {what}" for what, n in rest.most_common(3))
        lines.append(f"also {', '.join(amounts)}")
    return " | ".join(lines)
