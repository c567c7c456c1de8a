"""The bullets of a message's body: one true sentence for each main part of a larger change."""

from collections.abc import Iterator

from difflore.diffs.account import Account
from difflore.diffs.edits import NOISE, FileEdits
from difflore.diffs.roles import role_of
from difflore.tasks.writing.plain import changed_scopes, fact_sentence, file_sentences, listed, name_of

_MAX_BULLETS = 6
_SMALL_LINES = 40
_ASIDES = {"test": "tests", "docs": "docs", "example": "examples"}


def draft_body(account: Account) -> list[str]:
    """Return bullet texts, or none for a change that a subject can cover."""
    files = [file for file in account.files if role_of(file.path) not in NOISE]
    if len(files) < 5 and sum(file.added + file.removed for file in files) < _SMALL_LINES:
        return []
    top = role_of(files[0].path)
    asides = {role: [file for file in files if role_of(file.path) == role] for role in _ASIDES if role != top}
    main = [file for file in files if role_of(file.path) not in (*asides, "changelog")]
    bullets: list[str] = []
    told = 0
    for edits in (each for each in account.edits if each.file in main):
        if len(bullets) >= _MAX_BULLETS:
            break
        bullets += [bullet for bullet in _file_bullets(account, edits) if bullet not in bullets]
        told += 1
    if told < len(main):
        bullets.append(f"change {len(main) - told} more file{'s' * (len(main) - told > 1)}")
    for role, group in asides.items():
        if group:
            states = {file.status for file in group}
            verb = "add" if states == {"added"} else "remove" if states == {"deleted"} else "update"
            bullets.append(f"{verb} {_ASIDES[role]} in {listed(list(map(name_of, group)), 'files')}")
    return bullets if len(bullets) > 1 else []


def _file_bullets(account: Account, edits: FileEdits) -> Iterator[str]:
    place = name_of(edits.file)
    entries = [entry for entry in account.entries if entry.edits is edits]
    defined = [entry.fact.new for entry in entries if entry.fact.kind == "define"]
    removed = [entry.fact.old for entry in entries if entry.fact.kind == "undefine" and entry.fact.subject != "test"]
    if whole := next(file_sentences([edits.file], [edits]), None):
        yield f"{whole} with {listed(defined, 'definitions')}" if edits.file.status == "added" and defined else whole
        return
    sentences = [f"add {listed(defined, 'definitions')} to {place}"] if defined else []
    sentences += [f"remove {listed(removed, 'definitions')} from {place}"] if removed else []
    others = (entry for entry in entries if entry.fact.kind in ("rename", "signature", "version", "heading"))
    sentences += filter(None, map(fact_sentence, others))
    if sentences:
        yield from sentences[:3]
    elif edits.only_comments:
        yield f"update comments in {place}"
    elif edits.language.definitions and (scopes := changed_scopes(entries)):
        yield f"update {listed(scopes, 'definitions')} in {place}"
    else:
        yield f"update {place}"
