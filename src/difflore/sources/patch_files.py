"""Changes from patch files: bare diffs, `git format-patch` mail, and `git show` or `git log -p` output."""

import re
from collections.abc import Iterator
from dataclasses import replace

from difflore.change import Change
from difflore.diffs.patch import parse_diff
from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name, read_text
from difflore.prose import without_colour
from difflore.sources.merges import read_message

_ID = r"([0-9a-f]{40}(?:[0-9a-f]{24})?)"
_MAIL = re.compile(rf"^From {_ID} \w{{3}} \w{{3}} .*\n", re.MULTILINE)
_MAIL_HEADERS = re.compile(r"(?=[\w-]+: )(?:.+\n){0,60}?Subject: ")
_LOG = re.compile(r"^commit ([0-9a-f]{7,64})(?: \(.*\))?\n(?=[A-Za-z]+: )", re.MULTILINE)
_LOG_MESSAGE = re.compile(r"((?:.+\n)*)\n?((?:    .*\n|\n)*)")
_COLOURED = re.compile(r"^\x1b\[[0-9;]*m(?:diff |@@ |--- |commit )", re.MULTILINE)
_DIFFSTAT = re.compile(r"^---\n(?=(?: .*\n)+? \d+ files? changed)", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"^(?:---\n|(?=diff -|Index: )|-- \n)", re.MULTILINE)
_SUBJECT_TAGS = re.compile(r"^(?:\[[^\]]*\b(?:PATCH|RFC)[^\]]*\] *)+")


def read_patch_file(path: StrPath) -> list[Change]:
    # Undecodable bytes are the patched files' own, and git's output is read the same way.
    return parse_patches(read_text(path, errors="replace"), display_name(path))


def parse_patches(text: str, name: str) -> list[Change]:
    """Return the changes in a patch file's text: one, or one for each commit that it holds."""
    if not text.strip():
        raise DiffloreError(f"{name} is empty")
    text = plain_patch(text)
    if _MAIL.search(text):
        pieces = [_from_mail(id_, mail) for id_, mail in _split(_MAIL, text)]
    elif _MAIL_HEADERS.match(text):
        pieces = [_from_mail(name, text)]
    else:
        pieces = [_from_log(id_, entry) for id_, entry in _split(_LOG, text)]
    changes = []
    for change, patch in pieces or [(Change(id=name, kind="patch"), text)]:
        diff = parse_diff(patch)
        if diff.problems:
            raise DiffloreError(f"cannot read {name}: {diff.problems[0]}")
        if not pieces and not diff.files:
            raise DiffloreError(f"{name} is not a patch: it has no unified diff")
        changes.append(replace(change, files=diff.files))
    return changes


def plain_patch(text: str) -> str:
    """Undo what terminals and Windows do to a saved diff."""
    text = without_colour(text) if _COLOURED.search(text) else text
    return text.replace("\r\n", "\n").removesuffix("\n") + "\n"


def _split(separator: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    parts = separator.split(text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _from_mail(id_: str, mail: str) -> tuple[Change, str]:
    from email import message_from_string, policy

    head, _, content = mail.partition("\n\n")
    headers = message_from_string(head, policy=policy.default)
    if str(headers["Content-Transfer-Encoding"]).lower() in ("base64", "quoted-printable"):
        content = plain_patch(message_from_string(mail, policy=policy.default).get_content())
    # A message may quote a diff, so the diffstat, where there is one, marks the true end.
    end = _DIFFSTAT.search(content) or _END_OF_MESSAGE.search(content)
    body, patch = (content[: end.start()], content[end.end() :]) if end else (content, "")
    subject = _SUBJECT_TAGS.sub("", str(headers["Subject"] or ""))
    change = read_message(f"{subject}\n\n{body}", is_merge=False)
    return replace(change, id=id_, author=str(headers["From"] or "")), patch


def _from_log(id_: str, entry: str) -> tuple[Change, str]:
    match = _LOG_MESSAGE.match(entry)
    assert match  # both groups may be empty
    headers = dict(line.partition(":")[::2] for line in match[1].splitlines())
    change = read_message("\n".join(line[4:] for line in match[2].split("\n")), is_merge="Merge" in headers)
    return replace(change, id=id_, author=headers.get("Author", "").strip()), entry[match.end() :]
