"""Changes from patch files: bare diffs, `git format-patch` mail, and `git show` or `git log -p` output."""

import re
from collections.abc import Iterator
from dataclasses import replace

from difflore.change import Change
from difflore.diffs.patch import parse_diff
from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name, read_text
from difflore.prose import without_colour
from difflore.sources.git import MAX_MESSAGE_LENGTH
from difflore.sources.merges import read_message

_MAX_MAIL_HEADER = 2_000
_MAX_MAIL_HEAD = 2**18
_MAX_LOG_HEADERS = 100
_MAIL = re.compile(r"^From (\S+) \w{3} \w{3} .*\n(?=[\w-]+: )", re.MULTILINE)
_MAIL_HEADERS = re.compile(r"(?:.*\n)??(?=[\w-]+: )(?=(?:.+\n){0,60}?Subject: )")  # perhaps after a mangled line
_BLANK_LINE = re.compile(r"\n *\n")
_LOG = re.compile(r"^commit ([0-9a-f]{7,64})(?: \(.*\))?\n(?=[A-Za-z]+: )", re.MULTILINE)
_ONE_LINE_LOG = re.compile(r"^([0-9a-f]{7,64}) (?:\((?:HEAD|tag: )[^()\n]*\) )?", re.MULTILINE)
_ONLY_IN = re.compile(r"^Only in .*: ", re.MULTILINE)
_AFTER_LOG_MESSAGE = re.compile(r"^(?!    |\n)", re.MULTILINE)
_COLOURED = re.compile(r"^\x1b\[[0-9;]*m(?:diff |@@ |--- |commit )", re.MULTILINE)
_DIFFSTAT = re.compile(r"^--- *\n(?=(?: .*\n){1,200000}? \d+ files? changed)", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"^(?:--- *\n|(?=diff -|Index: )|-- \n)", re.MULTILINE)
_SUBJECT_TAGS = re.compile(r"^(?:\[[^\]]*\b(?:PATCH|RFC)[^\]]*\] *)+")


def read_patch_file(path: StrPath) -> list[Change]:
    # Undecodable bytes are the patched files' own, and git's output is read the same way.
    return parse_patches(read_text(path, errors="replace"), display_name(path))


def parse_patches(text: str, name: str) -> list[Change]:
    """Return the changes in a patch file's text: one, or one for each commit that it holds."""
    if not text or text.isspace():
        raise DiffloreError(f"{name} is empty")
    text = plain_patch(text)
    if _MAIL.search(text):
        pieces = [_from_mail(name if "@" in id_ else id_, mail) for id_, mail in _split(_MAIL, text)]
    elif start := _MAIL_HEADERS.match(text):
        pieces = [_from_mail(name, text[start.end() :])]
    elif _ONE_LINE_LOG.match(text):
        pieces = [_from_one_line(id_, entry) for id_, entry in _split(_ONE_LINE_LOG, text)]
    else:
        pieces = [_from_log(id_, entry) for id_, entry in _split(_LOG, text)]
    changes = []
    for change, patch in pieces or [(Change(id=name, kind="patch"), text)]:
        diff = parse_diff(patch)
        if diff.problems:
            raise DiffloreError(f"cannot read {name}: {diff.problems[0]}")
        if not pieces and not diff.files:
            raise DiffloreError(f"{name} is not a patch: it has no unified diff")
        gaps = ("diff left out the added and deleted files; give it -N",) if _ONLY_IN.search(patch) else ()
        changes.append(replace(change, files=diff.files, incomplete=change.incomplete + gaps))
    return changes


def plain_patch(text: str) -> str:
    """Undo what terminals and Windows do to a saved diff."""
    text = without_colour(text) if _COLOURED.search(text) else text
    text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    return text if text.endswith("\n") else f"{text}\n"


def _split(separator: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    parts = separator.split(text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _from_mail(id_: str, mail: str) -> tuple[Change, str]:
    head, content = [*_BLANK_LINE.split(mail, maxsplit=1), ""][:2]
    try:
        author, subject, encoding = _mail_headers(head, "From", "Subject", "Content-Transfer-Encoding")
    except UnicodeError as error:
        raise DiffloreError(f"cannot read {id_}: a mail header is not valid in its encoding") from error
    if encoding.lower() in ("base64", "quoted-printable"):
        from email.parser import BytesHeaderParser

        payload = BytesHeaderParser().parsebytes(mail.encode()).get_payload(decode=True)
        content = plain_patch(payload.decode(errors="replace")) if isinstance(payload, bytes) else content
    # A message may quote a diff, so the diffstat, where there is one, marks the true end.
    end = _DIFFSTAT.search(content) or _END_OF_MESSAGE.search(content)
    body, patch = (content[: end.start()], content[end.end() :]) if end else (content, "")
    change = read_message(f"{_SUBJECT_TAGS.sub('', subject)}\n\n{body[:MAX_MESSAGE_LENGTH]}", is_merge=False)
    return replace(change, id=id_, author=author), patch


def _mail_headers(head: str, *names: str) -> list[str]:
    from email import headerregistry, parser, policy

    # Every header is read as plain text, since git allows authors that are no valid address.
    as_text = headerregistry.HeaderRegistry(use_default_map=False)
    plain = policy.default.clone(header_factory=lambda name, value: as_text(name, value[:_MAX_MAIL_HEADER]))
    headers = parser.HeaderParser(policy=plain).parsestr(without_colour(head[:_MAX_MAIL_HEAD]))
    return [str(headers[name] or "") for name in names]


def _from_log(id_: str, entry: str) -> tuple[Change, str]:
    head, _, rest = entry.partition("\n\n")
    end = match.start() if (match := _AFTER_LOG_MESSAGE.search(rest)) else len(rest)
    headers = dict(line.partition(":")[::2] for line in head.split("\n", _MAX_LOG_HEADERS))
    message = "\n".join(line[4:] for line in rest[: min(end, MAX_MESSAGE_LENGTH)].split("\n"))
    change, patch = read_message(message, is_merge="Merge" in headers), rest[end:]
    hidden = "Merge" in headers and change.kind != "sync" and "diff --" not in patch
    gaps = ("git printed no diff for this merge; name the merge commit itself",) if hidden else ()
    return replace(change, id=id_, author=headers.get("Author", "").strip(), incomplete=gaps), patch


def _from_one_line(id_: str, entry: str) -> tuple[Change, str]:
    title, _, patch = entry.partition("\n")
    return replace(read_message(title, is_merge=False), id=id_), patch
