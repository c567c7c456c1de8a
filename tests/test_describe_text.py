"""The pieces of `describe` that read and write text: closing keywords, templates, layout and candidate titles."""

import random

import pytest
from conftest import Repo
from markdown_it import MarkdownIt

from difflore import Change, DiffloreError, describe
from difflore.sources.git import Repository
from difflore.sources.templates import read_template
from difflore.tasks.describing import layout
from difflore.tasks.describing.candidates import candidates_of
from difflore.tasks.describing.closing import closed_issues, disarmed
from difflore.tasks.describing.parts import quoted
from difflore.tasks.describing.statements import statements_of

PARTS = {"changes": "- Add a cache", "tests": "No test files changed.", "closes": "Closes #7"}
SCRAPS = [
    *("\n", "\n\n", "\n\n", "## Description\n", "## Tests\n", "**Related issues**\n", "- [ ] a box\n", "Fixes #\n"),
    *("```\n", "~~~\n", "<!--", "-->", "`", "    ", "text ", "- ", "---\n", "@name ", "<b>", "\n<!-- /difflore -->\n"),
]


@pytest.mark.parametrize(
    ("text", "issues"),
    [
        ("Fixes #1, closes: #2 and RESOLVED owner/name#3.", ["#1", "#2", "owner/name#3"]),
        ("Closes #1, #2 and #3; see #4", ["#1", "#2", "#3"]),
        ("Fixes https://example.com/o/n/issues/5.", ["https://example.com/o/n/issues/5"]),
        ("Do not crash\nFixes #6", ["#6"]),
        ("Do not crash on start (fixes #6)", ["#6"]),
        ("Resolves ABC-12", ["ABC-12"]),
        ("See #1. Refs #2. Part of #3. Prefix #4. Fix UTF-8", []),
        ("This doesn't fully fix #1. Partially fixes #2. It may fix #3. Fixes #4 in part.", []),
        ("This does not\nfix #1", []),
        ('<!-- Fixes #1 -->\n`fixes #2`\n> fixes #3\n- [ ] Fixes #4\n```\nfixes #5\n```\nRevert "Fix #6"', []),
    ],
)
def test_only_what_the_author_said_is_closed(text, issues):
    assert closed_issues([text]) == issues


def test_quoted_text_closes_no_other_issue():
    assert disarmed("Fixes #1, not `fix #2`, nor fix #3", ["#1"]) == "Fixes #1, not `fix #2`, nor `fix #3`"
    (result,) = describe(Change(commits=("feat: retry, which may fix #4",)), template=False)
    assert "may `fix #4`" in result.body


@pytest.mark.parametrize(
    "path",
    [
        *("PULL_REQUEST_TEMPLATE", "pull_request_template.txt", ".github/PULL_REQUEST_TEMPLATE.md"),
        *("Docs/Pull_Request_Template.MD", ".github/PULL_REQUEST_TEMPLATE/only.md"),
        ".gitlab/merge_request_templates/Default.md",
    ],
)
def test_template_locations(repo, tmp_path, path):
    repo.commit("Start", {path: "\ufeff## What\r\n", "src/pull_request_template.md": "no"})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    for folder in (repo.path, repo.path / "src", tmp_path / "bare"):
        assert read_template(Repository(folder)) == "## What"


def test_one_of_several_templates_is_chosen_by_name(repo):
    repo.stage({f".gitlab/merge_request_templates/{name}.md": name for name in ("Bug", "Feature")})
    (repo.path / "own.md").write_text("Own", encoding="utf-16")
    found = [read_template(Repository(repo.path), choice) for choice in (None, "bug", "Feature.md", "own.md")]
    assert found == ["", "Bug", "Feature", "Own"]
    with pytest.raises(DiffloreError, match="has bug, feature"):
        read_template(Repository(repo.path), "docs")


def test_a_link_out_of_the_repository_is_no_template(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    (tmp_path / "private.md").write_text("private")
    (repo.path / "pull_request_template.md").symlink_to(tmp_path / "private.md")
    assert read_template(Repository(repo.path)) == ""


def test_parts_avoid_checklists_and_headings_in_comments():
    template = "<!--\n## Description\n-->\n## Type of change\n- [ ] Fix\n\n## Tests\n- [ ] Unit\n\nSummary:\n"
    body = layout.with_parts(template, PARTS, refresh=True)
    assert body.startswith(template)
    assert all(text in body for text in PARTS.values())


def test_any_body_is_kept_and_settles_at_once():
    rng = random.Random(0)
    for _ in range(3000):
        written = "".join(rng.choices(SCRAPS, k=rng.randint(0, 12)))
        body = layout.with_parts(written, PARTS, refresh=True)
        assert layout.with_parts(body, PARTS, refresh=True) == body, written
        assert [layout.part_text(body, name).strip() for name in PARTS] == list(PARTS.values()), written
        kept = layout.with_parts(body, dict.fromkeys(PARTS, ""), refresh=True)
        assert "Fixes #" in written or kept.split() == written.split(), written


def test_any_commit_body_stays_inside_its_part_as_text():
    rng, parser = random.Random(0), MarkdownIt()
    for _ in range(2000):
        text = quoted("".join(rng.choices(SCRAPS, k=rng.randint(1, 12))))
        assert "<b>" not in parser.render(text), text
        assert (
            layout.part_text(layout.with_parts("", {"changes": text}, refresh=True), "changes").strip() == text.strip()
        )


def titles(description="", *commits):
    return [each.text for each in candidates_of(statements_of(description, commits))]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("This PR adds a retry limit so that jobs end.", "add retry limit"),
        ("Jobs hang. In this patch we removed the global lock (it was slow).", "remove global lock"),
        ("Fixes #12 by copying the `a b` buffer first", "copy `a b` buffer first"),
        (
            "## Summary\n\n- Adds [retries](https://example.com) and\n  removes the lock\n- Other",
            "add retries and remove lock",
        ),
        ("This is a small fix for the proxy port.", "small fix for proxy port"),
    ],
)
def test_sentences_become_titles(description, expected):
    assert expected in titles(description)


@pytest.mark.parametrize(
    "description",
    ["The parser crashes on empty input.", "Calling close twice crashes.", "Tests are slow.", "Add a cache here?"],
)
def test_a_fault_or_question_is_no_title(description):
    assert titles(description) == []


@pytest.mark.parametrize(
    "subject",
    [
        "Delete old logs in storage only when asked",
        "Replace the old lock with a queue",
        "Rename the cache key to digest",
    ],
)
def test_no_cut_changes_the_claim(subject):
    assert titles("", subject) == [subject[0].lower() + subject[1:]]


def test_the_title_is_the_statement_that_the_rest_bears_out(tmp_path):
    commits = ("Tidy imports", "Add a retry limit to the job queue", "Test the retry limit", "Fix lint")
    pull = Change(body="Jobs in the queue retry for ever without a limit.", commits=commits)
    assert describe(pull, repo=tmp_path)[0].title.startswith("Add a retry limit")
    (result,) = describe(Change(commits=("wip",)), repo=tmp_path, issue_titles=["Support proxies"])
    assert result.title == "Support proxies"


def test_a_fix_that_names_only_the_fault_still_says_fix(tmp_path):
    (result,) = describe(Change(commits=("fix: leak in the cache", "wip")), repo=tmp_path)
    assert result.title == "Fix: Leak in the cache"
    assert "**Fixes**\n\n- Leak in the cache" in result.body
