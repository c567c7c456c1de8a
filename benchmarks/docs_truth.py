"""Outdated names that maintainers later fixed, found with none of the check's own rules.

It knows nothing of definitions, options or markup. A word counts if it left the code in one commit, stood in a
page at that moment, and a later commit took it out of that page.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from difflore.sources.git import Repository
from difflore.sources.snapshot import list_files, read_blobs

PAGE = re.compile(r"\.(?:md|mdx|markdown|rmd|qmd|rst|adoc|asciidoc)$", re.I)
LOG = re.compile(r"change|news|history|release", re.I)
NOT_CODE = re.compile(
    r"(?:^|/)(?:docs?|man|website)/|test|spec/|lock|\.(?:svg|png|jpg|gif|jar|snap|html|csv|txt)$", re.I
)
COMMENT = re.compile(r"^[ \t]*(?:#[ ']|//|/?\*).*", re.M)
WORD = re.compile(r"[A-Za-z_]\w*(?:-\w+)*", re.A)
FILE_NAME = re.compile(r"[\w.-]+\.\w+", re.A)
CODE_LIKE = re.compile(r"[a-z][A-Z]|\w[_.]\w")


@dataclass(frozen=True)
class Fix:
    word: str
    page: str
    text: str
    source: str
    removed_in: str
    fixed_in: str


def later_fixes(repo: Repository, commits: list[str]) -> Iterator[Fix]:
    """`commits` follow first parents, oldest first. The first is only the starting point."""
    held: dict[str, set[str]] = {}
    holders: Counter[str] = Counter()
    left: dict[str, tuple[str, str]] = {}
    pages: dict[str, str] = {}
    steps = [(commits[0], list_files(repo, commits[0])), *_steps(repo, commits[1:])]
    texts = read_blobs(repo, (blob for _, files in steps for path, blob in files.items() if blob and _is_read(path)))
    for commit, files in steps:
        lost: dict[str, str] = {}
        edited = []
        for path, blob in files.items():
            text = (next(texts)[1] or "") if blob and _is_read(path) else ""
            words = {path.rpartition("/")[2]} if blob else set()
            if PAGE.search(path):
                edited += [(path, pages[path], text)] if text and path in pages else []
                pages[path] = text
            else:
                words.update(WORD.findall(COMMENT.sub("", text)))
            before, held[path] = held.get(path, set()), words
            holders.update(words - before)
            holders.subtract(before - words)
            lost.update(dict.fromkeys(before - words, path))
        for path, old, new in edited:
            for word in sorted(_page_words(old) - _page_words(new)):
                if word in left and not holders[word] and word not in lost:
                    yield from _fix(repo, word, path, *left[word], commit)
        left.update({word: (path, commit) for word, path in lost.items() if not holders[word]})


def _is_read(path: str) -> bool:
    return not (LOG if PAGE.search(path) else NOT_CODE).search(path)


def _page_words(text: str) -> set[str]:
    return {*WORD.findall(text), *(name for part in text.split() if "." in part for name in FILE_NAME.findall(part))}


def _fix(repo: Repository, word: str, page: str, source: str, removed_in: str, fixed_in: str) -> Iterator[Fix]:
    then = repo.ask("cat-file", "blob", f"{removed_in}:{page}") or ""
    for line in (line for line in then.split("\n") if word in line and word in _page_words(line)):
        if CODE_LIKE.search(word) or f"--{word}" in line or any(word in span for span in line.split("`")[1::2]):
            yield Fix(word, page, line.strip()[:240], source, removed_in, fixed_in)
            return


def _steps(repo: Repository, commits: list[str]) -> list[tuple[str, dict[str, str]]]:
    """Each commit with the new blob of each path that it touched; "" for a deletion."""
    options = ("--stdin", "--always", "-r", "--raw", "-z", "--no-renames", "--diff-merges=first-parent")
    fields = iter(repo.run("diff-tree", *options, feed=commits).split("\0"))
    steps: list[tuple[str, dict[str, str]]] = []
    for field in filter(None, fields):
        if field.startswith(":"):
            _, mode, _, blob, _ = field.split()
            steps[-1][1][next(fields)] = blob if mode.startswith("100") else ""
        else:
            steps.append((field, {}))
    return steps
