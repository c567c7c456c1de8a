"""Writing into a changelog that people also edit."""

import random

import pytest
from notes_project import project  # noqa: F401

import difflore
from difflore.tasks.notes.release import Entry, Release

# ruff: noqa: F811

OLD = "# Changelog\n\nAll the news.\n\n## [1.0.0] - 2025-01-01\n\n- First.\n\n[1.0.0]: https://example.com\n"


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "CHANGELOG.md"
    path.write_text(OLD)
    return path


def prepend(project, log, *args, **options):
    """Prepend, and check that doing so again changes nothing."""
    releases = project.notes(*args, **options)
    difflore.prepend_notes(log, releases)
    assert not difflore.prepend_notes(log, releases)
    return log.read_text()


def edit(log, old, new):
    assert old in log.read_text()
    log.write_text(log.read_text().replace(old, new))


def test_a_release_is_written_once_and_then_left_to_its_maintainer(project, log):
    project.work("feat: export to CSV (#1)")
    project.git("tag", "v1.1.0")
    section = "## [v1.1.0] - 2025-06-15\n\n### Added\n\n- Export to CSV (#1)\n\n"
    assert prepend(project, log) == OLD.replace("## [1.0.0]", section + "## [1.0.0]")
    edit(log, "- Export to CSV (#1)", "Exports, at last.")
    edited = log.read_text()
    assert prepend(project, log, "HEAD") == edited


def test_an_open_section_grows_keeps_edits_and_becomes_the_release(project, log):
    for message in ("fix: keep cells (#1)", "fix: keep rows (#2)", "fix: keep tables (#3)"):
        project.work(message)
    prepend(project, log)
    edit(log, "- Keep cells (#1)", "- Empty cells survive")
    edit(log, "- Keep rows (#2)\n", "")
    edit(log, "### Fixed", "A word first.\n\n### Fixed")
    project.work("feat: export to CSV (#4)")
    project.work("fix: keep sheets (#5)")
    body = (
        "A word first.\n\n### Added\n\n- Export to CSV (#4)\n\n"
        "### Fixed\n\n- Empty cells survive\n- Keep tables (#3)\n- Keep sheets (#5)\n\n"
    )
    assert body in prepend(project, log)
    assert body in prepend(project, log, bump=True)
    assert "Unreleased" not in log.read_text()
    project.git("tag", "v1.1.0")
    text = prepend(project, log)
    assert body in text and text.count("v1.1.0") == 1 and "difflore" not in text


def test_a_reverted_entry_leaves_with_its_heading(project, log):
    project.work("fix: keep cells (#1)")
    project.work("feat: export to CSV (#2)")
    prepend(project, log)
    project.git("revert", "--no-edit", "HEAD")
    text = prepend(project, log)
    assert "Export" not in text and "Added" not in text and "Keep cells" in text


def test_lines_move_down_when_a_tag_splits_the_open_section(project, log):
    project.work("fix: keep cells (#1)")
    prepend(project, log)
    project.git("tag", "v1.0.1")
    project.work("fix: keep rows (#2)")
    assert "Keep cells" in prepend(project, log)
    unreleased, released = prepend(project, log, "v1.0.0..").split("## [v1.0.1]")
    assert "Keep rows" in unreleased and "Keep cells" not in unreleased and "Keep cells" in released


def test_a_handwritten_unreleased_section_gains_only_what_it_lacks(project, log):
    edit(log, "## [1.0.0]", "## Unreleased\n\n### Fixed\n\n* Cells stay, see #1.\n\n## [1.0.0]")
    project.work("fix: keep cells (#1)")
    project.work("fix: keep rows (#12)")
    text = prepend(project, log)
    assert "* Cells stay, see #1.\n- Keep rows (#12)\n" in text and "Keep cells" not in text


def test_a_change_that_wrote_its_own_line_is_not_listed_again(project):
    text = OLD.replace("## [1.0.0]", "## NEXT\n\n- Tables no longer lose anything.\n\n## [1.0.0]")
    project.commit("fix: keep cells", {"docs/HISTORY.md": text, "cells.py": "keep = True\n"})
    project.work("fix: keep rows (#12)")
    text = prepend(project, project.path / "docs/HISTORY.md")
    assert "no longer lose" in text and "Keep rows" in text and "Keep cells" not in text


def test_a_mistyped_file_is_said_to_be_new(project, tmp_path, cli):
    project.work("fix: keep rows (#12)")
    assert "created" in cli("-C", project.path, "notes", "-p", tmp_path / "HISTROY.md").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_encoding_and_line_endings_are_kept(project, log, tmp_path, encoding, newline):
    other = tmp_path / "other.md"
    other.write_bytes(OLD.replace("\n", newline).encode(encoding))
    for message in ("fix: keep 表 (#1)", "feat: export to CSV (#2)"):
        project.work(message)
        difflore.prepend_notes(other, project.notes())
        assert other.read_bytes() == prepend(project, log).replace("\n", newline).encode(encoding)


def test_a_file_that_cannot_be_read_is_not_touched(project, log):
    log.write_bytes(b"# Caf\xe9\n")
    with pytest.raises(difflore.DiffloreError, match="not Unicode"):
        prepend(project, log)
    assert log.read_bytes() == b"# Caf\xe9\n"
    assert not list(log.parent.glob(".*tmp"))


def test_versions_go_in_order_at_the_level_of_the_file(project, log):
    log.write_text("```\n# 1.1.0\n```\n\n# tables 1.10.0\n\n## Upgrading from 1.1.0\n\n1.0.0\n=====\n\nFirst.")
    project.work("feat: export to CSV (#1)")
    project.git("tag", "v1.1.0")
    assert "## Upgrading from 1.1.0\n\n# [v1.1.0] - 2025-06-15\n\n## Added\n" in prepend(project, log)


def test_a_template_is_written_once_and_needs_a_heading(project, log, tmp_path):
    project.work("feat: export to CSV (#1)")
    template, releases = tmp_path / "notes.j2", project.notes(tag="v1.1.0")
    template.write_text("## {{ version }}\n\n{{ entries | length }} change\n")
    assert [difflore.prepend_notes(log, releases, template=template) for _ in range(2)] == [True, False]
    assert "## v1.1.0\n\n1 change\n\n## [1.0.0]" in log.read_text()
    template.write_text("No heading\n")
    with pytest.raises(difflore.DiffloreError, match="must print a Markdown heading"):
        difflore.prepend_notes(log, releases, template=template)


def test_a_template_does_not_write_a_section_that_would_go_stale(project, log, tmp_path):
    project.work("feat: export to CSV (#1)")
    (template := tmp_path / "notes.j2").write_text("## {{ version or 'Unreleased' }}\n")
    with pytest.raises(difflore.DiffloreError, match="--tag or --bump"):
        difflore.prepend_notes(log, project.notes(), template=template)
    assert log.read_text() == OLD


def test_markdown_is_not_written_into_other_markup(project, tmp_path):
    (path := tmp_path / "CHANGES.rst").write_text("Changes\n=======\n")
    with pytest.raises(difflore.DiffloreError, match="writes Markdown"):
        difflore.prepend_notes(path, project.notes())
    assert path.read_text() == "Changes\n=======\n"


def test_a_section_called_dev_is_the_unreleased_one(project, log):
    log.write_text("History\n=======\n\ndev\n---\n\n- Mine, see #1.\n\n1.0.0\n-----\n\n- First.\n")
    project.work("fix: keep cells (#1)")
    project.work("fix: keep rows (#2)")
    text = prepend(project, log)
    assert "Keep rows" in text and "Keep cells" not in text and "Unreleased" not in text
    assert "dev" not in prepend(project, log, bump=True)


@pytest.mark.parametrize("format", ["keepachangelog", "github"])
def test_no_line_of_any_file_is_lost_and_a_second_run_changes_nothing(log, format):
    pieces = ["# Changelog", "", "", "## Unreleased", "## 1.0.0", "### Fixed", "### Added", "- Mine", "Prose", "[a]: b"]
    for seed in range(120):
        rng = random.Random(seed)
        lines = rng.choices(pieces, k=rng.randrange(12))
        log.write_text("\n".join(lines))
        entries = ()
        for number, section in enumerate(rng.choices(["features", "fixes", "other"], k=3), 1):
            entries += (Entry(str(number) * 40, number, f"Entry {number}", "fix-bugs", "fix", section=section),)
            releases = [Release(None, None, entries, (), "v1.0.0", url="https://example.com/o/r")]
            difflore.prepend_notes(log, releases, format=format)
            assert not difflore.prepend_notes(log, releases, format=format), seed
        after = iter(log.read_text().split("\n"))
        assert all(line in after for line in lines if line), seed
        assert [log.read_text().count(entry.title) for entry in entries] == [1, 1, 1], seed
