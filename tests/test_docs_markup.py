import random

import pytest

from difflore.tasks.docs.markup import read_passages

PIECES = [
    *("", "", "word", "    indented", "# Title", "== Title", "===", "----", "....", "////", "```", "~~~~", "> ```py"),
    *(
        "- item",
        "| cell |",
        "<!--",
        "-->",
        ".. note::",
        ".. code::",
        ".. remark",
        "Example::",
        ">>> call()",
        "// remark",
    ),
]


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.adoc"])
def test_passages_keep_their_line_numbers(path):
    rng = random.Random(7)
    for _ in range(500):
        lines = rng.choices(PIECES, k=rng.randrange(25))
        numbered = [pair for each in read_passages(path, "\n".join(lines)) for pair in enumerate(each.lines, each.line)]
        assert all(text in lines[number - 1] for number, text in numbered)
        assert [number for number, _ in numbered] == sorted({number for number, _ in numbered})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "Top\n===\n## Old\n### Deep\n## New\n````\n```\n# code\n````\nlast"),
        ("a.rst", "===\nTop\n===\nOld\n---\nDeep\n~~~~\nNew\n---\n.. code::\n\n  Code\n  ====\n\nlast"),
        ("a.adoc", "= Top\n== Old\n=== Deep\n== New\n----\n= code\n----\nlast"),
    ],
)
def test_a_passage_knows_its_headings(path, text):
    *_, code, last = read_passages(path, text)
    assert (code.code, last.code, last.text, last.headings) == (True, False, "last", ("Top", "New"))
