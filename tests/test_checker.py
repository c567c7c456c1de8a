import pytest
from edited import account

from difflore.tasks.writing.body import draft_body
from difflore.tasks.writing.checker import Checker, stems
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
