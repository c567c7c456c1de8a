"""Finding which of many names a text may hold, in one pass over it."""

from collections.abc import Iterable

_WORD_BYTES = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_FEW = 24


def words_of(text: str) -> list[bytes]:
    """The ASCII runs of letters, digits and underscores. Several times faster than a regular expression."""
    return text.encode("ascii", "replace").translate(_WORD_BYTES).split()


class Sieve:
    """Passes at least the names that stand whole in a text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(dict.fromkeys(names))
        self._by_word: dict[bytes, list[tuple[str, list[bytes]]]] = {}
        for name in self._names:
            words = words_of(name)
            self._by_word.setdefault(max(words, key=len, default=b""), []).append((name, words))

    def passed(self, text: str) -> list[str]:
        if len(self._names) <= _FEW:  # then a search for each beats listing the text's words
            return [name for name in self._names if name in text]
        present = {b"", *words_of(text)}
        likely = (each for word in present & self._by_word.keys() for each in self._by_word[word])
        return [name for name, words in likely if present.issuperset(words) and (words or name in text)]
