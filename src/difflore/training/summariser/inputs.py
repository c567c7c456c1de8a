"""The paper's preparation: a change to pieces of code tokens, a subject to words, and both to ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from difflore.change import Change, FileDiff
from difflore.diffs.edits import NOISE, by_weight
from difflore.diffs.languages import Language, language_of
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import find_definition
from difflore.training.summariser.code import LANGUAGES, without_comments

INPUT_VERSION = 1
MAX_TOKENS = 100
MAX_WORDS = 30
MIN_CHARACTERS = 20

RESERVED = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNKNOWN, START, END = range(len(RESERVED))

Piece = list[str]

_MARKS = {"-": "<DEL>", "+": "<ADD>"}
_MAX_FILE_LINES = 400
_CODE_TOKEN = re.compile(r"\w+|[-+*/%=<>!&|^~?:]{1,3}|\S")
_WORD = re.compile(r"\w+(?:(?:['-]|(?<=\d)\.(?=\d))\w+)*|\S")  # spaces between these change no BLEU score


def words_of(subject: str) -> list[str]:
    return _WORD.findall(subject.lower())[:MAX_WORDS]


def pieces_of(change: Change, most: int) -> list[Piece]:
    """The first pieces of the change's code in the paper's languages, weightiest file first."""
    files = (f for f in by_weight(change.files) if language_of(f.path).name in LANGUAGES)
    scopes = (lines for file in files if role_of(file.path) not in NOISE for lines in _by_scope(file))
    return list(islice((piece for lines in scopes for piece in _cut(lines)), most))


def _by_scope(file: FileDiff) -> Iterable[list[Piece]]:
    """Changed lines, each as its mark and tokens, grouped by the nearest function or class above them."""
    language, room = language_of(file.path), _MAX_FILE_LINES
    scopes: dict[str, list[Piece]] = defaultdict(list)
    for hunk in file.hunks:
        lines = hunk.lines[:room]
        room -= len(lines)
        signs = _MARKS.keys() & {line[:1] for line in lines}
        for _, scope, tokens in sorted(each for sign in signs for each in _side(lines, sign, hunk.heading, language)):
            scopes[scope].append(tokens)
    return scopes.values()


def _side(lines: list[str], sign: str, heading: str, language: Language) -> Iterator[tuple[int, str, Piece]]:
    """The place, scope and tokens of each line with `sign`. Old and new text are lexed apart."""
    places = [place for place, line in enumerate(lines) if line[:1] in (sign, " ")]
    scope = _defined(heading, language)
    for place, code in zip(places, without_comments([lines[at][1:] for at in places], language.name), strict=True):
        scope = _defined(code, language) or scope
        if lines[place][0] == sign and (tokens := _CODE_TOKEN.findall(code)):
            yield place, scope, [_MARKS[sign], *tokens]


def _defined(line: str, language: Language) -> str:
    definition = find_definition(line.strip(), language)
    return definition.name if definition and definition.kind != "property" else ""


def _cut(lines: list[Piece]) -> Iterator[Piece]:
    """Fill pieces with whole lines. A line too long for one is cut, and each part has its mark."""
    piece: Piece = []
    for mark, *tokens in lines:
        for start in range(0, len(tokens), MAX_TOKENS - 1):
            part = [mark, *tokens[start : start + MAX_TOKENS - 1]]
            if len(piece) + len(part) > MAX_TOKENS:
                yield piece
                piece = []
            piece += part
    yield piece


class Vocabulary:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self._ids = {token: id_ for id_, token in enumerate(tokens)}

    @classmethod
    def of(cls, changes: Iterable[Iterable[str]], min_count: int) -> "Vocabulary":
        """The tokens that at least `min_count` changes have."""
        counts = Counter(token for tokens in changes for token in set(tokens))
        return cls([*RESERVED, *sorted(token for token, count in counts.items() if count >= min_count)])

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens]
