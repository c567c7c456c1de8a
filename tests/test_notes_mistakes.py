"""News that is easily lost, and requests that are easily mistyped."""

import pytest
from notes_project import project  # noqa: F401

import difflore
from difflore.tasks.notes import reading
from difflore.tasks.notes.reading import Reading

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("body", "issues"),
    [
        ("This does not fix #8.", ()),
        ("> fixes #8\n\nCloses #9", (9,)),
        ("Fixes #8, #9 and GH-10. Fixes other/repo#11. Closes #1.", (8, 9, 10)),
    ],
)
def test_only_issues_that_the_author_closes_are_closed(project, body, issues):
    project.work(f"fix: keep empty cells (#1)\n\n{body}")
    assert project.release().entries[0].issues == issues


def test_a_guessed_refactoring_is_hidden_only_if_its_title_agrees(project, monkeypatch):
    guess = Reading("refactor", "model", {"non-functional": 0.85, "fix-bugs": 0.15})
    monkeypatch.setattr(reading.Reader, "place", lambda _, items, corrections: dict.fromkeys(items, guess))
    project.work("Keep empty cells (#1)")
    project.work("Look passwords up by host alone")
    project.work("Rename the row helper")
    assert project.titles() == ["Keep empty cells", "Look passwords up by host alone"]


def test_a_change_of_supported_versions_is_never_minor(project):
    project.work("fix: keep empty cells (#1)")
    project.work("Raise the minimum Rust version to 1.70", "README.md")
    project.commit("Drop PyPy 3.9 support", {".github/workflows/test.yml": "on: push\n", "CHANGELOG.md": "- No PyPy\n"})
    assert project.reasons() == []


def test_a_rebased_commit_that_says_ci_is_minor(project):
    project.work("ci: test on Windows", ".github/workflows/test.yml")
    project.git("rebase", "-q", "--no-ff", "v1.0.0")
    assert project.reasons() == ["minor"]


@pytest.mark.parametrize("body", ["", "\n\n* fix: escape formulas"])
def test_a_merged_advisory_is_a_security_fix(project, body):
    project.work(f"Merge commit from fork{body}")
    assert [each.section for each in project.release().entries] == ["security"]


def test_an_area_becomes_the_scope(project):
    project.work("reader: keep empty cells (#1)")
    assert "- **reader:** Keep empty cells (#1)" in project.text()


def test_a_version_typed_without_its_v_is_not_a_new_release(project):
    project.work("fix: keep empty cells")
    release = project.release(tag="1.0.0")
    assert (release.version, release.tagged) == ("v1.0.0", True)
    with pytest.raises(difflore.DiffloreError, match="already names another commit"):
        project.notes(tag="1.0.0", unreleased=True)
    with pytest.raises(difflore.DiffloreError, match=r"did you mean v1\.0\.0"):
        project.notes("1.0.0..")


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({"tag": "v0.9.0"}, "lower than the last release"),
        ({"tag_pattern": "^release-"}, "no tag matches"),
        ({"include_paths": ["scr"]}, "no change here touches scr"),
    ],
)
def test_likely_mistakes_get_a_warning(project, options, warning):
    project.work("fix: keep empty cells")
    assert project.release(tag="v1.0.1", tag_pattern="^v", include_paths=["src"]).warnings == ()
    (said,) = project.release(**options).warnings
    assert warning in said


def test_a_first_version_comes_with_a_warning_that_tags_may_be_missing(project):
    project.git("tag", "-d", "v1.0.0")
    said = []
    assert project.next_version(warn=said.append) == "0.1.0"
    assert "git fetch --tags" in said[0]


def test_a_release_says_when_its_pre_release_is_left_out(project):
    for message, tag in (("feat: export to CSV", "v1.1.0-rc.1"), ("fix: keep empty cells", "v1.1.0")):
        project.work(message)
        project.git("tag", tag)
    assert "v1.1.0-rc.1" in project.release(latest=True).warnings[0]
    assert not any(each.warnings for each in project.notes("v1.0.0.."))
    assert project.release(tag_pattern=r"^v[\d.]+$").warnings == ()
