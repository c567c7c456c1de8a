import random
import re

import pytest
from markdown_it import MarkdownIt

from difflore.markdown import code, escape

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def shown(markdown):
    """The (kind, text) pieces that a reader sees in a bullet holding `markdown`."""
    tokens = PARSER.parse(f"- {markdown}")
    assert [token.type for token in tokens[:4]] == ["bullet_list_open", "list_item_open", "paragraph_open", "inline"]
    pieces = [(each.type, each.content) for each in tokens[3].children if each.content not in ("", "<!-- -->")]
    assert {each.type for each in tokens[3].children} <= {
        "text",
        "code_inline",
        "link_open",
        "link_close",
        "html_inline",
    }
    assert all(kind != "html_inline" for kind, _ in pieces)
    return pieces


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fold <details> in __init__", r"Fold \<details> in \_\_init\_\_"),
        ("Thank @name and @org/team.", "Thank `@name` and `@org/team`."),
        ("Keep `a | <b> @c` as code", "Keep `a | <b> @c` as code"),
        ("One ` tick, a | pipe", r"One \` tick, a \| pipe"),
        ("Read snake_case & me@example.com (#12)", "Read snake_case & me@example.com (#12)"),
        ("See [this](https://example.com/a_b_)", r"See \[this\](<https://example.com/a_b>\_)"),
        ("# Heading\nand more", r"\# Heading and more"),
        ("1. First", r"1\. First"),
    ],
)
def test_escape(text, expected):
    assert escape(text) == expected


def test_any_text_shows_as_typed_and_pings_nobody():
    parts = [*"*_[]()<>|~&\\!#-+=.$ a1`", "__", "&amp;", "@name", "<b>", "<!--", "https://example.com/a_b", "``"]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randint(1, 9))).strip()
        if not text:
            continue
        pieces = shown(escape(text))
        seen = "".join(content for _, content in pieces)
        assert re.sub("[` ]", "", seen) == re.sub("[` ]", "", text), text
        assert "`" in text or seen == text
        if "https" not in text:
            assert not any(kind == "text" and re.search(r"(?<![a1e])@name", each) for kind, each in pieces), text


@pytest.mark.parametrize("text", ["a.py", "a`b", "`a`", "``", "<b>@name"])
def test_code_holds_any_text(text):
    assert shown(code(text)) == [("code_inline", text)]
