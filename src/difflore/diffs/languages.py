"""How each language writes comments, imports and definitions, as far as one line can show."""

import re
from dataclasses import dataclass
from functools import cache

_NAME = r"[A-Za-z_$][\w$]*"
_ANNOTATIONS = r"(?:@[\w.]+(?:\([^()]*\))? )*"
_NOT_A_TYPE = r"(?!(?:return|new|throw|else|case|await|yield|delete|goto|using|assert|if|for|while|switch)\b)"
_TYPE = rf"{_NOT_A_TYPE}[A-Za-z_][\w.:]*(?:<[^=();]*>)?[\[\]?]*"
_SCOPED = "public|private|protected|internal"
_SLASHES = ("//", "/*", "* ", "*/", "*\t")


@dataclass(frozen=True, slots=True)
class Language:
    """`definitions` match the start of a stripped line and capture `name`, and `kind` unless a function."""

    name: str
    comments: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()


def _keyword(kinds: str, modifiers: str, name: str = _NAME) -> str:
    return rf"{_ANNOTATIONS}(?:(?:{modifiers}) )*(?P<kind>{kinds}) (?P<name>{name})"


_JVM = f"{_SCOPED}|static|final|abstract|sealed|partial|readonly|unsafe|base"
_METHOD = rf"{_JVM}|default|synchronized|native|override|virtual|async|extern|new"
_TYPED = (
    _keyword("class|interface|enum|record|struct|@interface|mixin|extension", f"{_JVM}|record(?= (?:struct|class))"),
    rf"{_ANNOTATIONS}(?:(?:{_METHOD}) )+(?:<[^=()]*> )?(?:{_TYPE} )?(?P<name>{_NAME})(?:<[^=()]*>)?\(",
    rf"{_TYPE} (?P<name>{_NAME})(?:<[^=()]*>)?\((?:[^=;]*\{{|{_TYPE} {_NAME}[,)].*|\)(?:;| =>.*))$",
    rf"(?:public|protected|internal) (?:(?:{_METHOD}|required|const) )*{_TYPE} "
    rf"(?P<name>{_NAME})(?P<kind>) *(?:\{{|=|;|$)",
)
_SCRIPT_WORDS = "export|default|declare|abstract|async"
_SCRIPT = (
    _keyword(r"function\*?|class|interface|enum|type(?= \w+ ?[=<])|namespace", f"{_SCRIPT_WORDS}|const"),
    rf"(?:export )?(?:const|let|var) (?P<name>{_NAME})(?:: [^=]+)? = "
    r"(?:async )?(?:function\b|(?:\([^()]*\)|\w+)(?:: [^=]+)? =>)",
    rf"export (?P<kind>const) (?P<name>{_NAME})",
    rf"(?:[\w$]+\.)*(?P<name>{_NAME})(?: =|:) (?:async )?function\b",
    rf"(?:(?:{_SCOPED}|static|async|override|get|set) )*{_NOT_A_TYPE}(?!catch\b|function\b)(?P<name>#?{_NAME})"
    r"(?:<[^()]*>)? ?\([^()'\"`]*\)(?:: [^=;]+)? \{$",
)
_C = (
    rf"(?:typedef )?(?:template ?<[^;]*> )?(?P<kind>class|struct|enum|union) "
    rf"(?:class |[A-Z_]+ (?=\w))?(?P<name>{_NAME})[^;()=*]*$",
    rf"#\s*(?P<kind>define) (?P<name>{_NAME})",
    r"(?!(?:[^>(]*>){13})"  # each further `>` multiplies the ways to cut the types apart
    rf"(?:{_TYPE}[ *&]+){{1,5}}(?:\w+::)*(?P<name>~?{_NAME})"
    rf"\((?:void\)|\)[^;]*$|(?:const |struct |unsigned )*{_TYPE}[ *&]+\w|$)",
)
_KOTLIN = f"{_SCOPED}|open|override|abstract|final|sealed|data|inline|value|suspend"
_KOTLIN += "|operator|infix|expect|actual|enum|annotation|const"
_SCALA = r"(?:private|protected)(?:\[\w+\])?|override|abstract|final|sealed|implicit|lazy|case|inline|opaque"
_SWIFT = f"{_SCOPED}|open|package|fileprivate|static|final|override|mutating|nonisolated"
_SWIFT += "|convenience|required|indirect|class(?= func)"

_LANGUAGES = {
    "py pyi pyx": Language("python", ("#", '"""', "'''"), (_keyword("def|class", "async|cp?def"),)),
    "rb rake gemspec": Language(
        "ruby",
        ("#",),
        (r"(?:private |protected )?(?P<kind>def|class|module) (?:self\.|(?:\w+::)+)?(?P<name>\w+[?!=]?)",),
    ),
    "java groovy": Language("java", _SLASHES, _TYPED),
    "cs": Language("csharp", _SLASHES, _TYPED),
    "dart": Language("dart", _SLASHES, _TYPED),
    "js jsx mjs cjs vue svelte": Language("javascript", _SLASHES, _SCRIPT),
    "ts tsx mts cts": Language("typescript", _SLASHES, _SCRIPT),
    "r": Language("r", ("#",), (r"`?(?P<name>[\w.]+)`? *(?:<-|=) *(?:function|\\) ?\(",)),
    "scala sc": Language(
        "scala",
        _SLASHES,
        (_keyword("def|class|trait|object|enum|type", _SCALA),),
    ),
    "go": Language(
        "go",
        _SLASHES,
        (rf"func (?:\([^()]*\) )?(?P<name>{_NAME})", rf"(?P<kind>type) (?P<name>{_NAME})"),
    ),
    "rs": Language(
        "rust",
        _SLASHES,
        (
            _keyword(
                r"fn|struct|enum|trait|type|mod|macro_rules!|const(?! fn| unsafe)",
                r'pub(?:\([\w ]+\))?|async|unsafe|const|extern(?: "C")?',
            ),
        ),
    ),
    "c h": Language("c", _SLASHES, _C),
    "cc cpp cxx hh hpp hxx m mm cu": Language("cpp", _SLASHES, _C),
    "php": Language(
        "php",
        (*_SLASHES, "# "),
        (_keyword("function|class|interface|trait|enum|const", f"{_SCOPED}|static|final|abstract|readonly"),),
    ),
    "kt kts": Language(
        "kotlin",
        _SLASHES,
        (
            _keyword("class|interface|object|typealias", f"{_KOTLIN}|fun"),
            rf"{_ANNOTATIONS}(?:(?:{_KOTLIN}) )*fun (?:<[^()]*> )?(?:[\w.<>?*, ]+\.)?`?(?P<name>\w[\w ]*)`?\(",
        ),
    ),
    "swift": Language(
        "swift",
        _SLASHES,
        (
            _keyword("func|class|struct|enum|protocol|actor|typealias", _SWIFT),
            rf"{_ANNOTATIONS}(?:public|open) (?:static )?(?P<kind>var|let) (?P<name>{_NAME})",
        ),
    ),
    "sh bash zsh fish ps1": Language("shell", ("#",), (r"(?:function )?(?P<name>[\w-]+) ?\(\) *\{",)),
    "ex exs": Language("elixir", ("#",), (r"def(?:p|macro)? (?P<name>\w+[?!]?)",)),
    "lua": Language("lua", ("--",), (r"(?:local )?function (?:\w+[.:])*(?P<name>\w+)",)),
    "sql hs elm": Language("other", ("--",)),
    "pl pm jl nim cr tf nix": Language("other", ("#",), (r"(?:sub|function|proc|def) (?P<name>\w+)",)),
    "css scss less proto zig fs sol gradle sbt": Language("other", _SLASHES),
    "yml yaml toml cfg ini cmake mk properties": Language("settings", ("#",)),
    "xml html csproj props targets": Language("markup", ("<!--",)),
}
_BY_EXTENSION = {extension: language for names, language in _LANGUAGES.items() for extension in names.split()}
_PLAIN = Language("text")

_IMPORT = re.compile(
    r"import[ ({]|from \S+ import |using (?:static )?[\w.]+;|(?:pub )?use [\w\\]+(?:::|\\|;)|#\s*include"
    r"|package [\w.]+;?$|require(?:_relative|_once)?[ (]|(?:const|var|let) [^=]+= require\(|library\("
    r"|@testable import|namespace [\w.\\]+;?$"
)


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def language_of(path: str) -> Language:
    return _BY_EXTENSION.get(extension_of(path), _PLAIN)


def is_import(line: str) -> bool:
    return bool(_IMPORT.match(line))


@cache
def definition_patterns(language: Language) -> tuple[re.Pattern[str], ...]:
    """Compiled on first use: a commit hook should not pay for fifteen languages."""
    return tuple(map(re.compile, language.definitions))
