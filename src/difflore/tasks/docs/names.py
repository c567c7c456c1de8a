"""The names that a line of code declares: definitions, and also options, settings and members."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from difflore.diffs.languages import Language
from difflore.diffs.symbols import find_definition, split_words

_MIN_LENGTH = 3
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d][_.-][A-Za-z\d]")
_FLAG = re.compile(r"""["'`](?:-\w[,| ]+)?(--[a-z][\w-]*\w)""")
_DECLARES_FLAG = re.compile(r"(?i)add_?(?:argument|option|flag)|(?:option|flag|\bopt|\bon)(?:<.*>)?[ (\[]")
_BARE_FLAG = re.compile(
    r"""(?:[Ff]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong ?[=(] ?|\.(?:option|add(?:Multi)?Option|addFlag)\()"""
    r"""["']([a-z][\w-]+)["']"""
)
_KEY = re.compile(r"""["'`]([A-Za-z][\w.-]*\w)(?:,omitempty)?["'`]|(?:\benv\.|\$\{?(?=[A-Z]+_))([A-Z][A-Z\d_]+)\b""")
_FILE_NAME = re.compile(r"\.[a-z]{1,4}$")
_MODIFIER = "pub|public|protected|export|static|final|readonly|const|val|var|let|case|lazy|open|late|attr_\\w+"
_MEMBER = re.compile(
    rf"(?:(?:{_MODIFIER}) )*(?:self\.|this\.|[A-Za-z][\w.]*(?:<[^=()]*>)?[?\[\]]* (?=\w+(?:;| =)))?[:$]?"
    r"(?P<name>[A-Za-z]\w*)(?:\??:(?!:)| ?=(?![=>~])|;|,$|$)"
)
_ENUM_CASE = re.compile(r"(?:case )?(?P<name>[A-Z][A-Z\d_]+)\(|case (?P<swift>[a-z]\w+)\(")
_GO_FIELD = re.compile(r"(?P<name>[A-Z]\w+) +[\w*\[]")
_PARAMETER = re.compile(r"[(,] ?(?:va[lr] |\$)?([a-z]\w+)(?=\??:(?!:)| ?=|[,)])")


@dataclass(frozen=True, slots=True)
class Name:
    """`spelled` says that the code has the name as docs write it. Otherwise a framework may derive one from the other."""

    text: str
    kind: str
    public: bool = True
    spelled: bool = True


def is_compound(name: str) -> bool:
    """Whether a name cannot be taken for a word of prose."""
    return name.startswith("--") or bool(_COMPOUND.search(name))


def declared_names(line: str, language: Language) -> list[Name]:
    """Return the names of a stripped line, the surest first."""
    found: dict[str, Name] = {}
    for name in (*_definitions(line, language), *_options(line), *_settings(line), *_members(line, language)):
        if len(name.text) >= _MIN_LENGTH:
            found.setdefault(name.text, name)
    return list(found.values())


def as_option(name: str) -> str:
    return "--" + "-".join(split_words(name))


def _definitions(line: str, language: Language) -> Iterator[Name]:
    if definition := find_definition(line, language):
        yield Name(definition.name.rstrip("?!="), definition.kind, definition.public)
        yield from (Name(name, "parameter", False) for name in _PARAMETER.findall(line) if is_compound(name))


def _options(line: str) -> Iterator[Name]:
    if "--" in line:
        declared = bool(_DECLARES_FLAG.search(line))
        yield from (Name(flag, "option", declared, declared) for flag in _FLAG.findall(line))
    yield from (Name(f"--{flag}", "option") for flag in _BARE_FLAG.findall(line))


def _settings(line: str) -> Iterator[Name]:
    for quoted, variable in _KEY.findall(line):
        key = quoted or variable
        if is_compound(key) and not (_FILE_NAME.search(key) and key.count(".") == 1):
            yield Name(key, "setting", public=key.isupper() and "env" in line.lower())


def _members(line: str, language: Language) -> Iterator[Name]:
    match = _MEMBER.match(line) or _ENUM_CASE.match(line) or (language.name == "go" and _GO_FIELD.match(line))
    if match and is_compound(name := match[match.lastindex or 0]):
        yield Name(name, "constant" if name.isupper() else "setting", False)
