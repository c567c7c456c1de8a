"""Release notes with the titles, labels and authors that a forge has."""

# ruff: noqa: F401, F811 (fixtures)
import subprocess
import sys
import time

import pytest
from fake_forges import bitbucket, forge, github, isolate, labelled
from notes_project import project

from difflore.errors import DiffloreError
from difflore.sources.git import Repository
from difflore.tasks.notes import pulls
from difflore.tasks.notes.links import Links, web_url

# A fake pull request is opened as many hours into 2024 as its number; the project's commits are at hour 12,831.
N = 12_800
RELEASE_YML = """\
changelog:
  exclude: {labels: [skip-changelog], authors: [helper-bot]}
  categories:
    - {title: Breaking changes, labels: [api-break]}
    - {title: Fixes, labels: [bug]}
    - {title: Storefront, labels: [storefront]}
    - {title: The rest, labels: ["*"]}
"""


def squash(project, fake, number, subject, **fields):
    fields = {"title": subject, "merge_commit": project.work(f"{subject} (#{number})")} | fields
    return fake.add(number, state="merged", **fields)


def rebase(project, fake, number, title, *messages):
    ids = [project.work(message) for message in messages]
    return fake.add(number, state="merged", title=title, commits=list(messages), merge_commit=ids[-1])


def release_from(project, fake, **options):
    project.git("config", "remote.origin.url", f"{fake.repo_url}.git")
    return project.release(unreleased=True, forge=True, **options)


def listed(release):
    return [(entry.number, entry.title) for entry in release.entries]


def test_the_forge_is_asked_only_on_request(project, forge, cli):
    squash(project, forge, N, "fix: stuff in cart", title="fix: total an empty cart as <zero>")
    merge = project.pull(N + 1, "fix: first try")
    forge.add(N + 1, state="merged", title="Keep the cart on sign-in", merge_commit=merge, author=None)
    project.git("remote", "add", "origin", forge.repo_url)
    assert "Stuff in cart" in cli("notes", "-C", project.path).out
    assert not forge.requests
    out = cli("notes", "-C", project.path, "--forge", "--format", "github").out
    assert "### Bug fixes\n\n- Total an empty cart as \\<zero> by author-one (" in out
    assert "\n- Keep the cart on sign-in by Sample (" in out
    assert len(forge.requests) <= 2


def test_rebased_commits_become_their_pull_request(project, forge):
    project.work("fix: round prices")
    rebase(project, forge, N, "feat: export carts", "Add a writer", "fix: quote commas (#7)", "Wire it up")
    rebase(project, forge, N + 1, "fix: keep coupons", "fix: keep them")
    release = release_from(project, forge)
    assert listed(release) == [(N, "Export carts"), (None, "Round prices"), (N + 1, "Keep coupons")]
    assert [(each.reason, each.number) for each in release.omitted] == [("fix-up", N)] * 2
    assert not release.warnings
    assert not any("diff" in each.path + each.headers["accept"] for each in forge.requests)


def test_a_rebased_release_branch_keeps_its_changes(project, github):
    rebase(project, github, N, "Release 1.1.0", "feat: export carts", "fix: round prices")
    assert listed(release_from(project, github)) == [(None, "Export carts"), (None, "Round prices")]


def test_a_squash_without_a_number_takes_no_neighbour_with_it(project, github):
    project.work("fix: round prices")
    commit = project.work("fix: keep coupons")
    github.add(N, state="merged", title="fix: keep coupons", commits=["fix: round prices", "wip"], merge_commit=commit)
    assert listed(release_from(project, github)) == [(None, "Round prices"), (N, "Keep coupons")]


def test_a_number_alone_proves_nothing(project, github):
    github.add(N, state="merged", title="feat: something else", labels=["breaking"])
    github.add(N + 1, state="merged", title="fix: keep coupons", labels=["backport"])
    landed = github.add(N + 2, state="closed", title="fix: sort the cart")
    for message in (f"fix: round prices (#{N})", "fix: name an issue (#3)", f"fix: keep coupons (#{N + 1})"):
        project.work(message)
    project.work(f"fix: sort\n\nPR-URL: {github.url(landed)}")
    release = release_from(project, github)
    assert [(entry.title, entry.labels) for entry in release.entries] == [
        ("Round prices", ()),
        ("Name an issue", ()),
        ("Keep coupons", ("backport",)),
        ("Sort the cart", ()),
    ]
    assert f"#{N}, #3;" in release.warnings[0]


def test_labels_feed_sections_and_exclusions(project, labelled):
    project.commit("ci: lay out the notes", {".github/release.yml": RELEASE_YML})
    squash(project, labelled, N, "fix: align the banner", labels=["Storefront"])
    squash(project, labelled, N + 1, "fix: round prices", labels=["question"])
    squash(project, labelled, N + 2, "fix: hide this", labels=["skip-changelog"])
    squash(project, labelled, N + 3, "fix: hide that", author="helper-bot")
    squash(project, labelled, N + 4, "feat: take cents", labels=["api-break"])
    squash(project, labelled, N + 5, "Bump rich from 13.1.0 to 13.2.0", labels=["skip-changelog"])
    release = release_from(project, labelled)
    sections = {name: [entry.number for entry in entries] for name, entries in release.sections.items()}
    assert sections == {"Breaking changes": [N + 4], "Fixes": [N + 1], "Storefront": [N]}
    assert [each.number for each in release.omitted if each.reason == "excluded"] == [N + 2, N + 3, N + 5]


def test_labels_declare_breaks(project, github):
    breaks = ["breaking", "💥 Breaking Change", "M-breaking-change", "semver:major"]
    for number, label in enumerate([*breaks, "non-breaking", "not a breaking change", "major", "priority: major"], N):
        squash(project, github, number, f"fix: change part {number}", labels=[label])
    assert [entry.labels[0] for entry in release_from(project, github).entries if entry.breaking] == breaks
    assert (project.next_version(), project.next_version(forge=True)) == ("v1.0.1", "v2.0.0")


def test_a_label_overrules_the_model_but_not_the_author(project, github):
    squash(project, github, N, "Add an option to export carts", labels=["kind/bug"])
    squash(project, github, N + 1, "feat: add coupons", labels=["bug"])
    entries = release_from(project, github).entries
    assert [(entry.type, entry.source) for entry in entries] == [("feat", "author"), ("fix", "label")]


def test_what_the_commit_said_outlasts_the_forges_title(project, github):
    squash(project, github, N, "[breaking] Take cents", title="Count in cents")
    squash(project, github, N + 1, "fix: round prices", title="wip")
    squash(project, github, N + 2, "feat: add coupons", title="Accept vouchers")
    squash(project, github, N + 3, 'Revert "feat: add coupons"', title="Take vouchers out")
    release = release_from(project, github)
    assert [(entry.title, entry.breaking) for entry in release.entries] == [
        ("Count in cents", True),
        ("Round prices", False),
    ]


@pytest.mark.parametrize(("age", "most"), [(0, 1), (10**8, 19)])
def test_a_release_takes_few_requests_however_old(project, github, monkeypatch, age, most):
    monkeypatch.setattr(time, "time", lambda: 1_750_010_000 + age)
    for number in range(N - 1500, N):
        github.add(number, state="merged")
    for number in range(N, N + 20):
        squash(project, github, number, f"fix: part {number}", labels=["bug"])
    assert [entry.labels for entry in release_from(project, github).entries] == [("bug",)] * 20
    assert len(github.requests) <= most


def test_old_pull_requests_are_read_singly_up_to_a_limit(project, github, monkeypatch):
    monkeypatch.setattr(pulls, "MAX_ASKED_SINGLY", 2)
    for number in (1, 2, 3):
        squash(project, github, number, f"fix: part {number}", labels=["bug"])
    release = release_from(project, github)
    assert [entry.labels for entry in release.entries] == [("bug",), ("bug",), ()]
    assert "only 2 pull requests" in release.warnings[1]


@pytest.mark.parametrize("fault", [401, 404, 429, 502, "cut"])
def test_a_failing_forge_is_an_error(project, github, fault):
    squash(project, github, N, "fix: round prices")
    github.fail("/pulls", fault, times=9)
    with pytest.raises(DiffloreError, match=r"^no notes were written, as the forge could not be read: .*127\.0\.0\.1"):
        release_from(project, github)


def test_without_a_remote_the_changelog_is_left_alone(project, cli):
    project.work("fix: round prices")
    result = cli("notes", "-C", project.path, "--forge", "--prepend", "CHANGELOG.md")
    assert (result.code, "has no remote" in result.err) == (3, True)
    assert not (project.path / "CHANGELOG.md").exists()


@pytest.mark.parametrize(
    ("variables", "remote", "link"),
    [
        (
            {"CI_SERVER_URL": "https://git.example.com"},
            "https://ci:secret@git.example.com/a/b/c.git",
            "[!1](https://git.example.com/a/b/c/-/merge_requests/1)",
        ),
        ({"GITEA_HOST": "http://tea:3000/git"}, "git@tea:a/b.git", "[#1](http://tea:3000/git/a/b/pulls/1)"),
        ({}, "ssh://git@altssh.gitlab.com:443/a/b.git", "[!1](https://gitlab.com/a/b/-/merge_requests/1)"),
        ({}, "https://example.com/git/a/b.git", "[#1](https://example.com/git/a/b/pull/1)"),
        ({"GH_HOST": "not a host"}, "git@github.com:a/b.git", "[#1](https://github.com/a/b/pull/1)"),
        ({}, "github-work:a/b.git", "#1"),
    ],
)
def test_links_lead_to_the_server_that_the_environment_names(repo, monkeypatch, tmp_path, variables, remote, link):
    isolate(monkeypatch, tmp_path, variables)
    repo.git("remote", "add", "origin", remote)
    assert Links(web_url(Repository(repo.path))).pull(1) == link


def test_notes_alone_load_no_http_client():
    subprocess.run(
        [sys.executable, "-c", "import sys, difflore.cli.notes; sys.exit('httpx' in sys.modules)"], check=True
    )
