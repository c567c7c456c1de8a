"""The README's examples, the generated reference, and the links between the pages."""

import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest
from conftest import BEFORE
from generated import README, REFERENCE, RENEW, ROOT, reference, with_fresh_output
from markdown_it import MarkdownIt
from serving import Server, make_shop

from difflore.cli.main import COMMANDS

TEXT = README.read_text(encoding="utf-8")
MANUAL = re.findall(r"(?m)^\| `difflore ([^`]+)`", TEXT)
PERCENTAGE = re.compile(r"(\d+)% *")
MARKDOWN = MarkdownIt().enable("table")


def test_the_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), f"docs/reference.md is outdated; run: {RENEW}"


def test_the_readme_shows_real_output():
    assert "$ difflore label" in TEXT and "$ difflore message" in TEXT
    fresh, advice = with_fresh_output(TEXT), f"the README's output is outdated; run: {RENEW}"
    assert PERCENTAGE.sub("% ", TEXT) == PERCENTAGE.sub("% ", fresh), advice
    shown, printed = ([int(number) for number in PERCENTAGE.findall(text)] for text in (TEXT, fresh))
    assert shown == pytest.approx(printed, abs=4), advice  # 8-bit arithmetic differs between processors


@pytest.fixture
def shop(tmp_path):
    """A branch with a release behind it and a change staged."""
    repo = make_shop(tmp_path / "shop")
    repo.git("tag", "v1.0", "v1.0.0")
    repo.git("switch", "-c", "topic")
    repo.commit("fix(net): retry when the connection is reset", {"shop/net.py": "RETRIES = 3\n"})
    repo.stage({"shop/tax.py": BEFORE["shop/cart.py"].replace("total", "tax")})
    return repo


# What completes a command that the manual only names, and what the command then says.
OUTCOMES = {
    "label": ("", "Fix a crash on an empty cart"),
    "message": ("", "tax"),
    "hook": ("", "Installed"),
    "describe": ("", "retry when the connection is reset"),
    "notes": ("", "an empty cart"),
    "search": ("-n 1", "retry when the connection is reset"),
    "docs": ("", "0 stale"),
    "learn": ("", "billing"),
    "mine": (". -o data", "5 changes"),
    "train": ("--help", "RECIPE"),  # the tests of training run it whole
    "evaluate": ("--help", "SET"),
    "completion": ("", "--ignore-prefix"),
}


def test_the_manual_names_each_command():
    assert {line.split()[0] for line in MANUAL} >= set(COMMANDS) - {"evaluate", "completion"}


@pytest.mark.parametrize("line", [line for line in MANUAL if "URL" not in line])
def test_the_manual(shop, cli, line):
    name, *args = shlex.split(line)
    if name == "serve":
        with Server(shop.path, *args) as server:
            assert "difflore" in server.client.get("/").text
        return
    if name == "learn":
        for number, area in enumerate(["billing", "network"] * 20):
            shop.commit(f"fix({area}): adjust it", {f"shop/{area}.py": f"{area} = {number}\n"})
    more, expected = OUTCOMES[name]
    done = cli("-C", shop.path, name, *args, *more.split())
    assert done.code == 0, done.err
    assert expected in done.out + done.err


def links(page):
    inline = (child for token in MARKDOWN.parse(page.read_text(encoding="utf-8")) for child in token.children or ())
    return [link for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """The names that GitHub gives a page's headings."""
    tokens = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    headings = (tokens[index + 1].children for index, token in enumerate(tokens) if token.type == "heading_open")
    titles = ("".join(child.content for child in children) for children in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_relative_links_resolve():
    checked, broken = 0, []
    for page in (README, *ROOT.glob("docs/**/*.md")):
        for link in links(page):
            if not (parts := urlsplit(link)).scheme:
                checked += 1
                target = page.parent / unquote(parts.path) if parts.path else page
                if not target.exists() or (parts.fragment and unquote(parts.fragment) not in anchors(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert checked and broken == []
