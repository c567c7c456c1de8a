"""The definitions, test names and words in lines of code."""

import re
from dataclasses import dataclass

from difflore.diffs.languages import Language, definition_patterns

_KINDS = {
    **dict.fromkeys(("def", "fn", "func", "function", "function*"), "function"),
    **dict.fromkeys(("", "var", "let"), "property"),
    **dict.fromkeys(("define", "macro_rules!"), "macro"),
    "const": "constant",
    "mod": "module",
    "typealias": "type",
    "@interface": "annotation",
}
_HIDDEN = re.compile(r"\b(?:private|fileprivate|internal)\b|pub\(")
_TEST_CALL = re.compile(
    r"(?:it|test|describe|context|specify|test_that|testWidgets|group|t\.Run|@Test|@DisplayName|TEST_CASE|SECTION|should)"
    r"(?:\.\w+)*[ (] ?(['\"`])(?P<name>.{4,}?)\1|\"(?P<phrase>[^\"]{4,})\" (?:in|should|>>) "
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_MAX_DEFINITION = 240


@dataclass(frozen=True, slots=True)
class Definition:
    kind: str
    name: str
    public: bool
    line: str


def find_definition(line: str, language: Language) -> Definition | None:
    """Return what a stripped line of code defines, if anything."""
    for pattern in definition_patterns(language):
        if match := pattern.match(line, 0, _MAX_DEFINITION):
            kind, name = match.groupdict().get("kind", "function"), match["name"]
            public = _is_public(name, line[: match.start("name")], language.name)
            return Definition(_KINDS.get(kind, kind), name, public, line)
    return None


def _is_public(name: str, modifiers: str, language: str) -> bool:
    if name[0] in "_#." or _HIDDEN.search(modifiers):
        return False
    match language:
        case "go":
            return name[0].isupper()
        case "rust":
            return "pub " in modifiers
        case "java" | "csharp" | "swift":
            return any(word in modifiers for word in ("public ", "protected ", "open "))
        case "c" | "cpp":
            return "static " not in modifiers
    return True


def find_test_name(line: str) -> str | None:
    """Return the description in a line such as `it("retries twice", ...)`."""
    match = _TEST_CALL.match(line)
    return match and (match["name"] or match["phrase"])


def split_words(text: str) -> list[str]:
    """Split prose and identifiers alike into lower-case words: `parseHTTPDate` gives three."""
    return [word.lower() for word in _WORD.findall(text)]


def stem(word: str) -> str:
    """Cut a lower-case word so that its common forms agree: parse, parses, parsed, parsing."""
    if word.isdigit():
        return "0"
    for suffix in ("ing", "ed", "es", "s", "e"):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            return word[: -len(suffix)]
    return word
