"""The paths in a diff's header lines, whatever their quoting and prefix."""

import codecs
import re

NULL = "/dev/null"

_QUOTED = re.compile(r'"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*)"')
_MAX_HEADER = 8200


def unquote(path: str) -> str:
    """Undo git's C-style quoting."""
    match = _QUOTED.fullmatch(path)
    if not match:
        return path
    return codecs.decode(match[1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


def common_path(old: str, new: str) -> str | None:
    """Return the path that two sides name, less a prefix such as `a/` and `b/`; None if they differ."""
    if old == new:
        return new
    rest = new.partition("/")[2]
    return rest if rest and rest == old.partition("/")[2] else None


def path_of_pair(pair: str, separator: str = " ") -> str | None:
    """Return the path in `a/PATH b/PATH`, where PATH may itself hold the separator."""
    for match in re.finditer(re.escape(separator), pair[:_MAX_HEADER]):
        if path := common_path(unquote(pair[: match.start()]), unquote(pair[match.end() :])):
            return path
    return None


def side_path(header: str) -> str:
    """Return the path on a `---` or `+++` line, less the time stamp that diff puts after a tab."""
    return unquote(header[4:].partition("\t")[0])


def path_of_sides(old: str, new: str) -> str:
    if new == NULL:
        return old.removeprefix("a/")
    return common_path(old, new) or new.removeprefix("b/")
