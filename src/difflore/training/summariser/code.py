"""A hunk's lines of code, without their comments."""

import re
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype

# The paper's languages, by difflore's names, which Pygments knows too.
LANGUAGES = ("csharp", "java", "javascript", "python", "r", "ruby", "scala")

_SLASHED = frozenset({"csharp", "java", "javascript", "scala"})
_REST_OF_COMMENT = re.compile(r"(?s:(?!/\*).)*?\*/[ \t]*$|(?:[ \t]*\*(?:[ \t].*)?(?:\n|$))+", re.MULTILINE)
_OPENS_STRING = re.compile(r"(?:[:=(\[,]|\b[bfru]{1,2}|\breturn)\s*$")
_QUOTES = '"""'


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)


def _open_comment(text: str, language: str) -> int:
    """How much of `text` belongs to a comment or docstring that began above it."""
    if language in _SLASHED and (match := _REST_OF_COMMENT.match(text)):
        return match.end()
    if language == "python":
        before, quotes, after = text.partition(_QUOTES)
        last = before.rstrip().rpartition("\n")[2]
        if quotes and last and "#" not in last and not after.partition("\n")[0] and not _OPENS_STRING.search(last):
            return len(before + quotes)
    return 0


def without_comments(lines: list[str], language: str) -> list[str]:
    """Return as many lines as were given. They may start or end inside a comment, as a hunk's do."""
    text = "\n".join(line.replace("\r", "") for line in lines)
    start = _open_comment(text, language)
    closer = "*/" if language in _SLASHED else _QUOTES if language == "python" else ""
    kept = ["\n" * text.count("\n", 0, start)]
    for _, kind, part in _lexer(language).get_tokens_unprocessed(f"{text[start:]}\n{closer}\n"):
        is_comment = (is_token_subtype(kind, Comment) and kind is not Comment.Preproc) or kind is String.Doc
        kept.append(" " + "\n" * part.count("\n") if is_comment else part)
    return "".join(kept).split("\n")[: len(lines)]
