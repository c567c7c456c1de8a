import re

import pytest
from edited import account

from difflore.tasks.writing.body import draft_body
from difflore.tasks.writing.checker import Checker, stems
from difflore.tasks.writing.hints import hint_subject
from difflore.tasks.writing.packages import with_whole_names
from difflore.tasks.writing.plain import plain_subjects

GENERAL = stems(
    "add remove rename bump downgrade use instead of to in from move extract fix typo parameter document deprecate "
    "replace with test for update and function reformat"
)
FETCH = "def fetch_page(url):\n    return get(url)\n"
CHANGES = {
    "new function": [("web.py", FETCH, f"{FETCH}\ndef parse_page(text):\n    return split_tags(text)\n")],
    "old function": [("web.py", f"{FETCH}\ndef parse_page(text):\n    return text\n", FETCH)],
    "new parameter": [("web.py", FETCH, FETCH.replace("(url):", "(url, timeout):"))],
    "renamed": [("web.py", FETCH, FETCH.replace("fetch_page", "load_page"))],
    "other call": [("web.py", FETCH, FETCH.replace("get(", "post("))],
    "bumps": [("requirements.txt", "flask==2.0.1\nrich==13.1\n", "flask==3.0.0\nrich==12.0\n")],
}


@pytest.mark.parametrize(
    ("change", "true", "false"),
    [
        ("new function", "add parse_page to web.py", "remove parse_page from web.py"),
        ("new function", "add parse_page function", "add parse_html function"),
        ("new function", "add parse_page", "extract parse_page from web.py"),
        ("new function", "add parse_page", "add test for parse_page"),
        ("new function", "add parse_page", "document parse_page"),
        ("new function", "add parse_page", "deprecate parse_page"),
        ("new function", "add parse_page", "add parse_page to parse_page"),
        ("new function", "add parse_page", "add parse_page to"),
        ("new function", "add parse_page", "fix typo in parse_page"),
        ("new function", "add parse_page", "add text in split_tags"),
        ("old function", "remove parse_page", "add parse_page"),
        ("old function", "remove parse_page", "move parse_page to web.py"),
        ("new parameter", "add timeout parameter to fetch_page", "add fetch_page"),
        ("new parameter", "add timeout to fetch_page", "remove timeout parameter from fetch_page"),
        ("new parameter", "add timeout to fetch_page", "add url parameter to fetch_page"),
        ("renamed", "rename fetch_page to load_page", "rename load_page to fetch_page"),
        ("other call", "use post instead of get in fetch_page", "use get instead of post in fetch_page"),
        ("other call", "replace get with post", "replace post with get"),
        ("other call", "replace get with post", "replace get with post and remove fetch_page"),
        ("other call", "update fetch_page", "fix caching in fetch_page"),
        ("other call", "update fetch_page", "reformat web.py"),
        ("other call", "update fetch_page", "fix typo in fetch_page"),
        ("bumps", "bump flask to 3.0.0", "bump flask to 2.0.1"),
        ("bumps", "bump flask to 3.0.0", "bump rich to 3.0.0"),
        ("bumps", "downgrade rich to 12.0", "bump rich to 12.0"),
    ],
)
def test_the_checker_keeps_true_claims_and_drops_false_ones(change, true, false):
    checker = Checker(account(*CHANGES[change]), GENERAL)
    assert checker.objection(true) is None
    assert checker.objection(false)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (CHANGES["new function"], "add parse_page function to web.py"),
        (CHANGES["old function"], "remove parse_page function from web.py"),
        (CHANGES["renamed"], "rename fetch_page to load_page"),
        (CHANGES["other call"], "use post instead of get in fetch_page"),
        (CHANGES["new parameter"], "add timeout parameter to fetch_page"),
        ([("requirements.txt", "flask==2.0.1\n", "flask==3.0.0\n")], "bump flask to 3.0.0"),
        ([("docs/faq.md", None, "Ask.\n")], "add faq.md"),
        ([("a.py", "x=1\n", "x = 1\n")], "reformat a.py"),
        ([("uv.lock", "a\n", "b\n")], "update uv.lock"),
    ],
)
def test_plain_sentences(edits, expected):
    assert next(plain_subjects(account(*edits))) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "true", "false"),
    [
        ("requirements.txt", "flask==2.0.1", "flask>=2.0.1", "unpin flask", "pin flask"),
        ("requirements.txt", "flask", "flask==2.0.1", "pin flask", "unpin flask"),
        ("requirements.txt", "flask>=2.0", "flask==2.0", "pin flask", "loosen flask"),
        ("requirements.txt", "flask==2.0", "flask>=2.0", "require flask 2.0 or newer", "tighten flask"),
        ("requirements.txt", "flask", "flask<3.0", "require flask below 3.0", "require flask 3.0 or newer"),
        ("a.py", "if size > 9:", "if size > 5:", "lower size", "relax size check"),
        ("a.js", "x = 1", "// Loosens the size check.\nx = 2", "loosen size check", "tighten size check"),
        ("a.py", "limit = 5", "limit = 9", "raise limit", "lower limit"),
        ("a.py", "limit = 0.9", "limit = 0.5", "lower limit", "raise limit"),
        ("a.yml", "debug: true", "debug: false", "disable debug", "enable debug"),
        ("a.yml", "debug: false", "debug: true", "turn on debug", "turn off debug"),
        ("a.yml", "skip_lint: true", "skip_lint: false", "enable lint", "disable lint"),
        ("A.java", "public int size;", "private int size;", "make size private", "make size public"),
        ("a.md", "Set the path, and then the size.", "Set the path.", "shorten a.md", "expand a.md"),
    ],
)
def test_a_word_with_an_opposite_goes_the_way_of_the_edit(path, old, new, true, false):
    checker = Checker(account((path, f"{old}\n", f"{new}\n")), stems(re.sub(r"\d", "", f"{true} {false}")))
    assert checker.objection(true) is None
    assert "do not go the way" in checker.objection(false)


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("package.json", '  "@eslint/js": "^{}",', "@eslint/js"),
        ("composer.json", '  "symfony/console": "^{}",', "symfony/console"),
        ("requirements.txt", "zope.interface=={}", "zope.interface"),
        ("go.mod", "\tgolang.org/x/sys {}", "golang.org/x/sys"),
        ("a.csproj", '  <PackageReference Include="Polly.Core" Version="{}" />', "Polly.Core"),
        (".github/workflows/ci.yml", "  - uses: actions/checkout@{}", "actions/checkout"),
        ("Package.swift", '  .package(url: "https://example.com/team/swift-log.git", from: "{}"),', "swift-log"),
        ("build.gradle", '  api "org.example:parser:{}"', "parser"),
        ("Cargo.toml", 'serde = {{ version = "{}" }}', "serde"),
    ],
)
def test_a_package_has_its_whole_name(path, line, name):
    change = account((path, line.format("8.2.0") + "\n", line.format("9.1.0") + "\n"))
    assert next(plain_subjects(change)) == f"bump {name} to 9.1.0"


def test_a_part_of_a_name_is_mended_only_where_it_means_the_package():
    packages = '"@babel/core": "7.1.0"\n"@babel/cli": "7.1.0"\n"@playwright/test": "1.2.0"\n"@types/rack": "3.0.0"\n'
    manifest = ("package.json", "{\n", "{\n" + packages + '"rack": "3.0.0"\n')
    edits = account(manifest).edits
    assert with_whole_names("add playwright dependency", edits) == "add @playwright/test dependency"
    assert with_whole_names("bump babel cli to 7.1.0", edits) == "bump @babel/cli to 7.1.0"
    edits = account(manifest, *CHANGES["new function"]).edits
    for subject in ("bump babel to 7.1.0", "bump rack to 3.0.0", "add test to web.py"):
        assert with_whole_names(subject, edits) == subject


@pytest.mark.parametrize(
    ("hint", "subject"),
    [
        ("Round discounts down to whole cents so that totals match the invoice", "round discounts down to whole cents"),
        ("Add seasonal discounts. They must not stack with any of the coupons", "add seasonal discounts"),
        ("Add discounts to the cart and remove the old code for the coupons", "add discounts to the cart"),
        ("Fix a crash at checkout when the user has more than one address", "fix a crash at checkout"),
        ("Retry failed payments (with a growing pause between the attempts)", "retry failed payments"),
        ("Skip the price cache when the user has more than one saved address", ""),
        ("Add support for coupons, gift cards and store credit in the cart total", ""),
        ("Make sure that a discount, which is optional, is never applied twice", ""),
        ("Allow customers with a long history to download all of their invoices", ""),
    ],
)
def test_a_long_hint_ends_with_a_clause_or_gives_no_subject(hint, subject):
    assert hint_subject(hint, 50) == subject


def test_only_a_larger_change_gets_a_body():
    assert draft_body(account(*CHANGES["new function"])) == []
    long_test = "def test_parsing():\n" + "    assert parse_page('')\n" * 50
    larger = account(*CHANGES["new function"], *CHANGES["bumps"], ("tests/test_web.py", None, long_test))
    assert draft_body(larger) == [
        "add parse_page to web.py",
        "bump flask to 3.0.0",
        "downgrade rich to 12.0",
        "add tests in test_web.py",
    ]
