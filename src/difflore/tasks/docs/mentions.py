"""Where a page uses a name as the project's present name for something."""

import re
from collections.abc import Iterator
from functools import lru_cache

from difflore.tasks.docs.history_text import is_history_heading, tells_history
from difflore.tasks.docs.markup import Passage, read_passages
from difflore.tasks.docs.names import Name, is_compound

_SILENCED = "difflore: ignore"
_ADDRESS = re.compile(r"\b\w+://[^\s)>\]\"'`]+|\]\([^\s)]*\)|(?:href|src|id|name)=\"[^\"]*\"")
_SPAN = re.compile(r"(`+).+?\1|<code>.*?</code>|^\s*(?:\.\. [\w:]+::|:::) .*|\+[\w.()]+\+|\*\*[\w.]+\*\*")
_NEVER_PROSE = re.compile(r"[a-z\d][A-Z]|_")
_DECLARES = r"\b(?:class|def|fn|fun|func|function|interface|struct|enum|trait|object|record|type|const|let|var|val|as)"


@lru_cache(maxsize=256)
def current_passages(path: str, text: str) -> list[Passage]:
    """The passages of a page that speak of the present. Code goes with the sentence that introduces it."""
    passages, lead = [], ""
    for passage in read_passages(path, text):
        own = passage.text
        excused = tells_history(f"{lead} {own}" if passage.code else own) or _SILENCED in own
        excused = excused or (lead.rstrip(" ->*/}").endswith(_SILENCED) and len(lead) < 2 * len(_SILENCED))
        if not excused and not any(map(is_history_heading, passage.headings)):
            passages.append(passage)
        lead = own
    return passages


def pattern_of(name: str) -> re.Pattern[str]:
    """Chinese, Japanese and Korean put no space around a name, so only ASCII can lengthen an ASCII one."""
    flags = re.ASCII if name.isascii() else re.NOFLAG
    if "-" in name:
        return re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", flags)
    return re.compile(rf"(?<![\w$])(?<!\w-){re.escape(name)}(?!\w|-\w|\.(?:cmd|sh|md|html|ya?ml|txt)\b)", flags)


def mentions(name: Name, path: str, text: str) -> Iterator[int]:
    """Yield the lines that use a name, unless the page's own examples define it."""
    pattern = pattern_of(name.text)
    if not pattern.search(text):
        return
    passages = [passage for passage in current_passages(path, text) if name.text in passage.text]
    if any(passage.code and _is_example_name(name, passage.text) for passage in passages):
        return
    for passage in passages:
        for number, line in enumerate(passage.lines, passage.line):
            if name.text in line and _uses(name, pattern, _ADDRESS.sub(" ", line), passage.code):
                yield number


def _uses(name: Name, pattern: re.Pattern[str], line: str, code: bool) -> bool:
    """The less sure it is that the name was the project's own, the more the line must look like a use of it."""
    text = re.escape(name.text)
    spans = [span[0] for span in _SPAN.finditer(line)]
    if name.kind == "option":
        return bool(pattern.search(line))
    if not is_compound(name.text):
        if not name.public:
            return False
        if code:
            return name.text[0].isupper() and bool(re.search(rf"\b{text}[(<]|(?:\.|::|import ){text}\b", line))
        return any(re.search(rf"(?:[`>]|\w\.|:: ?){text}(?:[(`<]|$)|\.{text}\(", span) for span in spans)
    if name.public and name.kind != "setting" and (code or _NEVER_PROSE.search(name.text)):
        return bool(pattern.search(line))
    if code and name.private:  # an example cannot call it, so the example means a helper of its own
        return False
    if code:
        is_key = re.search(rf"""(?:\.|::|--|-D|["']){text}\b|\b{text}["']? ?[:=](?!=)""", line)
        return bool(pattern.search(line) and (is_key or name.text.isupper()))
    return bool(pattern.search(" ".join(spans)) or re.fullmatch(rf"[\W\d]*(?:[\w.]+\.)?{text}\W*", line))


def _is_example_name(name: Name, code: str) -> bool:
    return bool(re.search(rf"(?<!override ){_DECLARES} (?:mut )?{re.escape(name.text)}\b", code))
