"""The paths in a diff's header lines, whatever their quoting and prefix."""

import codecs
import re
from itertools import takewhile

NULL = "/dev/null"

_QUOTED = re.compile(r'"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*)"')
_MAX_HEADER = 8200  # two paths of the greatest length that systems allow
_MAX_CUTS = 16


def unquote(path: str) -> str:
    """Undo git's C-style quoting."""
    path = path[:_MAX_HEADER]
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


def _common_end(old: str, new: str) -> str | None:
    """Return the path of one file in two folders of any depth, as `diff -r /tmp/before /tmp/after` names it."""
    parts = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    return "/".join(reversed([part for part, _ in takewhile(lambda pair: pair[0] == pair[1], parts)])) or None


def path_of_pair(pair: str, separator: str = " ") -> str | None:
    """Return the path in `a/PATH b/PATH`, where PATH may itself hold the separator."""
    pair = pair[:_MAX_HEADER]
    cuts = [match.start() for match in re.finditer(re.escape(separator), pair)]
    spare = max(len(cuts) - _MAX_CUTS, 0) // 2  # both sides hold the path's separators, so the true cut is midway
    for shared in (common_path, _common_end):
        for cut in cuts[spare : len(cuts) - spare]:
            if path := shared(unquote(pair[:cut]), unquote(pair[cut + len(separator) :])):
                return path
    return None


def side_path(header: str) -> str:
    """Return the path on a `---` or `+++` line, less the time stamp that diff puts after a tab."""
    path, tab, _ = header[4:].partition("\t")
    return unquote(path if tab else path.rstrip(" "))  # git, too, ends a path that holds spaces with a tab


def path_of_sides(old: str, new: str) -> str:
    if NULL in (old, new):
        return old.removeprefix("a/") if new == NULL else new.removeprefix("b/")
    return common_path(old, new) or _common_end(old, new) or new.removeprefix("b/")
