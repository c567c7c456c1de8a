"""Sentences that are true by construction: each restates a fact, or says only where the change is."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from difflore.change import FileDiff
from difflore.diffs.account import Account, Entry, short_path
from difflore.diffs.edits import FileEdits, weight
from difflore.diffs.roles import Role, role_of
from difflore.tasks.writing.packages import with_whole_names

_THINGS: dict[Role, str] = {
    "source": "source files",
    "test": "tests",
    "docs": "docs",
    "example": "examples",
    "changelog": "changelog",
    "build": "build files",
    "ci": "CI workflows",
    "config": "configuration",
    "lock": "lock files",
    "generated": "generated files",
    "asset": "assets",
}
_PARAMETER_NAME = re.compile(r"(\w+)\??(?:\s*[:=][^,()]*)?[,)]")
_NAME = re.compile(r"(?!(?:hash|the|and|not|for)\b)[A-Za-z_][\w.-]{2,}(?: [\w.-]+)?")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def is_upgrade(old: str, new: str) -> bool:
    """Compare release numbers only, so that 2.0-rc1 to 2.0 is no downgrade."""
    before, after = ([int(n) for n in re.findall(r"\d+", re.split(r"(?<=\d)[-+.]?[A-Za-z]", v)[0])] for v in (old, new))
    return after >= before[: len(after)]


def name_of(file: FileDiff) -> str:
    if file.path.startswith(".github/workflows/"):
        return _UNPRINTABLE.sub("?", f"{PurePosixPath(file.path).stem} workflow")
    return "README" if file.path.lower() == "readme.md" else _UNPRINTABLE.sub("?", short_path(file.path))


def listed(names: Sequence[str], noun: str) -> str:
    """`a`, `a and b`, or `a, b and other things`: of a large change, only the start may have been read."""
    names = list(dict.fromkeys(names))
    if len(names) > 3:
        return f"{', '.join(names[:2])} and other {noun}"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def main_files(account: Account) -> list[FileDiff]:
    """The files that share the weightiest file's role and come near its weight."""
    top = account.files[0]
    return [f for f in account.files if role_of(f.path) == role_of(top.path) and weight(f) >= 0.6 * weight(top)]


def plain_subjects(account: Account) -> Iterator[str]:
    """Yield true subjects, the most telling first. The last is always short."""
    if not account.files:
        yield "record an empty change"
        return
    files = main_files(account)
    edits = [each for each in account.edits if each.file in files]
    entries = [entry for entry in account.entries if entry.edits.file in files]
    yield from file_sentences(files, edits)
    yield from filter(None, map(fact_sentence, entries[:3]))
    things = _THINGS[role_of(files[0].path)]
    if all(each.only_comments for each in edits):
        yield f"update comments in {listed(list(map(name_of, files)), 'files')}"
    if len(files) == 1 and edits[0].language.definitions and (scopes := changed_scopes(entries)):
        yield f"update {listed(scopes[:2], '')} in {name_of(files[0])}"
    if len(files) <= 2:
        yield f"update {listed(list(map(name_of, files)), things)}"
    elif things == "source files":
        yield f"update {name_of(files[0])} and related files"
    yield f"update {things}"


def file_sentences(files: Sequence[FileDiff], edits: Sequence[FileEdits]) -> Iterator[str]:
    """What happened to these files as wholes, if it is the same for all."""
    first, states = files[0], {file.status for file in files}
    names = listed(list(map(name_of, files)), "files")
    if states == {"added"}:
        yield f"add {names}"
    elif states == {"deleted"}:
        yield f"remove {names}"
    elif states == {"renamed"}:
        old_name = _UNPRINTABLE.sub("?", PurePosixPath(first.old_path).name)
        if len(files) == 1 and old_name != first.name:
            yield f"rename {old_name} to {name_of(first)}"
        elif all(PurePosixPath(file.old_path).name == file.name for file in files):
            yield f"move {names} to {folder}" if (folder := _common_folder(files)) else f"move {names}"
    elif len(edits) == len(files) and all(each.reformatted for each in edits):
        yield f"reformat {names}"
    elif all(file.new_mode == "160000" for file in files):
        yield f"update {names} submodule{'s' * (len(files) > 1)}"
    elif all(file.old_mode == "100644" and file.new_mode == "100755" and not file.hunks for file in files):
        yield f"make {names} executable"


def fact_sentence(entry: Entry) -> str | None:
    """Restate a fact whose meaning does not depend on the code around it."""
    fact, place = entry.fact, name_of(entry.edits.file)
    match fact.kind:
        case "define":
            return f"add {fact.new} {fact.subject} to {place}"
        case "undefine" if fact.subject != "test":
            return f"remove {fact.old} {fact.subject} from {place}"
        case "rename":
            return f"rename {fact.old} to {fact.new}"
        case "signature" if not fact.old and (name := _parameter(entry, fact.new)):
            return f"add {name} parameter to {fact.subject}"
        case "signature" if "export" in (fact.old, fact.new) and not (fact.old and fact.new):
            return f"{'export' if fact.new else 'stop exporting'} {fact.subject}"
        case "signature":
            return f"change the signature of {fact.subject}"
        case "version" if entry.edits.role in ("build", "ci", "config") or fact.subject == "version":
            verb = "bump" if is_upgrade(fact.old, fact.new) else "downgrade"
            return with_whole_names(f"{verb} {fact.subject.split()[-1]} to {fact.new}", [entry.edits])
        case "replace" if _NAME.fullmatch(fact.old) and _NAME.fullmatch(fact.new):
            named = entry.edits.language.definitions and fact.scope not in ("", "comment") and entry.times == 1
            return f"use {fact.new} instead of {fact.old} in {fact.scope if named else place}"
        case "test" if entry.edits.role == "test":
            return f"add test: {fact.new}"
        case "heading" if entry.edits.role == "docs":
            return f"add {fact.new} section to {place}" if fact.new else f"remove {fact.old} section from {place}"
        case "heading" if entry.edits.role == "changelog":
            return f"update changelog for {fact.new}"
    return None


def _parameter(entry: Entry, gained: str) -> str | None:
    """The name of the parameter that a signature gained, if that is all that changed in its brackets."""
    sides = (side.definitions.get(entry.fact.subject) for side in (entry.edits.old, entry.edits.new))
    old, new = (_PARAMETER_NAME.findall(each.line.partition(f"{each.name}(")[2]) if each else [] for each in sides)
    if entry.edits.language.name == "go":  # there the type comes last
        return None
    fresh = [name for name in new if name not in old]
    return fresh[0] if len(fresh) == 1 == len(new) - len(old) and fresh[0] in gained.split() else None


def changed_scopes(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(e.fact.scope for e in entries if e.fact.scope not in ("", "comment")))


def _common_folder(files: Sequence[FileDiff]) -> str:
    common = set.intersection(*(set(PurePosixPath(file.path).parents) for file in files))
    return _UNPRINTABLE.sub("?", max(common, key=lambda folder: len(folder.parts)).name)
