"""The names that lines of code declare: definitions, and also options, settings and constants.

Code also holds the names of its dependencies and of the tools that it runs, which docs may go on using. So a
name counts only where the line shows that the project itself offers it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from difflore.diffs.edits import Line
from difflore.diffs.languages import Language, language_of
from difflore.diffs.symbols import find_definition, split_words

_MIN_LENGTH = 3
_MAX_FIELD_INDENT = 4
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d][_.-][A-Za-z\d]")
_INHERITED = re.compile(r"\boverride\b|@Override|\b(?:finalize|equals|hashCode|toString|Dispose)\(")
_PRIVATE = re.compile(r"\b(?:file)?private ")
_PARAMETER = re.compile(r"[(,] ?(?:[\w.<>?\[\]]+ )?\$?([a-z]\w+)(?=\??:(?!:)| ?=|[,)])")

_FLAG = re.compile(r"""["'`](?:-\w[,| ]+)?(--[a-z][\w-]*\w)""")
_SHORT_FLAG = re.compile(r"""["']-\w["'],""")
_DECLARES_FLAG = re.compile(r"(?i)add_?(?:argument|option|flag)|(?:option|flag|\bopt|\bon)(?:<.*>)?[ (\[]")
_TESTS_FLAG = re.compile(r"""(?:\b(?:case|when|if) |== ?|(?:includes|contains|equals)\()["']--|["'] =>""", re.I)
_BARE_FLAG = re.compile(
    r"""(?:[Ff]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong ?[=(] ?|\.(?:option|add(?:Multi)?Option|addFlag)\("""
    r"""|\[Option\((?:'\w', )?)["']([a-z][\w-]+)["']"""
)

_STRING = re.compile(r""""((?:[^"\\]|\\.)*)(?:"|$)|'([^'"]*)'""")
_KEY = re.compile(r"[A-Za-z][\w.-]*\w")
_VARIABLE = re.compile(r"\b(?:process\.env\.|env\.)([A-Z][A-Z\d_]+)\b")
_ABOUT_SETTINGS = re.compile(r"(?i)conf|cfg|setting|opt|propert|env|param|key|pref|json:|yaml:|toml:|rename")
_NO_KEY = re.compile(r"^[\w-]+\.[a-z]{1,4}$|[A-Z]\w*-|-[A-Z]|^x-")
_SCHEMA_KEY = re.compile(r"""["']?([A-Za-z][\w.-]*)["']? *[:={]""")

_MEMBER = re.compile(
    r"(?P<lead>(?:(?:pub|public|protected|export|static|final|readonly|const|val|var|let|case|lazy|open|attr_\w+) )*)"
    r"(?P<owner>self\.|this\.|exports\.|(?!return )[A-Za-z][\w.]*(?:<[^=()]*>)?[?\[\]]* (?=\w+(?:[;,]| =)))?[:$]?"
    r"(?P<name>[A-Za-z]\w*)(?P<mark>\??:(?![:=])| ?=(?![=>~])|;|,$|$)"
)
_EXPOSED = re.compile(r"\b(?:pub|public|protected|export|case|open|attr_\w+) ")
_ENUM_CASE = re.compile(r"(?:(?=[A-Z][A-Z\d_]+\()|case (?=[a-z]\w+\(\w))(\w+)\(")
_GO_FIELD = re.compile(r"([A-Z]\w+) +[\w*\[]")


@dataclass(frozen=True, slots=True)
class Name:
    """A name that is neither `public` nor `private` may be either.

    `derived` marks an option that is only a guess from a field's name, as argument parsers derive them.
    """

    text: str
    kind: str
    public: bool = True
    derived: bool = False
    private: bool = False


def is_compound(name: str) -> bool:
    """Whether a name cannot be taken for a word of prose."""
    return name.startswith("--") or bool(_COMPOUND.search(name))


def as_option(name: str) -> str:
    return "--" + "-".join(split_words(name))


def names_by_line(lines: Iterable[Line], path: str, above: str = "") -> Iterator[tuple[Line, list[Name]]]:
    """Yield each line of code with its names, the surest first. `above` is the line before them."""
    language, above = language_of(path), above.strip()
    for line in lines:
        if line.text and not line.comment:
            # An open call or an annotation on the line above says what this line is.
            lead = above if above.endswith("(") or above.startswith("@") else ""
            found: dict[str, Name] = {}
            for name in _names(line, lead, language):
                if len(name.text) >= _MIN_LENGTH:
                    found.setdefault(name.text, name)
            yield line, list(found.values())
            above = lead if _SHORT_FLAG.fullmatch(line.text) else line.text


def _names(line: Line, lead: str, language: Language) -> Iterator[Name]:
    text = line.text
    if not language.definitions:
        if (key := _SCHEMA_KEY.match(text)) and is_compound(key[1]):
            yield Name(key[1], "setting", public=False)
        return
    if _INHERITED.search(lead + text):
        return
    if definition := find_definition(text, language):
        name = definition.name.rstrip("?!=")
        if f".{name}" not in text.partition("=")[2] or definition.kind != "type":  # an alias of a library's type
            yield Name(name, definition.kind, definition.public, private=bool(_PRIVATE.search(text)))
        parameters = _PARAMETER.findall(text) if definition.public else ()
        yield from (Name(each, "parameter", public=False) for each in parameters if is_compound(each))
    yield from _options(text, lead)
    yield from _settings(text, lead)
    if (member := _member(line, language)) and is_compound(member):
        yield Name(member, "constant" if member.isupper() else "setting", public=False)


def _options(text: str, lead: str) -> Iterator[Name]:
    if "--" in text and (_DECLARES_FLAG.search(lead + text) or _TESTS_FLAG.search(text)):
        yield from (Name(flag, "option") for flag in _FLAG.findall(text))
    if '"' in text or "'" in text:
        yield from (Name(f"--{flag}", "option") for flag in _BARE_FLAG.findall(lead + text) if flag in text)


def _settings(text: str, lead: str) -> Iterator[Name]:
    yield from (Name(variable, "setting") for variable in _VARIABLE.findall(text) if is_compound(variable))
    for match in _STRING.finditer(text):
        key, before = (match[1] or match[2] or "").removesuffix(",omitempty"), lead + text[: match.start()]
        if _KEY.fullmatch(key) and is_compound(key) and not _NO_KEY.search(key):
            is_entry = not match.start() and text[match.end() :].lstrip().startswith((":", "=>")) and "-" not in key
            if is_entry or _ABOUT_SETTINGS.search(before) or key.isupper():
                is_read = bool(re.search(r"(?i)(?:env|conf|cfg|setting)[\w.:]*[(\[]$", before))
                yield Name(key, "setting", public=is_read)


def _member(line: Line, language: Language) -> str | None:
    """Return the field, constant or keyword that a line starts with, unless it looks like a local variable."""
    if case := _ENUM_CASE.match(line.text) or (language.name == "go" and _GO_FIELD.match(line.text)):
        return case[1]
    if not (match := _MEMBER.match(line.text)) or (language.name == "python" and line.text.endswith(":")):
        return None
    lead, owner, name, mark = match.groups("")
    if _EXPOSED.search(lead) or owner.endswith(".") or (name.isupper() and "=" in mark):
        return name
    if lead or owner:
        return name if (line.indent <= _MAX_FIELD_INDENT and "let" not in lead) or line.text.endswith(",") else None
    return name if ":" in mark or line.text.endswith(",") or not line.indent else None
